package gate

import (
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
)

// budget is how many more controls new alarms may stop the crawl for. Past it,
// suspect pages wait longer for fewer.
func (g *Gate) budget() int { return 32 + g.now.seq/50 - (g.controls.Sent - g.sentBefore) }

// patience is how many pages a doubt may wait for a control, after so many in
// vain. It keeps routine controls to under one in a hundred requests.
func (g *Gate) patience(inVain int) int {
	switch {
	case g.draining || g.heldRows > lagRows:
		return 0
	case g.controls.Sent-g.sentBefore >= 3+g.now.seq/150:
		inVain = 2
	}
	return lagPages << min(inVain, 2)
}

// inquire opens the trials that a kind's streaks call for, and moves all on.
func (g *Gate) inquire(k *kind) {
	k.alerts = slices.DeleteFunc(k.alerts, func(t *trait) bool {
		t.alerted = t.streak.open()
		return !t.alerted
	})
	for _, t := range k.alerts {
		s := &t.streak
		if !t.worrying() || s.lastHit < s.checkedTo {
			continue
		}
		urgent := s.alarming() && s.clears == 0 && !s.blind && (g.budget() > 0 || t.facet == presence && s.unseen)
		inVain := s.clears
		if t.isNovel() {
			inVain++ // it may be too scattered to be an alarm yet, and one control would clear it by chance
		}
		if urgent || g.now.seq-s.checkedTo >= g.patience(inVain) {
			g.open(t.rule, s.onset, urgent)
		}
	}
	if r := k.unproven(); r != nil && r.trial == nil {
		inVain := 0
		if k.mayHaveEmptied(r) && !r.hasFound {
			inVain = 2 // one page with results will tell more than last night's witnesses
		}
		if g.now.seq-k.held[0].seq >= g.patience(inVain) {
			g.open(r, k.held[0].moment, false)
		}
	}
	for _, r := range k.rules {
		if r.record.Accused && r.trial == nil && len(k.held) > 0 {
			g.open(r, k.held[0].moment, true)
		}
		if r.trial != nil && g.halt == nil {
			g.advance(k, r)
		}
	}
	if g.halt == nil {
		g.judge(k)
	}
}

func (g *Gate) open(r *rule, onset moment, urgent bool) {
	if r.trial == nil {
		r.trial = g.newTrial(onset, urgent)
	}
	r.trial.urgent = r.trial.urgent || urgent
}

// openClosingTrials puts to the test every rule on which the held pages rest.
// One witness usually serves them all.
func (g *Gate) openClosingTrials(k *kind) {
	if k.closed == k.lastSeq {
		return
	}
	k.closed = k.lastSeq
	for _, r := range k.rules {
		onset, doubted := k.oldestHeld(g.now), r.record.Accused
		for _, t := range k.alerts {
			if t.rule == r && t.worrying() {
				doubted = true
				if t.streak.onset.seq < onset.seq || t.streak.alarming() {
					onset = t.streak.onset
				}
			}
		}
		absent := slices.ContainsFunc(k.held, func(p *heldPage) bool { return p.seq > r.provenTo && slices.Contains(p.absent, r) })
		if r.trial == nil && (doubted || absent || r.provenTo < k.lastSeq && r.usuallyAbsent() < 0.5) {
			r.trial = g.newTrial(onset, false)
			r.trial.notBefore, r.trial.closing = g.now.seq, !g.charge(k, r).alarmed
		}
	}
}

// advance asks for the controls that a trial lacks, or ends it.
func (g *Gate) advance(k *kind, r *rule) {
	t := r.trial
	c := g.charge(k, r)
	t.alarmed = t.alarmed || c.alarmed
	votes := t.tally(r, c)
	result, wanted := t.weigh(k, r, c, votes)
	if result == undecided {
		t.urgent = t.urgent || len(votes.broken) > 0
		if len(t.heard) == 0 {
			wanted = min(wanted, 2) // the pages in flight will tell how many more it takes
		}
		if g.summon(k, r, min(wanted, maxBatch)) > 0 {
			return
		}
		result = t.settle(k, r, c, votes)
	}
	if result != convicted {
		g.closeTrial(k, r, result, votes)
		return
	}
	if t.retest = t.needsRetest(r, votes); t.retest != nil {
		if g.asks[string(t.retest.witness.task)] == nil {
			g.ask(k, t.retest.witness)
		}
		return
	}
	g.convict(k, r, votes)
}

// summon sees to it that a trial has so many controls in flight, as far as it
// has witnesses, and returns how many it has.
func (g *Gate) summon(k *kind, r *rule, wanted int) int {
	t, coming := r.trial, 0
	for _, a := range g.asks {
		if a.kind == k && a.probe == nil && a.witness.readings[r.slot].Found > 0 && !t.heard[a.witness.url] && t.admits(a.witness, a.seq) {
			coming++
		}
	}
	for ; coming < wanted; coming++ {
		w := g.choose(k, r, len(t.heard)+coming)
		if w == nil {
			break
		}
		g.ask(k, w)
	}
	return coming
}

// choose picks a trial's nth witness. It takes turns between the pages just
// before the onset, which show a change to one section, and the pool's, which
// are surely older than any change.
func (g *Gate) choose(k *kind, r *rule, nth int) *witness {
	t, near := r.trial, k.pageAt(r.trial.onset.seq)
	latest := ""
	if n := len(k.held); n > 0 && r.values(k.held[n-1].Page) > 0 {
		latest = r.sight(k.held[n-1].Page, 0).Text
	}
	var best *witness
	bestScore := 0
	consider := func(w *witness, score int) {
		if w.readings[r.slot].Found == 0 || t.heard[w.url] || g.asks[string(w.task)] != nil {
			return
		}
		for _, other := range k.rules {
			if other.trial != nil && w.readings[other.slot].Found > 0 {
				score += 100
			}
		}
		switch {
		case w.pinned:
			score += 100_000
		case w.askedAt == 0:
			score += 50
		}
		if t.urgent && r.is(extract.Bool) && r.answer(w) != latest {
			score += 5000 // a witness that has the suspected answer anyway shows nothing
		}
		if w.pass == g.memory.Pass {
			score += 10
		}
		if near != nil && nth%2 == 1 {
			score += 200 * sharedFolders(w.url, near.URL)
		}
		if best == nil || score > bestScore {
			best, bestScore = w, score
		}
	}
	for _, w := range r.pool {
		if w.seq < t.onset.seq {
			consider(w, 2000)
		} else {
			consider(w, 1000)
		}
	}
	for _, page := range k.held {
		if !page.canWitness() || page.seq >= t.onset.seq && !t.closing || r.finds(page.Page) == 0 {
			continue
		}
		score := 0
		switch {
		case page.seq >= t.onset.seq:
		case nth%2 == 1:
			score = 2100 - min(t.onset.seq-page.seq, 40)
		default:
			score = 1100
		}
		consider(k.witnessOf(page, g.memory.Pass), score)
	}
	return best
}

// sharedFolders counts the path segments, the host among them, that two URLs start with.
func sharedFolders(a, b string) int { return strings.Count(a[:sharedStart(a, b)], "/") }

// closeTrial lets the rule carry on: cleared, or for want of a usable control.
func (g *Gate) closeTrial(k *kind, r *rule, result verdict, votes tallied) {
	t, upTo := r.trial, g.now.seq
	if len(votes.sound) > 0 {
		upTo = slices.MaxFunc(votes.sound, func(a, b *vote) int { return a.seq - b.seq }).seq
	}
	r.trial, r.provenTo = nil, max(r.provenTo, upTo)
	r.record.Accused = false
	for _, w := range r.pool {
		w.pinned = w.pinned && slices.ContainsFunc(k.rules, func(other *rule) bool { return other.record.Accused })
	}
	for _, v := range votes.broken {
		// Another rule may ask for this witness, which must not reopen the trial.
		v.witness.readings[r.slot] = reading{}
		r.dismiss(v.witness.url)
		r.record.note(false)
	}
	for _, tr := range k.alerts {
		s := &tr.streak
		if tr.rule != r || !s.open() || s.onset.seq > upTo {
			continue
		}
		answered := slices.ContainsFunc(votes.sound, func(v *vote) bool { return v.witness.predates(s.onset) })
		if !answered && s.onset.seq != t.onset.seq && !t.closing {
			continue // it needs a trial of its own
		}
		s.checkedTo, s.blind = upTo+1, result == unproven
		switch {
		case s.blind && tr.telling() && s.all.score > 0 && s.pages < 2*burstRows && (s.run > 0 || g.heldRows <= lagRows): // judge decides
		case !s.blind && tr.provedHarmless(votes.sound):
			tr.adopt()
		default:
			g.clearStreak(k, tr, upTo)
		}
	}
}

func (g *Gate) clearStreak(k *kind, t *trait, upTo int) {
	s := &t.streak
	undecided := func(other *trait) bool {
		return other.rule == t.rule && other.firm() && other.worrying() && other.streak.pages < firmPages
	}
	if !slices.ContainsFunc(k.alerts, undecided) {
		s.heldFrom = upTo + 1
	}
	if !t.firm() {
		defer t.aim() // the cleared pages join its baseline
	}
	if !s.alarming() {
		return
	}
	switch {
	case !s.unseen || s.baseline < lagPages/2 || s.share() < 0.6 || t.key == isRare || t.facet.faint() || t.rule.sort != fieldRule:
	case s.blind:
		g.warnDrift(k, t, "; no control could be had to tell whether the site changed")
	case t.facet == label && t.rule.is(extract.Text) && positional(t.rule.text):
		g.warnDrift(k, t, "; earlier pages are unchanged, so check that the rule fits these too")
	}
	s.clears++
}

// positional reports whether a selector counts elements, and so can slide to another label.
func positional(selector string) bool {
	return containsAny(selector, []string{":nth-", ":first-", ":last-", "[1]", "[2]", "[3]"})
}

// provedHarmless reports whether controls found their old values in the new
// markup, or that what is missing went with a sale.
func (t *trait) provedHarmless(sound []*vote) bool {
	r, proofs := t.rule, 0
	for _, v := range sound {
		switch {
		case t.facet == presence && t.key == isMissing && !v.now.Found && r.optional() && r.isSaleDetail(&v.before):
			proofs++
		case v.finding != unchanged:
		case t.facet == place && r.placeKey(v.now.origin()) == t.key && r.placeKey(v.before.origin()) != t.key,
			t.facet == label && r.sort == fieldRule && r.sightLabel(&v.now) == t.key && r.sightLabel(&v.before) != t.key:
			proofs++
		}
	}
	return proofs >= 2
}
