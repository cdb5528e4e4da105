// Package learn finds rules from examples: given pages and what is wanted from
// them, it gives the short, sturdy rule that a person would write.
//
// A rule is proposed only once package extract has run it on every example. It
// never contains the value that it looks for. When nothing is proven, or two
// equally good rules disagree, the package declines and says why. It does no I/O.
package learn

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A Learner finds rules for one site.
type Learner struct {
	Options extract.Options // the site's locale, zone and types
}

// A Result is the outcome of one search.
type Result struct {
	Best     *Candidate // nil if the search declined
	RunnerUp *Candidate // the next best or, if it declined, the one that came closest
	Declined string     // why there is no Best
}

// A Candidate is a rule and how it fared.
type Candidate struct {
	Source   extract.Source
	Or       []extract.Source // a field's fallbacks
	Currency string           // for a price whose source names none: the code that the field must be given
	Evidence Evidence

	cost      int      // how fragile it is; see the cost constants
	ambiguous bool     // its cost counts that it matches more than the value
	outputs   []string // what it gave on each page or row, known or not; "" for nothing
}

// Evidence counts how a rule fared on the examples, each of which is in one count.
type Evidence struct {
	Right   int // it gave what was known
	Absent  int // it gave nothing where nothing was known to be
	Changed int // it gave something new, and what was known has left the page
	Gone    int // it gave nothing, and what was known has left the page
	Missed  int // it gave nothing, though what was known is on the page
	Wrong   int // it gave something that belongs elsewhere

	distinct int // how many different values it got right
	appeared int // of Changed: nothing was known to be there
}

// Known is the number of examples.
func (e Evidence) Known() int {
	return e.Right + e.Absent + e.Changed + e.Gone + e.Missed + e.Wrong
}

// Agreed is the number of examples on which the rule did just as was known.
func (e Evidence) Agreed() int { return e.Right + e.Absent }

// rivalMargin is the difference in cost under which two rules are equally good.
const rivalMargin = 8

// choose picks the best of the candidates that proven accepts.
func choose(candidates []*Candidate, proven func(*Candidate) bool) Result {
	slices.SortStableFunc(candidates, func(a, b *Candidate) int {
		return cmp.Or(
			cmp.Compare(a.Evidence.Wrong, b.Evidence.Wrong),
			cmp.Compare(b.Evidence.Agreed(), a.Evidence.Agreed()),
			cmp.Compare(a.cost, b.cost),
			cmp.Compare(len(Describe(a.Source)), len(Describe(b.Source))))
	})
	var good []*Candidate
	for _, c := range candidates {
		if proven(c) {
			good = append(good, c)
		}
	}
	switch {
	case len(candidates) == 0:
		return Result{Declined: "nothing that is known is on the pages now"}
	case len(good) == 0:
		return Result{RunnerUp: candidates[0], Declined: "no rule is proven by the known pages"}
	}
	best := good[0]
	for _, rival := range good[1:] {
		if rival.Evidence.Agreed() < best.Evidence.Agreed() || rival.cost > best.cost+rivalMargin {
			break
		}
		if ours, theirs, ok := disagreement(best, rival); ok {
			return Result{RunnerUp: best, Declined: fmt.Sprintf(
				"%s and %s fit the known pages equally well, but on another one gives %.60q and the other %.60q",
				Describe(best.Source), Describe(rival.Source), ours, theirs)}
		}
	}
	result := Result{Best: best}
	if len(good) > 1 {
		result.RunnerUp = good[1]
	}
	return result
}

func disagreement(a, b *Candidate) (ours, theirs string, found bool) {
	for i := range min(len(a.outputs), len(b.outputs)) {
		if x, y := a.outputs[i], b.outputs[i]; x != "" && y != "" && textKey(x) != textKey(y) {
			return x, y, true
		}
	}
	return "", "", false
}

// Describe gives a source in a few words, for messages.
func Describe(s extract.Source) string {
	text := cmp.Or(s.CSS, s.XPath, s.Structured, s.Value)
	switch {
	case s.Self:
		text = "the item itself"
	case s.URL:
		text = "the page's URL"
	case text == "":
		text = s.JSON
	case s.JSON != "":
		text += " (json " + s.JSON + ")"
	}
	if s.Attr != "" {
		text += " (attr " + s.Attr + ")"
	}
	if s.Capture != "" {
		text += " (capture " + s.Capture + ")"
	}
	return text
}

// A pool collects candidates, each source once, at its lowest cost.
type pool struct {
	list     []*Candidate
	bySource map[extract.Source]*Candidate
}

func (p *pool) add(source extract.Source, cost int) {
	if c, ok := p.bySource[source]; ok {
		c.cost = min(c.cost, cost)
		return
	}
	if p.bySource == nil {
		p.bySource = map[extract.Source]*Candidate{}
	}
	c := &Candidate{Source: source, cost: cost}
	p.bySource[source] = c
	p.list = append(p.list, c)
}

// cheapest returns the n sturdiest candidates.
func cheapest(candidates []*Candidate, n int) []*Candidate {
	slices.SortStableFunc(candidates, func(a, b *Candidate) int { return cmp.Compare(a.cost, b.cost) })
	return candidates[:min(n, len(candidates))]
}
