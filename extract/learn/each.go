package learn

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/dom"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// A RowsExample is the rows that one page gave some time ago.
type RowsExample struct {
	Page   *Page
	Want   [][]extract.Value // for each row, one value for each of the task's fields
	Before *Page             // the page that gave them, if that is at hand
}

// An EachTask asks for the source of an each rule.
type EachTask struct {
	Each     extract.Source // the present rule
	Fields   []extract.Field
	Examples []RowsExample
	Others   []*Page
}

// A placed row is a known row, and where its values are on the page now.
type placed struct {
	values [][]spot // for each field
	own    []spot   // of the values that no other known row has

	byNumber bool // those are numbers or dates, which another row may come to have
}

// place finds the known rows on a page.
func (l Learner) place(fields []extract.Field, e RowsExample) []placed {
	rows := make([]placed, len(e.Want))
	numbers := make([][]spot, len(e.Want))
	for column, field := range fields {
		f := l.finder(field)
		count := map[string]int{}
		for _, row := range e.Want {
			count[output(&row[column])]++
		}
		for i, row := range e.Want {
			var spots []spot
			if v := &row[column]; !v.Null() {
				spots = f.find(e.Page.Whole(), items(v)[0])
				switch {
				case count[output(v)] > 1 || !f.telling(v):
				case f.numeric() || f.dated():
					numbers[i] = append(numbers[i], spots...)
				default:
					rows[i].own = append(rows[i].own, spots...)
				}
			}
			rows[i].values = append(rows[i].values, spots)
		}
	}
	// A new item may have the price of one that left, so numbers identify rows only where nothing else does.
	if !slices.ContainsFunc(rows, func(row placed) bool { return len(row.own) > 0 }) {
		for i := range rows {
			rows[i].own, rows[i].byNumber = numbers[i], true
		}
	}
	return rows
}

// Holds reports, for each known row, whether the page shows a text that only this row has.
func (l Learner) Holds(fields []extract.Field, e RowsExample) []bool {
	held := make([]bool, len(e.Want))
	for i, row := range l.place(fields, e) {
		held[i] = !row.byNumber && slices.ContainsFunc(row.own, e.Page.shows)
	}
	return held
}

func (p *Page) shows(at spot) bool { return at.visible(p) && !aside(at.node, nil, nil) }

// within gives the indexes of the known rows that have a value of their own in each region.
func within(regions []Region, rows []placed) [][]int {
	index := map[*html.Node]int{}
	for i, r := range regions {
		index[r.node] = i
	}
	found := make([][]int, len(regions))
	for i, row := range rows {
		for _, at := range row.own {
			for n := at.node; n != nil; n = n.Parent {
				if r, ok := index[n]; ok && !slices.Contains(found[r], i) {
					found[r] = append(found[r], i)
				}
			}
		}
	}
	return found
}

// Align gives, for each known row, the region that holds it now, or nil.
func (l Learner) Align(each extract.Source, fields []extract.Field, e RowsExample) []*Region {
	regions, rows := e.Page.Rows(&each), l.place(fields, e)
	aligned := make([]*Region, len(e.Want))
	for r, known := range within(regions, rows) {
		if row, ok := owner(regions[r], known, rows); ok && aligned[row] == nil {
			aligned[row] = &regions[r]
		}
	}
	return aligned
}

// owner says which of the known rows a region is. It may mention another, as
// "replaces X" does, but a region that holds as much of two rows is neither.
func owner(r Region, known []int, rows []placed) (row int, ok bool) {
	most := 0
	for _, i := range known {
		switch count := rows[i].valuesIn(r); {
		case count > most:
			row, most, ok = i, count, true
		case count == most:
			ok = false
		}
	}
	return row, ok && len(known) <= 2
}

func (row placed) valuesIn(r Region) int {
	count := 0
	for _, spots := range row.values {
		if slices.ContainsFunc(spots, func(at spot) bool { return holds(r.node, at.node) }) {
			count++
		}
	}
	return count
}

// CheckEach gives the evidence for the present each rule.
func (l Learner) CheckEach(t EachTask) Evidence {
	var evidence Evidence
	for _, e := range t.Examples {
		v, _ := judgeRows(e.Page.Rows(&t.Each), l.place(t.Fields, e), e)
		evidence.count(v)
	}
	return evidence
}

// Each finds the source of an each rule.
func (l Learner) Each(t EachTask) Result {
	var drawn pool
	rows := make([][]placed, len(t.Examples))
	for i, e := range t.Examples {
		rows[i] = l.place(t.Fields, e)
		if i < maxSeeds/2 || len(drawn.list) == 0 {
			drawContainers(e.Page, rows[i], &drawn)
		}
	}
	candidates := cheapest(drawn.list, maxContainers)
	held := map[*Candidate]int{}
	most := 0
	for i, e := range t.Examples {
		for n, regions := range e.Page.rowsOf(candidates) {
			v, values := judgeRows(regions, rows[i], e)
			candidates[n].Evidence.count(v)
			held[candidates[n]] += values
		}
	}
	for _, p := range t.Others {
		for n, regions := range p.rowsOf(candidates) {
			candidates[n].outputs = append(candidates[n].outputs, rowCount(regions))
		}
	}
	for _, c := range candidates {
		if c.Evidence.Wrong == 0 {
			most = max(most, held[c])
		}
	}
	// A container must hold all that the rows are made of, not only their titles.
	return choose(candidates, func(c *Candidate) bool {
		e := c.Evidence
		return e.Right > 0 && e.Wrong+e.Missed == 0 && e.Gone <= e.Right && held[c] == most
	})
}

// maxContainers bounds how many each rules are tried.
const maxContainers = 200

// rowsOf gives the regions of many each rules, with one walk of the page for those that are CSS.
func (p *Page) rowsOf(candidates []*Candidate) [][]Region {
	rows := make([][]Region, len(candidates))
	var selectors []*dom.Selector
	var places []int
	for i, c := range candidates {
		if selector, err := dom.Compile(c.Source.CSS); err == nil && c.Source.JSON == "" {
			selectors, places = append(selectors, selector), append(places, i)
		} else {
			rows[i] = p.Rows(&c.Source)
		}
	}
	for i, nodes := range dom.NewSet(selectors...).Match(p.root) {
		rows[places[i]] = regionsOf(p, nodes)
	}
	return rows
}

func rowCount(regions []Region) string {
	if len(regions) == 0 {
		return ""
	}
	return strconv.Itoa(len(regions)) + " rows"
}

// drawContainers adds the sources of the elements around the first and last known row.
func drawContainers(p *Page, rows []placed, drawn *pool) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row placed) bool { return len(row.own) == 0 })
	if len(rows) == 0 {
		return
	}
	for _, i := range []int{0, len(rows) - 1} {
		seen := map[*html.Node]bool{}
		for _, at := range rows[i].own {
			for n := at.node; n != p.root && n.Data != "body" && !seen[n]; n = n.Parent {
				seen[n] = true
				region := Region{page: p, node: n}
				if _, alone := owner(region, within([]Region{region}, rows)[0], rows); !alone {
					break
				}
				containerSources(p, n, drawn)
			}
		}
	}
}

// containerSources adds the sources that match n and the items like it.
func containerSources(p *Page, n *html.Node, drawn *pool) {
	m := &namer{Region: p.Whole(), hints: itemWords}
	if isJSON(n) && !inArray(n) {
		return
	}
	parts := tellingParts(p, n)
	m.sources(spot{node: n}, true, func(source extract.Source, cost int) {
		// Reading the text of every div on a page, for each of many selectors, takes seconds.
		if source.Structured != "" || strings.Contains(source.CSS, ":matches(") || strings.Contains(source.CSS, "div:contains(") {
			return
		}
		drawn.add(source, cost)
		for i, part := range parts {
			if source.CSS != "" && cost < costLooks+costWithin {
				drawn.add(extract.Source{CSS: source.CSS + ":has(" + part + ")"}, cost+costClass+i)
			}
		}
	})
}

// tellingParts gives selectors for what n holds, to tell it from the headings
// and advertisements among its siblings.
func tellingParts(p *Page, n *html.Node) []string {
	var parts []string
	if n.Data == "tr" {
		parts = []string{"td", "td + td"}
	}
	for inner := range n.Descendants() {
		part := "." + p.mainClass(inner)
		if isHeading(inner) && inner.Type == html.ElementNode {
			part = inner.Data
		}
		if plainName.MatchString(strings.TrimPrefix(part, ".")) && !slices.Contains(parts, part) && len(parts) < 4 {
			parts = append(parts, part)
		}
	}
	return parts
}

// itemWords are what sites call the items of a listing.
var itemWords = vocab.Of("item card product result entry listing tile post job")

// judgeRows compares the regions that a rule gave with the known rows, and
// counts the known values that they hold.
func judgeRows(regions []Region, rows []placed, e RowsExample) (v verdict, values int) {
	matched := map[int]bool{}
	for r, known := range within(regions, rows) {
		if len(known) == 0 {
			if isFurniture(regions[r], e) {
				return wrong, 0
			}
			continue
		}
		row, ok := owner(regions[r], known, rows)
		nested := r > 0 && holds(regions[r-1].node, regions[r].node)
		if !ok || nested || matched[row] && aside(regions[r].node, nil, nil) {
			return wrong, 0
		}
		if !matched[row] {
			values += rows[row].valuesIn(regions[r])
		}
		matched[row] = true
	}
	for i, row := range rows {
		if !matched[i] && slices.ContainsFunc(row.own, e.Page.shows) {
			return missed, values
		}
	}
	switch {
	case len(matched) > 0:
		return right, values
	case len(regions) > 0:
		return changed, 0
	case len(rows) == 0:
		return absent, 0
	}
	return gone, 0
}

// isFurniture reports whether a region without a known row is something other
// than a new item: it is empty or an aside, or was on the page before and no row then.
func isFurniture(r Region, e RowsExample) bool {
	text := r.page.text(r.node)
	switch {
	case isJSON(r.node):
		return false
	case len(r.spots()) == 0 || aside(r.node, nil, nil) || betweenItems(r.node):
		return true
	case e.Before == nil || text == "":
		return false
	}
	key := textKey(text)
	isRow := slices.ContainsFunc(e.Want, func(row []extract.Value) bool {
		return slices.ContainsFunc(row, func(v extract.Value) bool {
			return v.Raw != "" && strings.Contains(key, textKey(v.Raw)) && len(v.Raw)*4 >= len(text)
		})
	})
	return !isRow && slices.ContainsFunc(e.Before.spots, func(s spot) bool { return s.key == key })
}
