package gate

import (
	"errors"
	"fmt"
	"slices"
)

// checkComplete halts a whole run that found far less than it should have.
func (g *Gate) checkComplete() {
	var run tally
	writes := false
	for _, k := range g.kinds {
		run.Read, run.Empty, run.Failed = run.Read+k.seen.Read, run.Empty+k.seen.Empty, run.Failed+k.seen.Failed
		if k.table.Written() {
			writes, run.Rows = true, run.Rows+k.seen.Rows
		}
	}
	pages := fmt.Sprintf("%s read and %d failed", count(run.Read, "page"), run.Failed)
	if !writes || g.memory.Waived || run.Rows == 0 && run.Empty > 0 && run.Failed == 0 {
		return
	}
	if run.Rows == 0 {
		g.haltIncomplete(fmt.Sprintf("The run found no rows at all, with %s.", pages))
		return
	}
	if kind, _ := g.idleRules(); g.memory.Rescoped && kind == nil {
		return // other links or rows are wanted now, so the old counts say nothing
	}
	for _, k := range g.kinds {
		if !k.table.Written() || len(k.totals) == 0 {
			continue
		}
		// A handful of rows may halve by chance, unless they are all the site has.
		usual := slices.Sorted(slices.Values(k.totals))[(len(k.totals)-1)/2]
		if 2*k.seen.Rows < usual && (usual >= firstRows || run.Empty == 0 && k.seen.Rows == run.Rows) {
			g.haltIncomplete(fmt.Sprintf("The run found %s, under half of the usual %d, with %s.", count(k.seen.Rows, k.table.Kind+" row"), usual, pages))
			return
		}
	}
}

func (g *Gate) haltIncomplete(message string) {
	h := &Halt{Reason: ReasonIncomplete, Message: message, NewPass: true}
	if k, rules := g.idleRules(); k != nil {
		h.Kind = k.table.Kind
		for _, r := range rules {
			h.Fields = append(h.Fields, r.name)
			h.Message += fmt.Sprintf(" %s found nothing on any %s page.", r.title(), k.table.Kind)
		}
	}
	g.stop(h)
}

// idleRules returns the first kind with follow or each rules that found nothing in this run.
func (g *Gate) idleRules() (*kind, []*rule) {
	for _, k := range g.kinds {
		if rules := k.idleRules(); len(rules) > 0 {
			return k, rules
		}
	}
	return nil, nil
}

func (k *kind) idleRules() []*rule {
	var idle []*rule
	for _, r := range k.rules[1:] {
		if !r.perRow() && !r.hasFound && k.pages > 0 && k.seen.Read > k.seen.Empty {
			idle = append(idle, r)
		}
	}
	return idle
}

// graduate makes a healthy run part of the baseline.
func (g *Gate) graduate(whole bool) {
	m := &g.memory
	for _, k := range g.kinds {
		k.next = slices.Clone(k.baseline)
		for i, c := range k.seen.Columns {
			if c.Rows > 0 && (whole || c.Rows >= k.baseline[i].Rows) {
				k.next[i] = c
			}
		}
		if whole && k.table.Written() {
			if m.Rescoped {
				k.totals = nil
			}
			k.totals = append(k.totals, k.seen.Rows)
			k.totals = k.totals[max(0, len(k.totals)-keptTotals):]
		}
		if whole && !m.Waived && 4*k.seen.Rejected < k.seen.Rows {
			k.tolerant = false
		}
		for _, r := range k.rules {
			r.record.Trusted = r.record.Trusted || r.record.Reset == 0 || whole && r.record.Reset < m.Pass
			if slices.ContainsFunc(r.pool, func(w *witness) bool { return w.pass == m.Pass }) || k.seen.Read > 0 && whole && r.sort == reachRule {
				r.pool = slices.DeleteFunc(r.pool, func(w *witness) bool { return w.pass < m.Pass })
			}
		}
	}
	m.Finished, m.Waived, m.Halted = true, false, nil
	m.Rescoped = m.Rescoped && !whole
}

// ErrNoHalt is returned by Accept when there is nothing to accept.
var ErrNoHalt = errors.New("the last run did not halt, so there is nothing to accept")

// Accept takes the change that halted the last run as the new normal: the
// rules that it broke start a new baseline, and the threshold that it crossed
// is waived for one run. The Gate must have been opened as Resumed.
func (g *Gate) Accept() error {
	h := g.memory.Halted
	if h == nil {
		return ErrNoHalt
	}
	accused := false
	for _, k := range g.kinds {
		for _, r := range k.rules {
			if r.record.Accused {
				accused = true
				r.forget(g.memory.Pass)
				if r.sort == fieldRule {
					k.baseline[r.index] = columnTally{}
				}
				g.memory.Rescoped = g.memory.Rescoped || !r.perRow()
			}
		}
		switch {
		case h.Reason == ReasonIncomplete:
			k.totals = nil
		case h.Reason == ReasonRejects && h.Kind == k.table.Kind:
			k.tolerant = true
		}
	}
	g.memory.Halted, g.memory.Waived = nil, !accused
	return nil
}
