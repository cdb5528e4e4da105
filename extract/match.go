package extract

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/structured"
)

// A form says how a match was written, which decides how it is read.
type form uint8

const (
	element       form = iota // a node, whose text or attribute is yet to be taken
	plainText                 // for people, in the site's locale
	attribute                 // plain text that may as well be for machines
	machineText               // for machines
	cell                      // a file's cell: for people, and may hold markup
	jsonString                // an attribute that may hold markup
	machineString             // machineText that may hold markup
	literal                   // a JSON number or boolean
	composite                 // a JSON object or array, as it was written
)

func (f form) hasMarkup() bool { return f == cell || f == jsonString || f == machineString }
func (f form) machine() bool   { return f == machineText || f == machineString || f == literal }

// attributeForm tells microdata's and OpenGraph's content from other attributes.
func attributeForm(name string) form {
	if name == "content" {
		return machineText
	}
	return attribute
}

// A match is one thing that a source found.
type match struct {
	node     *html.Node // where it sat; nil outside HTML and XML
	text     string
	form     form
	item     *structured.Item
	currency string // what structured data says beside it
}

// matches spares the commonest source, a CSS selector, from building a list.
type matches struct {
	nodes []*html.Node
	other []match
}

func (ms matches) len() int { return len(ms.nodes) + len(ms.other) }

func (ms matches) at(i int) match {
	if len(ms.nodes) > 0 {
		return match{node: ms.nodes[i]}
	}
	return ms.other[i]
}

// A scope is where sources look: the document, or one match of each.
type scope struct {
	match
	css [][]*html.Node // by a source's slot
}

// maxArrayDepth is how deep arrays in arrays are opened into one list.
const maxArrayDepth = 8

// find returns what a field's or a link's source matches.
func (rd *reading) find(s *source, in *scope) matches {
	if s.inRow || in == &rd.page {
		return rd.search(s, in, maxArrayDepth)
	}
	found, ok := rd.once[s]
	if !ok {
		found = rd.search(s, &rd.page, maxArrayDepth)
		rd.once[s] = found
	}
	return found
}

// items returns what an each rule matches. A row may itself be an array, so
// only the arrays that the path makes are opened.
func (rd *reading) items(each *source) matches {
	return rd.search(each, &rd.page, 1+strings.Count(each.JSON, "#."))
}

// search opens JSON arrays to the given depth.
func (rd *reading) search(s *source, in *scope, depth int) (found matches) {
	switch {
	case s.CSS != "":
		if in.css != nil {
			found.nodes = in.css[s.slot]
		}
	case s.xpath != nil:
		if in.node != nil {
			var err error
			if found.other, err = s.xpath.evaluate(in.node, rd.xml); err != nil {
				rd.err = fmt.Errorf("XPath %q cannot be evaluated: %w", s.XPath, err)
			}
		}
	case s.Structured != "":
		found.other = rd.structuredMatches(s, in)
	case s.URL:
		found.other = []match{{text: rd.url, form: plainText}}
	case s.Value != "":
		found.other = []match{{text: s.Value, form: machineText}}
	case s.Self:
		found.other = []match{in.match}
	case in.form != element || in.node.Type != html.DocumentNode:
		return matches{other: s.appendJSON(nil, in.match, depth)}
	}
	if s.JSON == "" {
		return found
	}
	var values []match
	for i := range found.len() {
		values = s.appendJSON(values, found.at(i), depth)
	}
	return matches{other: values}
}

// appendJSON appends what the source's path finds in the JSON that holder is or has.
func (s *source) appendJSON(found []match, holder match, depth int) []match {
	text := holder.text
	if holder.form != composite {
		switch {
		case holder.form != element:
		case s.Attr != "":
			text, _ = structured.Attr(holder.node, s.Attr)
		default:
			text = clean.NodeText(holder.node)
		}
		// In a script, the data is what is assigned: window["state"] = {...};
		if name, value, ok := strings.Cut(text, "="); ok && !strings.Contains(name, "{") && !strings.HasPrefix(strings.TrimSpace(name), "[") {
			text = value
		}
		var ok bool
		if text, ok = structured.Mend(text); !ok {
			if s.JSON == "@this" && holder.form != element {
				return append(found, holder)
			}
			return found
		}
	}
	return appendValues(found, gjson.Get(text, s.JSON), holder.node, depth)
}

func appendValues(found []match, value gjson.Result, node *html.Node, depth int) []match {
	switch {
	case value.Type == gjson.Null:
	case value.Type == gjson.String:
		found = append(found, match{node: node, text: value.Str, form: jsonString})
	case value.Type != gjson.JSON:
		found = append(found, match{node: node, text: value.Raw, form: literal})
	case depth == 0 || !value.IsArray():
		found = append(found, match{node: node, text: value.Raw, form: composite})
	default:
		value.ForEach(func(_, item gjson.Result) bool {
			found = appendValues(found, item, node, depth-1)
			return true
		})
	}
	return found
}

func (rd *reading) structuredMatches(s *source, in *scope) []match {
	var values []structured.Value
	switch {
	case s.inRow && in.item != nil:
		values = in.item.Follow(s.path.Props, rd.url)
	case s.inRow || rd.structured == nil:
	case len(s.path.Props) == 0:
		values = rd.structured.All(s.path.Type)
	default:
		values, _ = rd.structured.Get(s.path)
	}
	found := make([]match, len(values))
	for i, v := range values {
		found[i] = structuredMatch(v)
	}
	return found
}

func structuredMatch(v structured.Value) match {
	m := match{node: v.Node, text: v.Text, currency: v.Currency}
	switch {
	case v.Item != nil:
		m.item, m.text, m.form = v.Item, v.Item.JSON(), composite
	case v.Form == structured.Attribute:
		m.form = machineText
	case v.Form == structured.String:
		m.form = machineString
	case v.Form == structured.Literal:
		m.form = literal
	}
	return m
}
