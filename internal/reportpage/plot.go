package reportpage

import (
	"fmt"
	"math"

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
	return bar{round(x), 100 - height, round(width), height, suspect, what + ": " + Percent(share)}
}

func round(x float64) float64 { return math.Round(x*100) / 100 }

// plotRun shows a field's coverage from the first row of a run to the last.
func plotRun(kind gate.KindSummary, field int) plot {
	var p plot
	if kind.Rows == 0 {
		return p
	}
	unit := 100 / float64(kind.Rows)
	if kind.ChangeAt != nil {
		p.Change = new(round(float64(*kind.ChangeAt) * unit))
	}
	for _, point := range kind.Series {
		if point.Rows == 0 || field >= len(point.Found) {
			continue
		}
		suspect := kind.ChangeAt != nil && point.From+point.Rows > *kind.ChangeAt
		share := float64(point.Found[field]) / float64(point.Rows)
		p.Bars = append(p.Bars, newBar(float64(point.From)*unit, float64(point.Rows)*unit, share, suspect, fmt.Sprintf("rows %d to %d", point.From+1, point.From+point.Rows)))
	}
	return p
}

// plotRuns shows a field's coverage in each run, with the latest at the right.
func plotRuns(runs []*crawler.Report, kind, field string) plot {
	var p plot
	slots := max(len(runs), 10)
	unit := 100 / float64(slots)
	for i, run := range runs {
		if share, ok := run.Coverage[kind][field]; ok {
			x := float64(slots-len(runs)+i) * unit
			p.Bars = append(p.Bars, newBar(x+unit*0.1, unit*0.8, share, run.Status == crawler.Halted, when(run.StartedAt)+", "+string(run.Status)))
		}
	}
	return p
}
