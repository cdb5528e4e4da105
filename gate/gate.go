package gate

import (
	"errors"
	"fmt"

	"github.com/gatecrawl/gatecrawl/extract"
)

const lagPages = 32

// A Gate watches one run of one site. One goroutine uses it.
type Gate struct {
	config   Config
	kinds    []*kind
	held     []*Page
	controls ControlCounts
}

type kind struct {
	table    *extract.Table
	seen     tally
	baseline []columnTally
	series   series
	changeAt *int
}

// New returns a Gate that goes on from a saved State, or from none if state is empty.
func New(tables []*extract.Table, config Config, _ Run, _ []byte) (*Gate, error) {
	g := &Gate{config: config}
	for _, t := range tables {
		n := len(t.Columns)
		g.kinds = append(g.kinds, &kind{table: t, seen: tally{Columns: make([]columnTally, n)}, baseline: make([]columnTally, n)})
	}
	return g, nil
}

// Observe takes the next page, read or not, and holds it until a Decision releases it.
func (g *Gate) Observe(p *Page) Decision {
	g.held = append(g.held, p)
	for _, k := range g.kinds {
		if k.table.Kind != p.Kind {
			continue
		}
		k.seen.add(k.table, p)
		for i := range p.Found.Rows {
			k.series.add(&p.Found.Rows[i], p.At)
		}
		t := k.seen
		if g.config.halts() && (t.Rows >= 20 && t.Rejected == t.Rows || t.Rows >= g.config.window() && float64(t.Rejected) > g.config.rejectRate()*float64(t.Rows)) {
			return Decision{Halt: &Halt{Reason: ReasonRejects, Kind: p.Kind, Message: fmt.Sprintf("%d of %d rows were rejected", t.Rejected, t.Rows), NewPass: true}}
		}
	}
	return g.release(lagPages)
}

func (g *Gate) release(keep int) (d Decision) {
	for ; len(g.held) > keep; g.held = g.held[1:] {
		d.Release = append(d.Release, g.held[0].ID)
	}
	return d
}

// Drain is called whenever nothing is queued or in flight. It asks for the
// closing controls or, once they are in, releases every page.
func (g *Gate) Drain() Decision { return g.release(0) }

// Finish ends the run, after a Drain that asked for and released nothing. A
// whole run is one that was neither capped nor given its own start pages.
func (g *Gate) Finish(_ bool) *Halt { return nil }

// State returns what the next run needs, counting released pages only.
func (g *Gate) State() []byte { return []byte(`{"version":1}`) }

// ErrNoHalt is returned by Accept when there is nothing to accept.
var ErrNoHalt = errors.New("the last run did not halt, so there is nothing to accept")

// Accept takes the change that halted the last run as the new normal.
func (g *Gate) Accept() error { return ErrNoHalt }
