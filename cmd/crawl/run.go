package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/sites"
)

type runFlags struct {
	fresh, fullParse   bool
	maxPages, parallel int
	start              []string
	startFile, kind    string
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run SITE...",
		Short: "Crawl sites: files, folders of them, or bundled names",
		Long: `Crawl sites side by side. One site's halt or failure stops no other.

A run that was halted, interrupted or killed in the last 12 hours is resumed.
Otherwise a new pass begins, which appends only new and changed rows.`,
		Example:           "  crawl run books\n  crawl run sites/ --out /var/lib/crawl\n  crawl run product --start-file urls.txt",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSites,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.runSites(cmd.Context(), args, f) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.fresh, "fresh", false, "begin a new pass instead of resuming; nothing is deleted")
	flags.IntVar(&f.maxPages, "max-pages", 0, "stop after this many pages of each site")
	flags.StringArrayVar(&f.start, "start", nil, "begin with this `URL` instead of the site's own; may be repeated")
	flags.StringVar(&f.startFile, "start-file", "", "begin with the URLs in this `file`, one a line; - is standard input")
	flags.StringVar(&f.kind, "kind", "", "the page kind of the URLs given by --start and --start-file")
	flags.BoolVar(&f.fullParse, "full-parse", false, "parse whole pages, not only what the rules can reach")
	flags.IntVar(&f.parallel, "parallel", 16, "the most sites that run at once")
	return cmd
}

func (a *app) runSites(ctx context.Context, args []string, f runFlags) error {
	if f.maxPages < 0 || f.parallel < 1 {
		return usagef("--max-pages cannot be negative, and --parallel is at least 1")
	}
	start, err := a.startURLs(f)
	if err != nil {
		return err
	}
	names, plans, err := openSites(args, sites.Options{Start: start, StartKind: f.kind})
	if err != nil {
		return err
	}

	o := a.options()
	o.Fresh, o.MaxPages, o.FullParse = f.fresh, f.maxPages, f.fullParse
	o.Pool = crawler.NewPool(min(f.parallel, len(plans)))
	defer o.Pool.Close()
	meter := a.newMeter()
	defer meter.close()

	errs := make([]error, len(plans))
	var running sync.WaitGroup
	for i, plan := range plans {
		running.Go(func() {
			o := o
			o.OnProgress = meter.watch(plan.Site.Name)
			var report *crawler.Report
			report, errs[i] = crawler.Run(ctx, plan, o)
			a.printOutcome(outcome{names[i], plan, report, errs[i]})
		})
	}
	running.Wait()
	return gravest(errs...)
}

func (a *app) startURLs(f runFlags) ([]string, error) {
	urls := f.start
	if f.startFile != "" {
		listed, err := a.readStartFile(f.startFile)
		if err != nil {
			return nil, usagef("--start-file: %w", err)
		}
		if len(listed) == 0 {
			return nil, usagef("--start-file: %s lists no URL", f.startFile)
		}
		urls = append(urls, listed...)
	}
	if f.kind != "" && len(urls) == 0 {
		return nil, usagef("--kind goes with --start or --start-file")
	}
	return urls, nil
}

// readStartFile skips blank lines and # comments.
func (a *app) readStartFile(name string) ([]string, error) {
	var source io.Reader = a.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // only read
		source = file
	}
	var urls []string
	lines := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	for lines.Scan() {
		if url := strings.Trim(strings.TrimSpace(lines.Text()), `"`); url != "" && !strings.HasPrefix(url, "#") {
			urls = append(urls, url)
		}
	}
	return urls, lines.Err()
}
