package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/store"
	"github.com/gatecrawl/gatecrawl/store/export"
)

type exportFlags struct {
	to, kind, since  string
	history, changes bool
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export SITE --to TARGET",
		Short: "Copy a site's rows to a file or a database",
		Long: `Copy the latest version of each row to a file or a database. The format follows
from the target: .csv, .json, .jsonl, .xlsx, .parquet, .sqlite or .db, a
postgres:// URL, or - for JSONL on standard output.

A file is replaced whole. A database is updated, so a repeat changes nothing.`,
		Example: `  crawl export books.yaml --to books.xlsx
  crawl export books.yaml --history --since 30d --to prices.parquet
  crawl export books.yaml --to postgres://crawler@localhost/shop`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSites,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.export(cmd.Context(), args[0], f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.to, "to", "", "the `target`: a file, a postgres:// URL or -")
	flags.StringVar(&f.kind, "kind", "", "export only this page `kind`")
	flags.StringVar(&f.since, "since", "", "only versions fetched since this `time`: 2026-03-01, 2026-03-01T06:00:00Z, 12h or 7d")
	flags.BoolVar(&f.history, "history", false, "every version of each row")
	flags.BoolVar(&f.changes, "changes", false, "only the rows that the last run found new, changed or gone")
	_ = cmd.MarkFlagRequired("to") // fails only for an unknown flag
	cmd.MarkFlagsMutuallyExclusive("changes", "history")
	cmd.MarkFlagsMutuallyExclusive("changes", "since")
	return cmd
}

func (a *app) export(ctx context.Context, site string, f exportFlags) (err error) {
	a.heapTarget.Store(exportHeapTarget)
	target := export.Stream("standard output", a.stdout)
	if f.to != "-" {
		if target, err = export.ParseTarget(f.to); err != nil {
			return usagef("--to: %w", err)
		}
	}
	plan, err := openSite(site, sites.Options{Offline: true})
	if err != nil {
		return err
	}
	tables, err := exportedTables(plan, f.kind, target)
	if err != nil {
		return err
	}
	o := export.Options{Site: plan.Site.Name}
	if o.Since, err = parseSince(f.since, time.Now()); err != nil {
		return err
	}

	dir := filepath.Join(a.out, o.Site)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s to export; crawl the site first, or name its folder with --out", dir)
	}
	folder, err := store.Open(dir, plan.Datasets(), store.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	for _, notice := range folder.Notices() {
		fmt.Fprintf(a.stderr, "%s: %s\n", o.Site, notice)
	}
	if f.history {
		o.Mode = export.History
	} else if f.changes {
		o.Mode = export.Changes
		if o.Runs, err = pastRuns(dir); err != nil {
			return err
		}
	}
	results, err := export.Write(ctx, folder, tables, target, o)
	for _, r := range results {
		for _, note := range r.Notes {
			fmt.Fprintf(a.stderr, "%s: %s: %s\n", o.Site, r.Kind, note)
		}
		if !a.quiet {
			fmt.Fprintf(a.stderr, "%s: exported %s to %s; rows: %d\n", o.Site, r.Name, target, r.Rows)
		}
	}
	return err
}

func exportedTables(plan *sites.Plan, kind string, target export.Target) ([]*extract.Table, error) {
	if kind == "" && target.HoldsSeveral() {
		all := slices.DeleteFunc(slices.Clone(plan.Rules.Tables()), func(t *extract.Table) bool { return !t.Written() })
		if len(all) > 0 {
			return all, nil
		}
	}
	table, err := plan.Rules.WrittenTable(kind)
	if err != nil {
		return nil, usageError{err}
	}
	return []*extract.Table{table}, nil
}

// parseSince reads a time, which is UTC unless it says otherwise, or how long ago it was.
func parseSince(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	if count, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	return time.Time{}, usagef("--since: %q is not a time; write 2026-03-01, 2026-03-01T06:00:00Z, 12h or 7d", text)
}

// pastRuns lists a site's runs, oldest first.
func pastRuns(dir string) ([]export.Run, error) {
	reports, err := crawler.Reports(dir)
	if err != nil {
		return nil, err
	}
	// A run that was killed, or resumed after an import, is the latest whatever its name.
	if latest, err := crawler.LatestReport(dir); err == nil {
		reports = append(slices.DeleteFunc(reports, func(r *crawler.Report) bool { return r.Run == latest.Run }), latest)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	runs := make([]export.Run, len(reports))
	for i, report := range reports {
		runs[i] = export.Run{Name: report.Run, Whole: report.Whole}
	}
	return runs, nil
}
