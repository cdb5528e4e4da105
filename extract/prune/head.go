package prune

import "golang.org/x/net/html/atom"

// The html, head and body elements are always implied here, and their tags are
// tokens that stay. The head lasts until the body begins, since the parser puts
// back into it what stands between the two.

// startTag follows the parser through a start tag.
func (s *scanner) startTag() {
	if e := s.current(); e.traits&foreign != 0 && s.foreignStartTag(e) {
		return
	}
	for done := false; !done && !s.failed; {
		switch s.mode {
		case inBody, inCell, inCaption:
			if s.mode == inBody || s.token.tag.traits&tablePart == 0 {
				s.bodyStartTag()
				return
			}
			done = s.cellStartTag()
		case afterBody:
			if done = s.token.tag.atom == atom.Html; done {
				s.addAttributes(0)
			} else {
				s.mode = inBody
			}
		case inTemplate:
			done = s.templateStartTag()
		case inTable, inSection, inRow, inColumnGroup:
			done = s.tableStartTag()
		default:
			done = s.headStartTag()
		}
	}
}

// endTag follows the parser through an end tag.
func (s *scanner) endTag() {
	if s.current().traits&foreign != 0 && s.foreignEndTag() {
		return
	}
	for done := false; !done && !s.failed; {
		switch s.mode {
		case inBody:
			s.bodyEndTag()
			return
		case inCell, inCaption:
			done = s.cellEndTag()
		case afterBody:
			s.mode = inBody
		case inTemplate:
			if done = true; s.token.tag.atom == atom.Template {
				s.closeTemplate()
			}
		case inTable, inSection, inRow, inColumnGroup:
			done = s.tableEndTag()
		default:
			done = s.headEndTag()
		}
	}
}

// headStartTag handles a start tag before the body. Like each function of its
// sort, it returns false if it has only changed the mode for another try.
func (s *scanner) headStartTag() bool {
	t := s.token.tag
	switch {
	case t.traits&tablePart != 0 && s.mode == initial:
		s.failed = true // dom.Parse supplies a table
	case t.atom == atom.Html:
		s.mode = max(s.mode, beforeHead)
		s.addAttributes(0)
	case s.mode <= beforeHead:
		s.imply("head")
		s.mode = inHead
		if t.atom != atom.Head {
			return false
		}
		s.nodes[s.top].facts |= s.token.facts
	case t.atom == atom.Head, t.atom == atom.Noscript && s.mode == inHeadNoscript:
	case s.mode == inHeadNoscript:
		switch t.atom {
		case atom.Basefont, atom.Bgsound, atom.Link, atom.Meta, atom.Noframes, atom.Style:
			s.insert()
		default:
			s.pop()
			s.mode = inHead
			return false
		}
	case t.traits&metadata != 0:
		s.insertMetadata()
	case t.atom == atom.Noscript && s.mode == inHead:
		s.insert()
		s.mode = inHeadNoscript
	default:
		s.beginBody()
		return false
	}
	return true
}

func (s *scanner) headEndTag() bool {
	switch name := s.token.tag.atom; {
	case s.mode == inHeadNoscript && name == atom.Noscript:
		s.mode = inHead
		s.closeAt(len(s.stack) - 1)
	case s.mode == inHeadNoscript && name != atom.Br:
	case name == atom.Body, name == atom.Html, name == atom.Br:
		s.beginBody()
		return false
	case name == atom.Head:
		if s.mode <= beforeHead {
			s.imply("head")
		}
		s.mode, s.headClosed = afterHead, true
	default:
		s.mode = max(s.mode, beforeHead)
	}
	return true
}

func (s *scanner) beginBody() {
	if s.mode <= beforeHead {
		s.imply("head")
	}
	s.popTo(1)
	s.imply("body")
	s.body, s.mode = s.top, inBody
}

// addAttributes handles an html or body tag, which adds to its element wherever it stands.
func (s *scanner) addAttributes(to int32) {
	if !s.current().inTemplate {
		s.nodes[to].facts |= s.token.facts
		s.addLeaf(tokenNode, s.token.start, s.token.end, wanted)
		s.placed = true
	}
}

func (s *scanner) insertMetadata() {
	if s.token.tag.atom != atom.Template {
		s.insert()
		return
	}
	if s.findAny(foreign, 0) >= 0 {
		s.failed = true // x/net/html ignores the rest of the page
	}
	s.insert()
	s.addMarker()
	s.mode, s.current().contentMode = inTemplate, inTemplate
}

// templateStartTag lets the first tag in a template decide how the rest is read.
func (s *scanner) templateStartTag() bool {
	switch t := s.token.tag; {
	case t.traits&metadata != 0:
		s.insertMetadata()
		return true
	case t.atom == atom.Col:
		s.failed = true
	case t.atom == atom.Tr:
		s.mode = inSection
	case t.traits&cell != 0:
		s.mode = inRow
	case t.traits&tablePart != 0:
		s.mode = inTable
	default:
		s.mode = inBody
	}
	s.stack[s.find(atom.Template, 0)].contentMode = s.mode
	return false
}

func (s *scanner) closeTemplate() {
	if i := s.find(atom.Template, 0); i >= 0 {
		s.clearToMarker()
		s.mode = s.modeBelow(i)
		s.closeAt(i)
	}
}

// modeBelow returns the mode that holds once stack[i] is closed.
func (s *scanner) modeBelow(i int) mode {
	for i--; ; i-- {
		switch e := &s.stack[i]; e.atom {
		case atom.Td, atom.Th:
			return inCell
		case atom.Tr:
			return inRow
		case atom.Tbody, atom.Thead, atom.Tfoot:
			return inSection
		case atom.Caption:
			return inCaption
		case atom.Colgroup:
			return inColumnGroup
		case atom.Table:
			return inTable
		case atom.Template:
			return e.contentMode
		case atom.Body:
			return inBody
		case atom.Head:
			if s.headClosed {
				return afterHead
			}
			return inHead
		}
	}
}
