package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/archive"
	"github.com/gatecrawl/gatecrawl/crawler/cluster"
	"github.com/gatecrawl/gatecrawl/internal/metrics"
	"github.com/gatecrawl/gatecrawl/sites"
)

type runFlags struct {
	fresh, fullParse, archive bool
	maxPages, parallel        int
	metricsAddr, metricsFile  string
	start                     startFlags
	nats                      cluster.Options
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
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("nats") && f.nats.URL == "" { // as from an unset variable; do not crawl from here instead
				return usagef("--nats is empty; give the server's URL")
			}
			a.resumeFlags = f.toResume()
			return a.runSites(cmd.Context(), args, f)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.fresh, "fresh", false, "begin a new pass instead of resuming; nothing is deleted")
	flags.IntVar(&f.maxPages, "max-pages", 0, "stop after this many pages of each site")
	flags.BoolVar(&f.fullParse, "full-parse", false, "parse whole pages, not only what the rules can reach")
	flags.BoolVar(&f.archive, "archive", false, "keep every page as WARC, for crawl replay")
	flags.IntVar(&f.parallel, "parallel", 16, "the most sites that run at once")
	flags.StringVar(&f.metricsAddr, "metrics-addr", "", "serve Prometheus metrics on this loopback `address` while running")
	flags.StringVar(&f.metricsFile, "metrics-file", "", "write Prometheus metrics to this `file` as each site ends")
	f.start.register(flags)
	registerNATS(flags, &f.nats, "hand the visits to workers through the NATS server at this `URL`")
	return cmd
}

// toResume spells the flags without which the next run would begin a new pass,
// leave a gap in the archive, or crawl from this machine. They go into reports
// and alerts, so a URL that may hold a secret is left for the user to fill in.
func (f runFlags) toResume() (words []string) {
	add := func(flag string, values ...string) {
		for _, value := range values {
			if strings.ContainsAny(value, "@?") {
				value = "URL"
			}
			if value != "" {
				words = append(words, "--"+flag, value)
			}
		}
	}
	add("start", f.start.urls...)
	add("start-file", f.start.file)
	add("kind", f.start.kind)
	if f.maxPages > 0 {
		add("max-pages", strconv.Itoa(f.maxPages))
	}
	if f.archive {
		words = append(words, "--archive")
	}
	add("nats", f.nats.URL)
	add("nats-creds", f.nats.Credentials)
	add("nats-ca", f.nats.CA)
	add("nats-cert", f.nats.Cert)
	add("nats-key", f.nats.Key)
	return words
}

func (a *app) runSites(ctx context.Context, args []string, f runFlags) error {
	if f.maxPages < 0 || f.parallel < 1 {
		return usagef("--max-pages cannot be negative, and --parallel is at least 1")
	}
	siteOptions, err := a.startOptions(f.start)
	if err != nil {
		return err
	}
	siteOptions.NoSecrets = f.nats.URL != ""
	names, plans, err := openSites(args, siteOptions)
	if f.nats.URL != "" {
		err = errors.Join(err, checkPortable(plans))
	}
	if err != nil {
		return err
	}

	n := night{app: a, flags: f, options: a.options(), meter: a.newMeter(), metrics: metrics.New()}
	defer n.meter.close()
	n.options.Fresh, n.options.MaxPages, n.options.FullParse = f.fresh, f.maxPages, f.fullParse
	if f.nats.URL != "" {
		nats, err := a.connect(ctx, f.nats)
		if err != nil {
			return n.callOff(ctx, names, plans, err)
		}
		defer nats.Close()
		n.options.Fetcher, n.options.Visitors = nil, []crawler.VisitorFunc{nats.Coordinate}
	}
	if f.metricsAddr != "" {
		server, err := n.metrics.Serve(f.metricsAddr)
		if err != nil {
			return usagef("--metrics-addr: %w", err)
		}
		defer server.Close() //nolint:errcheck // the process is ending
		a.log.Info("serving metrics", zap.String("url", "http://"+server.Addr+"/metrics"))
	}
	n.options.Pool = crawler.NewPool(min(f.parallel, len(plans)))
	defer n.options.Pool.Close()

	reports, errs := make([]*crawler.Report, len(plans)), make([]error, len(plans))
	var running sync.WaitGroup
	for i, plan := range plans {
		running.Go(func() { reports[i], errs[i] = n.runSite(ctx, names[i], plan) })
	}
	running.Wait()
	a.printTally(reports)
	return gravest(errs...)
}

// A night is what the sites of one command share.
type night struct {
	*app
	flags   runFlags
	options crawler.Options
	meter   *meter
	metrics *metrics.Metrics

	metricsFileMu sync.Mutex // so that the last to write has every site
}

func (n *night) runSite(ctx context.Context, arg string, plan *sites.Plan) (*crawler.Report, error) {
	o, name := n.options, plan.Site.Name
	watch := n.meter.watch(name)
	// If the run is killed, its page must not be yesterday's "finished".
	replacePage := sync.OnceFunc(func() {
		if report, err := crawler.LatestReport(o.Dir(plan)); err == nil {
			n.writePage(plan, report, n.nextSteps(arg, report))
		}
	})
	o.OnProgress = func(p crawler.Progress) {
		replacePage()
		watch(p)
		n.metrics.Progress(name, p)
	}
	if n.flags.archive {
		o.Visitors = append(slices.Clip(o.Visitors), archive.Recorder(o.Dir(plan)))
	}
	report, err := crawler.Run(ctx, plan, o)
	n.printOutcome(outcome{arg, plan, report, err})
	if report == nil {
		report = crawler.NeverBegan(name, err)
	}
	n.announce(ctx, arg, plan, report)
	return report, err
}

// callOff announces that cause kept every site from running, and returns it.
func (n *night) callOff(ctx context.Context, args []string, plans []*sites.Plan, cause error) error {
	var announcing sync.WaitGroup
	for i, plan := range plans {
		announcing.Go(func() { n.announce(ctx, args[i], plan, crawler.NeverBegan(plan.Site.Name, cause)) })
	}
	announcing.Wait()
	return cause
}

// announce gives a run's end to the metrics and the webhook.
func (n *night) announce(ctx context.Context, arg string, plan *sites.Plan, report *crawler.Report) {
	n.metrics.Ended(report)
	if file := n.flags.metricsFile; file != "" {
		n.metricsFileMu.Lock()
		if err := n.metrics.WriteFile(file); err != nil {
			n.printError(fmt.Errorf("--metrics-file: %w", err))
		}
		n.metricsFileMu.Unlock()
	}
	n.alert(ctx, arg, plan, report)
}
