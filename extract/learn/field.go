package learn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// An Example is the value that one region should give.
type Example struct {
	Region Region
	Want   extract.Value // null where the field must be absent

	// Old says that Want was read some time ago, and may have changed since.
	// Before is the region that it was read from, if that is at hand.
	Old    bool
	Before *Region

	at *spot // the one place that is meant, if that is known
}

// A FieldTask asks for the source of one field.
type FieldTask struct {
	Field    extract.Field   // its name, type and shaping, and its present source if it has one
	Each     *extract.Source // the rule that gave the examples' regions
	Examples []Example
	Others   []*Page // more pages of the kind, whose values are not known
}

// Limits on the search, which keep it to a second or so on large pages.
const (
	maxSeeds     = 6  // examples from which candidates are drawn
	maxSeedSpots = 24 // places on one of them
	maxKept      = 60 // candidates from one of them
)

// A search is one FieldTask under way.
type search struct {
	learner Learner
	FieldTask
	*finder
	pages   []*Page
	known   []presence // of each example's value, on its region now
	formers []string   // selectors of the former prices on the pages
}

func (l Learner) search(t FieldTask) *search {
	s := &search{learner: l, FieldTask: t, finder: l.finder(t.Field)}
	for _, e := range t.Examples {
		if !slices.Contains(s.pages, e.Region.page) {
			s.pages = append(s.pages, e.Region.page)
		}
	}
	for _, word := range vocab.Words(t.Field.CSS + " " + t.Field.JSON + " " + t.Field.Attr) {
		// What the present rule calls the value counts as its name, even if that is "shipping".
		s.hints[word] = s.hints[word] || elsewhere[word] || variants[word]
	}
	for _, e := range t.Examples {
		s.known = append(s.known, s.presence(e.Region, &e.Want, s.mayBeFormer(e)))
	}
	s.pages = append(s.pages, t.Others...)
	if t.Field.Type == extract.Price {
		s.formers = formerMarks(s.pages)
	}
	return s
}

// mayBeFormer reports whether the value that is wanted may be a former price:
// a person named it, or it was one when it was read.
func (s *search) mayBeFormer(e Example) bool {
	return !e.Old || e.Want.Origin.Struck || e.Before != nil && s.presence(*e.Before, &e.Want, false).outdated
}

// CheckField gives the evidence for the field's present rule.
func (l Learner) CheckField(t FieldTask) Evidence {
	t.Others = nil
	present := &Candidate{Source: t.Field.Source, Or: t.Field.Or}
	l.search(t).prove([]*Candidate{present})
	return present.Evidence
}

// Field finds the source of a field.
func (l Learner) Field(t FieldTask) Result {
	result := l.search(t).field()
	if code := soleCurrency(t.Examples); result.RunnerUp == nil && result.Best == nil && t.Field.Currency == nil && code != "" {
		// The amount may be left without its symbol, as in an attribute.
		t.Field.Currency = &extract.Source{CSS: code}
		if bare := l.search(t).field(); bare.Best != nil {
			bare.Best.Currency = code
			return bare
		}
	}
	return result
}

// soleCurrency gives the currency that all known prices have, or "".
func soleCurrency(examples []Example) string {
	code := ""
	for _, e := range examples {
		if !e.Want.Null() && (e.Want.Currency == "" || code != "" && e.Want.Currency != code) {
			return ""
		}
		code = cmp.Or(e.Want.Currency, code)
	}
	return code
}

func (s *search) field() Result {
	var tried []*Candidate
	var trials []trial
	seeds := 0
	for i, e := range s.Examples {
		explained := slices.ContainsFunc(trials, func(t trial) bool { return t.verdicts[i] == right && t.cost < costMetadata })
		if e.Want.Null() || seeds == maxSeeds || explained {
			continue
		}
		drawn := s.draw(e)
		if len(drawn) > 0 {
			seeds++
		}
		drawn = slices.DeleteFunc(drawn, func(c *Candidate) bool {
			return slices.ContainsFunc(tried, func(t *Candidate) bool { return t.Source == c.Source })
		})
		tried, trials = append(tried, drawn...), append(trials, s.prove(drawn)...)
	}
	pairs := s.pair(trials)
	s.prove(pairs)
	result := choose(append(tried, pairs...), s.proven)
	if result.Best != nil {
		if doubt := s.doubt(result.Best); doubt != "" {
			return Result{RunnerUp: result.Best, Declined: doubt}
		}
	}
	return result
}

// places gives the spots from which an example's value may be read.
func (s *search) places(e Example, item string) []spot {
	if e.at != nil {
		return []spot{*e.at}
	}
	// Its equal among other things is no proof, however many pages agree, unless it was read there.
	own := e.Old && s.numeric() && (e.Before == nil || !s.onlyAmongOthers(*e.Before, item))
	mayBeFormer := s.mayBeFormer(e)
	foreign := func(at spot) bool {
		return !mayBeFormer && s.former(e.Region, at) || own && marks(otherThings, at.node, e.Region.node, s.hints)
	}
	whole := s.find(e.Region, item)
	spots := slices.DeleteFunc(slices.Clone(whole), foreign)
	spots = spots[:min(len(spots), maxSeedSpots)]
	for i, outer := range spots {
		spots[i].loose = outer.whole() && slices.ContainsFunc(spots, func(at spot) bool {
			return at.whole() && len(at.text) < len(outer.text) && holds(outer.node, at.node)
		})
	}
	if s.Field.Capture != "" {
		for _, at := range spots {
			at.capture = s.Field.Capture
			spots = append(spots, at)
		}
	}
	if s.Field.List {
		return spots
	}
	inside := slices.DeleteFunc(innermost(s.inside(e.Region, &e.Want, item)), func(around spot) bool {
		return foreign(around) || slices.ContainsFunc(whole, func(at spot) bool { return at.attr == "" && holds(around.node, at.node) })
	})
	return append(spots, inside[:min(len(inside), maxSeedSpots/3)]...)
}

func (s *search) onlyAmongOthers(r Region, item string) bool {
	spots := innermost(s.find(r, item))
	return len(spots) > 0 && !slices.ContainsFunc(spots, func(at spot) bool { return !marks(otherThings, at.node, r.node, s.hints) })
}

// draw gives the sturdiest candidates that are right on one example.
func (s *search) draw(e Example) []*Candidate {
	item := items(&e.Want)[0]
	var drawn pool
	m := &namer{e.Region, s.hints, e.Want.Origin.Label}
	for _, at := range s.places(e, item) {
		m.sources(at, s.Field.List, func(source extract.Source, cost int) {
			shown := item
			if s.Field.Type == extract.Bool {
				shown = at.text
			}
			whole, part := echo(source, shown, s.hints)
			if part {
				cost += costEcho
			}
			if whole {
				return
			}
			drawn.add(source, cost)
			if source.CSS != "" && source.JSON == "" && cost < costGenerated && len(s.formers) > 0 {
				source.CSS += ":not(" + strings.Join(s.formers, ", ") + ")"
				drawn.add(source, cost+rivalMargin+1)
			}
		})
	}
	rows := s.run(drawn.list, []*Page{e.Region.page})[0]
	if e.Region.row >= len(rows) {
		return nil
	}
	var kept []*Candidate
	for i, c := range drawn.list {
		got := &rows[e.Region.row].Values[i]
		if got.State != extract.Found || !s.equal(got, &e.Want) {
			continue
		}
		if c.ambiguous = s.ambiguous(got); c.ambiguous {
			c.cost += costAmbiguous
		} else if got.Origin.Matches > 1 && !s.Field.List {
			c.cost += costHidden
		}
		c.Or = s.Field.Or
		kept = append(kept, c)
	}
	return cheapest(kept, maxKept)
}

// ambiguous reports whether a value was only the first of several matches, so
// that a page without it would give another. The first heading is always the title.
func (s *search) ambiguous(v *extract.Value) bool {
	tag := tagOf(v)
	return !s.Field.List && v.Origin.Matches > 1 && (!s.hints["title"] || tag != "h1" && tag != "h2")
}

func tagOf(v *extract.Value) string {
	tag, _, _ := strings.Cut(strings.ReplaceAll(v.Origin.Element, "#", "."), ".")
	return tag
}

// pair gives candidates for a site with two layouts at once: a source that
// serves one of them, with another as its fallback.
func (s *search) pair(trials []trial) []*Candidate {
	const most = 6
	if slices.ContainsFunc(trials, func(t trial) bool { return t.Evidence.Agreed() == len(s.Examples) && t.cost < costMetadata }) {
		return nil
	}
	partial := func(t trial) bool {
		return t.Evidence.Right > 0 && t.Evidence.Wrong == 0 && t.Evidence.Missed+t.Evidence.Gone > 0
	}
	trials = slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return !partial(t) || t.ownCost > costLooks })
	slices.SortStableFunc(trials, func(a, b trial) int { return a.cost - b.cost - a.Evidence.Right + b.Evidence.Right })
	firsts := slices.Clone(trials[:min(len(trials), most)])
	if s.Field.Source != (extract.Source{}) {
		if present := s.prove([]*Candidate{{Source: s.Field.Source, Or: s.Field.Or}})[0]; partial(present) {
			firsts = []trial{present}
		}
	}
	var pairs []*Candidate
	for _, first := range firsts {
		count := 0
		for _, second := range trials {
			if count < most && second.completes(first) {
				count++
				pairs = append(pairs, &Candidate{Source: first.Source, Or: append(slices.Clone(first.Or), second.Source), cost: first.ownCost + second.ownCost + rivalMargin})
			}
		}
	}
	return pairs
}

// Shows reports whether a value of a field, which has only a name and a type,
// is in the region, apart from its asides.
func (l Learner) Shows(r Region, f extract.Field, v extract.Value) bool {
	name := [2]string{f.Name, fmt.Sprint(f.Type, l.Options.Locale)}
	finder := r.page.finders[name]
	if finder == nil {
		finder = l.finder(f)
		r.page.finders[name] = finder
	}
	for _, item := range items(&v) {
		own := func(s spot) bool { return !aside(s.node, r.node, finder.hints) }
		if !slices.ContainsFunc(finder.find(r, item), own) && !slices.ContainsFunc(finder.inside(r, &v, item), own) {
			return false
		}
	}
	return true
}
