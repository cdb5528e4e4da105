// Package strict decodes YAML into tagged structs, refuses whatever it does not
// understand, and remembers where every value was written.
//
// The tags are yaml (the key, or ",inline"), doc, enum, short (the key that a
// bare scalar stands for) and form:"json" (text that may be written as a mapping).
// A slice of structs with a Name tagged "-" is written as a mapping by name.
// Decoding goes on after a mistake, so that one pass finds them all.
package strict

import "fmt"

// A Position is a spot in a file. Line and Column count from 1, in characters.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A Problem is one mistake, with its likely fix.
type Problem struct {
	Position
	Message string
}

func (p Problem) String() string {
	if p.File == "" {
		return p.Message
	}
	return p.Position.String() + ": " + p.Message
}

// A Place says where a value was written, and where its parts were.
type Place struct {
	Position
	Shared bool // it was reached through an alias, so its text serves other paths too

	failed   bool // it could not be decoded
	strayKey bool // it has an unknown key, which may be the one that it seems to lack
	parts    map[string]*Place
}

// Find returns the place of a path of keys and list indexes or, if that was
// not written, of the nearest value that would hold it.
func (p *Place) Find(path []string) (found *Place, exact bool) {
	for _, step := range path {
		next := p.parts[step]
		if next == nil {
			return p, false
		}
		p = next
	}
	return p, true
}

// Echoes reports whether a mistake that decoding has reported explains
// whatever else seems wrong at a path.
func (p *Place) Echoes(path []string) bool {
	for _, step := range path {
		next := p.parts[step]
		if p.failed || next == nil {
			return p.failed || p.strayKey
		}
		p = next
	}
	for _, part := range p.parts {
		if part.failed {
			return true
		}
	}
	return p.failed || p.strayKey
}

// Forget drops the place of one of p's parts.
func (p *Place) Forget(step string) { delete(p.parts, step) }

func (p *Place) part(step string, at Position, shared bool) *Place {
	if p.parts == nil {
		p.parts = map[string]*Place{}
	}
	part := p.parts[step]
	if part == nil {
		part = &Place{}
		p.parts[step] = part
	}
	part.Position, part.Shared = at, shared || p.Shared
	return part
}
