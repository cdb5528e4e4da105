package main

import (
	"context"
	"fmt"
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
	siteOptions.Env = envWithoutSecrets
	plan, err := openSite(site, siteOptions)
	if err != nil {
		return err
	}
	o := a.options()
	if len(files) == 0 {
		if files, err = latestArchive(o.Dir(plan)); err != nil {
			return err
		}
	}
	pages, err := archive.Open(ctx, files)
	if err != nil {
		return err
	}
	for _, file := range pages.Torn {
		a.log.Warn("an archive breaks off in its last page, as after a kill; the pages before it are used", zap.String("file", file))
	}
	meter := a.newMeter()
	defer meter.close()
	o.Replay, o.Fetcher, o.OnProgress = true, pages.Fetcher, meter.watch(plan.Site.Name)
	report, err := crawler.Run(ctx, plan, o)
	a.printOutcome(outcome{site, plan, report, err})
	return gravest(err)
}

// latestArchive passes over runs that did not finish: the gate did not vouch for all their pages.
func latestArchive(dir string) ([]string, error) {
	reports, err := crawler.Reports(dir)
	if err != nil {
		return nil, err
	}
	for _, report := range slices.Backward(reports) {
		if files := archive.Files(dir, report.Run); len(files) > 0 && report.Status == crawler.Finished {
			return files, nil
		}
	}
	return nil, fmt.Errorf("%s has no archive of a finished run; make one with crawl run --archive, or name the WARC files", dir)
}
