// Package reportpage draws a run's report as one HTML page that needs no network
// and runs no script. Scraped text is escaped.
package reportpage

import (
	_ "embed" // the page's template
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
)

//go:embed page.html
var pageTemplate string

// runsShown bounds the runs in the plots and in the table.
const runsShown = 30

// A Step is a command to run next, and why.
type Step struct{ Command, Why string }

type page struct {
	*crawler.Report
	Took    time.Duration // zero until the run has ended
	Changes []change
	Steps   []Step
	Kinds   []kindView
	Recent  []*crawler.Report // newest first
}

// A change is the examples of a halt that show one problem.
type change struct {
	Field, Problem string
	Examples       []gate.Example
}

type kindView struct {
	Name     string
	Rows     int
	ChangeAt *int
	Fields   []fieldView
}

type fieldView struct {
	gate.Coverage
	Broken       bool
	InRun, ByRun plot
}

// Write draws a report. history is the site's runs, oldest first.
func Write(w io.Writer, r *crawler.Report, history []*crawler.Report, steps []Step) error {
	history = slices.DeleteFunc(slices.Clone(history), func(h *crawler.Report) bool { return h.Run >= r.Run || h.Import != r.Import })
	history = append(history[max(0, len(history)-runsShown+1):], r)

	p := page{Report: r, Took: max(r.EndedAt.Sub(r.StartedAt), 0).Round(10 * time.Millisecond), Changes: changes(r.Halt), Steps: steps, Recent: slices.Clone(history)}
	slices.Reverse(p.Recent)
	for _, kind := range r.Gate.Kinds {
		if kind.Rows == 0 {
			continue
		}
		view := kindView{Name: kind.Kind, Rows: kind.Rows, ChangeAt: kind.ChangeAt}
		for i, field := range kind.Fields {
			broken := r.Halt != nil && r.Halt.Kind == kind.Kind && slices.Contains(r.Halt.Fields, field.Field)
			view.Fields = append(view.Fields, fieldView{field, broken, plotRun(kind, i), plotRuns(history, kind.Kind, field.Field)})
		}
		p.Kinds = append(p.Kinds, view)
	}
	t, err := template.New("page").Funcs(template.FuncMap{"percent": Percent, "when": when, "verdict": verdict, "tone": tone}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

func changes(halt *gate.Halt) []change {
	if halt == nil {
		return nil
	}
	var all []change
	for _, e := range halt.Examples {
		i := slices.IndexFunc(all, func(c change) bool { return c.Field == e.Field && c.Problem == e.Problem })
		if i < 0 {
			i, all = len(all), append(all, change{Field: e.Field, Problem: e.Problem})
		}
		all[i].Examples = append(all[i].Examples, e)
	}
	return all
}

func verdict(r *crawler.Report) string {
	switch {
	case r.Accepted:
		return "halted, then accepted"
	case r.Halt != nil:
		return fmt.Sprintf("%s (%s)", r.Status, r.Halt.Reason)
	case r.Status == crawler.Finished && len(r.Concerns()) > 0:
		return "finished with warnings"
	}
	return string(r.Status)
}

// tone is the class that colours a verdict.
func tone(r *crawler.Report) string {
	switch {
	case r.Status == crawler.Failed, r.Status == crawler.Halted && !r.Accepted:
		return "bad"
	case r.Status == crawler.Finished && len(r.Concerns()) == 0:
		return "good"
	}
	return "warn"
}

// Percent rounds down, so that 100% means every row.
func Percent(share float64) string { return fmt.Sprintf("%g%%", math.Floor(share*1000+1e-9)/10) }

func when(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }
