package prune

import (
	"math"
	"slices"
	"sync"

	"github.com/gatecrawl/gatecrawl/extract/dom"
)

// Wanted is what a kind's rules read from a page.
type Wanted struct {
	// Each match of these keeps its subtree, its ancestors and its label.
	Selectors []*dom.Selector
	XPaths    []string

	// Each match of these keeps its tags, its ancestors and its label.
	Shallow []*dom.Selector

	// These are only evaluated inside a match of Selectors or XPaths. That
	// match is also the root from which an XPath starts with "/".
	InnerSelectors []*dom.Selector
	InnerXPaths    []string

	// Each match of these keeps its subtree and its ancestors.
	Unlabelled []*dom.Selector
}

// A Plan prunes pages for one Wanted. It is safe for concurrent use.
type Plan struct {
	tags     tagTable
	attrs    attrTable
	groups   []*stepGroup
	scanners sync.Pool
}

// A goal is a chain, and what to keep of the elements at its end.
type goal struct {
	chain dom.Chain
	keep  marks
}

// New returns a Plan, or nil if some rule needs the whole page.
func New(w Wanted) *Plan {
	goals, ok := w.goals()
	if !ok {
		return nil
	}
	p := &Plan{tags: newTagTable()}
	p.scanners.New = func() any { return &scanner{plan: p} }
	facts := numberFacts(goals, p)
	for _, g := range goals {
		if len(p.groups) == 0 || len(p.groups[len(p.groups)-1].steps)+len(g.chain) > maxSteps {
			p.groups = append(p.groups, &stepGroup{})
		}
		p.groups[len(p.groups)-1].add(g, facts)
	}
	return p
}

func (w Wanted) goals() (goals []goal, ok bool) {
	ok = !slices.ContainsFunc(w.InnerXPaths, leavesElement)
	add := func(chains []dom.Chain, keep marks) {
		ok = ok && chains != nil
		for _, chain := range chains {
			if keep == 0 {
				chain = outerPart(chain)
			}
			ok = ok && len(chain) <= maxSteps
			goals = append(goals, goal{chain, keep})
		}
	}
	for _, s := range w.Selectors {
		add(s.Chains(), wanted|whole|labelled)
	}
	for _, x := range w.XPaths {
		add(xpathChains(x), wanted|whole|labelled)
	}
	for _, s := range w.Shallow {
		add(s.Chains(), wanted|labelled)
	}
	for _, s := range w.Unlabelled {
		add(s.Chains(), wanted|whole)
	}
	for _, s := range w.InnerSelectors {
		add(s.Chains(), 0)
	}
	return goals, ok
}

// outerPart returns the steps of an inner selector that may lie outside the
// element it is evaluated in, unless that element's ancestors settle them.
func outerPart(chain dom.Chain) dom.Chain {
	last := len(chain) - 1
	for chain[last].Relation > dom.Child {
		last--
	}
	if !slices.ContainsFunc(chain[:last], func(s dom.Step) bool { return s.Reads != 0 || s.Relation > dom.Child }) {
		return nil
	}
	return chain[:last]
}

// Apply appends the pruned form of a UTF-8 page to dst. If ok is false, the
// page must be parsed whole. A nil Plan prunes nothing.
func (p *Plan) Apply(dst, page []byte) (pruned []byte, ok bool) {
	if p == nil || len(page) > math.MaxInt32 {
		return dst, false
	}
	s := p.scanners.Get().(*scanner)
	if ok = s.scan(page); ok {
		s.mark(p.groups)
		dst = s.emit(dst, 0)
	}
	s.page = nil
	if cap(s.nodes) <= maxPooledNodes {
		p.scanners.Put(s)
	}
	return dst, ok
}
