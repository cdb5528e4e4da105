package reportpage

import (
	"fmt"
	"math"
	"slices"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
)

// A plot is a row of bars, in a square 100 units a side.
type plot struct {
	Bars   []bar
	Change *float64 // where the site changed
}

type bar struct {
	X, Y, Width, Height float64
	Suspect             bool
	Label               string
}

func newBar(x, width, share float64, suspect bool, what string) bar {
	height := round(100 * share)
	return bar{round(x), 100 - height, round(round(x+width) - round(x)), height, suspect, what + ": " + Percent(share)}
}

func round(x float64) float64 { return math.Round(x*100) / 100 }

// plotRun shows a field's coverage from the first row of a run to the last.
func plotRun(kind gate.KindSummary, field int) plot {
	var p plot
	unit, change := 100/float64(kind.Rows), kind.Rows
	if kind.ChangeAt != nil {
		change = *kind.ChangeAt
		p.Change = new(round(float64(change) * unit))
	}
	for _, point := range kind.Series {
		if point.Rows == 0 || field >= len(point.Found) {
			continue
		}
		share, end := float64(point.Found[field])/float64(point.Rows), point.From+point.Rows
		what := fmt.Sprintf("rows %d to %d", point.From+1, end)
		// A bar that the change falls in is drawn in two colours.
		if to := min(end, change); point.From < to {
			p.Bars = append(p.Bars, newBar(float64(point.From)*unit, float64(to-point.From)*unit, share, false, what))
		}
		if from := max(point.From, change); from < end {
			p.Bars = append(p.Bars, newBar(float64(from)*unit, float64(end-from)*unit, share, true, what))
		}
	}
	return p
}

// plotRuns shows a field's coverage in each run, from left to right.
func plotRuns(runs []*crawler.Report, kind, field string) plot {
	var p plot
	unit := 100 / float64(max(len(runs), 10))
	for i, run := range runs {
		// A run with no rows says nothing of a field, and is a gap.
		if share, ok := run.Coverage[kind][field]; ok && hasRows(run, kind) {
			p.Bars = append(p.Bars, newBar(float64(i)*unit, unit*0.8, share, run.Status == crawler.Halted, when(run.StartedAt)+", "+string(run.Status)))
		}
	}
	return p
}

func hasRows(r *crawler.Report, kind string) bool {
	return slices.ContainsFunc(r.Gate.Kinds, func(k gate.KindSummary) bool { return k.Kind == kind && k.Rows > 0 })
}
