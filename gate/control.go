package gate

import (
	"slices"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
)

// An ask is a control in flight.
type ask struct {
	kind    *kind
	witness *witness
	seq     int    // the pages up to this one were fetched before it
	probe   *trait // instead of a trial: the trait to confirm in a full parse
}

// A vote is one control's evidence on one rule.
type vote struct {
	finding
	why         string
	before, now sight
	witness     *witness
	page        *Page // the control
	seq         int
	recent      bool // so little time has passed that values hardly change by themselves
	unpaired    bool // the listing has other items now, so no value could be compared
}

// recentFor is how long after a page its witness is recent.
const recentFor = time.Hour

func (g *Gate) ask(k *kind, w *witness) *ask {
	a := &ask{kind: k, witness: w, seq: g.now.seq}
	g.asks[string(w.task)] = a
	w.askedAt = g.now.seq + 1
	g.decision.Controls = append(g.decision.Controls, Control{Task: w.task})
	return a
}

// abandonControls takes the controls that never came back for failed ones.
func (g *Gate) abandonControls() {
	for _, a := range g.asks {
		g.hear(&Page{Task: a.witness.task, Control: true, Outcome: Unreadable})
	}
}

// hear takes a control's reply as evidence on every rule of its kind.
func (g *Gate) hear(p *Page) {
	a := g.asks[string(p.Task)]
	if a == nil {
		return
	}
	delete(g.asks, string(p.Task))
	k, w := a.kind, a.witness
	votes := k.examine(w, p, w.pass == g.memory.Pass && p.At.Sub(w.at) < recentFor)
	g.controls.count(votes, p)
	if a.probe != nil {
		g.confirm(a.probe, &votes[a.probe.rule.slot], p)
		return
	}
	for i, r := range k.rules {
		v := &votes[i]
		if v.seq = a.seq; k.missesThePoint(r, v) {
			v.finding = unusable
		}
		switch {
		case w.readings[i].Found == 0:
			if v.recent && r.finds(p) > 0 {
				r.record.note(false)
			}
		case r.trial != nil:
			r.trial.take(v)
		case v.finding == lost && r.flickers():
			r.record.note(false)
		case v.broken():
			r.trial = g.newTrial(k.oldestHeld(g.now), true)
			r.trial.take(v)
		case v.finding != unusable && p.Age == 0:
			r.reassure(k, v)
		}
		if v.recent && p.Age == 0 && v.finding != unusable && !v.broken() {
			r.record.note(v.finding == unchanged)
		}
		if p.Outcome == Gone && !v.broken() {
			r.dismiss(w.url)
		}
	}
}

// missesThePoint reports whether a control cannot speak to what is in doubt.
func (k *kind) missesThePoint(r *rule, v *vote) bool {
	if v.finding == lost && k.mayHaveEmptied(r) && isEmptyPage(v.page) {
		return r.hasFound && !v.recent // last night's search may have no results tonight
	}
	// Other items cannot clear values of a new shape, nor can the first page of a run of one value clear the rest.
	return !v.broken() && slices.ContainsFunc(k.alerts, func(t *trait) bool {
		return t.rule == r && t.facet != presence && t.worrying() && t.telling() &&
			(v.unpaired || t.facet == recurrence && v.before.Digest == r.recent.last)
	})
}

// mayHaveEmptied reports whether may_be_empty can explain that the rule finds nothing.
func (k *kind) mayHaveEmptied(r *rule) bool {
	return k.table.MayBeEmpty && !r.perRow() && r.sort != reachRule && !r.record.Accused
}

// reassure lets a control that was asked for another rule serve this one too.
func (r *rule) reassure(k *kind, v *vote) {
	r.provenTo = max(r.provenTo, v.seq)
	for _, t := range k.alerts {
		if s := &t.streak; t.rule == r && s.clears > 0 && !t.firm() && v.witness.predates(s.onset) {
			s.heldFrom, s.checkedTo = max(s.heldFrom, v.seq+1), max(s.checkedTo, v.seq+1)
		}
	}
}

func (c *ControlCounts) count(votes []vote, p *Page) {
	switch {
	case slices.ContainsFunc(votes, func(v vote) bool { return v.broken() }):
		c.Changed++
	case p.Outcome != Read || p.Age > 0:
		c.Unusable++
	default:
		c.Unchanged++
	}
}

// examine compares a witness with its control, rule by rule.
func (k *kind) examine(w *witness, p *Page, recent bool) []vote {
	votes := make([]vote, len(k.rules))
	for i := range votes {
		votes[i] = vote{witness: w, page: p, recent: recent}
	}
	if p.Outcome != Read {
		if k.failsLike(p, recent) {
			votes[0].finding, votes[0].why = lost, failure(p)
		}
		return votes
	}
	votes[0].finding = unchanged
	if k.isDeadEnd(w, p) {
		return votes
	}
	pairs := k.pair(w, p)
	for i, r := range k.rules {
		v, read := &votes[i], &w.readings[i]
		switch {
		case i == 0 || read.Found == 0:
		case r.perRow():
			k.examineRows(r, v, pairs)
		default:
			v.before, v.now = read.Sights[0], r.sight(p, 0)
			v.finding, v.why = r.compare(&v.before, &v.now)
		}
	}
	k.crossExamine(votes)
	if !recent && k.leadsElsewhere(p, votes) {
		for i := 1; i < len(votes); i++ {
			votes[i].finding = unusable
		}
	}
	return votes
}

// leadsElsewhere reports whether a control was redirected to some other page,
// as an expired item is to its section, while most of tonight's pages are not.
func (k *kind) leadsElsewhere(p *Page, votes []vote) bool {
	redirected := func(p *Page) bool { return len(p.Found.Rows) > 0 && p.Found.Rows[0].URL != p.URL }
	if !redirected(p) {
		return false
	}
	others := 0
	for _, page := range k.held {
		if redirected(page.Page) {
			others++
		}
	}
	return 2*others <= len(k.held) && !slices.ContainsFunc(k.rules, func(r *rule) bool {
		return r.sort == fieldRule && votes[r.slot].finding == unchanged && k.identifies(r) > 1
	})
}

// failsLike reports whether a control failed as the latest pages did. If none
// did, the site may only dislike being asked twice. And an old page may be gone.
func (k *kind) failsLike(p *Page, recent bool) bool {
	if p.Outcome == Unreadable && p.Status == 0 || p.Outcome == Gone && !recent {
		return false
	}
	return slices.ContainsFunc(k.held, func(page *heldPage) bool { return page.Outcome == p.Outcome })
}

// isDeadEnd reports whether a control has lost most of what it had, while no
// held page is as bare: a product that was withdrawn, a link that works once.
func (k *kind) isDeadEnd(w *witness, p *Page) bool {
	had := 0
	for _, read := range w.readings[1:] {
		had += min(read.Found, 1)
	}
	has := k.working(p)
	if 2*has > had || len(k.held) == 0 && had == 1 {
		return false
	}
	return !slices.ContainsFunc(k.held, func(page *heldPage) bool {
		return page.Outcome == Read && k.working(page.Page) <= max(has, had/2)
	})
}

// examineRows votes as most of the rows that can be compared do.
func (k *kind) examineRows(r *rule, v *vote, pairs []int) {
	read, p := &v.witness.readings[r.slot], v.page
	var rows []vote
	for i := range read.Sights {
		if read.Sights[i].Found && pairs[i] >= 0 {
			row := *v
			row.before, row.now = read.Sights[i], r.sight(p, pairs[i])
			row.finding, row.why = r.compare(&row.before, &row.now)
			if row.broken() && (row.finding == lost || row.now.Struck) && k.soldOutExplains(r, v.witness, i, &p.Found.Rows[pairs[i]]) {
				continue
			}
			rows = append(rows, row)
		}
	}
	if len(rows) > 0 {
		slices.SortStableFunc(rows, func(a, b vote) int { return int(a.finding) - int(b.finding) })
		*v = rows[len(rows)/2]
	}
	if len(p.Found.Rows) > 1 || v.witness.rows > 1 {
		k.examineListing(r, v, len(rows) > 0, !slices.Contains(pairs, -1))
	}
}

// soldOutExplains reports whether being sold out explains a row's loss of a value:
// of a number at any time, and of any other if the witness was still for sale.
func (k *kind) soldOutExplains(r *rule, w *witness, kept int, now *extract.Row) bool {
	flipped := func(stock *rule) bool {
		sights := w.readings[stock.slot].Sights
		return stock.sort == fieldRule && slices.Contains(k.stock, stock.index) && k.saysSoldOut(now, stock.index) &&
			(kept >= len(sights) || sights[kept].Digest != digest(&now.Values[stock.index]))
	}
	return k.soldOut(now) && (r.numeric() || slices.ContainsFunc(k.rules, flipped))
}

// examineListing looks at a page of many rows as a whole. That shows a change
// to some of its rows, and one to rows that have all been replaced.
func (k *kind) examineListing(r *rule, v *vote, paired, sameItems bool) {
	read, p := &v.witness.readings[r.slot], v.page
	has, expected, lacking := 0, 0.0, -1
	var scratch extract.Value
	for row := range p.Found.Rows {
		switch {
		case stateOf(r.value(p, row, &scratch)) == extract.Found:
			has++
		case k.soldOut(&p.Found.Rows[row]):
			continue
		default:
			lacking = row
		}
		expected += float64(read.Found) / float64(v.witness.rows)
	}
	first := read.Sights[slices.IndexFunc(read.Sights, func(s sight) bool { return s.Found })]
	shortfall := expected - float64(has)
	switch {
	case v.broken():
	case has == 0 && expected >= 5, (v.recent && paired || sameItems) && shortfall >= max(3, expected/5):
		v.before, v.now = first, r.sight(p, lacking)
		v.finding, v.why = r.compare(&v.before, &v.now)
	case !paired && has > 0:
		v.finding, v.unpaired = news, true
		if v.recent && r.sort == fieldRule && has >= 5 && k.identifies(r) > 1 && r.isConstant(p) && !allAlike(read.Sights) {
			v.before, v.now = first, r.sight(p, 0)
			v.finding, v.why = distorted, "now has one value in all rows"
		}
	}
}

func (r *rule) isConstant(p *Page) bool {
	return !slices.ContainsFunc(p.Found.Rows, func(row extract.Row) bool {
		return !row.Values[r.index].Same(&p.Found.Rows[0].Values[r.index])
	})
}

func allAlike(sights []sight) bool {
	return !slices.ContainsFunc(sights, func(s sight) bool { return s.Found && s.Digest != sights[0].Digest })
}

// crossExamine reads each field's change in the light of the others'.
func (k *kind) crossExamine(votes []vote) {
	repriced, changed, kept, retitled := false, 0, 0, false
	for i, r := range k.rules {
		switch v := &votes[i]; {
		case r.sort != fieldRule:
		case v.finding == unchanged:
			kept++
		case v.finding == news || v.finding == rewritten:
			changed++
			repriced = repriced || r.is(extract.Price)
			retitled = retitled || v.finding == rewritten
		}
	}
	anotherItem := retitled && changed > kept // as on a page that shows the deal of the day
	for i, r := range k.rules {
		switch v := &votes[i]; {
		case r.sort != fieldRule:
		case v.finding == lost && repriced && r.isSaleDetail(&v.before):
			v.finding = news
		case v.finding == lost && r.optional() && anotherItem:
			v.finding = unusable
		case v.finding == news || v.finding == rewritten:
			if other := k.tradedWith(votes, i); other != nil {
				v.finding, v.why = distorted, "now has the value that "+other.name+" had"
			}
		}
	}
}

// tradedWith returns the field whose value has slid into this one's place.
func (k *kind) tradedWith(votes []vote, slot int) *rule {
	r, v := k.rules[slot], &votes[slot]
	for i, other := range k.rules {
		w := &votes[i]
		if i == slot || other.sort != fieldRule || !w.before.Found || w.before.Digest != v.now.Digest || r.is(extract.Bool) {
			continue
		}
		// A price does return to its old price, and a date modified may be the date published.
		if r.is(extract.Text) || w.now.Found && w.now.Digest == v.before.Digest {
			return other
		}
	}
	return nil
}
