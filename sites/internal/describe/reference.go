package describe

import (
	_ "embed"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/sites/internal/strict"
)

//go:embed reference.md
var prose string

// Reference returns the Markdown reference of a struct type: the prose of
// reference.md around a table for each struct.
func Reference(root reflect.Type) []byte {
	r := reference{titles: map[reflect.Type]string{}}
	r.section(root, "Top level")
	return []byte(strings.Replace(prose, "{{keys}}\n", strings.Join(r.sections, "\n"), 1))
}

type reference struct {
	titles   map[reflect.Type]string
	sections []string
}

// source is the struct that fields, links and each have in common, and which
// is described once.
var source = reflect.TypeFor[extract.Source]()

// section describes a struct, unless that has been done, and returns a link to it.
func (r *reference) section(t reflect.Type, title string) string {
	if r.titles[t] == "" {
		r.titles[t] = title
		at := len(r.sections)
		r.sections = append(r.sections, "")
		text := r.table(t) // adds the sections of its parts
		r.sections[at] = "### " + title + "\n\n" + text
	}
	anchor := strings.ToLower(r.titles[t])
	return fmt.Sprintf("[%s](#%s)", anchor, strings.ReplaceAll(anchor, " ", "-"))
}

func (r *reference) table(t reflect.Type) string {
	var notes []string
	keys := strict.Keys(t)
	if i := slices.IndexFunc(keys, func(k strict.Key) bool { return k.Short }); i >= 0 {
		notes = append(notes, fmt.Sprintf("A bare value stands for `%s`.", keys[i].Name))
	}
	fromSource := func(k strict.Key) bool { return t != source && k.Owner == source }
	if slices.ContainsFunc(keys, fromSource) {
		notes = append(notes, "It takes the keys of a "+r.section(source, "Source")+", and these.")
	}
	var text strings.Builder
	if len(notes) > 0 {
		text.WriteString(strings.Join(notes, " ") + "\n\n")
	}
	text.WriteString("| Key | Value | Meaning |\n|---|---|---|\n")
	for _, key := range slices.DeleteFunc(keys, fromSource) {
		doc := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "${NAME}", "`${NAME}`").Replace(key.Doc)
		fmt.Fprintf(&text, "| `%s` | %s | %s |\n", key.Name, r.value(key.Type, key), doc)
	}
	return text.String()
}

func (r *reference) value(t reflect.Type, key strict.Key) string {
	if len(key.Enum) > 0 {
		return "`" + strings.Join(key.Enum, "`, `") + "`"
	}
	switch shape, t := strict.ShapeOf(t); shape {
	case strict.Duration:
		return "duration"
	case strict.Bool:
		return "true or false"
	case strict.Int:
		return "whole number"
	case strict.Number:
		return "number"
	case strict.Struct:
		return r.section(t, titleOf(t, key))
	case strict.Named, strict.Map:
		return "name: " + r.value(t.Elem(), key)
	case strict.List:
		return "list of " + r.value(t.Elem(), key)
	}
	return "text"
}

// titleOf names a struct after its type or, where Go names it for its package
// (fetch.Options), after its key.
func titleOf(t reflect.Type, key strict.Key) string {
	if name := t.Name(); name != "Options" && name != "Config" && !strings.Contains(key.Name, "_") {
		return name
	}
	return strings.ToUpper(key.Name[:1]) + strings.ReplaceAll(key.Name[1:], "_", " ")
}
