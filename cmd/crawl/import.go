package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"golang.org/x/term"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/sites"
)

func (a *app) importCommand() *cobra.Command {
	var in crawler.ImportOptions
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "import SITE [FILE...]",
		Short: "Clean, check and store rows from CSV, TSV, JSON or JSONL files",
		Long: `Put rows that were scraped elsewhere through a site's cleaning, gate and store.

Each field reads the column of its name. _url, _fetched_at and <price>_currency
columns are honoured. A FILE of -, or none, is standard input. Importing a file
again writes only new and changed rows.`,
		Example:           "  crawl import shop.yaml rows.csv --dry-run\n  crawl import shop.yaml exports/*.jsonl\n  gunzip -c rows.tsv.gz | crawl import shop.yaml",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSites,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.importFiles(cmd.Context(), args[0], args[1:], in, dryRun)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&dryRun, "dry-run", false, "write nothing, and print an audit of the columns and values")
	flags.StringVar(&in.Kind, "kind", "", "the page kind of the rows, if several kinds write rows")
	flags.StringVar(&in.Encoding, "encoding", "", "the files' encoding, such as windows-1252 (default: the site's, else UTF-8)")
	return cmd
}

func (a *app) importFiles(ctx context.Context, site string, names []string, in crawler.ImportOptions, dryRun bool) error {
	a.heapTarget.Store(importHeapTarget)
	plan, err := openSite(site, sites.Options{Offline: true})
	if err != nil {
		return err
	}
	if _, err := plan.Rules.WrittenTable(in.Kind); err != nil {
		return usageError{err}
	}
	if _, err := clean.Decode(nil, "", in.Encoding); err != nil {
		return usagef("--encoding: %w", err)
	}
	if len(names) == 0 {
		if file, ok := a.stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			return usagef("name a file to import, or pipe one in")
		}
		names = []string{"-"}
	}
	bar := &progressBar{app: a, began: time.Now()}
	for _, name := range names {
		source, err := a.openRows(name, plan, bar)
		if err != nil {
			return usageError{err}
		}
		defer source.Close() //nolint:errcheck // only read
		if name == "-" {
			name = "stdin"
		}
		in.Files = append(in.Files, crawler.File{Name: name, Reader: io.TeeReader(source, bar)})
	}

	stop := bar.show()
	if dryRun {
		audit, err := crawler.AuditImport(ctx, plan, in)
		stop()
		if audit != nil && len(audit.Files) > 0 {
			fmt.Fprint(a.stdout, printable(describeAudit(audit)))
		}
		return err
	}
	o := a.options()
	o.OnProgress = func(p crawler.Progress) { bar.rows.Store(&p.Rows) }
	report, err := crawler.Import(ctx, plan, in, o)
	stop()
	a.printOutcome(outcome{site, plan, report, err})
	return gravest(err)
}

// openRows opens a file, and adds its size to the bar.
func (a *app) openRows(name string, plan *sites.Plan, bar *progressBar) (io.ReadCloser, error) {
	if name == "-" {
		bar.endless = true
		return io.NopCloser(a.stdin), nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name its files, as in %s", name, filepath.Join(name, "*.csv"))
	}
	folder, _ := os.Stat(filepath.Dir(name)) // on an error, SameFile is false
	if output, err := os.Stat(a.options().Dir(plan)); err == nil && os.SameFile(folder, output) {
		return nil, fmt.Errorf("%s is in the folder that the import writes to; copy it elsewhere first", name)
	}
	bar.size, bar.endless = bar.size+info.Size(), bar.endless || !info.Mode().IsRegular()
	return os.Open(name)
}

// A progressBar counts the bytes written to it against the size of the files.
type progressBar struct {
	app     *app
	began   time.Time
	size    int64
	endless bool // a pipe has no size

	read atomic.Int64
	rows atomic.Pointer[crawler.RowCounts]
}

func (b *progressBar) Write(p []byte) (int, error) {
	b.read.Add(int64(len(p)))
	return len(p), nil
}

// show draws the bar on a terminal, and elsewhere logs it now and then, until stop is called.
func (b *progressBar) show() (stop func()) {
	live := b.app.stderr.terminal != nil && b.app.logFormat == "text" && !b.app.quiet
	every := logProgressEvery
	if live {
		every = 100 * time.Millisecond
	}
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(every); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			if live {
				b.app.stderr.setLive(b.String())
			} else {
				b.app.log.Info("progress", zap.Int64("bytes", b.read.Load()), zap.Reflect("rows", b.rows.Load()))
			}
		}
	}()
	return func() {
		done <- struct{}{}
		b.app.stderr.setLive("")
	}
}

func (b *progressBar) String() string {
	const width = 24
	read := b.read.Load()
	line := fmt.Sprintf("%.1f MB", float64(read)/1e6)
	if !b.endless && b.size > 0 {
		read = min(read, b.size)
		done := int(read * width / b.size)
		line = fmt.Sprintf("[%s%s] %3d%%", strings.Repeat("=", done), strings.Repeat(" ", width-done), read*100/b.size)
	}
	if rows := b.rows.Load(); rows != nil {
		line += fmt.Sprintf("  %d rows, %.0f rows/s, %d rejected", rows.Extracted, float64(rows.Extracted)/time.Since(b.began).Seconds(), rows.Rejected)
	}
	return line
}

func describeAudit(audit *crawler.Audit) string {
	var b strings.Builder
	for _, file := range audit.Files {
		fmt.Fprintf(&b, "%s\n  missing columns: %s\n", file.Name, cmp.Or(strings.Join(file.Missing, ", "), "none"))
		if len(file.Ignored) > 0 {
			fmt.Fprintf(&b, "  ignored columns: %.40q\n", file.Ignored)
		}
	}
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nfield\tvalid\tnull\tunparsable\tout of range\tother checks")
	for _, f := range audit.Fields {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", f.Field, f.Valid, f.Null, f.Unparsable, f.OutOfRange, f.Other)
	}
	_ = table.Flush() // a Builder cannot fail
	for _, cause := range slices.SortedStableFunc(slices.Values(audit.Rejects), func(a, b crawler.RejectCause) int { return b.Rows - a.Rows }) {
		fmt.Fprintf(&b, "\n%d rejected by %s\n", cause.Rows, strings.TrimPrefix(cause.Field+": "+cause.Rule, ": "))
		for _, example := range cause.Examples {
			fmt.Fprintf(&b, "  %s: %.60q: %s\n", example.URL, example.Value, example.Message)
		}
	}
	fmt.Fprintf(&b, "\n%d rows: %s. Nothing was written.\n", audit.Rows,
		counts(count{audit.Rows - audit.Rejected, "valid"}, count{audit.Rejected - audit.Broken, "invalid"}, count{audit.Broken, "broken"}))
	return b.String()
}
