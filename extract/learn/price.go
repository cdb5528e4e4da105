package learn

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// former reports whether the price at a spot is shown as the one that no longer
// applies: struck through, named so, or beside a lower one.
func (f *finder) former(r Region, s spot) bool {
	if !f.numeric() || vocab.NamesOldPrice(f.field.Name) {
		return false
	}
	// The element that says so may wrap the value, or be wrapped with it.
	n := s.node
	for s.whole() && wrapped(r.page, n) != nil {
		n = wrapped(r.page, n)
	}
	if s.whole() && !isJSON(n) && countNumbers(s.text) == 1 {
		for child := range n.ChildNodes() {
			if hasDigit(r.page.text(child)) && clean.Struck(child) {
				return true // "Retail price: <s>£9</s>"
			}
		}
	}
	for depth := 0; n != nil && n != r.node; n, depth = n.Parent, depth+1 {
		alone := depth == 0 || len(r.page.text(n)) <= len(s.text)+24 && countNumbers(r.page.text(n)) <= countNumbers(s.text)
		if !isJSON(n) && clean.Struck(n) || alone && (vocab.NamesOldPrice(names(n)) || vocab.NamesOldPrice(r.page.text(n))) {
			return true
		}
		if alone && f.besideLower(r.page, n, s.text) {
			return true
		}
	}
	return false
}

// formerMarks gives the selectors by which some pages name their former prices, for a rule to leave those out.
func formerMarks(pages []*Page) []string {
	const most = 3
	var marks []string
	for _, p := range pages {
		for _, s := range p.spots {
			if s.attr != "" || isJSON(s.node) || len(s.text) > maxTyped || !hasDigit(s.text) {
				continue
			}
			for class := range strings.FieldsSeq(attr(s.node, "class")) {
				if !vocab.NamesOldPrice(class) || !plainName.MatchString(class) {
					continue
				}
				mark := "." + class
				if hasElements(p, s.node) {
					mark += ", ." + class + " *"
				}
				if len(marks) < most && !slices.Contains(marks, mark) && isPrice(s.text) {
					marks = append(marks, mark)
				}
			}
		}
	}
	return marks
}

// readFromFormer reports whether a value came from an element that is struck through or named as the former price.
func readFromFormer(v *extract.Value) bool {
	return v.Origin.Struck || vocab.NamesOldPrice(v.Origin.Element+" "+v.Origin.Parent)
}

// wrapped gives the child that holds all of n's text, if there is one.
func wrapped(p *Page, n *html.Node) *html.Node {
	for child := range n.ChildNodes() {
		if text := p.text(child); text != "" && text == p.text(n) {
			return child
		}
	}
	return nil
}

func countNumbers(text string) int {
	count := 0
	for _, word := range strings.Fields(text) {
		if hasDigit(word) {
			count++
		}
	}
	return count
}

// wordsAround gives the loose text on either side of n.
func wordsAround(n *html.Node) string {
	text := ""
	for _, side := range []*html.Node{n.PrevSibling, n.NextSibling} {
		if side != nil && side.Type == html.TextNode {
			text += " " + side.Data
		}
	}
	return text
}

// untaxed reports whether n is named as a price without tax, or as the tax.
func untaxed(n *html.Node) bool {
	named := vocab.Of(names(n))
	return named["ex"] || named["excl"] || named["excluding"] || named["net"] || named["tax"] && !named["incl"] && !named["including"] && !named["inc"]
}

// besideLower reports whether an element next to n holds just a price that is
// lower than text's, but not so much lower as a fee or an instalment is.
func (f *finder) besideLower(p *Page, n *html.Node, text string) bool {
	if f.field.Type != extract.Price || isJSON(n) || n.Data == "td" { // the next cell is another column
		return false
	}
	ours, currency, ok := anyPrice(text)
	if !ok {
		return false
	}
	for _, beside := range []*html.Node{previousElement(n), nextElement(n)} {
		text := p.text(beside)
		if text == "" || len(slices.DeleteFunc(vocab.Words(text), hasDigit)) > 1 || elsewhere.AnyIn(names(beside)+" "+text+" "+wordsAround(beside)) || untaxed(beside) {
			continue
		}
		if theirs, its, ok := anyPrice(text); ok && its == currency && theirs < ours && 2*theirs >= ours {
			return true
		}
	}
	return false
}

// anyPrice reads a price in whatever way it is written, closely enough to compare it.
func anyPrice(text string) (amount float64, currency string, ok bool) {
	auto, _ := clean.ParseLocale("auto")
	price, err := clean.Price(text, auto)
	return price.Amount.Decimal().InexactFloat64(), price.Currency, err == nil
}

// isPrice reports whether a text is little more than an amount with its currency.
func isPrice(text string) bool {
	if len(text) > 24 || !hasDigit(text) {
		return false
	}
	_, currency, ok := anyPrice(text)
	return ok && (currency != "" || strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }))
}
