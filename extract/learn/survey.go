package learn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// A Sighting is a value that a region gives a name to.
type Sighting struct {
	Name string // in snake case
	Text string

	typ    extract.Type // if the page tells
	region Region
	at     spot
}

// Types gives the types that the value may have, the likeliest first.
func (s Sighting) Types() []extract.Type {
	guessed := Types(s.Name, s.Text)
	if s.typ == "" || s.typ == extract.Number && (guessed[0] != extract.Text || Identifies(s.Name)) {
		return guessed
	}
	return []extract.Type{s.typ, extract.Text}
}

// Example asks for the very place where the value was seen.
func (s Sighting) Example(want extract.Value) Example {
	return Example{Region: s.region, Want: want, at: &s.at}
}

// Survey gives the values of a region that have a name: from a heading, a
// label, a table's column, a JSON key or the markup.
func Survey(r Region) []Sighting {
	var found []Sighting
	add := func(name string, at spot, t extract.Type) {
		name = fieldName(name)
		taken := func(s Sighting) bool { return s.Name == name || s.at == at }
		if name != "" && !slices.ContainsFunc(found, taken) {
			text := at.text
			if t == extract.URL {
				text = r.page.resolve(text)
			}
			found = append(found, Sighting{Name: name, typ: t, Text: text, region: r, at: at})
		}
	}
	if isJSON(r.node) {
		surveyJSON(r, add)
		return found
	}
	if at, ok := titleOf(r); ok {
		add("title", at, "")
	}
	m := &namer{Region: r}
	others, texts := otherItems(r), map[string]map[string]bool{}
	for _, at := range r.spots() {
		inTitle := len(found) > 0 && found[0].Name == "title" && (at.key == found[0].at.key || Region{node: found[0].at.node}.contains(at.node))
		if !at.visible(r.page) || others[at.node] || inTitle || !r.isItem() && r.page.chrome(at.node) {
			continue
		}
		if at, name := m.nameOf(at); name != "" {
			if texts[name] == nil {
				texts[name] = map[string]bool{}
			}
			texts[name][at.key] = true
			add(name, at, "")
		}
	}
	// A name with many values is a kind of markup, not a field.
	found = slices.DeleteFunc(found, func(s Sighting) bool { return len(texts[s.Name]) > 2 && s.Name != "price" && s.Name != "title" })
	for _, at := range r.links() {
		if r.isItem() && at.node.Data == "img" && at.attr == "src" {
			add("image", at.spot, extract.URL)
		}
	}
	return found
}

func surveyJSON(r Region, add func(string, spot, extract.Type)) {
	for _, at := range r.spots() {
		name, listed := "", false
		for n := at.node; n != r.node; n = n.Parent {
			name, listed = n.Data+" "+name, listed || inArray(n)
		}
		t := extract.Type("")
		switch value := jsonValue(at.node); {
		case value.IsBool():
			t = extract.Bool
		case value.Type == gjson.Number:
			t = extract.Number
		case !strings.Contains(at.text, " ") && (strings.HasPrefix(at.text, "/") || strings.Contains(at.text, "://")):
			t = extract.URL
		}
		if !listed {
			add(name, at, t)
		}
	}
}

// titleOf finds a region's own heading or, in an item, the text of its link.
func titleOf(r Region) (spot, bool) {
	var best spot
	bestRank := 0
	for _, at := range r.spots() {
		rank := 0
		switch n := at.node; {
		case at.attr != "" || at.own > 0 || isJSON(n) || !r.isItem() && r.page.chrome(n):
		case isHeading(n) && (r.isItem() || textKey(at.text) != "" && !linksHome(r.page, n)):
			rank = 10 - int(n.Data[1]-'0')
		case r.isItem() && hintsFor("title").anyIn(r.page.mainClass(n)):
			rank = 3
		case r.isItem() && n.Data == "a" && len(at.text) > 3 && !strings.HasPrefix(at.text, "(") && strings.HasPrefix(r.page.text(r.node), at.text), n.Data == "title":
			rank = 2
		}
		if rank > bestRank {
			best, bestRank = at, rank
		}
	}
	// A listing may cut a long title short, and keep the whole in an attribute.
	if bestRank > 0 && r.isItem() {
		start := strings.TrimRight(best.text, ".… ")
		for _, at := range (Region{page: r.page, node: best.node}).spots() {
			if at.attr == "title" && strings.HasPrefix(at.text, start) {
				return at, true
			}
		}
	}
	return best, bestRank > 0
}

// linksHome reports whether a heading is the site's logo.
func linksHome(p *Page, n *html.Node) bool {
	return slices.ContainsFunc(Region{page: p, node: n}.links(), func(at link) bool {
		return at.attr == "href" && at.url == identity(p.resolve("/"))
	})
}

// otherItems gives the elements of a page that belong to the items that it lists.
func otherItems(r Region) map[*html.Node]bool {
	inside := map[*html.Node]bool{}
	if r.isItem() {
		return inside
	}
	for _, g := range groups(r.page) {
		if len(setOf(mainLinks(regionsOf(r.page, g.members)))) < 2 {
			continue
		}
		for _, member := range g.members {
			inside[member] = true
			for n := range member.Descendants() {
				inside[n] = true
			}
		}
	}
	return inside
}

// nameOf gives the name of the value at a spot, or "", and the spot with any label cut off.
func (m *namer) nameOf(at spot) (spot, string) {
	n := at.node
	for cell := n; m.isItem() && cell != m.node && m.page.text(cell) == at.text; cell = cell.Parent {
		if cell.Data == "td" && m.columnName(cell) != "" {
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
	if m.inRunningText(n) {
		return at, ""
	}
	// A wrapper of several values is not one, but running text may have links and emphasis in it.
	values := Region{page: m.page, node: n}.values()
	name := cmp.Or(attr(n, "itemprop"), m.page.mainClass(n))
	describes := hintsFor("description").anyIn(name + " " + attr(n, "id"))
	switch {
	case (len(values) > 1 || values[0].text != at.text) && !describes && !isPrice(at.text):
		return at, ""
	case isPrice(at.text) && !formerly.anyIn(name) && !clean.Struck(n) && !hintsFor("shipping").anyIn(name):
		return at, "price"
	case n.Data == "time" && name == "":
		return at, "date"
	case n.Data == "p" && name == "" && len(at.text) > 80 && vocabularyOf("description").anyIn(m.page.text(previousElement(n))):
		return at, "description"
	case isHeading(n) || isHeading(values[0].node) && !m.isItem():
		return at, ""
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

// fieldName writes a name as a field's, or gives "".
func fieldName(name string) string {
	all := words(name)
	if len(all) == 0 || len(all) > 5 || hasDigit(all[0]) {
		return ""
	}
	return strings.Join(all, "_")
}
