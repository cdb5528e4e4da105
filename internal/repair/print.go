package repair

import (
	"fmt"
	"io"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
	"github.com/gatecrawl/gatecrawl/internal/ruletext"
)

// Print explains each rule that is not sound, and names those that could not be tested.
func (r *Report) Print(w io.Writer) {
	var unchecked []string
	for _, f := range r.Findings {
		switch f.State {
		case Repaired, Broken:
			f.print(w)
		case Unchecked:
			unchecked = append(unchecked, f.Name)
		}
	}
	if len(unchecked) > 0 {
		fmt.Fprintf(w, "Not tested, as no known page has them: %s\n\n", strings.Join(unchecked, ", "))
	}
	if len(r.Failures) > 0 {
		fmt.Fprintf(w, "%d of %d known pages could not be fetched again, such as %v\n\n", len(r.Failures), len(r.Failures)+r.Fetched, r.Failures[0])
	}
}

func (f Finding) print(w io.Writer) {
	line := func(label string, source extract.Source, or []extract.Source, e learn.Evidence) {
		rule := ruletext.Plain.Rule(ruletext.Pairs(source))
		for _, fallback := range or {
			rule += " or " + ruletext.Plain.Rule(ruletext.Pairs(fallback))
		}
		fmt.Fprintf(w, "  %-10s %s\n  %-10s %s\n", label, rule, "", describe(e, f.Unit))
	}
	runnerUp := "runner-up"
	if f.State == Repaired {
		fmt.Fprintf(w, "%s: proven\n", f.Name)
	} else {
		fmt.Fprintf(w, "%s: broken; %s\n", f.Name, f.Result.Declined)
		runnerUp = "closest"
	}
	line("was", f.Old, f.OldOr, f.Evidence)
	if c := f.Result.Best; c != nil {
		line("proposed", c.Source, c.Or, c.Evidence)
	}
	if c := f.Result.RunnerUp; c != nil {
		line(runnerUp, c.Source, c.Or, c.Evidence)
	}
	fmt.Fprintln(w)
}

// describe puts evidence in words, as in "right on 11 of 12 known pages; a new value on 1".
func describe(e learn.Evidence, unit string) string {
	text := fmt.Sprintf("right on %d of %d known %s", e.Agreed(), e.Known(), unit)
	if e.Absent > 0 {
		text += fmt.Sprintf(" (%d of them by finding nothing)", e.Absent)
	}
	for _, part := range []struct {
		count int
		what  string
	}{{e.Changed, "a new value"}, {e.Gone + e.Missed, "nothing"}, {e.Wrong, "something else"}} {
		if part.count > 0 {
			text += fmt.Sprintf("; %s on %d", part.what, part.count)
		}
	}
	return text
}
