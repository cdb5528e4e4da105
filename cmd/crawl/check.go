package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatecrawl/gatecrawl/sites"
)

func (a *app) checkCommand() *cobra.Command {
	var noEnv bool
	cmd := &cobra.Command{
		Use:   "check SITE...",
		Short: "Check site files, without sending a request",
		Long: `Check site files, folders of them, or bundled names. Every mistake is reported
at once, as file:line:column with the likely fix, and the exit code is then 2.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSites,
		RunE: func(_ *cobra.Command, args []string) error {
			names, plans, err := openSites(args, sites.Options{StartOptional: true, NoEnv: noEnv})
			for i, plan := range plans {
				if !a.quiet {
					fmt.Fprintf(a.stdout, "%s: ok, %s\n", names[i], describePlan(plan))
				}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&noEnv, "no-env", false, "do not ask that each ${NAME} be set")
	return cmd
}

func describePlan(plan *sites.Plan) string {
	var files []string
	for _, dataset := range plan.Datasets() {
		files = append(files, fmt.Sprintf("%s.jsonl (%s)", dataset.Table.Kind, plural(len(dataset.Table.Columns), "field")))
	}
	text := "writes " + strings.Join(files, ", ")
	if len(plan.Site.Start)+len(plan.Site.Sitemaps) == 0 {
		text += "; it has no start, so it is for --start, --start-file or crawl import"
	}
	return text
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
