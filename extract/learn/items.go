package learn

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// A Listing is a page's repeated items.
type Listing struct {
	Each  extract.Source
	Items []Region
	Links []string // for each item, the page that it leads to, or ""

	// Main says that the items are what the page is about, and not a part of
	// a page about one thing.
	Main bool
}

// A group is elements that are built alike and sit in like places.
type group struct {
	members []*html.Node
	score   float64
}

// Listings gives the sets of repeated items on a page, the likeliest first.
func Listings(p *Page) []Listing {
	const most = 6
	var listings []Listing
	all := groups(p)
	for _, g := range all[:min(len(all), 2*most)] {
		each, ok := eachFor(p, g.members)
		if !ok {
			continue
		}
		items := p.Rows(&each)
		listings = append(listings, Listing{Each: each, Items: items, Links: mainLinks(items), Main: isMain(p, g.members)})
		if len(listings) == most {
			break
		}
	}
	return listings
}

func groups(p *Page) []group {
	var places []string
	byPlace := map[string][]*html.Node{}
	var walk func(n *html.Node, path string)
	walk = func(n *html.Node, path string) {
		for child := range n.ChildNodes() {
			if child.Type != html.ElementNode || len((Region{page: p, node: child}).spots()) == 0 {
				continue
			}
			place := path + ">" + child.Data
			if inArray(child) {
				place = path + ">#"
			}
			if byPlace[place] == nil {
				places = append(places, place)
			}
			byPlace[place] = append(byPlace[place], child)
			walk(child, strconv.FormatUint(xxh3.HashString(place+"."+p.mainClass(child)), 36))
		}
	}
	walk(p.root, "")

	var all []group
	for _, place := range places {
		members := p.alike(byPlace[place])
		if score := scoreGroup(p, members); score > 0 {
			all = append(all, group{members, score})
		}
	}
	slices.SortStableFunc(all, func(a, b group) int { return cmp.Compare(b.score, a.score) })
	all = all[:min(len(all), 24)]
	return slices.DeleteFunc(slices.Clone(all), func(outer group) bool {
		return slices.ContainsFunc(all, func(inner group) bool { return wraps(p, outer, inner) })
	})
}

// mainClass is the first class that says what an element is.
func (p *Page) mainClass(n *html.Node) string {
	classes := attr(n, "class")
	if main, known := p.mainClasses[classes]; known {
		return main
	}
	p.mainClasses[classes] = ""
	for class := range strings.FieldsSeq(classes) {
		if !presentational(class) && !generated(class) {
			p.mainClasses[classes] = class
			break
		}
	}
	return p.mainClasses[classes]
}

// alike keeps the elements that have most of the parts that most of them have.
// Some two must be siblings: else they are parts of items, not items.
func (p *Page) alike(nodes []*html.Node) []*html.Node {
	if len(nodes) < 2 {
		return nil
	}
	if items := slices.DeleteFunc(slices.Clone(nodes), betweenItems); len(items)*2 > len(nodes) {
		nodes = items
	}
	parts := make([]map[string]bool, len(nodes))
	count := map[string]int{}
	for i, n := range nodes {
		parts[i] = map[string]bool{"." + p.mainClass(n): true}
		seen := 0
		for part := range n.Descendants() {
			if seen++; seen > 400 {
				break
			}
			if part.Type == html.ElementNode {
				parts[i][part.Data+"."+p.mainClass(part)] = true
			}
		}
		for part := range parts[i] {
			count[part]++
		}
	}
	maps.DeleteFunc(count, func(_ string, n int) bool { return n*2 <= len(nodes) })
	var members []*html.Node
	siblings := false
	for i, n := range nodes {
		shared := 0
		for part := range count {
			if parts[i][part] {
				shared++
			}
		}
		if shared*2 > len(count) && shared*4 >= len(parts[i]) {
			siblings = siblings || len(members) > 0 && members[len(members)-1].Parent == n.Parent
			members = append(members, n)
		}
	}
	if !siblings {
		return nil
	}
	return members
}

var advertising = vocab.Of("ad ads advert advertisement banner")

// betweenItems reports whether n is an advertisement or a table's row of headings.
func betweenItems(n *html.Node) bool {
	if n.Data != "tr" {
		return !isJSON(n) && advertising.AnyIn(names(n))
	}
	for cell := range n.ChildNodes() {
		if cell.Data == "td" {
			return false
		}
	}
	return true
}

// scoreGroup says how much a group looks like the items of a listing; 0 for not at all.
func scoreGroup(p *Page, members []*html.Node) float64 {
	if len(members) < 2 || slices.Contains([]string{"td", "th", "option", "meta", "link", "source"}, members[0].Data) && !isJSON(members[0]) {
		return 0
	}
	var richness float64
	texts := map[string]bool{}
	for _, n := range members {
		r := Region{page: p, node: n}
		values := r.values()
		if isJSON(n) {
			if inArray(n) && jsonValue(n).IsObject() {
				richness += float64(min(len(values), 12))
			}
			texts[attr(n, jsonText)] = true
			continue
		}
		texts[p.text(n)] = true
		linked := slices.ContainsFunc(r.links(), func(at link) bool { return at.attr == "href" })
		if len(values) < 2 && !linked || isProse(p, n) || isLabelled(p, n, values) {
			continue
		}
		richness += 1 + float64(min(len(values), 6)) + float64(min(len(p.text(n)), 120))/30
		if slices.ContainsFunc(values, func(s spot) bool { return isPrice(s.text) }) {
			richness += 4
		}
		if slices.ContainsFunc(r.spots(), func(s spot) bool { return s.node.Data == "img" }) {
			richness += 2
		}
	}
	richness /= float64(len(members))
	if richness < 1 || len(texts)*2 <= len(members) {
		return 0
	}
	score := richness * richness * math.Sqrt(float64(min(len(members), 200)))
	if p.chrome(members[0]) {
		score /= 20
	}
	return score
}

// values gives the visible texts of a region, each once.
func (r Region) values() []spot {
	return innermost(slices.DeleteFunc(slices.Clone(r.spots()), func(s spot) bool { return !s.visible(r.page) || s.own > 0 }))
}

// isProse reports whether n is running text, whose links are not what it is about.
func isProse(p *Page, n *html.Node) bool { return n.Data == "p" && looseText(n)*2 > len(p.text(n)) }

// looseText is the length of the text that is directly in n.
func looseText(n *html.Node) int {
	loose := 0
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			loose += len(strings.TrimSpace(child.Data))
		}
	}
	return loose
}

// isLabelled reports whether n is one line of a table of properties.
func isLabelled(p *Page, n *html.Node, values []spot) bool {
	return len(values) == 2 && (values[0].node.Data == "th" || values[0].node.Data == "dt" || strings.HasSuffix(values[0].text, ":")) ||
		len(values) == 1 && strings.HasPrefix(strings.TrimPrefix(p.text(n), values[0].text), ":")
}

// navigation are the names of the parts of a page that every page has.
var navigation = vocab.Of("nav navbar navigation menu submenu breadcrumb breadcrumbs pagination pager filter filters facets masthead navheader navfooter")

// chrome reports whether n is in a site's navigation or an aside.
func (p *Page) chrome(n *html.Node) bool {
	if n == nil || n.Data == "body" || n.Data == "main" {
		return false
	}
	is, known := p.chromes[n]
	if !known {
		is = n.Data == "nav" || n.Data == "header" && n.Parent != nil && n.Parent.Data == "body" || attr(n, "role") == "navigation" ||
			navigation.AnyIn(names(n)) && !describesLayout(n) || aside(n, n.Parent, nil) || p.chrome(n.Parent)
		p.chromes[n] = is
	}
	return is
}

// wraps reports whether outer's members only hold inner's, as the rows of a grid hold its cards.
func wraps(p *Page, outer, inner group) bool {
	if len(inner.members) <= len(outer.members) {
		return false
	}
	var all, held int
	for _, n := range outer.members {
		all += len(p.text(n))
		for _, m := range inner.members {
			if m != n && holds(n, m) {
				held += len(p.text(m))
			}
		}
	}
	// The parts of one card are also alike, but they do not each lead to a page of their own.
	return all > 0 && held*10 >= all*8 && len(setOf(mainLinks(regionsOf(p, inner.members)))) > len(outer.members)+1
}

func regionsOf(p *Page, nodes []*html.Node) []Region {
	regions := make([]Region, len(nodes))
	for i, n := range nodes {
		regions[i] = Region{p, n, i}
	}
	return regions
}

// eachFor gives the sturdiest source that matches the members. One that matches
// more will do if those are built alike, as the cards of a second grid are.
func eachFor(p *Page, members []*html.Node) (extract.Source, bool) {
	var drawn pool
	containerSources(p, members[0], &drawn)
	containerSources(p, members[len(members)-1], &drawn)
	candidates := cheapest(drawn.list, maxContainers)
	refused := map[int]bool{} // by how many they match, as most that match as many match the same
	for i, regions := range p.rowsOf(candidates) {
		if len(regions) < len(members) || len(regions) > 4*len(members) || refused[len(regions)] {
			continue
		}
		var nodes []*html.Node
		matched := map[*html.Node]bool{}
		for _, r := range regions {
			nodes, matched[r.node] = append(nodes, r.node), true
		}
		if slices.ContainsFunc(members, func(n *html.Node) bool { return !matched[n] }) {
			continue
		}
		if len(nodes) == len(members) || len(p.alike(nodes)) == len(nodes) && !slices.ContainsFunc(nodes, p.chrome) {
			return candidates[i].Source, true
		}
		refused[len(nodes)] = true
	}
	return extract.Source{}, false
}

// isMain reports whether the items make up much of the page's own text.
func isMain(p *Page, members []*html.Node) bool {
	if p.IsJSON() {
		size := 0
		for _, n := range members {
			size += len(attr(n, jsonText))
		}
		return size*2 >= len(attr(p.root, jsonText))
	}
	isMember := map[*html.Node]bool{}
	for _, n := range members {
		isMember[n] = true
	}
	var inside, outside int
	priced := false
	for _, s := range p.Whole().spots() {
		if !s.visible(p) || s.own == 0 && hasElements(p, s.node) || p.chrome(s.node) {
			continue
		}
		n := s.node
		for n != nil && !isMember[n] {
			n = n.Parent
		}
		if n != nil {
			inside += len(s.text)
			continue
		}
		outside += len(s.text)
		priced = priced || isPrice(s.text) && p.heading != "" && hintsFor("price").AnyIn(names(s.node)+" "+names(s.node.Parent))
	}
	// A heading with a price of its own is a product, whatever is shown beside it.
	return inside*2 >= outside && (!priced || inside >= 4*outside)
}

func hasElements(p *Page, n *html.Node) bool {
	for child := range n.ChildNodes() {
		if p.text(child) != "" {
			return true
		}
	}
	return false
}
