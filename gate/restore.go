package gate

import (
	"maps"
	"slices"
)

func (g *Gate) restore(data []byte) error {
	state, err := decodeState(data)
	if err != nil {
		return err
	}
	g.memory = state.memory
	// A rule edited now wrote none of the rows of this pass so far, nor of any before.
	editedIn := g.memory.Pass
	if g.run.Resumed {
		g.controls, g.sentBefore = state.Controls, state.Controls.Sent
	}
	if !g.run.Resumed || g.memory.Pass == 0 {
		g.memory.Pass++
	}
	for _, k := range g.kinds {
		if i := slices.IndexFunc(state.Kinds, func(saved savedKind) bool { return saved.Name == k.table.Kind }); i >= 0 {
			k.restoreCounts(&state.Kinds[i], g.run.Resumed)
			rescoped := k.restoreRules(&state.Kinds[i], g.run.Resumed, editedIn)
			g.memory.Rescoped = g.memory.Rescoped || rescoped
		}
	}
	return nil
}

func (k *kind) restoreCounts(saved *savedKind, resumed bool) {
	k.totals, k.tolerant = saved.Totals, saved.Tolerant
	sameColumns := len(saved.Columns) == len(k.table.Columns)
	for i := range k.table.Columns {
		column := &k.table.Columns[i]
		j := slices.IndexFunc(saved.Columns, func(c savedColumn) bool { return c.Name == column.Name })
		sameColumns = sameColumns && i == j
		if j < 0 || saved.Columns[j].Version != column.Rule.Version {
			continue
		}
		k.baseline[i] = saved.Columns[j].Baseline
		if resumed {
			k.settled.Columns[i] = saved.Columns[j].Run
		}
	}
	if !resumed {
		return
	}
	saved.Run.Columns = k.settled.Columns
	k.seen, k.settled = saved.Run, saved.Run
	k.seen.Columns = slices.Clone(k.settled.Columns)
	if sameColumns && len(saved.Series.Points) <= maxPoints &&
		!slices.ContainsFunc(saved.Series.Points, func(p Point) bool { return len(p.Found) != len(k.table.Columns) }) {
		k.series = saved.Series
	}
}

// restoreRules gives each rule its past, unless it was edited. It reports
// whether a rule that finds pages or rows was.
func (k *kind) restoreRules(saved *savedKind, resumed bool, pass int) (rescoped bool) {
	witnesses := make([]*witness, len(saved.Witnesses))
	for i, w := range saved.Witnesses {
		witnesses[i] = &witness{url: w.URL, task: w.Task, at: w.At, pass: w.Pass, rows: w.Rows, pinned: w.Pinned, readings: make([]reading, len(k.rules))}
	}
	for _, r := range k.rules {
		// A follow rule is the same rule in any position.
		i := slices.IndexFunc(saved.Rules, func(old savedRule) bool {
			return old.Version == r.version && (old.Name == r.name || r.sort == followRule && isFollowRule(old.Name))
		})
		if i < 0 {
			r.record.Reset, rescoped = pass, rescoped || !r.perRow()
			continue
		}
		old := &saved.Rules[i]
		r.restore(old)
		r.hasFound = resumed && old.HasFound
		for j, w := range witnesses {
			if read := saved.Witnesses[j].Readings[old.Name]; read.Found > 0 && slices.ContainsFunc(read.Sights, func(s sight) bool { return s.Found }) {
				w.readings[r.slot] = read
				if slices.Contains(old.Pool, j) {
					r.enrol(w)
				}
			}
		}
	}
	follows := 0
	for _, old := range saved.Rules {
		if isFollowRule(old.Name) {
			follows++
		}
	}
	return rescoped || follows > len(k.table.Follow)
}

func (r *rule) restore(saved *savedRule) {
	r.record = saved.record
	copy(r.recent.tags[:], saved.Recent)
	for id, name := range facetNames {
		f, old := &r.facets[id], saved.Facets[name]
		f.total.settled = max(old.Total, 0)
		for _, key := range slices.Sorted(maps.Keys(old.Traits)) {
			t := &trait{rule: r, facet: facetID(id), key: key, discredited: slices.Contains(old.Discredited, key)}
			t.settled = min(max(old.Traits[key], 0), f.total.settled)
			f.traits = append(f.traits, t)
		}
	}
}
