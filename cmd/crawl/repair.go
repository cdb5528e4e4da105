package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/extract/clean/anydate"
	"github.com/gatecrawl/gatecrawl/internal/repair"
	"github.com/gatecrawl/gatecrawl/sites"
)

func (a *app) repairCommand() *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use:   "repair SITE",
		Short: "Find new rules for those that a redesign broke, with proof",
		Long: `Fetch pages whose values are known from earlier runs, test every rule on them,
and for each broken one propose the rule that gives those values again.

It shows the evidence and a diff, and changes nothing without --write.
The exit code is 1 if a rule is broken and no other is proven.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSites,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.repair(cmd.Context(), args[0], write)
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "put the proven rules into the site file")
	return cmd
}

func (a *app) repair(ctx context.Context, name string, write bool) error {
	plan, err := openSite(name, sites.Options{})
	if err != nil {
		return err
	}
	dir := a.options().Dir(plan)
	memory, err := repair.Recall(dir, plan)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no run, so no values are known to prove a rule with; check --out, or see what the rules read with crawl try", dir)
	}
	if err != nil {
		return err
	}
	reader, err := crawler.NewReader(plan, newFetcher)
	if err != nil {
		return err
	}
	defer reader.Close() //nolint:errcheck // it only read

	report, err := repair.Job{Plan: plan, Dates: anydate.New(), Memory: memory, Getter: reader}.Run(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", plan.Site.Name, err)
	}
	var text strings.Builder
	report.Print(&text)
	fmt.Fprint(a.stdout, printable(text.String()))
	patch, err := repair.NewPatch(plan.Site, sites.Options{Dates: anydate.New()}, report.Findings)
	if err != nil {
		return fmt.Errorf("%s: nothing was written: %v", plan.Site.Name, err) //nolint:errorlint // the file on disk is sound, so this is no exit code 2
	}
	fmt.Fprint(a.stdout, printable(patch.Diff()))
	if write {
		if err := patch.Write(); err != nil {
			return fmt.Errorf("%s: nothing was written: %w", plan.Site.Name, err)
		}
	}
	return a.repairOutcome(name, plan, report, patch, write)
}

// repairOutcome sums a repair up, and says what to do next.
func (a *app) repairOutcome(name string, plan *sites.Plan, report *repair.Report, patch *repair.Patch, written bool) error {
	proven, broken := report.Count(repair.Repaired), report.Count(repair.Broken)
	fmt.Fprintf(a.stderr, "%s: rules: %d sound, %d with a proven repair, %d broken without one. Pages fetched: %d.\n",
		plan.Site.Name, report.Count(repair.Sound), proven, broken, report.Fetched)
	switch {
	case proven > 0 && written:
		fmt.Fprintf(a.stderr, "Wrote %s.\n", strings.Join(patch.Files(), " and "))
	case proven > 0:
		fmt.Fprintf(a.stderr, "To apply: %s --write\n", a.commandLine("repair", name))
	}
	switch {
	case broken > 0:
		fmt.Fprintf(a.stderr, "Edit what stays broken by hand; crawl try shows what a rule reads. If the change is harmless: %s\n", a.commandLine("accept", name))
		return exitStatus(exitFailed)
	case written || proven == 0:
		fmt.Fprintf(a.stderr, "To go on: %s\n", a.commandLine("run", name))
	}
	return nil
}
