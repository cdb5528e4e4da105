package learn

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// priceParts are the names of the pieces in which a price is set, none of which is a value.
var priceParts = vocab.Of("whole fraction cents decimals symbol")

// nameOf gives the name of the value at a spot, or "", and the spot with any label cut off.
func (m *namer) nameOf(at spot) (spot, string) {
	n := at.node
	for cell := n; m.isItem() && cell != m.node && m.page.text(cell) == at.text; cell = cell.Parent {
		if (cell.Data == "td" || cell.Data == "th") && m.columnName(cell) != "" {
			at.node, at.own = cell, 0
			return at, m.columnName(cell)
		}
	}
	if at.own > 0 {
		before := elementBeforeText(at)
		if before == nil || !strings.HasSuffix(m.page.text(before), ":") && !strings.HasPrefix(at.text, ":") {
			return at, ""
		}
		if text, cut := strings.CutPrefix(at.text, ":"); cut {
			at.text, at.capture = strings.TrimSpace(text), `:\s*(.+)`
		}
		label, _ := m.label(before)
		return at, label
	}
	if _, cost := m.label(n); cost <= costLabel+hintBonus || n == m.node || n.Data == "button" || n.Data == "option" || len(at.text) > 4000 {
		return at, ""
	}
	if before := previousElement(n); before != nil && len(at.text) < 300 {
		if label, cost := m.label(before); label != "" && cost <= costLabel+hintBonus {
			return at, label
		}
	}
	if text := n.PrevSibling; text != nil && text.Type == html.TextNode && strings.HasSuffix(strings.TrimSpace(text.Data), ":") {
		return at, m.labelText(text.Data)
	}
	if m.inRunningText(n) {
		return at, ""
	}
	// A wrapper of several values is not one, but running text may have links and emphasis in it.
	values := Region{page: m.page, node: n}.values()
	name := cmp.Or(attr(n, "itemprop"), m.page.mainClass(n))
	describes := hintsFor("description").AnyIn(name + " " + attr(n, "id"))
	switch {
	case (len(values) > 1 || values[0].text != at.text) && !describes && !isPrice(at.text):
		return at, ""
	case isPrice(at.text) && !vocab.NamesOldPrice(names(n)) && !otherThings.AnyIn(name):
		return at, unlabelledPrice
	case n.Data == "time" && name == "":
		return at, "date"
	case n.Data == "p" && name == "" && len(at.text) > 80 && vocab.Of("description").AnyIn(m.page.text(previousElement(n))):
		return at, "description"
	case priceParts.AnyIn(name), isHeading(n) || isHeading(values[0].node) && !m.isItem():
		return at, ""
	}
	if vocab.NamesOldPrice(names(n)) && isPrice(at.text) {
		return at, "former price"
	}
	if classes := strings.Fields(attr(n, "class")); len(classes) > 1 && attr(n, "itemprop") == "" {
		// Of "instock availability", the name is the class that is not the value.
		name = cmp.Or(slices.DeleteFunc(append(classes, ""), func(class string) bool {
			return class != "" && (presentational(class) || generated(class) || strings.HasPrefix(letters(at.text), letters(class)))
		})...)
	}
	if _, last, found := strings.Cut(name, "__"); found {
		name = last
	}
	if name == "price" {
		return at, unlabelledPrice
	}
	return at, name
}

// inRunningText reports whether n is a few words of a sentence.
func (m *namer) inRunningText(n *html.Node) bool {
	for depth := 0; n != m.node && depth < 3; n, depth = n.Parent, depth+1 {
		if looseText(n.Parent) > 40 {
			return true
		}
	}
	return false
}

// columnName gives the heading of a table cell's column.
func (m *namer) columnName(cell *html.Node) string {
	column := 0
	for n := previousElement(cell); n != nil; n = previousElement(n) {
		column++
	}
	table := cell
	for table != nil && table.Data != "table" {
		table = table.Parent
	}
	if table == nil {
		return ""
	}
	for n := range table.Descendants() {
		if n.Type == html.ElementNode && n.Data == "th" {
			for ; n != nil && column > 0; column-- {
				n = nextElement(n)
			}
			if n != nil && n.Data == "th" {
				return m.page.text(n)
			}
			break
		}
	}
	return ""
}
