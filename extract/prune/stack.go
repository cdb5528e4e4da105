package prune

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// An openElement is an entry in the parser's stack.
type openElement struct {
	node          int32
	name, nameEnd int32 // in the page; empty if the element is implied
	atom          atom.Atom
	traits        traits
	paragraph     bool  // a p is open, within reach of a block that starts here
	inTemplate    bool  // it is a template, or inside one
	contentMode   mode  // of a template
	before        state // as its start tag found it
}

func (e *openElement) holdsNoText() bool {
	return e.traits&section != 0 || e.atom == atom.Table || e.atom == atom.Tr
}

func (s *scanner) current() *openElement { return &s.stack[len(s.stack)-1] }

// push opens an element whose start tag runs from the token's start to tagEnd.
// It stays in the page unless closing it shows that it can be cut.
func (s *scanner) push(name atom.Atom, t traits, f facts, tagEnd int) {
	k := element
	if t&silent != 0 {
		k = silentElement
	} else if t&foreign != 0 || name == atom.Iframe {
		k = unsureElement
	}
	n := s.addNode(k, s.token.start, stays)
	n.open, n.facts = int32(tagEnd), f
	s.top = int32(len(s.nodes) - 1)

	s.stack = append(s.stack, openElement{})
	e := s.current()
	e.node, e.name, e.nameEnd = s.top, int32(s.token.start+len("<")), int32(s.token.nameEnd)
	e.atom, e.traits, e.before = name, t, s.before
	if depth := len(s.stack); depth > 1 {
		parent := &s.stack[depth-2]
		e.paragraph = name == atom.P || parent.paragraph && t&(scope|button) == 0
		e.inTemplate = name == atom.Template || parent.inTemplate
		s.failed = s.failed || depth > maxDepth
	}
}

// imply opens an element that has no start tag.
func (s *scanner) imply(name string) {
	t := s.plan.tags.named(name)
	s.push(t.atom, t.traits, t.facts, s.token.start)
}

// insert opens the element of the current start tag. If that can hold no
// elements, it reads on to its end, and closes it.
func (s *scanner) insert() {
	t := &s.token
	s.push(t.tag.atom, t.tag.traits, t.facts, t.end)
	s.placed = true
	switch {
	case t.tag.traits&void != 0:
		s.closeEmpty()
	case t.tag.traits&rawText != 0:
		end := rawTextEnd(s.page, t.end, t.tag.name)
		if end < 0 {
			s.failed = true
			return
		}
		s.addLeaf(textNode, t.end, end, 0)
		t.start, t.end = end, s.readTag(end+len("</"))
		s.closeAt(len(s.stack) - 1)
	}
}

// closeEmpty closes the element that the current start tag has just opened.
func (s *scanner) closeEmpty() {
	s.token.start = s.token.end
	s.closeAt(len(s.stack) - 1)
}

// popTo closes the elements from stack[i] up, just before the current token.
func (s *scanner) popTo(i int) {
	for i > 0 && s.stack[i-1].traits&ghost != 0 {
		i--
	}
	for j := i; j < len(s.stack); j++ {
		n := &s.nodes[s.stack[j].node]
		n.close, n.end, n.next = int32(s.token.start), int32(s.token.start), int32(len(s.nodes))
	}
	if s.stack = s.stack[:i]; i > 0 {
		s.top = s.stack[i-1].node
	}
}

func (s *scanner) pop() { s.popTo(len(s.stack) - 1) }

// closeAt closes stack[i] with the current token as its end tag, and all above
// it. The token must have had its other effects by now: if the parser is left
// as the start tag found it, the element can be cut. A negative i does nothing.
func (s *scanner) closeAt(i int) {
	if i < 0 {
		return
	}
	e := &s.stack[i]
	if s.popTo(i); len(s.stack) < i {
		return // a ghost ended with it, so the end tag lies outside both
	}
	n := &s.nodes[e.node]
	n.end, s.placed = int32(s.token.end), true
	if s.state == e.before {
		n.marks &^= stays
	}
}

// find returns the place of the innermost open element of this name, or -1 if
// one of the stops is met first.
func (s *scanner) find(name atom.Atom, stops traits) int {
	for i := len(s.stack) - 1; i >= 0; i-- {
		if e := &s.stack[i]; e.atom == name {
			return i
		} else if e.traits&stops != 0 {
			break
		}
	}
	return -1
}

// findAny is find for a set of elements.
func (s *scanner) findAny(set, stops traits) int {
	for i := len(s.stack) - 1; i >= 0; i-- {
		if t := s.stack[i].traits; t&set != 0 {
			return i
		} else if t&stops != 0 {
			break
		}
	}
	return -1
}

// popIfOpen closes the element that find finds, and reports whether there was one.
func (s *scanner) popIfOpen(name atom.Atom, stops traits) bool {
	i := s.find(name, stops)
	if i >= 0 {
		s.popTo(i)
	}
	return i >= 0
}

func (s *scanner) closeParagraph() {
	if s.current().paragraph {
		s.popIfOpen(atom.P, scope|button)
	}
}

// popOptional closes the elements whose end tags are optional, up to one of this name.
func (s *scanner) popOptional(except atom.Atom) {
	for e := s.current(); e.traits&optionalEnd != 0 && e.atom != except; e = s.current() {
		s.pop()
	}
}

// endsElement reports whether the current end tag spells the name in e's start tag.
func (s *scanner) endsElement(e *openElement) bool {
	return e.name < e.nameEnd && bytes.EqualFold(s.page[e.name:e.nameEnd], s.page[s.token.start+len("</"):s.token.nameEnd])
}

// tangle keeps all of stack[i], inside which the parser moves nodes about.
func (s *scanner) tangle(i int) { s.nodes[s.stack[i].node].marks |= wanted | whole }
