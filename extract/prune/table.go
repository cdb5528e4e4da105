package prune

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// tableStartTag handles a start tag that is in a table, but not in a cell.
func (s *scanner) tableStartTag() bool {
	t := s.token.tag
	switch {
	case s.mode == inColumnGroup:
		return s.columnStartTag()
	case t.traits&tablePart == 0:
		return s.strayStartTag()
	case s.mode == inRow && t.traits&cell != 0:
		s.insertPart(s.find(atom.Tr, tableScope), inCell)
		s.addMarker()
	case s.mode == inRow:
		return !s.popPart(s.find(atom.Tr, tableScope), inSection)
	case s.mode == inSection && t.atom == atom.Tr:
		s.insertPart(s.findAny(section, tableScope), inRow)
	case s.mode == inSection && t.traits&cell != 0:
		s.implyPart("tr", s.findAny(section, tableScope), inRow)
		return false
	case s.mode == inSection:
		return !s.popPart(s.findAny(section, tableScope), inTable)
	case t.atom == atom.Caption:
		s.insertPart(-1, inCaption)
		s.addMarker()
	case t.atom == atom.Colgroup:
		s.insertPart(-1, inColumnGroup)
	case t.traits&section != 0:
		s.insertPart(-1, inSection)
	case t.atom == atom.Col:
		s.implyPart("colgroup", -1, inColumnGroup)
		return false
	default:
		s.implyPart("tbody", -1, inSection)
		return false
	}
	return true
}

// popAbove closes all inside stack[parent] or, for -1, inside the table or template.
func (s *scanner) popAbove(parent int) {
	if parent < 0 {
		parent = s.findAny(tableScope, 0)
	}
	s.popTo(parent + 1)
}

func (s *scanner) insertPart(parent int, m mode) {
	s.popAbove(parent)
	s.insert()
	s.mode = m
}

func (s *scanner) implyPart(name string, parent int, m mode) {
	s.failed = s.failed || s.current().traits&foreign != 0 // an implied tag would be foreign too
	s.popAbove(parent)
	s.imply(name)
	s.mode = m
}

// popPart closes stack[i], if there is one, and goes on in mode m.
func (s *scanner) popPart(i int, m mode) bool {
	if i >= 0 {
		s.popTo(i)
		s.mode = m
	}
	return i >= 0
}

// closePart is popPart for the element's own end tag.
func (s *scanner) closePart(i int, m mode) {
	if i >= 0 {
		s.mode = m
		s.closeAt(i)
	}
}

func (s *scanner) columnStartTag() bool {
	switch s.token.tag.atom {
	case atom.Col:
		s.insert()
	case atom.Template:
		s.insertMetadata()
	case atom.Html:
		s.addAttributes(0)
	default:
		return !s.popPart(len(s.stack)-1, inTable)
	}
	return true
}

// strayStartTag handles a tag that is no part of the table it stands in.
func (s *scanner) strayStartTag() bool {
	switch name := s.token.tag.atom; {
	case name == atom.Table:
		i := s.find(atom.Table, tableScope)
		return i < 0 || !s.popPart(i, s.modeBelow(i))
	case name == atom.Script, name == atom.Style, name == atom.Template:
		s.insertMetadata()
	case name == atom.Input && slices.ContainsFunc(attributesOf(s.page[s.token.start:s.token.end]), isHiddenType):
		s.insert()
	case name == atom.Form:
		if s.form == 0 && !s.current().inTemplate {
			s.insert()
			s.form = s.top
			s.closeEmpty()
		}
	default:
		s.fosterParent()
		s.bodyStartTag()
	}
	return true
}

func isHiddenType(a html.Attribute) bool {
	return a.Key == "type" && strings.EqualFold(a.Val, "hidden")
}

// fosterParent notes that the parser may move something out in front of the table.
func (s *scanner) fosterParent() {
	i := s.findAny(tableScope, 0)
	if s.stack[i].atom == atom.Table {
		i--
	}
	s.tangle(i)
}

func (s *scanner) tableEndTag() bool {
	t := s.token.tag
	switch {
	case t.atom == atom.Template:
		s.closeTemplate()
	case s.mode == inColumnGroup && t.atom == atom.Colgroup:
		s.closePart(len(s.stack)-1, inTable)
	case s.mode == inColumnGroup:
		return t.atom == atom.Col || !s.popPart(len(s.stack)-1, inTable)
	case s.mode == inRow && t.atom == atom.Tr:
		s.closePart(s.find(atom.Tr, tableScope), inSection)
	case s.mode == inRow && (t.atom == atom.Table || t.traits&section != 0 && s.find(t.atom, tableScope) >= 0):
		return !s.popPart(s.find(atom.Tr, tableScope), inSection)
	case s.mode == inSection && t.traits&section != 0:
		s.closePart(s.find(t.atom, tableScope), inTable)
	case s.mode == inSection && t.atom == atom.Table:
		return !s.popPart(s.findAny(section, tableScope), inTable)
	case t.atom == atom.Table:
		if i := s.find(atom.Table, tableScope); i >= 0 {
			s.closePart(i, s.modeBelow(i))
		}
	case t.traits&tablePart != 0, t.atom == atom.Body, t.atom == atom.Html:
	default:
		if t.atom == atom.P || t.atom == atom.Br { // these make elements
			s.fosterParent()
		}
		s.bodyEndTag()
	}
	return true
}

// cellStartTag handles a part of a table that starts in a cell or caption.
func (s *scanner) cellStartTag() bool {
	if s.mode == inCaption && s.token.tag.atom == atom.Th {
		return true // x/net/html ignores it
	}
	return !s.leaveCell()
}

// leaveCell closes the cell or caption, and reports whether there was one.
func (s *scanner) leaveCell() bool {
	i, m := s.findAny(cell, tableScope), inRow
	if s.mode == inCaption {
		i, m = s.find(atom.Caption, tableScope), inTable
	}
	if i >= 0 {
		s.clearToMarker()
	}
	return s.popPart(i, m)
}

func (s *scanner) cellEndTag() bool {
	switch t := s.token.tag; {
	case t.traits&tablePart == 0 && t.atom != atom.Table && t.atom != atom.Body && t.atom != atom.Html:
		s.bodyEndTag()
	case s.mode == inCell && t.traits&cell != 0, s.mode == inCaption && t.atom == atom.Caption:
		if i := s.find(t.atom, tableScope); i >= 0 {
			m := inRow
			if s.mode == inCaption {
				m = inTable
			}
			s.clearToMarker()
			s.closePart(i, m)
		}
	case s.mode == inCaption:
		return t.atom != atom.Table || !s.leaveCell()
	case t.atom == atom.Table || t.atom == atom.Tr || t.traits&section != 0:
		return s.find(t.atom, tableScope) < 0 || !s.leaveCell()
	}
	return true
}
