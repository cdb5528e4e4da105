package prune

import (
	"bytes"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A format is an entry in the parser's list of formatting elements, such as b
// and a, which it opens again if they are closed by anything but their end tag.
// An entry without a node is a marker, which hides those before it.
type format struct {
	node, origin int32 // its latest element, and the one with its start tag
	atom         atom.Atom
	version      int32            // stands for the list up to here
	attrs        []html.Attribute // read only when needed
}

func (s *scanner) addFormat(node int32, name atom.Atom) {
	s.versions++
	s.formats = s.versions
	s.formatList = append(s.formatList, format{})
	f := &s.formatList[len(s.formatList)-1]
	f.node, f.origin, f.atom, f.version = node, node, name, s.versions
	s.failed = s.failed || len(s.formatList) > maxFormats
}

func (s *scanner) addMarker() { s.addFormat(0, 0) }

func (s *scanner) removeFormat(i int) {
	s.formatList = append(s.formatList[:i], s.formatList[i+1:]...)
	s.formatsChanged(i)
}

// formatsChanged gives new versions to the entries from i on.
func (s *scanner) formatsChanged(i int) {
	for ; i < len(s.formatList); i++ {
		s.versions++
		s.formatList[i].version = s.versions
	}
	if s.formats = 0; len(s.formatList) > 0 {
		s.formats = s.formatList[len(s.formatList)-1].version
	}
}

func (s *scanner) clearToMarker() {
	for i := len(s.formatList) - 1; i >= 0; i-- {
		marker := s.formatList[i].node == 0
		if s.removeFormat(i); marker {
			return
		}
	}
}

// findFormat returns the place of the last entry of this name since the last marker, or -1.
func (s *scanner) findFormat(name atom.Atom) int {
	for i := len(s.formatList) - 1; i >= 0 && s.formatList[i].node != 0; i-- {
		if s.formatList[i].atom == name {
			return i
		}
	}
	return -1
}

func (s *scanner) formatOf(node int32) int {
	for i := len(s.formatList) - 1; i >= 0; i-- {
		if s.formatList[i].node == node {
			return i
		}
	}
	return -1
}

func (s *scanner) stackPlace(node int32) int {
	for i := len(s.stack) - 1; i >= 0; i-- {
		if s.stack[i].node == node {
			return i
		}
	}
	return -1
}

// isClosed is false of a marker, since node 0 is open to the end.
func (s *scanner) isClosed(format int) bool { return s.nodes[s.formatList[format].node].next != 0 }

func (s *scanner) mustReopen() bool { return s.formats != 0 && s.isClosed(len(s.formatList)-1) }

func (s *scanner) reopenFormats() {
	first := len(s.formatList)
	for first > 0 && s.isClosed(first-1) {
		first--
	}
	for i := first; i < len(s.formatList); i++ {
		f := &s.formatList[i]
		s.push(f.atom, formatting, s.nodes[f.origin].facts, s.token.start)
		f.node = s.top
	}
}

// insertFormat opens a formatting element. The list keeps at most three that are alike.
func (s *scanner) insertFormat() {
	s.insertInline()
	s.addFormat(s.top, s.token.tag.atom)
	if len(s.formatList) <= 3 {
		return
	}
	added, alike := s.formatList[len(s.formatList)-1], 0
	for i := len(s.formatList) - 2; i >= 0 && s.formatList[i].node != 0; i-- {
		if f := &s.formatList[i]; f.atom == added.atom && s.sameAttributes(f, &added) {
			if alike++; alike >= 3 {
				s.removeFormat(i)
			}
		}
	}
}

func (s *scanner) sameAttributes(f, g *format) bool {
	startTag := func(f *format) []byte { return s.page[s.nodes[f.origin].start:s.nodes[f.origin].open] }
	if bytes.Equal(startTag(f), startTag(g)) {
		return true
	}
	for _, f := range []*format{f, g} {
		if f.attrs == nil {
			f.attrs = append([]html.Attribute{}, attributesOf(startTag(f))...)
		}
	}
	return slices.Equal(f.attrs, g.attrs)
}

// closeOpenLink ends an a element before another begins.
func (s *scanner) closeOpenLink() {
	i := s.findFormat(atom.A)
	if i < 0 {
		return
	}
	link := s.formatList[i].node
	s.adopt(atom.A, s.popTo)
	if i = s.stackPlace(link); i >= 0 {
		s.tangle(i - 1)
		s.failed = s.failed || s.stack[i-1].traits&ghost != 0
		s.unstack(i)
	}
	if i = s.formatOf(link); i >= 0 {
		s.removeFormat(i)
	}
}

// unstack takes an element inside a tangle out of the stack.
func (s *scanner) unstack(i int) {
	s.nodes[s.stack[i].node].next = int32(len(s.nodes))
	s.stack = slices.Delete(s.stack, i, i+1)
	s.top = s.current().node
}

// adopt is the standard's "adoption agency", which ends a formatting element.
// It closes elements through closeAt or popTo, as the token is an end tag or not.
func (s *scanner) adopt(name atom.Atom, closeAt func(int)) {
	if top := len(s.stack) - 1; s.stack[top].atom == name {
		i := s.formatOf(s.top)
		if i >= 0 && i == len(s.formatList)-1 {
			s.removeFormat(i)
			i = -1
		}
		if i < 0 {
			closeAt(top)
			return
		}
	}
	for range 8 {
		f := s.findFormat(name)
		if f < 0 {
			if i := s.find(name, special); i >= 0 {
				closeAt(i)
			}
			return
		}
		if s.isClosed(f) {
			s.removeFormat(f)
			return
		}
		if s.find(name, scope) < 0 {
			return
		}
		at := s.stackPlace(s.formatList[f].node)
		block := slices.IndexFunc(s.stack[at:], func(e openElement) bool { return e.traits&special != 0 })
		if block < 0 {
			s.removeFormat(f)
			closeAt(at)
			return
		}
		s.moveInside(f, at, at+block)
	}
}

// moveInside follows the parser as it moves a formatting element, which is at f
// in the list and at in the stack, to the inside of a block that it was around.
func (s *scanner) moveInside(f, at, block int) {
	s.tangle(at - 1)
	if slices.ContainsFunc(s.stack[at-1:], func(e openElement) bool { return e.traits&ghost != 0 }) {
		s.failed = true
	}
	moved, entry, bookmark, first := s.formatList[f], s.stack[at], f, true
	for i, count := block-1, 1; i > at; i, count = i-1, count+1 {
		switch between := s.formatOf(s.stack[i].node); {
		case between < 0:
			s.unstack(i)
			block--
		case count > 3:
			if s.removeFormat(between); between <= bookmark {
				bookmark--
			}
		case first:
			bookmark, first = between+1, false
		}
	}
	if f = s.formatOf(moved.node); f < bookmark {
		bookmark--
	}
	s.unstack(at)
	// The moved element is a copy, and so a node of its own.
	s.nodes = append(s.nodes, node{parent: s.top, kind: element})
	moved.node, entry.node = int32(len(s.nodes)-1), int32(len(s.nodes)-1)
	entry.paragraph, entry.inTemplate = s.stack[block-1].paragraph, s.stack[block-1].inTemplate
	s.stack = slices.Insert(s.stack, block, entry)
	s.top = s.current().node
	s.formatList = slices.Insert(slices.Delete(s.formatList, f, f+1), bookmark, moved)
	s.formatsChanged(min(f, bookmark))
}
