package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gatecrawl/gatecrawl/crawler/cluster"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract/clean/anydate"
	"github.com/gatecrawl/gatecrawl/sites"
)

func (a *app) workerCommand() *cobra.Command {
	var nats cluster.Options
	o := cluster.WorkerOptions{Fetcher: newFetcher}
	cmd := &cobra.Command{
		Use:   "worker --nats URL",
		Short: "Visit pages for crawl run --nats, until stopped",
		Long: `Visit pages for any crawl run --nats that uses the same server, until stopped.

A worker keeps no state and needs no site file. It takes each ${NAME} in a site
from its own environment.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.Concurrency < 1 {
				return usagef("--concurrency is at least 1")
			}
			c, err := a.connect(cmd.Context(), nats)
			if err != nil {
				return err
			}
			defer c.Close()
			o.Site.Dates = anydate.New()
			a.log.Info("waiting for tasks")
			c.Work(cmd.Context(), o)
			return nil
		},
	}
	registerNATS(cmd.Flags(), &nats, "the NATS server's `URL`")
	cmd.Flags().IntVar(&o.Concurrency, "concurrency", cluster.DefaultConcurrency, "the most visits at once")
	_ = cmd.MarkFlagRequired("nats") // it was registered just above
	return cmd
}

func registerNATS(flags *pflag.FlagSet, o *cluster.Options, usage string) {
	flags.StringVar(&o.URL, "nats", "", usage)
	flags.StringVar(&o.Credentials, "nats-creds", "", "a NATS credentials `file`")
	flags.StringVar(&o.CA, "nats-ca", "", "a PEM `file` of the authorities that vouch for the NATS server")
	flags.StringVar(&o.Cert, "nats-cert", "", "a client certificate `file` for NATS")
	flags.StringVar(&o.Key, "nats-key", "", "the key `file` of that certificate")
}

// checkPortable returns the mistakes that keep sites from being coordinated here.
func checkPortable(plans []*sites.Plan) error {
	var mistakes error
	for _, plan := range plans {
		_, err := plan.Portable()
		mistakes = errors.Join(mistakes, err)
		for _, missing := range fetch.Env(os.LookupEnv).Missing(plan.Site.Alerts.Webhook) {
			mistakes = errors.Join(mistakes, usagef("%s: alerts are sent from this machine, and %s", plan.Site.Name, missing))
		}
	}
	return mistakes
}

// connect fills in each ${NAME} of the URL, so that a password need not show in the process list.
func (a *app) connect(ctx context.Context, o cluster.Options) (*cluster.Cluster, error) {
	env := fetch.Env(os.LookupEnv)
	if missing := env.Missing(o.URL); len(missing) > 0 {
		return nil, usagef("--nats: %s", missing[0])
	}
	o.URL, o.Logger = env.Expand(o.URL), a.log
	return cluster.Connect(ctx, o)
}
