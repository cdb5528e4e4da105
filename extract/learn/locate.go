package learn

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// probeKind names the kind under which candidates are run.
const probeKind = "probe"

// maxTyped is the longest text that is read as a number, date or yes or no.
const maxTyped = 80

// A finder finds where one field's values are on a page.
type finder struct {
	field extract.Field
	hints vocabulary
	rules *extract.Rules             // the field with its capture, and without
	read  map[string][]extract.Value // what they made of each text so far
}

func (l Learner) finder(f extract.Field) *finder {
	shape := extract.Field{Name: "captured", Type: f.Type, Format: f.Format, Map: f.Map, Truncate: f.Truncate, Round: f.Round,
		Source: extract.Source{CSS: "*", Capture: f.Capture}}
	whole := shape
	whole.Name, whole.Capture = "whole", ""
	// Rules that do not compile leave the search to exact texts.
	rules, _ := extract.Compile([]extract.Kind{{Name: probeKind, Fields: []extract.Field{shape, whole}}}, l.Options)
	return &finder{field: f, hints: hintsFor(f.Name), rules: rules, read: map[string][]extract.Value{}}
}

func (f *finder) numeric() bool {
	return f.field.Type == extract.Int || f.field.Type == extract.Number || f.field.Type == extract.Price
}

func (f *finder) dated() bool {
	return f.field.Type == extract.Date || f.field.Type == extract.DateTime
}

func (f *finder) textual() bool {
	return f.field.Type == "" || f.field.Type == extract.Text || f.field.Type == extract.HTML
}

// same reports whether two cleaned texts are one value of the field.
func (f *finder) same(a, b string) bool {
	switch {
	case a == b:
		return true
	case a == "" || b == "":
		return false
	case f.numeric():
		return clean.Amount(a).Cmp(clean.Amount(b)) == 0
	case f.field.Type == extract.URL:
		return identity(a) == identity(b)
	}
	return f.textual() && f.key(a) == f.key(b)
}

func (f *finder) key(text string) string {
	if f.field.Type == extract.HTML {
		text = clean.Markup(text) // its tags and classes are part of what was redesigned
	}
	return textKey(text)
}

// equal reports whether got is the value that is wanted. A price that is
// wanted without a currency may have any.
func (f *finder) equal(got, want *extract.Value) bool {
	if want.Volatile && want.Raw != "" && got.Raw == want.Raw {
		return true
	}
	return slices.EqualFunc(items(got), items(want), f.same) && (want.Currency == "" || got.Currency == want.Currency)
}

// items gives a list's items, or the one text of any other value.
func items(v *extract.Value) []string {
	if v.Text != "" {
		return []string{v.Text}
	}
	return v.Items
}

// telling reports whether a value is unlikely to be on a page by chance.
func (f *finder) telling(v *extract.Value) bool {
	text := strings.Join(items(v), " ")
	switch f.field.Type {
	case extract.Bool:
		return false
	case extract.Price:
		return true
	}
	return utf8.RuneCountInString(letters(text)) >= 3
}

// find gives the spots of a region from which the field would read item.
func (f *finder) find(r Region, item string) []spot {
	var found []spot
	key := f.key(item)
	for _, s := range r.spots() {
		if f.holds(r.page, s, item, key) {
			found = append(found, s)
		}
	}
	return found
}

func (f *finder) holds(p *Page, s spot, item, key string) bool {
	shaped := f.field.Capture != "" || len(f.field.Map) > 0 || f.field.Truncate > 0
	switch {
	case f.field.Type == extract.URL && !shaped:
		return (s.attr != "" || isJSON(s.node)) && identity(p.resolve(s.text)) == identity(item)
	case s.key == key:
		return true
	case f.rules == nil, f.textual() && !shaped:
		return false
	case shaped:
	case len(s.text) > maxTyped, f.numeric() && !hasDigit(s.text):
		return false
	case f.dated() && !f.field.Volatile && !strings.Contains(s.text, item[min(2, len(item)):min(4, len(item))]):
		return false // reading a date is slow, and one without the year cannot be known to be this one
	}
	if f.numeric() && !s.visible(p) {
		if amount, err := clean.MachineNumber(s.text); err == nil && f.same(string(amount), item) {
			return true
		}
	}
	text := s.text
	if f.field.Type == extract.Price && s.attr == "" && s.own == 0 && !isJSON(s.node) {
		text = clean.PriceText(s.node)
	}
	values, ok := f.read[text]
	if !ok {
		cell := extract.Cell{Text: text}
		values = f.rules.Record(probeKind, []extract.Cell{cell, cell}, p.URL, p.FetchedAt).Values
		f.read[text] = values
	}
	return f.same(values[0].Text, item) || f.same(values[1].Text, item)
}

// A presence says how a value is on a page.
type presence struct {
	shown    int  // in how many visible places, apart from asides and former prices
	anywhere bool // in any place at all
	outdated bool // only as a former price
}

func (f *finder) presence(r Region, v *extract.Value, wasStruck bool) presence {
	var result presence
	for i, item := range items(v) {
		shown, former := 0, 0
		spots := f.find(r, item)
		for _, s := range innermost(spots) {
			switch {
			case !s.visible(r.page) && f.field.Type != extract.URL && (s.attr != f.field.Attr || s.attr == ""), aside(s.node, r.node, f.hints):
			case !wasStruck && f.former(r, s):
				former++
			default:
				shown++
			}
		}
		if i == 0 {
			result = presence{shown, len(spots) > 0, shown == 0 && former > 0}
		}
		result.shown, result.anywhere = min(result.shown, shown), result.anywhere && len(spots) > 0
	}
	return result
}

// innermost drops the spots that only wrap another one.
func innermost(spots []spot) []spot {
	wraps := map[*html.Node]bool{}
	for _, s := range spots {
		if s.attr != "" {
			continue
		}
		wraps[s.node.Parent] = true
		if s.own > 0 {
			wraps[s.node] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(spots), func(s spot) bool { return s.attr == "" && s.own == 0 && wraps[s.node] })
}

func nextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

// identity is equal for all spellings of one URL.
func identity(url string) string {
	if canonical, err := clean.CanonicalURL(url); err == nil {
		return canonical
	}
	return url
}
