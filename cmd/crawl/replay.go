package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/archive"
)

func (a *app) replayCommand() *cobra.Command {
	var start startFlags
	cmd := &cobra.Command{
		Use:   "replay SITE [WARC...]",
		Short: "Run today's rules over archived pages, with no network",
		Long: `Run today's rules over the pages that crawl run --archive kept, with no network.
Without files, the archive of the latest run that finished is used.

Rows go to the site's datasets as of the time when their page was fetched, and
never replace a newer version.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSites,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.replay(cmd.Context(), args[0], args[1:], start)
		},
	}
	start.register(cmd.Flags())
	return cmd
}

func (a *app) replay(ctx context.Context, site string, files []string, start startFlags) error {
	siteOptions, err := a.startOptions(start)
	if err != nil {
		return err
	}
	siteOptions.NoSecrets = true
	plan, err := openSite(site, siteOptions)
	if err != nil {
		return err
	}
	o := a.options()
	if files, err = chooseArchive(o.Dir(plan), files); err != nil {
		return err
	}
	pages, err := archive.Open(ctx, files)
	if err != nil {
		return err
	}
	for _, where := range pages.Breaks {
		a.log.Warn("an archive is cut short or damaged; the pages before the break are used", zap.Error(where))
	}
	meter := a.newMeter()
	defer meter.close()
	o.Replay, o.Fetcher, o.OnProgress = true, pages.Fetcher, meter.watch(plan.Site.Name)
	report, err := crawler.Run(ctx, plan, o)
	a.printOutcome(outcome{site, plan, report, err})
	return gravest(err)
}

// chooseArchive returns the named files, or without any the latest archive. A
// run that did not finish will not do: the gate did not vouch for all its pages,
// and in a replay no control can show that the site has changed.
func chooseArchive(dir string, named []string) ([]string, error) {
	for _, name := range named {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			return nil, usagef("%s is a folder; name the WARC files in it, or none for those of the latest finished run", name)
		}
	}
	reports, err := crawler.Reports(dir)
	if err != nil {
		return nil, err
	}
	for _, report := range slices.Backward(reports) {
		if report.Status != crawler.Finished {
			if slices.ContainsFunc(named, func(file string) bool { return archive.RunOf(file) == report.Run }) {
				return nil, fmt.Errorf("run %s did not finish, so its archive may hold pages that give wrong rows; leave it out, or replay it into another folder with --out", report.Run)
			}
		} else if len(named) == 0 {
			if files := archive.Files(dir, report.Run); len(files) > 0 {
				return files, nil
			}
		}
	}
	if len(named) > 0 {
		return named, nil
	}
	return nil, fmt.Errorf("%s has no archive of a finished run; make one with crawl run --archive, or name the WARC files", dir)
}
