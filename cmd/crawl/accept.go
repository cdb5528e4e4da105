package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/sites"
)

func (a *app) acceptCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "accept SITE",
		Short: "Declare the change that halted a site harmless",
		Long: `Declare the change that halted a site harmless: write the valid rows of
held.jsonl, and take the site as it is now for the new normal.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSites,
		RunE: func(_ *cobra.Command, args []string) error {
			plan, err := openSite(args[0], sites.Options{Offline: true})
			if err != nil {
				return err
			}
			rows, err := crawler.Accept(plan, a.options())
			if err != nil {
				return fmt.Errorf("%s: %w", plan.Site.Name, err)
			}
			if report, err := crawler.LatestReport(a.options().Dir(plan)); err == nil {
				a.writePage(plan, report, a.nextSteps(args[0], report))
			}
			fmt.Fprintf(a.stderr, "%s: accepted. Held rows: %s.\nTo go on: %s\n", plan.Site.Name, describeRows(rows), a.commandLine("run", args[0]))
			return nil
		},
	}
}
