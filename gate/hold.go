package gate

import (
	"math"
	"slices"
)

const (
	lagPages = 32     // a page waits for this many later ones, of any kind,
	lagRows  = 20_000 // unless more rows than this are held

	// A listing's many rows show a change by themselves, so it waits for only
	// this many later pages, if they have lagPages rows.
	lagListings = 2
)

// A heldPage is a page that has been observed and not released.
type heldPage struct {
	*Page
	moment
	previous   int     // the seq of its kind's page before it
	rowsBefore int     // of its kind, in the run
	marks      []mark  // what it teaches once it is released
	absent     []*rule // the rules that found nothing on it
	witness    *witness
}

// newerThan returns the seq of the last page that was in before this one was sent.
func (p *heldPage) newerThan() int { return p.seq - 1 - p.Overtaken }

func (g *Gate) admit(p *Page) (*kind, *heldPage) {
	if g.halt == nil {
		g.memory.Halted = nil
	}
	k := g.kind(p.Kind)
	g.now = moment{g.now.seq + 1, p.At}
	page := &heldPage{Page: p, moment: g.now, previous: k.lastSeq, rowsBefore: k.seen.Rows}
	if n := len(g.spare); n > 0 {
		page.marks, g.spare = g.spare[n-1], g.spare[:n-1]
	}
	k.held, k.lastSeq = append(k.held, page), page.seq
	g.heldRows += len(p.Found.Rows)
	k.seen.add(k.table, p)
	for i := range p.Found.Rows {
		k.series.add(&p.Found.Rows[i], p.At)
	}
	return k, page
}

func (k *kind) oldestHeld(otherwise moment) moment {
	if len(k.held) == 0 {
		return otherwise
	}
	return k.held[0].moment
}

func (k *kind) pageAt(seq int) *heldPage {
	if pages := k.heldSince(seq); len(pages) > 0 {
		return pages[0]
	}
	return nil
}

func (k *kind) heldSince(seq int) []*heldPage {
	i, _ := slices.BinarySearchFunc(k.held, seq, func(p *heldPage, seq int) int { return p.seq - seq })
	return k.held[i:]
}

// unproven returns a rule that found nothing on the oldest held page, and that
// has not been seen to work since. An absence looks the same whether or not
// the rule is broken, so only such proof vouches for it.
func (k *kind) unproven() *rule {
	if len(k.held) == 0 {
		return nil
	}
	for _, r := range k.held[0].absent {
		if r.provenTo < k.held[0].seq && len(r.pool) > 0 {
			return r
		}
	}
	return nil
}

// doubtedFrom returns the seq of the first page that a streak or a trial holds.
func (k *kind) doubtedFrom() int {
	from := math.MaxInt
	for _, t := range k.alerts {
		if t.worrying() {
			from = min(from, t.streak.heldFrom)
		}
	}
	if k.inUrgentTrial() {
		return 0
	}
	return from
}

// releaseVouched releases a kind's pages in order, up to the first in doubt.
func (g *Gate) releaseVouched(k *kind) {
	if len(k.held) == 0 || !g.hasWaited(k) {
		return
	}
	from := k.doubtedFrom()
	for len(k.held) > 0 && g.hasWaited(k) && k.held[0].seq < from && k.unproven() == nil {
		g.release(k, 1)
	}
}

// hasWaited reports whether enough has followed a kind's oldest held page.
func (g *Gate) hasWaited(k *kind) bool {
	page := k.held[0]
	later := g.heldRows - len(page.Found.Rows)
	switch {
	case !g.config.halts():
		return true
	case g.run.Import:
		return later >= g.config.window() || len(page.Found.Rows) == 0
	case len(k.held) > lagListings && len(page.Found.Rows) > 2*pageWeight && k.seen.Rows-k.held[1].rowsBefore >= lagPages:
		return true
	}
	return g.now.seq-page.seq >= lagPages || g.heldRows > lagRows && page.seq < g.now.seq
}

// release lets a kind's n oldest pages go, and learns from them.
func (g *Gate) release(k *kind, n int) {
	for i, page := range k.held[:n] {
		page.teach()
		if g.experiments() {
			k.enrol(page, g.memory.Pass)
		}
		g.letGo(k, page)
		k.held[i] = nil
	}
	k.held = k.held[n:]
}

func (p *heldPage) teach() {
	for _, m := range p.marks {
		m.of.held -= m.part
		m.of.settled += m.part
	}
	p.marks = p.marks[:0]
}

func (g *Gate) letGo(k *kind, page *heldPage) {
	k.settled.add(k.table, page.Page)
	g.heldRows -= len(page.Found.Rows)
	g.decision.Release = append(g.decision.Release, page.ID)
	if page.marks != nil && len(g.spare) < lagPages {
		g.spare = append(g.spare, page.marks[:0])
	}
}
