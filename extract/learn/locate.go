package learn

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// probeKind names the kind under which candidates are run.
const probeKind = "probe"

// maxTyped is the longest text that is read as a number, date or yes or no.
const maxTyped = 80

// A finder finds where one field's values are on a page.
type finder struct {
	field   extract.Field
	hints   vocab.Set
	rules   *extract.Rules // the field with its capture, and without
	indexes map[indexKey]map[string][]int
}

func (l Learner) finder(f extract.Field) *finder {
	shape := extract.Field{Name: "captured", Type: f.Type, Format: f.Format, Map: f.Map, Truncate: f.Truncate, Round: f.Round,
		Source: extract.Source{CSS: "*", Capture: f.Capture}}
	whole := shape
	whole.Name, whole.Capture = "whole", ""
	// Rules that do not compile leave the search to exact texts.
	rules, _ := extract.Compile([]extract.Kind{{Name: probeKind, Fields: []extract.Field{shape, whole}}}, l.Options)
	return &finder{field: f, hints: hintsFor(f.Name), rules: rules, indexes: map[indexKey]map[string][]int{}}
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
func (f *finder) same(a, b string) bool { return a == b || f.canonical(a) == f.canonical(b) }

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
	extent := r.page.extent[r.node]
	for _, i := range f.index(r.page, item)[f.canonical(item)] {
		if extent[0] <= i && i < extent[1] {
			found = append(found, r.page.spots[i])
		}
	}
	return found
}

// canonical is equal for all texts that are one value of the field.
func (f *finder) canonical(text string) string {
	switch {
	case f.numeric() && strings.Contains(text, "."):
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".") // 39.50 is 39.5
	case f.field.Type == extract.URL:
		return identity(text)
	case f.textual():
		return f.key(text)
	}
	return text
}

// An indexKey names one index of a finder. Reading a date is slow, so dates
// are indexed a year at a time, among the texts that have its last two digits.
type indexKey struct {
	page *Page
	year string
}

// index gives a page's spots by what the field would read from them, and has item if the page does.
func (f *finder) index(p *Page, item string) map[string][]int {
	key := indexKey{page: p}
	if f.dated() && !f.field.Volatile && len(item) >= 4 {
		key.year = item[2:4]
	}
	if f.indexes[key] != nil {
		return f.indexes[key]
	}
	index := map[string][]int{}
	for i, s := range p.spots {
		if !strings.Contains(s.text, key.year) {
			continue
		}
		for _, value := range f.readings(p, s) {
			if same := index[value]; value != "" && (len(same) == 0 || same[len(same)-1] != i) {
				index[value] = append(same, i)
			}
		}
	}
	f.indexes[key] = index
	return index
}

// readings gives the canonical values that the field could read from a spot.
func (f *finder) readings(p *Page, s spot) []string {
	shaped := f.field.Capture != "" || len(f.field.Map) > 0 || f.field.Truncate > 0
	switch {
	case f.field.Type == extract.URL && !shaped && (s.attr != "" || isJSON(s.node)):
		return []string{identity(p.resolve(s.text))}
	case f.rules == nil, f.textual() && !shaped:
		return []string{s.key}
	case shaped:
	case f.field.Type == extract.URL, len(s.text) > maxTyped, f.numeric() && (!hasDigit(s.text) || s.attr == "href" || s.attr == "src"):
		return nil
	}
	var values []string
	if amount, err := clean.MachineNumber(s.text); err == nil && f.numeric() && (!s.visible(p) || isJSON(s.node)) {
		values = append(values, f.canonical(string(amount)))
	}
	text := s.text
	if f.field.Type == extract.Price && s.whole() && !isJSON(s.node) {
		text = clean.PriceText(s.node)
	}
	cell := extract.Cell{Text: text}
	for _, v := range f.rules.Record(probeKind, []extract.Cell{cell, cell}, p.URL, p.FetchedAt).Values {
		values = append(values, f.canonical(v.Text))
	}
	return values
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
	return slices.DeleteFunc(slices.Clone(spots), func(s spot) bool { return s.whole() && wraps[s.node] })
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
