package gate

import (
	"slices"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// Some streaks halt a run without a control's word: those that no control can
// clear, and telling ones for which no control can be had.
const (
	wideRows  = 12  // rows that make a firm streak wide
	firmPages = 48  // pages in which it may become so, before a control can release any
	blindRows = 20  // rows in a row that halt without a control, if nothing like them was ever seen
	burstRows = 200 // the same otherwise; a shorter burst is waited out
)

// firm reports whether the trait is wrong on its face, so that unchanged
// controls only show that the change is confined to a section.
func (t *trait) firm() bool {
	r, s := t.rule, &t.streak
	switch t.facet {
	case history:
		return t.key != isKept
	case structured:
		return t.key == uint64(extract.Differs) && s.expected < 0.1
	case place:
		return t.discredited && s.unseen && s.expected < 0.1 && !vocab.NamesOldPrice(r.name) && !r.optional() &&
			r.facets[structured].share(uint64(extract.Agrees)) == 0 && !r.readsOldPrices()
	}
	return false
}

func (r *rule) readsOldPrices() bool {
	return slices.ContainsFunc(r.facets[place].traits, func(t *trait) bool { return t.discredited && t.established() })
}

// telling reports whether the trait can halt a run that has no usable control.
// New markup alone cannot: sites restyle far more often than they break a rule.
func (t *trait) telling() bool {
	r, s := t.rule, &t.streak
	switch {
	case t.firm():
		return true
	case t.facet == presence && r.sort == reachRule:
		return Outcome(t.key-isFailed).reason() != ""
	case t.facet == presence:
		return r.perRow() || s.expected <= 0.1
	case r.sort != fieldRule || t.key == isRare:
		return false
	case t.facet == form:
		// One value, however often it was repeated, does not show what shapes are usual.
		varied := r.facets[recurrence].share(isRepeat) < 0.5 || t.key == textForm("{{") || r.numeric()
		return s.expected <= 0.1 && varied && !r.is(extract.Bool) && !r.is(extract.URL)
	}
	return t.facet == recurrence && t.key == isRepeat && s.expected <= 0.02 && !isTime(r.column.Type) // a day's news has one date
}

func (k *kind) isWide(t *trait) bool {
	r, s := t.rule, &t.streak
	rows := s.rows
	if t.facet == history && t.key == isLost {
		rows -= 2 * (r.gains - s.gains) // a badge that moves from item to item
		if !r.optional() {
			// Rows that were rejected last run too still have their last good version stored.
			base, now := k.baseline[r.index], k.seen.Columns[r.index]
			rows = min(rows, now.Rows-now.Found-(base.Rows-base.Found))
		}
	}
	return t.firm() && s.alarming() && rows >= wideRows && s.share() >= 0.2
}

// isDamning reports whether a streak halts the run by itself.
func (g *Gate) isDamning(k *kind, t *trait, atEnd bool) bool {
	s := &t.streak
	switch {
	case !s.open() || t.rule.sort == reachRule && g.memory.Waived:
		return false
	case k.isWide(t):
		return true
	case !s.blind || !t.telling() || t.facet == history && t.key == isLost && !t.rule.optional():
		return false
	case atEnd:
		everyPage := s.hits >= float64(k.seen.Read+k.seen.Failed) && s.unseen
		return s.all.score >= alarmLevel && s.run >= 3 || everyPage && s.expected <= 0.25 && (s.run >= 3 || t.facet == history)
	case t.rule.sort == reachRule, s.unseen && t.facet != recurrence && (g.memory.Finished || t.key == isInvalid):
		return s.all.score >= alarmLevel && s.run >= blindRows && s.pages > 1
	}
	return s.all.score >= alarmLevel && s.run >= burstRows && (s.pages >= blindRows || g.heldRows > lagRows && s.pages > 1)
}

// judge halts on a damning streak, once its rule's controls have had their say.
func (g *Gate) judge(k *kind) {
	for _, t := range k.alerts {
		if t.rule.trial == nil && t.streak.full && g.isDamning(k, t, false) {
			g.condemn(k, t, false)
			return
		}
	}
}

// judgeAtEnd is judge when there are no more pages to wait for.
func (g *Gate) judgeAtEnd(k *kind) {
	for _, t := range k.alerts {
		if !g.isDamning(k, t, true) {
			continue
		}
		suspects := k.suspects(t)
		i := slices.IndexFunc(suspects, (*heldPage).canWitness)
		if t.streak.full || i < 0 {
			g.condemn(k, t, true)
		} else {
			g.ask(k, k.witnessOf(suspects[i], g.memory.Pass)).probe = t
		}
		return
	}
}

// confirm takes the full parse of a page whose pruned parse had a damning trait.
func (g *Gate) confirm(t *trait, v *vote, p *Page) {
	sawNothing := v.witness.readings[t.rule.slot].Found == 0
	if p.Outcome == Read && (sawNothing && t.rule.finds(p) > 0 || v.broken()) {
		t.streak = streak{}
		return
	}
	t.streak.full = true
}

// wantsFullParse reports whether a halt may come that rests on pruned pages alone.
func (k *kind) wantsFullParse() bool {
	return k.rejects.wary || slices.ContainsFunc(k.alerts, func(t *trait) bool {
		s := &t.streak
		return !s.full && s.alarming() && (s.blind || t.firm()) && t.worrying()
	})
}

// suspects returns the held pages that have the trait, since its streak began.
func (k *kind) suspects(t *trait) []*heldPage {
	var pages []*heldPage
	for _, page := range k.heldSince(t.streak.onset.seq) {
		if slices.ContainsFunc(page.marks, func(m mark) bool { return m.of == &t.weight }) {
			pages = append(pages, page)
		}
	}
	return pages
}
