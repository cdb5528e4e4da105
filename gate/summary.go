package gate

import (
	"fmt"
	"math"
	"slices"
)

// A Summary is what the gate knows of the run so far, held rows included.
type Summary struct {
	Kinds    []KindSummary `json:"kinds"` // the kinds that have fields
	Warnings []Warning     `json:"warnings"`
	Controls ControlCounts `json:"controls"`
}

// A KindSummary is the coverage of one kind's fields.
type KindSummary struct {
	Kind   string     `json:"kind"`
	Rows   int        `json:"rows"`
	Fields []Coverage `json:"fields"`
	Series []Point    `json:"series"` // at most 64; Found is in the order of Fields

	// ChangeAt is the number of rows before the change that halted the run.
	ChangeAt *int `json:"change_at,omitempty"`
}

// Coverage is the share of rows, rejected ones too, in which a field was
// found and valid, before any default.
type Coverage struct {
	Field    string   `json:"field"`
	Share    float64  `json:"share"`
	Baseline *float64 `json:"baseline"` // in earlier healthy runs; nil without one
	Missing  int      `json:"missing"`
	Invalid  int      `json:"invalid"`
}

// ControlCounts counts the control requests by what they showed.
type ControlCounts struct {
	Sent      int `json:"sent"`
	Unchanged int `json:"unchanged"`
	Changed   int `json:"changed"`
	Unusable  int `json:"unusable"` // gone, failed, or from an old cache
}

// A Warning is something to know that is no reason to halt.
type Warning struct {
	Code    WarningCode `json:"code"`
	Kind    string      `json:"kind"`
	Field   string      `json:"field,omitempty"`
	Message string      `json:"message"`
}

// A WarningCode sorts warnings.
type WarningCode string

// The WarningCodes. Only WarnMissing is routine.
const (
	WarnMissing WarningCode = "missing"       // an optional field is null in some rows
	WarnNever   WarningCode = "never_found"   // a rule found nothing in the whole run
	WarnDrop    WarningCode = "coverage_drop" // a field is rarer than in earlier runs
	WarnDrift   WarningCode = "drift"         // a rule finds something new, and no control could tell whether that is wrong
)

// Summary reports on the run so far.
func (g *Gate) Summary() Summary {
	s := Summary{Kinds: []KindSummary{}, Warnings: []Warning{}, Controls: g.controls}
	for _, k := range g.kinds {
		if len(k.table.Columns) > 0 {
			summary := k.summary()
			s.Kinds = append(s.Kinds, summary)
			s.Warnings = append(s.Warnings, k.coverageWarnings(summary.Fields)...)
		}
		for _, r := range k.idleRules() {
			if k.seen.Read > 1 || r.sort == eachRule || k.table.Follow[r.index].To != k.table.Kind { // one page needs no next
				message := fmt.Sprintf("%s found nothing on any of %s", r.title(), count(k.seen.Read, k.table.Kind+" page"))
				s.Warnings = append(s.Warnings, Warning{WarnNever, k.table.Kind, r.name, message})
			}
		}
	}
	s.Warnings = append(s.Warnings, g.drifts...)
	return s
}

func (k *kind) summary() KindSummary {
	s := KindSummary{Kind: k.table.Kind, Rows: k.seen.Rows, Series: slices.Clone(k.series.Points), ChangeAt: k.changeAt}
	for i := range s.Series {
		s.Series[i].Found = slices.Clone(s.Series[i].Found)
	}
	for i, c := range k.seen.Columns {
		coverage := Coverage{Field: k.table.Columns[i].Name, Share: c.share(), Missing: c.Rows - c.Found - c.Invalid, Invalid: c.Invalid}
		if base := k.baseline[i]; base.Rows > 0 {
			coverage.Baseline = new(base.share())
		}
		s.Fields = append(s.Fields, coverage)
	}
	return s
}

func (k *kind) coverageWarnings(fields []Coverage) []Warning {
	var warnings []Warning
	for i, c := range fields {
		seen := k.seen.Columns[i]
		warn := func(code WarningCode, format string, args ...any) {
			warnings = append(warnings, Warning{code, k.table.Kind, c.Field, fmt.Sprintf(format, args...)})
		}
		switch {
		case seen.Found == seen.Rows:
		case dropped(k.baseline[i], seen):
			warn(WarnDrop, "%s is in %s of rows, down from %s in earlier runs", c.Field, percent(c.Share), percent(*c.Baseline))
		case seen.Found == 0:
			warn(WarnNever, "%s has no valid value in any of %s; check its rule", c.Field, count(seen.Rows, "row"))
		case !k.table.Columns[i].Optional: // these rows are in the count of rejects
		case c.Invalid > 0:
			warn(WarnMissing, "%s is missing in %d and invalid in %d of %s", c.Field, c.Missing, c.Invalid, count(seen.Rows, "row"))
		default:
			warn(WarnMissing, "%s is missing in %d of %s", c.Field, c.Missing, count(seen.Rows, "row"))
		}
	}
	return warnings
}

// dropped reports a fall of two points or more that chance does not explain.
func dropped(before, now columnTally) bool {
	if before.Rows == 0 || now.Rows == 0 {
		return false
	}
	pooled := float64(before.Found+now.Found) / float64(before.Rows+now.Rows)
	spread := math.Sqrt(pooled * (1 - pooled) * (1/float64(before.Rows) + 1/float64(now.Rows)))
	return before.share()-now.share() >= max(0.02, 3*spread)
}

// Weakest returns the field with the least coverage so far, for a progress
// line. Before the first row, field is "".
func (g *Gate) Weakest() (field string, share float64) {
	for _, k := range g.kinds {
		for i, c := range k.seen.Columns {
			if c.Rows > 0 && (field == "" || c.share() < share) {
				field, share = k.table.Columns[i].Name, c.share()
			}
		}
	}
	return field, share
}
