package learn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A verdict is how a rule fared on one example; see Evidence.
type verdict uint8

const (
	right verdict = iota
	absent
	changed
	gone
	missed
	wrong
)

func (e *Evidence) count(v verdict) {
	*[...]*int{&e.Right, &e.Absent, &e.Changed, &e.Gone, &e.Missed, &e.Wrong}[v]++
}

// A trial is a candidate with its verdict on each example.
type trial struct {
	*Candidate
	verdicts []verdict
	ownCost  int // before what it misses was counted against it
}

// completes reports whether t is right somewhere that first finds nothing.
func (t trial) completes(first trial) bool {
	for i, v := range t.verdicts {
		if v == right && (first.verdicts[i] == missed || first.verdicts[i] == gone) {
			return true
		}
	}
	return false
}

// What a candidate's behaviour on all pages, known or not, adds to its cost.
const (
	costInexact  = 12 // it gives the value in another case or spacing
	costConstant = 20 // it gives the same everywhere
	costSparse   = 30 // times the share of rows that it misses
	costInvalid  = 80 // times the share of rows that it cannot type
	costCutShort = 45 // some of its values end in an ellipsis
	costLonely   = 60 // it finds nothing on any other page
	costDrifts   = 60 // it counts its way to a value that has one label here and another there
	costFormer   = 90 // it gives the former price on some rows, but not on all
)

// prove runs the candidates on every page, and fills in their evidence.
func (s *search) prove(candidates []*Candidate) []trial {
	rows := s.run(candidates, s.pages)
	wasThere := map[string]bool{}
	trials := make([]trial, len(candidates))
	for i, c := range candidates {
		trials[i] = trial{Candidate: c, ownCost: c.cost}
		distinct := map[string]bool{}
		inexact := false
		for n, e := range s.Examples {
			got := &extract.Value{}
			if page := rows[slices.Index(s.pages, e.Region.page)]; e.Region.row < len(page) {
				got = &page[e.Region.row].Values[i]
			}
			v := s.judge(n, got, wasThere)
			trials[i].verdicts = append(trials[i].verdicts, v)
			c.Evidence.count(v)
			switch {
			case v == right:
				distinct[output(got)] = true
				inexact = inexact || s.textual() && output(got) != output(&e.Want)
			case v == changed && e.Want.Null():
				c.Evidence.appeared++
			}
		}
		c.Evidence.distinct = len(distinct)
		if inexact {
			c.cost += costInexact
		}
		s.weigh(c, rows, i)
	}
	return trials
}

func output(v *extract.Value) string { return strings.Join(items(v), "\n") }

// judge compares what a rule gave with the nth example. A value may really have
// changed, but then the old one has left the page and the new one was not on it.
func (s *search) judge(n int, got *extract.Value, wasThere map[string]bool) verdict {
	e, known := s.Examples[n], s.known[n]
	stillThere := known.shown > 0 && s.telling(&e.Want)
	switch {
	case got.State == extract.Invalid && (stillThere || e.Want.Null() || !e.Old):
		return wrong
	case got.State == extract.Missing && (e.Want.Null() || e.Want.State == extract.Missing && s.equal(got, &e.Want)):
		return absent
	case got.State != extract.Found && s.equal(got, &e.Want):
		return absent // its default, as the dataset has it
	case got.State != extract.Found && (stillThere || !e.Old):
		return missed
	case got.State != extract.Found:
		return gone
	case got.Origin.Struck && !s.mayBeFormer(e):
		return wrong
	case s.equal(got, &e.Want):
		if known.outdated || got.Origin.Structured == extract.Differs && e.Want.Origin.Structured == extract.Agrees {
			return wrong // the page has moved on, and this is a leftover
		}
		return right
	case !e.Old, stillThere && got.Origin.Structured != extract.Agrees, got.Currency != e.Want.Currency && s.same(got.Text, e.Want.Text):
		return wrong
	case e.Before == nil || !s.telling(got) || got.Origin.Structured == extract.Agrees:
		return changed
	}
	key := fmt.Sprint(n, output(got))
	if _, asked := wasThere[key]; !asked {
		wasThere[key] = s.presence(*e.Before, got, true).anywhere
	}
	if wasThere[key] {
		return wrong
	}
	return changed
}

// weigh notes what the ith candidate gives on every row, and raises its cost by what looks unsound in that.
func (s *search) weigh(c *Candidate, pages [][]extract.Row, i int) {
	var found, invalid, cut, former int
	ambiguous := false
	values, labels := map[string]bool{}, map[string]bool{}
	for _, rows := range pages {
		if s.Each == nil && len(rows) == 0 {
			c.outputs = append(c.outputs, "")
		}
		for _, row := range rows {
			v := &row.Values[i]
			switch v.State {
			case extract.Found:
				found++
				if strings.HasSuffix(v.Text, "...") || strings.HasSuffix(v.Text, "…") {
					cut++
				}
				if s.Field.Type == extract.Price && readFromFormer(v) {
					former++
				}
				text := output(v)
				if s.numeric() && !s.Field.List {
					text = s.canonical(text)
				}
				values[text] = true
				if tag := tagOf(v); tag == "td" || tag == "dd" {
					labels[v.Origin.Label] = true
				}
				ambiguous = ambiguous || s.ambiguous(v)
				c.outputs = append(c.outputs, text)
				continue
			case extract.Invalid:
				invalid++
			}
			c.outputs = append(c.outputs, "")
		}
	}
	total := max(len(c.outputs), 1)
	sparse := costSparse
	if s.textual() {
		sparse *= 2 // unlike a price, a text is seldom left out
	}
	c.cost += sparse*(total-found-invalid-c.Evidence.Absent)/total + costInvalid*invalid/total
	if cut > 0 {
		c.cost += costCutShort
	}
	if len(labels) > 1 && s.Each == nil && !strings.Contains(c.Source.CSS, ":contains(") {
		c.cost += costDrifts
	}
	if former > 0 && former < found {
		c.cost += costFormer
	}
	if ambiguous && !c.ambiguous {
		c.cost += costAmbiguous / 2
	}
	if found >= 3 && len(values) == 1 {
		c.cost += costConstant
	}
	if found == 1 && total-c.Evidence.Absent >= 3 {
		c.cost += costLonely
	}
}

// proven reports whether a candidate's evidence is too strong to be chance.
func (s *search) proven(c *Candidate) bool {
	e := c.Evidence
	others := e.Changed - e.appeared + e.Gone
	switch {
	case e.Right == 0 || e.Wrong > 0 || e.Missed > 0 || e.appeared*4 > e.Right || e.Gone*2 > e.Right:
		return false
	case !slices.ContainsFunc(s.Examples, func(e Example) bool { return s.telling(&e.Want) }):
		// A yes or no is right half of the time by chance, and a constant as often as its value is common.
		return others*4 <= e.Right && e.distinct >= min(2, s.distinctKnown())
	case e.distinct >= 3 && e.Gone == 0 && !variants.AnyIn(Describe(c.Source)):
		return others <= 5*e.Right // three values are no chance, and a sale may change most of the rest
	case e.distinct >= 3:
		return others <= 2*e.Right
	}
	return others < e.Right && (others == 0 || e.distinct > 1)
}

func (s *search) distinctKnown() int {
	values := map[string]bool{}
	for _, e := range s.Examples {
		if !e.Want.Null() {
			values[output(&e.Want)] = true
		}
	}
	return len(values)
}

// doubt says why the best candidate may be right only by chance, or gives "".
// One number can be on a page for other reasons: a related product may cost the same.
func (s *search) doubt(c *Candidate) string {
	named := s.hints.AnyIn(Describe(c.Source))
	for i, e := range s.Examples {
		if c.Evidence.distinct > 1 || !e.Old || e.Want.Null() || s.telling(&e.Want) && !s.numeric() {
			continue
		}
		switch shown := s.known[i].shown; {
		case shown == 0 && (!named || c.cost >= costAside+costRole-hintBonus && c.Source.Structured == ""):
			return "the one known value is now only where it may belong to something else"
		case !named && e.Before != nil && shown < s.presence(*e.Before, &e.Want, true).shown:
			return "the one known value was in several places, and the one that is left may belong to something else"
		case !named && shown > 1 && !s.telling(&e.Want):
			return "the one known value is in several places, and nothing tells which is the field"
		}
	}
	return ""
}
