package gate

import (
	"fmt"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
)

// What is kept of a value, to bound the saved state.
const (
	keptText  = 200
	keptItems = 5
	keptShort = 100
)

// A sight is what one rule found in one row, in the form that is saved.
type sight struct {
	Found    bool     `json:"found,omitempty"`
	Text     string   `json:"text,omitempty"`
	Items    []string `json:"items,omitempty"`
	Size     int      `json:"size,omitempty"` // of the whole text, or the number of items
	Cut      bool     `json:"cut,omitempty"`
	Digest   uint64   `json:"digest,omitempty"`
	Currency string   `json:"currency,omitempty"`
	Raw      string   `json:"raw,omitempty"` // if it differs from Text
	Volatile bool     `json:"volatile,omitempty"`
	markup

	fault string // why it is invalid
}

// markup is an extract.Origin in the form that is saved.
type markup struct {
	Element string `json:"element,omitempty"`
	Parent  string `json:"parent,omitempty"`
	Label   string `json:"label,omitempty"`
	Matches int    `json:"matches,omitempty"`
	Source  int    `json:"source,omitempty"`
	Inner   int    `json:"inner,omitempty"`
	Struck  bool   `json:"struck,omitempty"`
	Hidden  bool   `json:"hidden,omitempty"`
	Agrees  bool   `json:"agrees,omitempty"` // with the page's structured data
	Differs bool   `json:"differs,omitempty"`
}

func markupOf(o *extract.Origin) markup {
	return markup{
		shorten(o.Element, 3*keptShort), shorten(o.Parent, 3*keptShort), o.Label, o.Matches, o.Source, o.Inner, o.Struck, o.Hidden,
		o.Structured == extract.Agrees, o.Structured == extract.Differs,
	}
}

func (m markup) origin() *extract.Origin {
	return &extract.Origin{Element: m.Element, Parent: m.Parent, Matches: m.Matches, Source: m.Source, Struck: m.Struck, Hidden: m.Hidden}
}

func sightOf(v *extract.Value) sight {
	s := sight{markup: markupOf(&v.Origin), Volatile: v.Volatile}
	if stateOf(v) != extract.Found {
		switch s.Raw = shorten(v.Raw, keptShort); {
		case v.Clamped:
			s.fault = "out of bounds"
		case v.State == extract.Invalid:
			s.fault = faultOf(v).Message
		}
		return s
	}
	s.Found, s.Digest, s.Currency = true, digest(v), v.Currency
	s.Text, s.Size = shorten(v.Text, keptText), len(v.Text)+len(v.Items)
	s.Cut = len(v.Text) > keptText || len(v.Items) > keptItems
	if v.Raw != v.Text && len(v.Items) == 0 && !s.Cut {
		s.Raw = shorten(v.Raw, keptShort)
	}
	for _, item := range v.Items[:min(len(v.Items), keptItems)] {
		s.Items = append(s.Items, shorten(item, keptText))
		s.Cut = s.Cut || len(item) > keptText
	}
	return s
}

func (r *rule) sight(p *Page, row int) sight {
	var scratch extract.Value
	return sightOf(r.value(p, row, &scratch))
}

// first is the text, or a list's first item.
func (s *sight) first() string {
	if len(s.Items) > 0 {
		return s.Items[0]
	}
	return s.Text
}

func (s *sight) sighting() *Sighting {
	value := s.Text
	switch {
	case s.Raw != "":
		value = s.Raw
	case len(s.Items) > 0 && s.Size > 1:
		value = fmt.Sprintf("%s and %d more", s.Items[0], s.Size-1)
	case len(s.Items) > 0:
		value = s.Items[0]
	}
	return &Sighting{Value: value, Markup: s.where()}
}

func (m markup) where() string {
	where := m.Element
	if m.Parent != "" {
		where = m.Parent + " > " + where
	}
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(m.Label != "", "after "+quote(m.Label))
	note(m.Matches > 1, fmt.Sprintf("%d matches", m.Matches))
	note(m.Source > 0, fmt.Sprintf("fallback %d", m.Source))
	note(m.Struck, "struck through")
	note(m.Hidden, "hidden")
	if len(notes) == 0 || where == "" {
		return where + strings.Join(notes, ", ")
	}
	return where + " (" + strings.Join(notes, ", ") + ")"
}
