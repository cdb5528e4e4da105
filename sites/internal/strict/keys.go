package strict

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A Key is one key of a struct, as its tags describe it.
type Key struct {
	Name  string
	Doc   string
	Enum  []string
	Short bool // a bare scalar in place of the struct is this key's value
	JSON  bool // text that may be written as a mapping or list
	Type  reflect.Type
	Owner reflect.Type // the struct that declares it, which may be an inlined one

	index    []int
	usesHash bool // a # after a space is more likely part of its value than a comment
}

// hashKeys hold selectors, patterns or page text.
var hashKeys = []string{"css", "xpath", "wait_for", "click", "form", "check", "capture", "pattern", "value"}

// Keys lists the keys of a struct type, inlined ones included, in order.
func Keys(t reflect.Type) []Key {
	var keys []Key
	for f := range t.Fields() {
		name, option, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		switch {
		case option == "inline":
			for _, key := range Keys(f.Type) {
				key.index = append([]int{f.Index[0]}, key.index...)
				keys = append(keys, key)
			}
		case name != "" && name != "-":
			keys = append(keys, Key{
				Name:     name,
				Doc:      f.Tag.Get("doc"),
				Enum:     strings.FieldsFunc(f.Tag.Get("enum"), func(r rune) bool { return r == ',' }),
				Short:    f.Tag.Get("short") == "true",
				JSON:     f.Tag.Get("form") == "json",
				Type:     f.Type,
				Owner:    t,
				index:    f.Index,
				usesHash: slices.Contains(hashKeys, name),
			})
		}
	}
	return keys
}

// A Shape is the way that a Go type is written.
type Shape int

// The Shapes.
const (
	Text Shape = iota
	Custom
	Duration
	Bool
	Int
	Number
	Struct
	Named // a slice of structs, written as a mapping by name
	List
	Map
)

// ShapeOf returns the shape of a type, and the type without its pointer.
func ShapeOf(t reflect.Type) (Shape, reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == reflect.TypeFor[time.Duration]() {
		return Duration, t
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return Custom, t
	}
	switch t.Kind() {
	case reflect.Bool:
		return Bool, t
	case reflect.Int, reflect.Int64:
		return Int, t
	case reflect.Float64:
		return Number, t
	case reflect.Struct:
		return Struct, t
	case reflect.Map:
		return Map, t
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Struct {
			if f, ok := t.Elem().FieldByName("Name"); ok && f.Tag.Get("yaml") == "-" {
				return Named, t
			}
		}
		return List, t
	}
	return Text, t
}
