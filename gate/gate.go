package gate

import (
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A Gate watches one run of one site. One goroutine uses it.
type Gate struct {
	config Config
	run    Run
	kinds  []*kind
	memory memory
	saved  []byte // the state that an import was given, and gives back

	now      moment // of the latest page; controls do not count
	heldRows int
	spare    [][]mark // of released pages, for reuse

	asks       map[string]*ask // the controls in flight, by task
	controls   ControlCounts
	sentBefore int // the controls sent before the run was resumed
	drifts     []Warning
	decision   Decision // being made
	draining   bool     // no more pages are coming, so no doubt can wait for them
	halt       *Halt
}

// A moment is a place in the run. The zero moment is before it.
type moment struct {
	seq int // the number of pages observed
	at  time.Time
}

// New returns a Gate that goes on from a saved State, or from none if state is empty.
func New(tables []*extract.Table, config Config, run Run, state []byte) (*Gate, error) {
	if problems := config.Check(); len(problems) > 0 {
		return nil, problems
	}
	g := &Gate{config: config, run: run, asks: map[string]*ask{}}
	for _, table := range tables {
		g.kinds = append(g.kinds, newKind(table))
	}
	if run.Import {
		g.saved = state
		return g, nil
	}
	if err := g.restore(state); err != nil {
		return nil, err
	}
	return g, nil
}

// experiments reports whether the gate looks for drift, beyond the thresholds.
func (g *Gate) experiments() bool { return g.config.halts() && !g.run.Import }

// kind also serves pages that have no rules, such as sitemaps: they can fail too.
func (g *Gate) kind(name string) *kind {
	for _, k := range g.kinds {
		if k.table.Kind == name {
			return k
		}
	}
	k := newKind(&extract.Table{Kind: name})
	g.kinds = append(g.kinds, k)
	return k
}

// Observe takes the next page, read or not, and holds it until a Decision
// releases it. Controls are not held. After a Halt, nothing more is released.
func (g *Gate) Observe(p *Page) Decision {
	switch {
	case g.halt != nil:
		if !p.Control {
			g.admit(p)
		}
	case p.Control:
		g.hear(p)
		g.review()
	default:
		k, page := g.admit(p)
		if g.experiments() {
			k.watch(page)
		}
		g.checkRows(k, page)
		g.review()
	}
	return g.decide()
}

// review moves every kind's inquiries on, and releases what is vouched for.
func (g *Gate) review() {
	for _, k := range g.kinds {
		if g.halt == nil && g.experiments() {
			g.inquire(k)
		}
	}
	for _, k := range g.kinds {
		if g.halt == nil {
			g.releaseVouched(k)
		}
	}
}

func (g *Gate) decide() Decision {
	d := g.decision
	g.decision = Decision{}
	if g.halt != nil {
		return Decision{Release: d.Release, Halt: g.halt}
	}
	g.controls.Sent += len(d.Controls)
	for _, k := range g.kinds {
		d.Pause = d.Pause || len(g.asks) > 0 && k.inUrgentTrial()
		d.Wary = d.Wary || k.wantsFullParse()
	}
	return d
}

// Drain is called whenever nothing is queued or in flight. It asks for the
// closing controls or, once they are in, releases every page. It may halt.
func (g *Gate) Drain() Decision {
	if g.halt == nil && g.experiments() {
		g.draining = true
		defer func() { g.draining = false }()
		g.abandonControls()
		for _, k := range g.kinds {
			g.openClosingTrials(k)
		}
		g.review()
		for _, k := range g.kinds {
			if g.halt == nil && len(g.asks) == 0 {
				g.judgeAtEnd(k)
			}
		}
	}
	if g.halt == nil && len(g.asks) == 0 {
		g.checkRun()
	}
	if g.halt == nil && len(g.asks) == 0 {
		for _, k := range g.kinds {
			g.release(k, len(k.held))
		}
	}
	return g.decide()
}

// Finish ends the run, after a Drain that asked for and released nothing. A
// whole run is one that was neither capped nor given its own start pages. If
// Finish returns no Halt, the run joins the baseline.
func (g *Gate) Finish(whole bool) *Halt {
	whole = whole && !g.run.Import
	if g.halt == nil && whole && g.config.halts() {
		g.checkComplete()
	}
	if g.halt == nil {
		g.graduate(whole)
	}
	return g.halt
}

// stop ends the run, and remembers why for Accept.
func (g *Gate) stop(h *Halt) {
	if h.Fields == nil {
		h.Fields = []string{}
	}
	if h.Examples == nil {
		h.Examples = []Example{}
	}
	g.halt = h
	g.memory.Halted = &halted{Reason: h.Reason, Kind: h.Kind}
}
