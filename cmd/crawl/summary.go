package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/reportpage"
)

// printSummary writes a run's closing summary in one piece.
func (a *app) printSummary(o outcome, steps []reportpage.Step) {
	report := o.report
	switch {
	case a.quiet && o.err == nil:
		return
	case a.logFormat == "json":
		a.log.Log(levelOf(o.err), "run "+string(report.Status), zap.String("site", report.Site), zap.String("run", report.Run),
			zap.Reflect("pages", report.Pages), zap.Reflect("rows", report.Rows), zap.Reflect("coverage", report.Coverage),
			zap.Strings("warnings", report.Warnings), zap.Reflect("halt", report.Halt), zap.Error(o.err))
		return
	}

	var b strings.Builder
	fmt.Fprintf(&b, "\n%s: %s after %s\n", report.Site, report.Status, report.EndedAt.Sub(report.StartedAt).Round(10*time.Millisecond))
	if pages := report.Pages; !report.Import {
		fmt.Fprintf(&b, "  pages   %s\n", counts(count{pages.Fetched, "fetched"}, count{pages.Failed, "failed"}, count{pages.Skipped, "skipped"},
			count{report.Requests.Controls, "control requests"}, count{report.Requests.Paid, "paid requests"}))
	}
	fmt.Fprintf(&b, "  rows    %s\n  output  %s%c\n", describeRows(report.Rows), a.options().Dir(o.plan), filepath.Separator)
	writeCoverage(&b, report.Gate.Kinds)
	for _, warning := range report.Concerns() {
		fmt.Fprintf(&b, "  warning: %s\n", warning)
	}
	switch report.Status {
	case crawler.Halted:
		writeHalt(&b, report.Halt)
	case crawler.Failed:
		fmt.Fprintf(&b, "\n  %s\n", report.Error)
	}
	if len(steps) > 0 {
		b.WriteString("\n  Next:\n")
	}
	for _, step := range steps {
		fmt.Fprintf(&b, "    %s   # %s\n", step.Command, step.Why)
	}
	fmt.Fprint(a.stderr, b.String())
}

func levelOf(err error) zapcore.Level {
	if err != nil {
		return zap.ErrorLevel
	}
	return zap.InfoLevel
}

type count struct {
	n    int
	what string
}

// counts lists the first count, and those of the others that are not zero.
func counts(all ...count) string {
	var parts []string
	for i, c := range all {
		if i == 0 || c.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", c.n, c.what))
		}
	}
	return strings.Join(parts, ", ")
}

func describeRows(r crawler.RowCounts) string {
	return counts(count{r.Written, "written"}, count{r.Unchanged, "unchanged"}, count{r.Duplicate, "duplicate"},
		count{r.Rejected, "rejected"}, count{r.Held, "held"})
}

func writeCoverage(b *strings.Builder, kinds []gate.KindSummary) {
	for _, kind := range kinds {
		if kind.Rows == 0 {
			continue
		}
		b.WriteString("\n")
		table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "  %s\tcoverage\tbaseline\tmissing\tinvalid\n", kind.Kind)
		for _, field := range kind.Fields {
			baseline := "-"
			if field.Baseline != nil {
				baseline = reportpage.Percent(*field.Baseline)
			}
			fmt.Fprintf(table, "    %s\t%s\t%s\t%d\t%d\n", field.Field, reportpage.Percent(field.Share), baseline, field.Missing, field.Invalid)
		}
		_ = table.Flush() // a Builder cannot fail
	}
}

func writeHalt(b *strings.Builder, halt *gate.Halt) {
	fmt.Fprintf(b, "\n  Halted (%s): %s\n", halt.Reason, halt.Message)
	if halt.Reason == gate.ReasonBlocked || halt.Reason == gate.ReasonLogin {
		return // a wall breaks every field alike, and the message names one of its pages
	}
	for i, example := range halt.Examples {
		if len(halt.Fields) > 1 && i > 0 && example.Field == halt.Examples[i-1].Field {
			continue // report.json has the rest
		}
		problem := example.Problem
		if example.Field != "" {
			problem = example.Field + ": " + problem
		}
		fmt.Fprintf(b, "\n    %s\n      %s\n", example.URL, problem)
		writeSighting(b, "before", example.Before)
		writeSighting(b, "now   ", example.After)
	}
}

func writeSighting(b *strings.Builder, when string, s *gate.Sighting) {
	switch {
	case s == nil:
	case s.Value == "" && s.Markup == "":
		fmt.Fprintf(b, "      %s  nothing\n", when)
	case s.Markup == "":
		fmt.Fprintf(b, "      %s  %q\n", when, s.Value)
	case s.Value == "":
		fmt.Fprintf(b, "      %s  %s\n", when, s.Markup)
	default:
		fmt.Fprintf(b, "      %s  %q in %s\n", when, s.Value, s.Markup)
	}
}
