package prune

import "golang.org/x/net/html/atom"

// foreignStartTag handles a start tag in SVG or MathML. It returns false if
// the rules of HTML apply instead.
func (s *scanner) foreignStartTag(parent *openElement) bool {
	switch t := s.token.tag; {
	case parent.traits&mathML != 0 && (s.tagIs("annotation-xml") || s.tagIs("mglyph") || s.tagIs("malignmark")):
		s.failed = true
	case parent.traits&htmlHost != 0:
		return false
	case t.traits&breakout != 0:
		s.leaveForeign()
		return false
	case t.traits&(optionalEnd|tablePart|tableScope) != 0, t.atom == atom.Font, t.atom == atom.Frameset:
		s.failed = true // x/net/html takes these for HTML elements in some of its rules
	default:
		s.insertForeign(parent.traits & (foreign | mathML))
	}
	return true
}

func (s *scanner) tagIs(name string) bool {
	return isName(s.page[s.token.start+len("<"):s.token.nameEnd], name)
}

func (s *scanner) insertForeign(space traits) {
	t := &s.token
	hostsHTML := s.tagIs("title") || s.tagIs("desc") || s.tagIs("foreignobject")
	if space&mathML != 0 {
		hostsHTML = s.tagIs("mi") || s.tagIs("mo") || s.tagIs("mn") || s.tagIs("ms") || s.tagIs("mtext")
	}
	if hostsHTML {
		space |= htmlHost | special | scope
	}
	s.push(0, space|t.tag.traits&silent, t.facts, t.end)
	s.placed = true
	s.failed = s.failed || t.slashInValue // then a repeated attribute decides whether the tag is closed
	if t.selfClosing {
		s.closeEmpty()
	}
}

// foreignEndTag is foreignStartTag's counterpart.
func (s *scanner) foreignEndTag() bool {
	for i := len(s.stack) - 1; s.stack[i].traits&foreign != 0; i-- {
		if s.endsElement(&s.stack[i]) {
			s.closeAt(i)
			return true
		}
	}
	return false
}

func (s *scanner) leaveForeign() {
	for s.current().traits&(foreign|htmlHost) == foreign {
		s.pop()
	}
}
