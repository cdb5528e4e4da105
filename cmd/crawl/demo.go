package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/demo"
	"github.com/gatecrawl/gatecrawl/sites"
)

const demoProducts = 300

func (a *app) demoCommand() *cobra.Command {
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Crawl a built-in shop, then watch a layout change halt the crawl",
		Long: `Crawl a built-in shop on loopback, then crawl it again while its layout changes.

It needs no network, and writes only to a new folder, in --out if that is given
and otherwise among the temporary files.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			parent := os.TempDir()
			if cmd.Flags().Changed("out") {
				parent = a.out
			}
			return a.demo(cmd.Context(), parent, serve)
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "then keep the shop open until Ctrl-C, to try other commands on it")
	return cmd
}

// A tour is one showing of the demo.
type tour struct {
	*app
	shop *demo.Shop
	site string // the file
	plan *sites.Plan
}

func (a *app) demo(ctx context.Context, parent string, serve bool) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	t := tour{app: a, shop: demo.NewShop(demoProducts, 1)}
	server := &http.Server{Handler: t.shop, ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // the crawl would fail, and say so
	defer server.Close()      //nolint:errcheck // nothing is lost
	url := "http://" + listener.Addr().String()

	if err := t.setUp(parent, url); err != nil {
		return err
	}
	t.say("1. A shop of %d plants is open at %s. These rules crawl it:\n\n%s", demoProducts, url, demo.SiteFile(url))
	if err := t.firstNight(ctx); err != nil {
		return err
	}
	t.say("\n2. During the next crawl, the shop is redesigned: .price becomes a struck-through list price.\n" +
		"   The rule still finds a plausible price on every page, and each is wrong.\n")
	if err := t.secondNight(ctx); err != nil {
		return err
	}
	t.say("\nTo look at, in %s:\n"+
		"  product.jsonl   the dataset\n  held.jsonl      the rows that were kept out\n  report.html     the halt and its evidence, for a browser", t.options().Dir(t.plan))
	if !serve {
		t.say("\nThe shop is now closed. crawl demo --serve keeps it open for the commands under Next.\nFor a site of your own: crawl init URL")
		return nil
	}
	t.say("\nThe shop stays open at %s until Ctrl-C. In another terminal, run the commands under Next.", url)
	<-ctx.Done()
	return nil
}

func (t *tour) say(format string, args ...any) {
	if !t.quiet && t.logFormat == "text" {
		fmt.Fprintf(t.stderr, format+"\n", args...)
	}
}

func (t *tour) setUp(parent, url string) error {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	folder, err := os.MkdirTemp(parent, "crawl-demo-")
	if err != nil {
		return err
	}
	t.site, t.out = filepath.Join(folder, "demo.yaml"), filepath.Join(folder, "out")
	if err := os.WriteFile(t.site, []byte(demo.SiteFile(url)), 0o666); err != nil {
		return err
	}
	t.plan, err = openSite(t.site, sites.Options{})
	return err
}

// crawl runs the site as crawl run does.
func (t *tour) crawl(ctx context.Context) (*crawler.Report, error) {
	t.say("$ %s", t.commandLine("run", t.site))
	o := t.options()
	if !t.verbose {
		o.Logger = zap.NewNop() // the summary says it all
	}
	report, err := crawler.Run(ctx, t.plan, o)
	if report != nil && !errors.Is(err, crawler.ErrInterrupted) {
		t.printOutcome(outcome{t.site, t.plan, report, err})
	}
	return report, err
}

func (t *tour) firstNight(ctx context.Context) error {
	if _, err := t.crawl(ctx); is[*gate.Halt](err) {
		return errors.New("the demo went wrong: a healthy shop halted the crawl")
	} else if err != nil {
		return err
	}
	rows, err := t.trueRows()
	if err != nil {
		return err
	}
	t.say("\nAll %d rows agree with the shop's own records. The first:", len(rows))
	_, err = t.stdout.Write(rows[0])
	return err
}

func (t *tour) secondNight(ctx context.Context) error {
	t.shop.SetLayout(demo.Misleading, demoProducts/3)
	report, err := t.crawl(ctx)
	if err == nil {
		return errors.New("the demo went wrong: the redesign did not halt the crawl")
	} else if !is[*gate.Halt](err) {
		return err
	}
	if _, err := t.trueRows(); err != nil {
		return err
	}
	t.say("\nThe crawl halted, as it should, and no wrong row reached the dataset; %s held back.", plural(report.Rows.Held, "row"))
	return nil
}

// trueRows returns the dataset's lines, or an error unless they are the truth about each product, once.
func (t *tour) trueRows() ([][]byte, error) {
	data, err := os.ReadFile(filepath.Join(t.options().Dir(t.plan), "product.jsonl"))
	if err != nil {
		return nil, err
	}
	rows := slices.Collect(bytes.Lines(data))
	for _, row := range rows {
		if err := t.shop.Verify(row); err != nil {
			return nil, fmt.Errorf("the demo went wrong: %w", err)
		}
	}
	if len(rows) != demoProducts {
		return nil, fmt.Errorf("the demo went wrong: %d rows for %d products", len(rows), demoProducts)
	}
	return rows, nil
}
