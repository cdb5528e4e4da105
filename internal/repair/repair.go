// Package repair mends a site's rules after a redesign, with proof.
//
// It knows what the rules gave on some pages, fetches those pages again, and
// tests every rule on them. For each that is broken, package learn looks for
// one that gives the known values again. Nothing is written unless a Patch is.
package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/learn"
	"github.com/gatecrawl/gatecrawl/sites"
)

// A State is what became of one rule.
type State int

// The States.
const (
	Sound     State = iota // it still gives what is known
	Repaired               // it does not, and another is proven to
	Broken                 // it does not, and none is proven to
	Unchecked              // nothing is known that could test it
)

// A Finding is the verdict on one rule.
type Finding struct {
	Name  string   // for people, as in "product.price"
	Path  []string // in the site file
	State State
	Unit  string // what the evidence counts: "pages" or "rows"

	Old      extract.Source
	OldOr    []extract.Source
	Evidence learn.Evidence // for the old rule
	Result   learn.Result   // of the search, if there was one
}

// A Getter fetches one page of a kind, as [crawler.Reader] does.
type Getter interface {
	Get(ctx context.Context, kind string, request fetch.Request) (extract.Document, error)
}

// A Job is one site to repair.
type Job struct {
	Plan   *sites.Plan
	Dates  clean.DateReader // as the plan was compiled with
	Memory *Memory
	Getter Getter
}

// A Report is the outcome of a Job.
type Report struct {
	Findings []Finding
	Fetched  int
	Failures []error // of the pages that could not be fetched again
}

// Count is the number of findings in a state.
func (r *Report) Count(state State) int {
	count := 0
	for _, f := range r.Findings {
		if f.State == state {
			count++
		}
	}
	return count
}

// Run tests every rule of every kind, since a halt names only those that failed first.
func (j Job) Run(ctx context.Context) (*Report, error) {
	site := j.Plan.Site
	zone, err := time.LoadLocation(site.Timezone)
	if err != nil {
		return nil, err
	}
	learner := learn.Learner{Options: extract.Options{Locale: site.Locale, Zone: zone, Encoding: site.Encoding, Dates: j.Dates}}
	report := &Report{}
	for _, page := range site.Pages {
		k := &kindJob{Job: j, learner: learner, Kind: page.Kind, report: report}
		if err := k.gather(ctx); err != nil {
			return nil, err
		}
		k.mend()
	}
	if report.Fetched == 0 && len(report.Failures) > 0 {
		return nil, fmt.Errorf("no known page could be fetched again, so nothing can be proven: %w", report.Failures[0])
	}
	if report.Count(Unchecked) == len(report.Findings) {
		return nil, errors.New("no run has seen these rules work, so no values are known to prove others with; " +
			"see what they read with crawl try, or let crawl init find rules from examples")
	}
	return report, nil
}

// blamed reports whether the halt named a rule.
func (k *kindJob) blamed(rule string) bool {
	halt := k.Memory.halt
	return halt != nil && (halt.Kind == "" || halt.Kind == k.Name) && slices.Contains(halt.Fields, rule)
}

// A subject is one rule, and the means to test it and to look for another.
type subject struct {
	Finding
	blamed  bool
	numeric bool // its values change in the normal course of things
	search  func() learn.Result

	// failing reports whether it still fails on the pages seen at the halt.
	failing func() bool
}

// decide settles a rule's state, and records the finding.
func (k *kindJob) decide(s subject) Finding {
	e := s.Evidence
	lost := e.Wrong + e.Missed + e.Gone
	broken := (e.Wrong+e.Missed)*4 > e.Known() || lost > e.Right+e.Changed || s.blamed && (e.Changed > e.Right || s.failing())
	// One price that has changed, and whose old amount is still on the page, must
	// not turn a working rule towards that amount.
	suspect := broken || e.Missed > 0 || lost > 0 && (s.blamed || !s.numeric) || s.blamed && e.Changed > 0 && !s.numeric
	if s.numeric && !s.blamed && e.Right > 0 && e.Missed+e.Gone == 0 {
		broken, suspect = false, false
	}
	switch {
	case e.Known() == e.Absent && broken:
		s.State, s.Result.Declined = Broken, "no earlier run saw what it should give"
	case e.Known() == e.Absent:
		s.State = Unchecked
	case suspect:
		s.Result = s.search()
		if best := s.Result.Best; best != nil && best.Evidence.Agreed() <= e.Agreed() {
			s.Result = learn.Result{Declined: "it fails on the pages seen at the halt, but no other rule does better on the known ones"}
		}
		if s.Result.Best != nil {
			s.State = Repaired
		} else if broken {
			s.State = Broken
		}
	}
	k.report.Findings = append(k.report.Findings, s.Finding)
	return s.Finding
}
