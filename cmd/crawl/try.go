package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/internal/cases"
	"github.com/gatecrawl/gatecrawl/internal/suggest"
	"github.com/gatecrawl/gatecrawl/sites"
)

type tryFlags struct {
	kind, url       string
	json, all, save bool
}

func (a *app) tryCommand() *cobra.Command {
	var f tryFlags
	cmd := &cobra.Command{
		Use:   "try SITE URL-or-FILE",
		Short: "Show what the rules find on one page",
		Long: `Show, for each field of one page, the verdict, the cleaned value, the raw text
and where it came from; and the links that a crawl would follow.

No output folder is touched. The exit code is 0 if the page was read, whatever the verdicts.`,
		Example:           "  crawl try shop.yaml https://shop.example/p/1 --save\n  crawl try shop.yaml saved.html --kind listing",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeSites,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.try(cmd.Context(), args[0], args[1], f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.kind, "kind", "", "the page's kind (default: the one that writes rows)")
	flags.StringVar(&f.url, "url", "", "for a file: the `URL` that it was saved from, which its links are relative to")
	flags.BoolVar(&f.json, "json", false, "print each row, valid or not, as a dataset line")
	flags.BoolVar(&f.all, "all", false, "show every row and link, and long values whole")
	flags.BoolVar(&f.save, "save", false, "keep the page as a case for crawl test")
	return cmd
}

func (a *app) try(ctx context.Context, site, target string, f tryFlags) error {
	online := strings.Contains(target, "://")
	if online && f.url != "" {
		return usagef("--url goes with a file")
	}
	plan, err := openSite(site, sites.Options{StartOptional: true, NoEnv: !online})
	if err != nil {
		return err
	}
	suite := cases.Of(plan, site)
	if f.save && suite.Folder == "" {
		return usageError{cases.ErrBundled}
	}
	kind, err := kindToTry(plan, f.kind)
	if err != nil {
		return err
	}
	var page extract.Document
	if online {
		if plan, err = a.planFor(plan, kind, target); err == nil {
			page, err = fetchPage(ctx, plan, kind)
		}
	} else {
		page, err = readPage(plan, target, f.url)
	}
	if err != nil {
		return err
	}
	reading, err := cases.Read(plan, kind, page)
	if err != nil {
		return fmt.Errorf("%s: %w", page.URL, err)
	}
	if err := a.showReading(plan, page, reading, f); err != nil || !f.save {
		return err
	}
	file, err := suite.Save(kind, page)
	if err == nil {
		fmt.Fprintf(a.stderr, "Saved %s. To check it: %s\n", file, a.commandLine("test", site))
	}
	return err
}

// kindToTry accepts any kind, though only one that writes rows is the default.
func kindToTry(plan *sites.Plan, kind string) (string, error) {
	if kind == "" {
		table, err := plan.Rules.WrittenTable("")
		if err != nil {
			return "", usageError{err}
		}
		return table.Kind, nil
	}
	var kinds []string
	for _, table := range plan.Rules.Tables() {
		kinds = append(kinds, table.Kind)
	}
	if !slices.Contains(kinds, kind) {
		return "", usagef("unknown page kind %q%s", kind, cmp.Or(suggest.Hint(kind, kinds), "; use one of "+strings.Join(kinds, ", ")))
	}
	return kind, nil
}

func (a *app) planFor(plan *sites.Plan, kind, url string) (*sites.Plan, error) {
	one, withheld, err := plan.ForPage(kind, url)
	if withheld {
		fmt.Fprintln(a.stderr, "The URL is not on the site's own scheme, host and port, so it is not sent the site's headers, cookies or login.")
	}
	return one, err
}

// fetchPage fetches the first start of a plan.
func fetchPage(ctx context.Context, plan *sites.Plan, kind string) (page extract.Document, err error) {
	reader, err := crawler.NewReader(plan, newFetcher)
	if err != nil {
		return page, err
	}
	defer reader.Close() //nolint:errcheck // it only read
	for start := range plan.Starts() {
		page, err = reader.Get(ctx, kind, fetch.Request{URL: start.URL, Method: start.Method, Body: start.Body, Headers: start.Headers})
		break
	}
	return page, err
}

// unknownOrigin stands in for the URL of a file that was given without one.
const unknownOrigin = "https://saved.invalid/"

func readPage(plan *sites.Plan, name, pageURL string) (extract.Document, error) {
	page := extract.Document{FetchedAt: time.Now(), URL: unknownOrigin + url.PathEscape(filepath.Base(name))}
	if pageURL != "" {
		if _, err := clean.NewBase(pageURL); err != nil {
			return page, usagef("--url is a whole web address, beginning with https:// or http://")
		}
		client, err := fetch.New(fetch.Options{}, fetch.Site{})
		if err != nil {
			return page, err
		}
		defer client.Close() //nolint:errcheck // it makes no connection
		page.URL = client.Conceal(fetch.Request{URL: pageURL}).URL
	}
	page.ContentType = map[string]string{".html": "text/html", ".json": "application/json", ".xml": "application/xml"}[strings.ToLower(filepath.Ext(name))]
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return page, usagef("there is no file %s; a URL begins with https:// or http://", name)
	} else if err != nil {
		return page, err
	}
	defer file.Close() //nolint:errcheck // only read
	if page.Body, err = io.ReadAll(io.LimitReader(file, int64(plan.Fetch.MaxBody)+1)); len(page.Body) > int(plan.Fetch.MaxBody) {
		return page, fmt.Errorf("%s is larger than max_body, %s", name, plan.Fetch.MaxBody)
	}
	return page, err
}
