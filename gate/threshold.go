package gate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
)

const (
	firstRows    = 20              // a run halts if so many are rejected before any passes,
	allRejectFor = 5 * time.Minute // or if all are for so long
	keptTotals   = 7               // whole runs whose row counts are kept
)

// A rejectWindow follows one kind's latest rows.
type rejectWindow struct {
	ring     []bool
	next     int
	rejected int

	run   int       // rejects since the last row that passed
	since time.Time // of the first of them
	wary  bool      // a field is under its min_coverage by pruned pages alone
}

func (w *rejectWindow) add(rejected bool, window int) {
	if len(w.ring) < window {
		w.ring = append(w.ring, false)
	}
	if w.ring[w.next] {
		w.rejected--
	}
	if w.ring[w.next] = rejected; rejected {
		w.rejected++
	}
	w.next = (w.next + 1) % window
}

// checkRows applies the thresholds that watch a run as it goes.
func (g *Gate) checkRows(k *kind, page *heldPage) {
	if !g.config.halts() || len(page.Found.Rows) == 0 {
		return
	}
	w, window := &k.rejects, g.config.window()
	for i := range page.Found.Rows {
		rejected := page.rejected(i)
		excused := rejected && g.experiments() && k.excuses(page, i)
		w.add(rejected && (!excused || g.config.MaxRejectRate != nil), window)
		switch {
		case !rejected:
			w.run = 0
		case !excused:
			if w.run++; w.run == 1 {
				w.since = page.At
			}
		}
	}
	switch {
	case g.tolerates(k):
	case w.run >= firstRows && k.seen.Rejected == k.seen.Rows:
		g.haltOnRejects(k, fmt.Sprintf("The first %s were all rejected.", count(k.seen.Rows, k.table.Kind+" row")))
	case w.run >= 3 && page.At.Sub(w.since) >= allRejectFor && !g.run.Import:
		g.haltOnRejects(k, fmt.Sprintf("Every %s row since %s was rejected.", k.table.Kind, clock(w.since)))
	case len(w.ring) == window && float64(w.rejected) > g.config.rejectRate()*float64(window):
		g.haltOnRejects(k, fmt.Sprintf("%d of the last %s were rejected, and max_reject_rate is %g.", w.rejected, count(window, k.table.Kind+" row"), g.config.rejectRate()))
	}
	if g.halt == nil {
		g.checkCoverage(k, page)
	}
}

func (g *Gate) tolerates(k *kind) bool {
	return g.memory.Waived || k.tolerant && g.config.MaxRejectRate == nil
}

// excuses reports whether a row's errors are all accounted for: by the item
// being sold out, or by a streak, which controls judge better than a rate can.
func (k *kind) excuses(page *heldPage, row int) bool {
	soldOut := k.soldOut(&page.Found.Rows[row])
	return !slices.ContainsFunc(page.Errors[row], func(e Error) bool {
		return !slices.ContainsFunc(k.rules, func(r *rule) bool {
			return r.name == e.Field && (soldOut && r.numeric() || r.isSurging())
		})
	})
}

// isSurging reports whether the rule has begun to fail, having worked before.
func (r *rule) isSurging() bool {
	f := &r.facets[presence]
	return f.find(isFound) != nil && slices.ContainsFunc(f.traits, func(t *trait) bool {
		return t.streak.open() && (t.streak.clears > 0 || t.streak.all.score >= noteLevel)
	})
}

// checkCoverage applies min_coverage to the run so far, with room for chance
// until its end, when page is nil.
func (g *Gate) checkCoverage(k *kind, page *heldPage) {
	k.rejects.wary = false
	for i := range k.table.Columns {
		column, c := &k.table.Columns[i], k.seen.Columns[i]
		least := column.MinCoverage
		if least == 0 || c.Rows == 0 || g.memory.Waived {
			continue
		}
		if page != nil {
			k.thin[i] = k.thin[i] || !page.Found.Pruned && firstLacking(page.Page, i) >= 0
			k.rejects.wary = k.rejects.wary || c.share() < least && !k.thin[i]
			if least -= 3 * math.Sqrt(least*(1-least)/float64(c.Rows)); c.Rows < g.config.window() || !k.thin[i] {
				continue
			}
		}
		if c.share() >= least {
			continue
		}
		h := &Halt{Reason: ReasonLayout, Kind: k.table.Kind, Fields: []string{column.Name}, NewPass: true}
		h.Message = fmt.Sprintf("Field %s is in %d of %s, and its min_coverage is %g. If that is normal now, lower min_coverage: accept waives it for one run only.", column.Name, c.Found, count(c.Rows, k.table.Kind+" row"), column.MinCoverage)
		for _, held := range k.held {
			if row := firstLacking(held.Page, i); row >= 0 && len(h.Examples) < maxExamples {
				now := sightOf(&held.Found.Rows[row].Values[i])
				h.Since = cmp.Or(h.Since, held.At)
				h.Examples = append(h.Examples, Example{Field: column.Name, URL: held.URL, Problem: cmp.Or(now.fault, "finds nothing"), After: now.sighting()})
			}
		}
		g.stop(h)
		return
	}
}

func firstLacking(p *Page, column int) int {
	return slices.IndexFunc(p.Found.Rows, func(row extract.Row) bool { return row.Values[column].State != extract.Found })
}

// haltOnRejects blames the fields behind most of the held rejects. It releases
// the pages that have only rejects, so that the user can read those.
func (g *Gate) haltOnRejects(k *kind, message string) {
	h := &Halt{Reason: ReasonRejects, Kind: k.table.Kind, Message: message, NewPass: true}
	blame, rejects := map[string]int{}, 0
	var troubled []*Page
	for _, page := range k.held {
		before := rejects
		for _, errs := range page.Errors {
			rejects += min(len(errs), 1)
			for _, e := range errs {
				if blame[e.Field]++; blame[e.Field] <= maxExamples {
					h.Examples = append(h.Examples, Example{Field: e.Field, URL: page.URL, Problem: e.Message, After: &Sighting{Value: shorten(e.Value, keptText)}})
				}
			}
		}
		if rejects > before {
			troubled, h.Since = append(troubled, page.Page), cmp.Or(h.Since, page.At)
		}
	}
	fields := slices.SortedFunc(maps.Keys(blame), func(a, b string) int { return cmp.Or(blame[b]-blame[a], cmp.Compare(a, b)) })
	slices.SortStableFunc(h.Examples, func(a, b Example) int { return slices.Index(fields, a.Field) - slices.Index(fields, b.Field) })
	h.Fields = slices.DeleteFunc(fields, func(field string) bool { return field == "" || 4*blame[field] < rejects })
	if len(h.Examples) > 0 {
		h.Message += " " + h.Examples[0].rejection()
	}
	k.nameWall(h, troubled)
	if h.Reason == ReasonRejects {
		k.held = slices.DeleteFunc(k.held, func(page *heldPage) bool {
			onlyRejects := len(page.Errors) > 0 && !slices.ContainsFunc(page.Errors, func(errs []Error) bool { return len(errs) == 0 })
			if onlyRejects {
				g.letGo(k, page)
			}
			return onlyRejects
		})
	}
	g.stop(h)
}

func (e Example) rejection() string {
	text := "The commonest cause"
	if e.Field != "" {
		text += " is field " + e.Field
	}
	text += ": " + e.Problem
	if e.After.Value != "" {
		text += "; the text found is " + quote(e.After.Value)
	}
	if e.URL != "" {
		text += "; see " + e.URL
	}
	return text + "."
}

// checkRun applies the thresholds for the run as a whole, unless the held
// rows have detail pages still to come.
func (g *Gate) checkRun() {
	if !g.config.halts() || slices.ContainsFunc(g.kinds, (*kind).awaitsDetail) {
		return
	}
	passed := 0
	for _, k := range g.kinds {
		if k.table.Written() {
			passed += k.seen.Rows - k.seen.Rejected
		}
	}
	for _, k := range g.kinds {
		switch t := k.seen; {
		case g.halt != nil:
		case passed == 0 && t.Read == 0 && !g.memory.Waived && k.firstRefusal() != nil:
			p := k.firstRefusal()
			g.stop(&Halt{
				Reason: p.Outcome.reason(), Kind: k.table.Kind, Since: p.At, Examples: []Example{{URL: p.URL, Problem: failure(p)}},
				Message: fmt.Sprintf("The site %s at %s, and the run has no rows.", failure(p), p.URL),
			})
		case g.tolerates(k) || t.Rows == 0:
			g.checkCoverage(k, nil)
		case t.Rejected == t.Rows && (t.Rows >= 3 || passed == 0):
			g.haltOnRejects(k, fmt.Sprintf("Every %s row was rejected, %d in all.", k.table.Kind, t.Rows))
		case t.Rows >= g.config.window() && float64(t.Rejected) > g.config.rejectRate()*float64(t.Rows):
			g.haltOnRejects(k, fmt.Sprintf("%d of the run's %s were rejected, and max_reject_rate is %g.", t.Rejected, count(t.Rows, k.table.Kind+" row"), g.config.rejectRate()))
		default:
			g.checkCoverage(k, nil)
		}
	}
}

func (k *kind) awaitsDetail() bool {
	return k.table.Detail != "" && slices.ContainsFunc(k.held, func(page *heldPage) bool {
		for row := range page.Found.Rows {
			if !page.rejected(row) {
				return true
			}
		}
		return false
	})
}

func (k *kind) firstRefusal() *Page {
	for _, page := range k.held {
		if page.Outcome.reason() != "" {
			return page.Page
		}
	}
	return nil
}
