package gate

import (
	"fmt"
	"slices"
)

// title names the rule at the start of a sentence.
func (r *rule) title() string {
	name := "Field " + r.name
	switch r.sort {
	case reachRule:
		return "The site"
	case detailRule:
		return "The detail link"
	case eachRule:
		name = "The each rule"
	case followRule:
		name = fmt.Sprintf("Follow rule %d", r.index+1)
	}
	if r.text == "" {
		return name
	}
	return name + " (" + shorten(r.text, 80) + ")"
}

// failure says how a request ended, and continues "The site".
func failure(p *Page) string {
	text := "does not answer"
	switch {
	case p.Look.Challenge:
		text = "answers with a challenge or denial page"
	case p.Outcome == LoggedOut:
		text = "asks for a login that could not be renewed"
	case p.Outcome == Refused:
		text = "refuses the request"
	case p.Outcome == Gone:
		text = "no longer has the page"
	case p.Outcome == Unreadable:
		text = "answers with something that cannot be read"
	case p.Status != 0:
		text = "answers with an error"
	}
	switch {
	case p.Status != 0:
		return fmt.Sprintf("%s (status %d%s)", text, p.Status, p.Look.titled())
	case p.Failure != "":
		return text + " (" + printable(p.Failure) + ")"
	}
	return text
}

func (l Look) titled() string {
	if l.Title == "" {
		return ""
	}
	return ", titled " + quote(l.Title)
}

func (r *rule) example(v *vote) Example {
	if r.sort == reachRule {
		return Example{URL: v.witness.url, Problem: v.why}
	}
	return Example{Field: r.name, URL: v.witness.url, Problem: v.why, Before: v.before.sighting(), After: v.now.sighting()}
}

// testimony says what the controls showed.
func (r *rule) testimony(votes tallied) string {
	first := votes.broken[0]
	return fmt.Sprintf("%s %s, on %d of %s fetched again as a control. %s", r.title(), first.why,
		len(votes.broken), count(len(votes.broken)+len(votes.sound), "known page"), r.example(first).sentence())
}

func (e Example) sentence() string {
	switch {
	case e.After == nil:
		return "One is " + e.URL + "."
	case e.Before == nil:
		return fmt.Sprintf("At %s it gives %s.", e.URL, e.After.phrase())
	}
	return fmt.Sprintf("At %s it gave %s, and now gives %s.", e.URL, e.Before.phrase(), e.After.phrase())
}

func (s *Sighting) phrase() string {
	switch {
	case s.Value == "" && s.Markup == "":
		return "nothing"
	case s.Markup == "":
		return quote(s.Value)
	case s.Value == "":
		return printable(s.Markup)
	}
	return quote(s.Value) + " from " + printable(s.Markup)
}

// problem says what having the trait means, and continues the rule's title.
func (t *trait) problem() string {
	switch {
	case t.rule.sort == reachRule:
		return failure(&Page{Outcome: Outcome(t.key - isFailed)})
	case t.facet == presence && t.key == isMissing:
		return "finds nothing"
	case t.facet == presence:
		return "is invalid"
	case t.facet == history && t.key == isLost:
		return "has lost the value that it had last run"
	case t.facet == history:
		return "differs from last run along with its markup, or beyond reason"
	case t.facet == structured:
		return "contradicts the page's structured data"
	case t.facet == recurrence:
		return "repeats one value"
	case t.facet == label:
		return "stands after another label"
	case t.facet == place && t.discredited:
		return "reads a price that the page shows as an old one"
	case t.facet == place:
		return "is found in other markup"
	}
	return "has values of another shape"
}

func (t *trait) account(suspects []*heldPage) string {
	s, unit, problem := &t.streak, "page", t.problem()
	if t.rule.perRow() {
		unit = "row"
	}
	if t.rule.sort == reachRule && len(suspects) > 0 {
		problem = failure(suspects[0].Page)
	}
	return fmt.Sprintf("%s %s, in %s since %s", t.rule.title(), problem, count(s.rawRows, unit), clock(s.onset.at))
}

// warnDrift warns once for each rule.
func (g *Gate) warnDrift(k *kind, t *trait, advice string) {
	if slices.ContainsFunc(g.drifts, func(w Warning) bool { return w.Kind == k.table.Kind && w.Field == t.rule.name }) {
		return
	}
	message := t.rule.title() + " " + t.problem()
	if suspects := k.suspects(t); len(suspects) > 0 {
		message += ", as at " + suspects[0].URL
	}
	g.drifts = append(g.drifts, Warning{WarnDrift, k.table.Kind, t.rule.name, message + advice})
}
