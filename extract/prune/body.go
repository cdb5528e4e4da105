package prune

import (
	"bytes"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func (s *scanner) bodyStartTag() {
	switch t := s.token.tag; {
	case t.traits&block != 0:
		s.closeParagraph()
		s.insert()
	case t.traits&ruled != 0:
		s.ruledStartTag(t)
	case t.traits&formatting != 0:
		s.insertFormat()
	default:
		s.insertInline()
	}
}

func (s *scanner) insertInline() {
	s.reopenFormats()
	s.insert()
}

func (s *scanner) ruledStartTag(t *tag) {
	switch t.atom {
	case atom.A:
		s.closeOpenLink()
		s.insertFormat()
	case atom.Li, atom.Dd, atom.Dt:
		s.closeItem(t.atom)
		s.closeParagraph()
		s.insert()
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if s.closeParagraph(); s.current().traits&heading != 0 {
			s.pop()
		}
		s.insert()
	case atom.Pre, atom.Listing:
		s.closeParagraph()
		s.insert()
	case atom.Xmp:
		s.closeParagraph()
		s.insertInline()
	case atom.Hr:
		if s.closeParagraph(); s.find(atom.Select, scope) >= 0 {
			s.popOptional(0)
		}
		s.insert()
	case atom.Table:
		if s.current().paragraph && !s.quirks() {
			s.closeParagraph()
		}
		s.insert()
		s.mode = inTable
	case atom.Form, atom.Button, atom.Input, atom.Select, atom.Option, atom.Optgroup:
		s.formStartTag(t.atom)
	case atom.Nobr:
		if s.reopenFormats(); s.find(atom.Nobr, scope) >= 0 {
			s.adopt(atom.Nobr, s.popTo)
		}
		s.insertFormat()
	case atom.Applet, atom.Marquee, atom.Object:
		s.insertInline()
		s.addMarker()
	case atom.Rb, atom.Rtc, atom.Rp, atom.Rt:
		s.rubyStartTag(t.atom)
	case atom.Svg:
		s.reopenFormats()
		s.insertForeign(foreign)
	case atom.Math:
		s.reopenFormats()
		s.insertForeign(foreign | mathML)
	case atom.Image:
		s.insertInline()
	case atom.Iframe, atom.Noembed, atom.Textarea, atom.Param, atom.Source, atom.Track:
		s.insert()
	case atom.Html:
		s.addAttributes(0)
	case atom.Body:
		s.addAttributes(s.body)
	case atom.Frameset, atom.Plaintext:
		s.failed = true
	default:
		if t.traits&metadata != 0 {
			s.insertMetadata()
		} // the rest are out of place, and ignored
	}
}

// closeItem closes the list item that a new one follows.
func (s *scanner) closeItem(name atom.Atom) {
	for i := len(s.stack) - 1; ; i-- {
		switch e := &s.stack[i]; {
		case name == atom.Li && e.atom == atom.Li, name != atom.Li && (e.atom == atom.Dd || e.atom == atom.Dt):
			s.popTo(i)
			return
		case e.traits&special != 0 && e.atom != atom.Address && e.atom != atom.Div && e.atom != atom.P:
			return
		}
	}
}

func (s *scanner) formStartTag(name atom.Atom) {
	switch name {
	case atom.Form:
		if inTemplate := s.current().inTemplate; s.form == 0 || inTemplate {
			s.closeParagraph()
			if s.insert(); !inTemplate {
				s.form = s.top
			}
		}
		return
	case atom.Button:
		s.popIfOpen(atom.Button, scope)
	case atom.Input:
		s.popIfOpen(atom.Select, scope)
	case atom.Select:
		if s.popIfOpen(atom.Select, scope) {
			return
		}
	default:
		switch inSelect := s.find(atom.Select, scope) >= 0; {
		case inSelect && name == atom.Option:
			s.popOptional(atom.Optgroup)
		case inSelect:
			s.popOptional(0)
		case s.current().atom == atom.Option:
			s.pop()
		}
	}
	s.insertInline()
}

func (s *scanner) rubyStartTag(name atom.Atom) {
	switch {
	case s.find(atom.Ruby, scope) < 0:
	case name == atom.Rp || name == atom.Rt:
		s.popOptional(atom.Rtc)
	default:
		s.popOptional(0)
	}
	s.insert()
}

// quirks asks the parser whether the page's doctype lets a p hold a table.
func (s *scanner) quirks() bool {
	if !s.quirksKnown {
		root, err := html.Parse(bytes.NewReader(slices.Concat(s.doctype, []byte("<p><table>"))))
		s.failed = s.failed || err != nil
		s.inQuirks = err == nil && root.LastChild.LastChild.LastChild.DataAtom == atom.P
		s.quirksKnown = true
	}
	return s.inQuirks
}

func (s *scanner) bodyEndTag() {
	switch t := s.token.tag; {
	case t.traits&closer != 0, t.atom == atom.Dd, t.atom == atom.Dt:
		s.closeAt(s.find(t.atom, scope))
	case t.traits&formatting != 0:
		s.adopt(t.atom, s.closeAt)
	case t.traits&special == 0:
		s.closeAt(s.findOrdinary(t.atom))
	case t.traits&heading != 0:
		s.closeAt(s.findAny(heading, scope))
	default:
		s.ruledEndTag(t.atom)
	}
}

func (s *scanner) ruledEndTag(name atom.Atom) {
	switch name {
	case atom.Li:
		s.closeAt(s.find(atom.Li, scope|list))
	case atom.P:
		if !s.current().paragraph {
			s.leaveForeign()
			s.closeParagraph()
			s.imply("p")
		}
		s.closeAt(s.find(atom.P, scope|button))
	case atom.Br:
		s.leaveForeign()
		s.token.facts = s.token.tag.facts // an end tag has no attributes
		s.insertInline()
	case atom.Form:
		s.closeForm()
	case atom.Applet, atom.Marquee, atom.Object:
		if i := s.find(name, scope); i >= 0 {
			s.clearToMarker()
			s.closeAt(i)
		}
	case atom.Template:
		s.closeTemplate()
	case atom.Body, atom.Html:
		if s.find(atom.Body, scope) >= 0 {
			s.mode = afterBody
		}
	default:
		s.closeAt(s.findOrdinary(name))
	}
}

// findOrdinary finds the element that an end tag with no rule of its own closes.
func (s *scanner) findOrdinary(name atom.Atom) int {
	if name != 0 {
		return s.find(name, special)
	}
	for i := len(s.stack) - 1; s.stack[i].traits&special == 0; i-- {
		if e := &s.stack[i]; e.atom == 0 && e.traits&(foreign|ghost) == 0 && s.endsElement(e) {
			return i
		}
	}
	return -1
}

// closeForm handles </form>, which leaves open what is open inside the form.
func (s *scanner) closeForm() {
	i := s.find(atom.Form, scope)
	if s.current().inTemplate {
		s.closeAt(i)
		return
	}
	form := s.form
	if s.form = 0; i < 0 || s.stack[i].node != form {
		return
	}
	if s.popOptional(0); i == len(s.stack)-1 {
		s.closeAt(i)
		return
	}
	s.stack[i].atom, s.stack[i].traits = 0, ghost
	s.failed = s.stack[i+1].traits&foreign != 0
}
