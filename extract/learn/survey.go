package learn

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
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
		taken := func(s Sighting) bool {
			return s.Name == name || s.at == at || t == "" && !isJSON(at.node) && s.at.key == at.key && holds(at.node, s.at.node)
		}
		if name != "" && !slices.ContainsFunc(found, taken) {
			text := at.text
			switch t {
			case extract.URL:
				text = r.page.resolve(text)
			case extract.Price:
				text = clean.PriceText(at.node)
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
	var prices []spot
	for _, at := range r.spots() {
		inTitle := len(found) > 0 && found[0].Name == "title" && (at.key == found[0].at.key || holds(found[0].at.node, at.node))
		if !at.visible(r.page) || others[at.node] || inTitle || !r.isItem() && r.page.chrome(at.node) {
			continue
		}
		switch at, name := m.nameOf(at); {
		case name == "":
		case fieldName(name) == "price" && !r.isItem() && at.whole():
			if isPrice(at.text) || justNumber.MatchString(at.text) {
				prices = append(prices, at)
			}
		case name == unlabelledPrice:
			prices = append(prices, at)
		default:
			if texts[name] == nil {
				texts[name] = map[string]bool{}
			}
			texts[name][at.key] = true
			add(name, at, "")
		}
	}
	if at, ok := ownPrice(r, prices, found); ok {
		add("price", at, extract.Price)
		if last := len(found) - 1; last > 0 && found[last].at == at {
			found = slices.Insert(found[:last], 1, found[last]) // after the title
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

// unlabelledPrice stands for the name of an amount of money that has no label.
const unlabelledPrice = "$"

// ownPrice picks the price to pay for a region's subject: the first after its title, or else the first.
func ownPrice(r Region, prices []spot, found []Sighting) (spot, bool) {
	f := &finder{field: extract.Field{Type: extract.Price}}
	prices = slices.DeleteFunc(prices, func(at spot) bool {
		return f.former(r, at) || marks(otherThings, at.node, r.node, nil) || untaxed(at.node)
	})
	if len(prices) == 0 {
		return spot{}, false
	}
	best := prices[max(0, slices.IndexFunc(prices, func(at spot) bool {
		return r.isItem() || len(found) == 0 || r.page.extent[found[0].at.node][0] < r.page.extent[at.node][0]
	}))]
	// Its wrapper also holds the price when a sale adds the former one.
	for best.node.Parent != r.node && hintsFor("price").AnyIn(names(best.node.Parent)) &&
		clean.PriceText(best.node.Parent) == clean.PriceText(best.node) {
		best.node = best.node.Parent
	}
	return best, true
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
	bestRank, pageTitle := 0, ""
	if !r.isItem() {
		pageTitle = textKey(r.page.text(r.page.first("title")))
	}
	// Of several headings of one level, the page's title element repeats the one that it is about.
	echoed := func(at spot) int { return len(at.key) * min(1, strings.Count(pageTitle, at.key)) }
	for _, at := range r.spots() {
		rank := 0
		switch n := at.node; {
		case at.attr != "" || at.own > 0 || isJSON(n) || !r.isItem() && r.page.chrome(n):
		case isHeading(n) && (r.isItem() || !linksHome(r.page, n)):
			rank = 10 - int(n.Data[1]-'0')
		case r.isItem() && hintsFor("title").AnyIn(r.page.mainClass(n)):
			rank = 3
		case r.isItem() && n.Data == "a" && len(at.text) > 3 && !strings.HasPrefix(at.text, "(") && strings.HasPrefix(r.page.text(r.node), at.text), n.Data == "title":
			rank = 2
		}
		if rank > bestRank || rank > 0 && rank == bestRank && echoed(at) > echoed(best) {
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
	return slices.Contains(vocab.Words(names(n)), "logo") || slices.ContainsFunc(Region{page: p, node: n}.links(), func(at link) bool {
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

// fieldName writes a name as a field's, or gives "".
func fieldName(name string) string {
	all := vocab.Words(name)
	if len(all) == 0 || len(all) > 5 || hasDigit(all[0]) {
		return ""
	}
	return strings.Join(all, "_")
}
