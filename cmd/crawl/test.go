package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatecrawl/gatecrawl/internal/cases"
	"github.com/gatecrawl/gatecrawl/sites"
)

func (a *app) testCommand() *cobra.Command {
	var update bool
	cmd := &cobra.Command{
		Use:   "test SITE...",
		Short: "Check the rules against saved pages, offline",
		Long: `Apply each site's rules to the pages that crawl try --save has saved beside it,
and show how the rows and links differ from those expected.

The exit code is 1 if a case fails, or if there is no case at all.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSites,
		RunE: func(_ *cobra.Command, args []string) error {
			names, plans, err := openSites(args, sites.Options{Offline: true})
			a.printError(err)
			errs, ran := []error{err}, 0
			for i, plan := range plans {
				n, err := a.testSite(names[i], cases.Of(plan, names[i]), update)
				errs, ran = append(errs, err), ran+n
			}
			if ran == 0 && err == nil {
				return exitStatus(exitFailed)
			}
			return gravest(errs...)
		},
	}
	cmd.Flags().BoolVar(&update, "update", false, "from now on, expect what the rules find")
	return cmd
}

// testSite returns how many cases the site has.
func (a *app) testSite(site string, suite *cases.Suite, update bool) (int, error) {
	names, err := suite.Names()
	if err != nil {
		a.printError(err)
		return 0, err
	}
	if len(names) == 0 {
		fmt.Fprintf(a.stdout, "%s: no cases; to add one: %s URL --save\n", site, a.commandLine("try", site))
		return 0, nil
	}
	var text strings.Builder
	var passed, differing, broken int
	for _, name := range names {
		switch diff, err := suite.Check(name, update); {
		case err != nil:
			broken++
			fmt.Fprintf(&text, "%s: case %s: %v\n", site, name, err)
		case diff != "":
			differing++
			fmt.Fprintf(&text, "%s: case %s differs\n%s\n", site, name, diff)
		default:
			passed++
		}
	}
	failed, updated := broken+differing, 0
	if update {
		failed, updated = broken, differing
	}
	if !a.quiet || failed > 0 {
		fmt.Fprintf(&text, "%s: %s\n", site, counts(count{passed, "passed"}, count{updated, "updated"}, count{failed, "failed"}))
	}
	fmt.Fprint(a.stdout, printable(text.String()))
	if differing > updated {
		fmt.Fprintf(a.stderr, "If what the rules find is right: %s --update\n", a.commandLine("test", site))
	}
	if failed > 0 {
		return len(names), exitStatus(exitFailed)
	}
	return len(names), nil
}
