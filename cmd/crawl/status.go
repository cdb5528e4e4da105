package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gatecrawl/gatecrawl/internal/reportpage"
	"github.com/gatecrawl/gatecrawl/internal/status"
	"github.com/gatecrawl/gatecrawl/sites"
)

func (a *app) statusCommand() *cobra.Command {
	var asJSON bool
	var maxAge time.Duration
	cmd := &cobra.Command{
		Use:   "status [SITE...]",
		Short: "Show how each site's last run went",
		Long: `Show a line for each site, those that need attention first. Without arguments,
every site in the output folder is shown. The exit code is 1 if any needs attention.`,
		ValidArgsFunction: completeSites,
		RunE: func(_ *cobra.Command, args []string) error {
			_, plans, err := openSites(args, sites.Options{Offline: true})
			if err != nil {
				return err
			}
			var names []string
			for _, plan := range plans {
				names = append(names, plan.Site.Name)
			}
			all, err := status.Read(a.out, names, time.Now(), maxAge)
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(a.stdout).Encode(all)
			} else {
				err = a.printStatus(all)
			}
			if err == nil && all[0].Attention != "" {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	cmd.Flags().DurationVar(&maxAge, "max-age", 26*time.Hour, "a site needs attention if its last run is older than this; 0 for no limit")
	return cmd
}

func (a *app) printStatus(all []status.Site) error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SITE\tLAST RUN\tVERDICT\tROWS\tNEW\tTREND\tWEAKEST FIELD\tATTENTION")
	for _, s := range all {
		last, trend, weakest := "-", "-", "-"
		if !s.LastRun.IsZero() {
			last = s.LastRun.Local().Format("Jan 2 15:04")
		}
		if s.Trend != nil {
			trend = fmt.Sprintf("%+d%%", int(math.Round(100**s.Trend)))
		}
		if s.Weakest != nil {
			weakest = s.Weakest.Field + " " + reportpage.Percent(s.Weakest.Coverage)
		}
		attention := strings.Join(strings.Fields(printable(cmp.Or(s.Attention, "-"))), " ")
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%s\t%s\t%s\n", s.Site, last, s.Verdict, s.Rows, s.Written, trend, weakest, attention)
	}
	return table.Flush()
}
