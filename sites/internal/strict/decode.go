package strict

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Decode fills the struct that into points to, and records positions in
// places. Both may hold an earlier file, which this one then overrides:
// mappings key by key, lists and scalars whole, and null back to the default.
func (d *Document) Decode(into any, places *Place) []Problem {
	dec := decoder{Document: d, keys: map[reflect.Type][]Key{}, root: reflect.TypeOf(into).Elem()}
	d.problems = nil
	places.Position = d.root.at
	dec.value(slot{node: d.root, to: reflect.ValueOf(into).Elem(), place: places, key: Key{Name: "the file"}})
	return d.problems
}

type decoder struct {
	*Document
	root reflect.Type
	keys map[reflect.Type][]Key
}

// A slot is a value to decode, and where it goes.
type slot struct {
	node  *node
	to    reflect.Value
	place *Place
	key   Key // the key that it stands under
}

// child is the slot of an entry. A scalar is placed where its text is, and
// anything larger at its key.
func (s slot) child(e entry, to reflect.Value, key Key) slot {
	at := e.at
	if e.value.kind == scalar {
		at = e.value.at
	}
	return slot{e.value, to, s.place.part(e.key, at, e.value.shared), key}
}

func (d *decoder) fail(s slot, format string, args ...any) {
	s.place.failed = true
	d.problem(s.place.Position, format, args...)
}

func (d *decoder) keysOf(t reflect.Type) []Key {
	if d.keys[t] == nil {
		d.keys[t] = Keys(t)
	}
	return d.keys[t]
}

func (d *decoder) value(s slot) {
	if s.node.kind == null {
		if !d.commentedOut(s) {
			s.to.SetZero()
			s.place.parts = nil
		}
		return
	}
	shape, t := ShapeOf(s.to.Type())
	if s.to.Kind() == reflect.Pointer {
		if s.to.IsNil() {
			s.to.Set(reflect.New(t))
		}
		s.to = s.to.Elem()
	}
	switch shape {
	case Struct:
		d.structure(s)
	case Named:
		d.named(s)
	case List:
		d.list(s)
	case Map:
		d.dictionary(s)
	default:
		d.scalar(s, shape)
	}
}

// commentedOut refuses `price: #price`.
func (d *decoder) commentedOut(s slot) bool {
	lost := d.lostToComment(s.place.Position, s.key.Name)
	if lost != "" {
		d.fail(s, "%s has no value, because # starts a comment; write %q in quotes (or, for a comment, put a space after #)", s.key.Name, lost)
	}
	return lost != ""
}

func (d *decoder) structure(s slot) {
	keys := d.keysOf(s.to.Type())
	if s.node.kind != mapping {
		short := slices.IndexFunc(keys, func(k Key) bool { return k.Short })
		switch {
		case short >= 0 && (s.node.kind == scalar || s.node.flow):
			key := keys[short]
			key.Name = s.key.Name
			d.value(slot{s.node, s.to.FieldByIndex(key.index), s.place, key})
			s.place.part(keys[short].Name, s.place.Position, s.node.shared)
		case s.node.kind == list:
			d.fail(s, "%s takes keys, not a list; remove the dashes or brackets", s.key.Name)
		default:
			d.fail(s, "%s takes keys such as %s, each with a colon and a space before its value", s.key.Name, someNames(keys, 3))
		}
		return
	}
	for _, e := range s.node.entries {
		i := slices.IndexFunc(keys, func(k Key) bool { return k.Name == e.key })
		if i < 0 {
			if s.to.Type() == d.root && (e.key == "$schema" || strings.HasPrefix(e.key, "x-")) {
				continue // for editors, and for anchors
			}
			// Decode it as the key that was meant, so that one slip gives one message.
			if i = d.unknownKey(s, e, keys); i < 0 {
				continue
			}
			e.key = keys[i].Name
		}
		d.value(s.child(e, s.to.FieldByIndex(keys[i].index), keys[i]))
	}
}

func (d *decoder) named(s slot) {
	if s.node.kind != mapping {
		d.fail(s, "%s takes names, each with a colon and then its rules, and no dashes or brackets", s.key.Name)
		return
	}
	index := map[string]int{}
	for i := range s.to.Len() {
		index[s.to.Index(i).FieldByName("Name").String()] = i
	}
	for _, e := range s.node.entries {
		i, ok := index[e.key]
		if !ok {
			i = s.to.Len()
			s.to.Set(reflect.Append(s.to, reflect.Zero(s.to.Type().Elem())))
			s.to.Index(i).FieldByName("Name").SetString(e.key)
		}
		item := s.child(e, s.to.Index(i), Key{Name: e.key})
		if e.value.kind == null {
			d.commentedOut(item) // otherwise a name with no rules
		} else {
			d.value(item)
		}
	}
}

// list reads a lone value as a list of one.
func (d *decoder) list(s slot) {
	items := s.node.items
	if s.node.kind != list {
		items = []*node{s.node}
	}
	s.place.parts = nil
	s.to.Set(reflect.MakeSlice(s.to.Type(), len(items), len(items)))
	for i, n := range items {
		item := slot{n, s.to.Index(i), s.place.part(strconv.Itoa(i), n.at, n.shared), s.key}
		if n.kind == null {
			d.fail(item, "an item of %s is empty; remove it, or put it in quotes if it is null or starts with #", s.key.Name)
			continue
		}
		d.value(item)
	}
}

func (d *decoder) dictionary(s slot) {
	if s.node.kind != mapping {
		d.fail(s, "%s takes names with their values, as in {name: value}", s.key.Name)
		return
	}
	if s.to.IsNil() {
		s.to.Set(reflect.MakeMap(s.to.Type()))
	}
	for _, e := range s.node.entries {
		name := reflect.ValueOf(e.key).Convert(s.to.Type().Key())
		item := s.child(e, reflect.New(s.to.Type().Elem()).Elem(), Key{Name: e.key})
		if s.node.flow && e.value.kind == null && e.value.text == "" && !s.to.MapIndex(name).IsValid() {
			d.fail(item, "an entry of %s has no value; put quotes around a value that has a comma", s.key.Name)
			continue
		}
		d.value(item)
		if e.value.kind == null && s.to.MapIndex(name).IsValid() {
			item.to = reflect.Value{} // takes back what an earlier file gave
		}
		s.to.SetMapIndex(name, item.to)
	}
}
