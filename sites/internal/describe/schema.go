// Package describe writes the JSON Schema and the reference of the site file
// from the tags that its decoder reads, so that the three cannot disagree.
package describe

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/gatecrawl/gatecrawl/sites/internal/strict"
)

// A schema is the part of JSON Schema, draft 7, that a site file needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Maximum     *int               `json:"maximum,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Patterned   map[string]*schema `json:"patternProperties,omitempty"`
	Others      any                `json:"additionalProperties,omitempty"` // false or a *schema
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// Schema returns the JSON Schema of a struct type.
func Schema(root reflect.Type) ([]byte, error) {
	definitions := definitions{}
	top := definitions.object(root)
	top.Dialect, top.Title = "http://json-schema.org/draft-07/schema#", "Gatecrawl site file"
	top.Patterned = map[string]*schema{`^(x-|\$schema$)`: {}}
	top.Definitions = definitions
	data, err := json.MarshalIndent(top, "", "  ")
	return append(data, '\n'), err
}

type definitions map[string]*schema

func typed(types ...string) *schema { return &schema{Type: types} }

func (d definitions) object(t reflect.Type) *schema {
	object := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, Others: false}
	for _, key := range strict.Keys(t) {
		property := orNull(d.of(key.Type, key))
		property.Description = key.Doc
		object.Properties[key.Name] = property
	}
	return object
}

// orNull allows the null that takes back a value of an extended file.
func orNull(s *schema) *schema {
	switch {
	case s.AnyOf != nil:
		s.AnyOf = append(s.AnyOf, typed("null"))
	case s.Type != nil:
		s.Type = append(s.Type, "null")
	default:
		return &schema{AnyOf: []*schema{s, typed("null")}}
	}
	return s
}

func (d definitions) of(t reflect.Type, key strict.Key) *schema {
	shape, t := strict.ShapeOf(t)
	switch {
	case key.JSON:
		return typed("string", "object", "array")
	case len(key.Enum) > 0:
		return &schema{Enum: key.Enum}
	}
	switch shape {
	case strict.Duration:
		return &schema{Type: []string{"string", "integer"}, Pattern: `^(0|([0-9.]+ ?(ns|us|µs|ms|s|m|h) ?)+)$`, Maximum: new(0)}
	case strict.Bool:
		return typed("boolean")
	case strict.Int:
		return typed("integer")
	case strict.Number:
		return typed("number")
	case strict.Struct:
		return d.reference(t)
	case strict.Named, strict.Map:
		return &schema{Type: []string{"object"}, Others: orNull(d.of(t.Elem(), strict.Key{}))}
	case strict.List:
		item := d.of(t.Elem(), strict.Key{})
		return &schema{AnyOf: []*schema{{Type: []string{"array"}, Items: item}, item}}
	}
	return typed("string", "number", "boolean")
}

func (d definitions) reference(t reflect.Type) *schema {
	name := strings.ToLower(t.Name())
	if d[name] == nil {
		d[name] = d.object(t)
		for _, key := range strict.Keys(t) {
			if key.Short {
				d[name] = &schema{AnyOf: []*schema{d[name], d.of(key.Type, key)}}
			}
		}
	}
	return &schema{Ref: "#/definitions/" + name}
}
