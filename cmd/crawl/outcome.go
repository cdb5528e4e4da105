package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/alert"
	"github.com/gatecrawl/gatecrawl/internal/reportpage"
	"github.com/gatecrawl/gatecrawl/sites"
)

// An outcome is how one site's run ended.
type outcome struct {
	arg    string // the site as the command line named it
	plan   *sites.Plan
	report *crawler.Report // nil if the run never began
	err    error
}

// printOutcome writes a run's report page and its closing summary.
func (a *app) printOutcome(o outcome) {
	if o.report == nil {
		a.printError(fmt.Errorf("%s: %w", o.plan.Site.Name, o.err))
		return
	}
	steps := a.nextSteps(o.arg, o.report)
	a.writePage(o.plan, o.report, steps)
	a.printSummary(o, steps)
}

// printTally closes the output of several sites, in which a halt is easily missed.
func (a *app) printTally(reports []*crawler.Report) {
	names := map[crawler.Status][]string{}
	for _, report := range reports {
		names[report.Status] = append(names[report.Status], report.Site)
	}
	finished := len(names[crawler.Finished])
	if len(reports) == 1 || a.logFormat == "json" || a.quiet && finished == len(reports) {
		return
	}
	tally := fmt.Sprintf("\n%d of %d sites finished.\n", finished, len(reports))
	for _, status := range []crawler.Status{crawler.Halted, crawler.Failed, crawler.Interrupted} {
		if len(names[status]) > 0 {
			tally += fmt.Sprintf("  %s: %s\n", status, strings.Join(names[status], ", "))
		}
	}
	fmt.Fprint(a.stderr, tally)
}

// writePage only says so if it fails, since the rows and report.json are safe.
func (a *app) writePage(plan *sites.Plan, report *crawler.Report, steps []reportpage.Step) {
	dir := a.options().Dir(plan)
	history, err := crawler.Reports(dir)
	var page bytes.Buffer
	err = errors.Join(err, reportpage.Write(&page, report, history, steps))
	for _, name := range []string{"report.html", filepath.Join("runs", report.Run+".html")} {
		err = errors.Join(err, maybe.WriteFile(filepath.Join(dir, name), page.Bytes(), 0o666))
	}
	if err != nil && report.Status != crawler.Failed {
		a.printError(fmt.Errorf("%s: report.html: %w", report.Site, err))
	}
}

// alert comes after the run has ended, and cannot change its exit code.
func (a *app) alert(ctx context.Context, arg string, plan *sites.Plan, report *crawler.Report) {
	next := ""
	if steps := a.nextSteps(arg, report); len(steps) > 0 {
		next = steps[0].Command
	}
	message, webhook := alert.For(report, next), plan.Site.Alerts.Webhook
	if message == nil || webhook == "" {
		return
	}
	if err := message.Send(ctx, fetch.Env(os.LookupEnv).Expand(webhook), alert.Backoff); err != nil {
		a.printError(fmt.Errorf("%s: the alert was not delivered: %w", report.Site, err))
	}
}

// nextSteps says what to run after a run that did not finish.
func (a *app) nextSteps(site string, report *crawler.Report) []reportpage.Step {
	step := func(command, why string) reportpage.Step {
		return reportpage.Step{Command: a.commandLine(command, site), Why: why}
	}
	if report.Replay || report.Status == crawler.Finished {
		return nil
	}
	if report.Import {
		again := a.commandLine("import", site) + " FILE"
		return []reportpage.Step{
			{Command: again + " --dry-run", Why: "shows what is wrong with each column"},
			{Command: again, Why: "again: it writes the rest, and doubles nothing"},
		}
	}
	// No rule has seen a page, so there is nothing to repair or accept.
	if pages := report.Pages; pages.Fetched == 0 && pages.Failed+pages.Skipped > 0 && (report.Halt == nil || report.Halt.Reason == gate.ReasonIncomplete) {
		return []reportpage.Step{step("run", "once the start URLs can be read; failed.jsonl or the log says why they were not")}
	}
	if report.Halt == nil || report.Accepted {
		return []reportpage.Step{step("run", "goes on where this run stopped")}
	}
	switch report.Halt.Reason {
	case gate.ReasonBlocked:
		return []reportpage.Step{step("run", "later, or with a longer fetch.delay; goes on where this run stopped")}
	case gate.ReasonLogin:
		return []reportpage.Step{step("run", "once the login works again; goes on where this run stopped")}
	case gate.ReasonDown:
		return []reportpage.Step{step("run", "once the site is back; goes on where this run stopped")}
	}
	return []reportpage.Step{
		step("repair", "proposes new rules, with evidence; --write applies them"),
		step("accept", "or this, if the change is harmless"),
		step("run", "then goes on"),
	}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandLine is a command that can be pasted into a shell.
func (a *app) commandLine(command, site string) string {
	words := []string{"crawl", command, site}
	if command == "run" {
		words = append(words, a.resumeFlags...)
	}
	if a.out != "out" {
		words = append(words, "--out", a.out)
	}
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
