package extract

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/dom"
	"github.com/gatecrawl/gatecrawl/extract/structured"
)

// take turns a match into its text, without markup, for a value of type t.
func (rd *reading) take(s *source, m match, t Type) match {
	if m.item != nil {
		m = structuredMatch(structured.Value{Item: m.item, Currency: m.currency}.Scalar(t == URL))
	}
	if m.form == element {
		n := m.node
		if s.without != nil {
			n = copyWithout(n, s.without)
		}
		attr := s.Attr
		if attr == "" && s.capture == nil {
			attr = valueAttr(n, t)
		}
		m.text, m.form = rd.elementText(n, attr, t)
	}
	switch {
	case !m.form.hasMarkup() || t == HTML:
	case t == Price:
		m.text = clean.PriceMarkup(m.text)
	default:
		m.text = clean.Markup(m.text)
	}
	return m
}

var isoMoment = regexp.MustCompile(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d)?`)

// valueAttr names the attribute in which HTML keeps an element's value, or is "".
func valueAttr(n *html.Node, t Type) string {
	switch {
	case n.DataAtom == atom.Meta && n.FirstChild == nil:
		return "content"
	case n.DataAtom == atom.Time && t.dated():
		// Its text may be "yesterday", or lack the year or the zone.
		stamp, _ := structured.Attr(n, "datetime")
		if m := isoMoment.FindStringSubmatch(stamp); m != nil && (t == Date || m[1] != "") {
			return "datetime"
		}
	}
	return ""
}

// copyWithout copies n, leaving out the descendants that the selector matches.
func copyWithout(n *html.Node, omit *dom.Selector) *html.Node {
	clone := &html.Node{Type: n.Type, DataAtom: n.DataAtom, Data: n.Data, Namespace: n.Namespace, Attr: n.Attr}
	for child := range n.ChildNodes() {
		if !omit.Match(child) {
			clone.AppendChild(copyWithout(child, omit))
		}
	}
	return clone
}

func (rd *reading) elementText(n *html.Node, attr string, t Type) (string, form) {
	if attr != "" {
		text, _ := structured.Attr(n, attr)
		return text, attributeForm(attr)
	}
	if t == URL {
		for _, name := range [...]string{"href", "src", "content"} {
			if text, ok := structured.Attr(n, name); ok {
				return text, attribute
			}
		}
		// The words of a link that has lost its href are no relative URL.
		if text := clean.NodeText(n); rd.xml || n.Type == html.TextNode || isAddress(strings.TrimSpace(text)) {
			return text, plainText
		}
		return "", plainText
	}
	switch {
	case rd.xml && n.FirstChild == n.LastChild: // feeds escape their HTML
		return clean.NodeText(n), jsonString
	case t == HTML:
		var markup strings.Builder
		for child := range n.ChildNodes() {
			_ = html.Render(&markup, child) // fails only on a tree that no parser builds
		}
		return markup.String(), plainText
	case t == Price:
		return clean.PriceText(n), plainText
	}
	return clean.NodeText(n), plainText
}

func isAddress(text string) bool {
	return (strings.HasPrefix(text, "/") || strings.Contains(text, "://")) && !strings.Contains(text, " ")
}

// captured applies the source's capture: the first group that took part in the
// match, or without any group, the whole match.
func (s *source) captured(text string) string {
	if s.capture == nil {
		return text
	}
	at := s.capture.FindStringSubmatchIndex(text)
	if len(at) == 2 {
		return strings.TrimSpace(text[at[0]:at[1]])
	}
	for i := 2; i < len(at); i += 2 {
		if at[i] >= 0 {
			return strings.TrimSpace(text[at[i]:at[i+1]])
		}
	}
	return ""
}
