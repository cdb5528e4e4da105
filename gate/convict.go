package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
)

const maxExamples = 3 // for each rule

// convict halts because controls have shown that a rule broke. The same
// controls name the other rules that broke with it.
func (g *Gate) convict(k *kind, r *rule, votes tallied) {
	h := &Halt{Reason: ReasonLayout, Kind: k.table.Kind, NewPass: len(k.held) == 0}
	onset := k.onsetOf(r, r.trial.onset)
	var sentences []string
	var troubled []*Page
	for _, other := range k.rules {
		if other.trial == nil {
			continue
		}
		own := other.trial.tally(other, g.charge(k, other))
		if other != r && (len(own.broken) <= len(own.sound) || len(own.broken) < min(2, len(votes.broken))) {
			continue
		}
		for i, v := range own.broken {
			troubled = append(troubled, v.page)
			if v.witness.pinned = other.sort != reachRule; v.witness.pinned {
				other.enrol(v.witness)
			}
			if i < maxExamples {
				h.Examples = append(h.Examples, other.example(v))
			}
		}
		other.accuse(h)
		sentences = append(sentences, other.testimony(own))
	}
	for _, page := range k.heldSince(onset.seq) {
		troubled = append(troubled, page.Page)
	}
	h.Message = strings.Join(sentences[:min(len(sentences), 3)], " ")
	if len(sentences) > 3 {
		h.Message += " Also broken: " + strings.Join(h.Fields[3:], ", ") + "."
	}
	g.haltAt(k, r, h, onset, troubled)
}

// condemn halts on the evidence of streaks alone.
func (g *Gate) condemn(k *kind, first *trait, atEnd bool) {
	h := &Halt{Reason: ReasonLayout, Kind: k.table.Kind}
	var sentences []string
	var troubled []*Page
	for _, t := range k.alerts {
		r, suspects := t.rule, k.suspects(t)
		if slices.Contains(h.Fields, r.name) || !g.isDamning(k, t, atEnd) {
			continue
		}
		r.accuse(h)
		sentences = append(sentences, t.account(suspects)+".")
		for i, page := range suspects {
			troubled = append(troubled, page.Page)
			if i < maxExamples {
				h.Examples = append(h.Examples, k.suspectExample(t, page.Page))
			}
		}
	}
	h.Message = strings.Join(sentences, " ")
	if len(h.Examples) > 0 {
		h.Message += " " + h.Examples[0].sentence()
	}
	if !first.firm() && first.rule.sort != reachRule {
		h.Message += " No earlier page could be fetched afresh to tell whether that is a change."
	}
	g.haltAt(k, first.rule, h, first.streak.onset, troubled)
}

func (r *rule) accuse(h *Halt) {
	if r.sort != reachRule {
		r.record.Accused = true
		h.Fields = append(h.Fields, r.name)
	}
}

// onsetOf returns the onset of the rule's strongest streak.
func (k *kind) onsetOf(r *rule, otherwise moment) moment {
	best := 0.0
	for _, t := range k.alerts {
		if s := &t.streak; t.rule == r && s.open() && s.score() > best {
			otherwise, best = s.onset, s.score()
		}
	}
	return otherwise
}

// haltAt names the reason and stops. The pages before the onset stay held, in
// case the change began earlier, but the rule keeps them as its baseline: on
// a young run, it has no other to be judged against next time.
func (g *Gate) haltAt(k *kind, r *rule, h *Halt, onset moment, troubled []*Page) {
	h.Since = onset.at
	if page := k.pageAt(onset.seq); page != nil {
		k.changeAt = &page.rowsBefore
	}
	for _, page := range k.held {
		if page.seq < onset.seq && k.settled.Read < lagPages {
			page.teach()
			k.enrol(page, g.memory.Pass)
		}
	}
	if r.sort == reachRule {
		failed := slices.DeleteFunc(troubled, func(p *Page) bool { return p.Outcome == Read })
		h.Reason = ReasonDown
		if len(failed) > 0 && failed[0].Outcome.reason() != "" {
			h.Reason = failed[0].Outcome.reason()
		}
	} else {
		k.nameWall(h, troubled)
	}
	g.stop(h)
}

// nameWall changes a halt's reason if the pages at fault are one wall.
func (k *kind) nameWall(h *Halt, troubled []*Page) {
	urls := map[uint64]map[string]bool{}
	for _, p := range troubled {
		if p.Outcome != Read || p.Look.Fingerprint == 0 || 2*k.working(p) > len(k.rules)-1 {
			continue
		}
		if urls[p.Look.Fingerprint] == nil {
			urls[p.Look.Fingerprint] = map[string]bool{}
		}
		same := urls[p.Look.Fingerprint]
		same[p.URL] = true
		switch {
		case p.Look.Login && len(same) >= min(2, len(troubled)):
			h.Reason = ReasonLogin
			h.Message = fmt.Sprintf("The site now answers with a login form%s, as at %s.", p.Look.titled(), p.URL)
			return
		case len(same) >= 3 && !k.table.MayBeEmpty: // searches without results are all alike too
			h.Reason = ReasonBlocked
			h.Message = fmt.Sprintf("Different URLs now give one and the same page%s, without the fields; %s is one.", p.Look.titled(), p.URL)
			return
		}
	}
}

// reason is why a run halts whose pages all end so, or "" if it does not.
func (o Outcome) reason() Reason {
	switch o {
	case Refused:
		return ReasonBlocked
	case Down:
		return ReasonDown
	case LoggedOut:
		return ReasonLogin
	}
	return ""
}

// suspectExample shows the row of a page that has a trait.
func (k *kind) suspectExample(t *trait, p *Page) Example {
	r := t.rule
	if r.sort == reachRule {
		return Example{URL: p.URL, Problem: failure(p)}
	}
	row := 0
	for i := range r.values(p) {
		now := r.sight(p, i)
		if t.facet == presence && !now.Found || t.facet == history && i < len(p.Last) && p.Last[i] != nil &&
			!p.Last[i].Values[r.index].Null() && !p.Last[i].Values[r.index].Same(&p.Found.Rows[i].Values[r.index]) {
			row = i
			break
		}
	}
	now := r.sight(p, row)
	e := Example{Field: r.name, URL: p.URL, Problem: t.problem(), After: now.sighting()}
	if now.fault != "" {
		e.Problem += ": " + now.fault
	}
	if r.sort == fieldRule && row < len(p.Last) && p.Last[row] != nil && p.Last[row].Values[r.index].State == extract.Found {
		before := sightOf(&p.Last[row].Values[r.index])
		e.Before = before.sighting()
	}
	return e
}
