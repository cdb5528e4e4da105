package learn

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// A LinkExample is the links that one page should give.
type LinkExample struct {
	Page   *Page
	Want   []string // absolute URLs; none where the rule must find nothing
	Before *Page    // the page as it was when Want was read, if that was some time ago
}

// A LinkTask asks for the source of one follow rule.
type LinkTask struct {
	Link     extract.Link // its url_pattern, and its present source if it has one
	Examples []LinkExample
	Others   []*Page
}

// costExtraLinks is for a rule that finds more than is known, times the share of pages where it does.
const costExtraLinks = 24

// A linkSet holds the identities of URLs.
type linkSet map[string]bool

func setOf(urls []string) linkSet {
	set := linkSet{}
	for _, u := range urls {
		set[identity(u)] = true
	}
	return set
}

// A link is a spot that holds a URL.
type link struct {
	spot
	url string // its identity
}

func (r Region) links() []link {
	var links []link
	for _, s := range r.spots() {
		isLink := s.attr == "href" || s.attr == "src"
		if !isLink && (s.attr == "" && !isJSON(s.node) || strings.Contains(s.text, " ") || !strings.ContainsAny(s.text, "/?")) {
			continue
		}
		if target := r.page.resolve(s.text); target != "" {
			links = append(links, link{s, identity(target)})
		}
	}
	return links
}

// A linkSearch is one LinkTask under way.
type linkSearch struct {
	learner Learner
	LinkTask
	hints  vocab.Set
	shapes map[string]bool // of all known URLs
	single bool            // each page has one link at most, as to its next page
	pages  []*Page
	facts  []linkFacts
}

// linkFacts is what one example's links are compared with.
type linkFacts struct {
	want   linkSet
	shown  linkSet // the links of the page now, apart from its asides
	before linkSet
}

func (l Learner) linkSearch(t LinkTask) *linkSearch {
	s := &linkSearch{learner: l, LinkTask: t, shapes: map[string]bool{}, hints: vocab.Of(t.Link.To), single: true}
	for _, e := range t.Examples {
		facts := linkFacts{setOf(e.Want), linkSet{}, linkSet{}}
		s.single = s.single && len(facts.want) <= 1
		for target := range facts.want {
			s.shapes[shape(target)] = true
		}
		for _, at := range e.Page.Whole().links() {
			if at.node.Data != "link" && (at.attr == "href" || at.visible(e.Page)) && !aside(at.node, nil, s.hints) {
				facts.shown[at.url] = true
			}
		}
		if e.Before != nil {
			for _, at := range e.Before.Whole().links() {
				facts.before[at.url] = true
			}
		}
		s.pages, s.facts = append(s.pages, e.Page), append(s.facts, facts)
	}
	if s.single {
		maps.Copy(s.hints, onward)
	} else {
		s.poolMoved()
	}
	s.pages = append(s.pages, t.Others...)
	return s
}

// poolMoved lets a page whose items have all moved on be tested with those of the other pages.
func (s *linkSearch) poolMoved() {
	all := linkSet{}
	for _, facts := range s.facts {
		maps.Copy(all, facts.want)
	}
	for _, facts := range s.facts {
		if len(facts.want) == 0 || slices.ContainsFunc(slices.Collect(maps.Keys(facts.want)), func(target string) bool { return facts.shown[target] }) {
			continue
		}
		for target := range facts.shown {
			if all[target] && !facts.before[target] {
				facts.want[target] = true
			}
		}
	}
}

// CheckLinks gives the evidence for the present follow rule.
func (l Learner) CheckLinks(t LinkTask) Evidence {
	t.Others = nil
	present := &Candidate{Source: t.Link.Source}
	l.linkSearch(t).prove([]*Candidate{present})
	return present.Evidence
}

// Links finds the source of a follow rule.
func (l Learner) Links(t LinkTask) Result {
	s := l.linkSearch(t)
	var drawn pool
	seeds := 0
	for i, e := range t.Examples {
		known := s.known(i)
		if len(known) == 0 || seeds == maxSeeds/2 {
			continue
		}
		seeds++
		// The first few and the last: a card often links twice, and the first card may be a special one.
		for _, at := range append(slices.Clone(known[:min(4, len(known))]), known[len(known)-1]) {
			s.draw(e.Page, at, len(s.facts[i].want) > 1, &drawn)
		}
	}
	s.prove(drawn.list)
	return choose(drawn.list, func(c *Candidate) bool {
		e := c.Evidence
		return e.Right > 0 && e.Wrong+e.Missed == 0 && e.Gone <= e.Right
	})
}

// known gives the spots of the nth example that hold a link that is wanted or,
// for a rule that builds its URLs, what they were built from.
func (s *linkSearch) known(n int) []link {
	e := s.Examples[n]
	if s.Link.Template == "" && s.Link.Param == "" || e.Before == nil {
		return slices.DeleteFunc(e.Page.Whole().links(), func(at link) bool { return !s.facts[n].want[at.url] })
	}
	var known []link
	part := extract.Field{Source: s.Link.Source, List: true}
	for _, row := range s.learner.Values(e.Before, nil, []extract.Field{part}) {
		for _, item := range row.Values[0].Items {
			for _, at := range s.learner.finder(part).find(e.Page.Whole(), item) {
				at.capture = s.Link.Capture
				known = append(known, link{spot: at})
			}
		}
	}
	return known
}

func (s *linkSearch) draw(p *Page, at link, many bool, drawn *pool) {
	m := &namer{Region: p.Whole(), hints: s.hints}
	add := func(source extract.Source, cost int) {
		if source.Attr == "href" {
			source.Attr = "" // the default
		}
		drawn.add(source, cost)
	}
	m.sources(at.spot, many, add)
	if at.node.Data != "a" || at.attr != "href" {
		return
	}
	if label := m.labelText(p.text(at.node)); !many && label != "" {
		cost := costMetadata
		if onward.AnyIn(label) {
			cost = costLabel + 4
		}
		add(extract.Source{CSS: `a:matches(^\s*` + regexp.QuoteMeta(p.text(at.node)) + `\s*$)`}, cost) // :contains would take "The Next Day" too
	}
	if current := currentBefore(p, at.node); current != nil && !many {
		for _, step := range sturdiest(m.steps(current), 3) {
			css := step.css + " + a"
			if current.Parent != at.node.Parent {
				css = step.css + " + " + at.node.Parent.Data + " > a"
			}
			add(extract.Source{CSS: css}, min(step.cost, costStem))
		}
	}
	if mark := pageMark.FindStringSubmatch(at.text); mark != nil && !many {
		add(extract.Source{CSS: "a[href*=" + quoteCSS(mark[1]) + "]"}, costMetadata)
	}
	if start := strings.LastIndexAny(strings.TrimRight(at.text, "/"), "/="); many && start > 1 && !hasDigit(strings.TrimLeft(at.text[:start], "/")) {
		add(extract.Source{CSS: "a[href^=" + quoteCSS(at.text[:start+1]) + "]"}, costMetadata)
	}
}

func (s *linkSearch) prove(candidates []*Candidate) {
	if len(candidates) == 0 {
		return
	}
	rules := make([]extract.Link, len(candidates))
	for i, c := range candidates {
		rules[i] = s.Link
		rules[i].Source = c.Source
	}
	for n, found := range s.learner.links(s.pages, rules) {
		series, _ := pageNumber(identity(s.pages[n].URL))
		for i, c := range candidates {
			got := setOf(found[i])
			var want linkSet
			if n < len(s.facts) {
				if want = s.facts[n].want; len(got) > len(want) {
					c.cost += costExtraLinks / len(s.facts)
				}
			}
			// A pager's other pages are reached anyway, so a rule for the next one may find them too.
			maps.DeleteFunc(got, func(target string, _ bool) bool {
				its, _ := pageNumber(target)
				return s.single && its == series && !want[target]
			})
			c.outputs = append(c.outputs, strings.Join(slices.Sorted(maps.Keys(got)), " "))
			if n < len(s.facts) {
				c.Evidence.count(s.judge(n, got))
			}
		}
	}
}

// judge compares the links that a rule gave with the nth example. Items come
// and go on a listing, but a new link looks like the known ones, and was not
// on the page before as something else.
func (s *linkSearch) judge(n int, got linkSet) verdict {
	facts, old := s.facts[n], s.Examples[n].Before != nil
	var kept, lost, stray int
	for target := range facts.want {
		switch {
		case got[target]:
			kept++
		case facts.shown[target]:
			lost++
		}
	}
	for target := range got {
		switch {
		case facts.want[target]:
		case !old || !s.shapes[shape(target)]:
			return wrong
		case facts.before[target]:
			stray++
		}
	}
	switch {
	case stray*4 > len(facts.want):
		return wrong
	case lost > 0:
		return missed
	case len(got) == 0 && len(facts.want) == 0:
		return absent
	case len(got) == 0:
		return gone
	case kept == 0 || stray > 0:
		return changed
	}
	return right
}

// shape is what the URLs of one kind of page share: the host, the depth of the path, and whether there is a query.
func shape(target string) string {
	u, err := url.Parse(target)
	if err != nil {
		return target
	}
	path := strings.Trim(u.Path, "/")
	return u.Host + " " + strconv.Itoa(strings.Count(path, "/")) + strconv.FormatBool(path == "") + strconv.FormatBool(u.RawQuery == "")
}
