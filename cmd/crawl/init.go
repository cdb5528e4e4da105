package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean/anydate"
	"github.com/gatecrawl/gatecrawl/internal/scaffold"
)

func (a *app) initCommand() *cobra.Command {
	var o scaffold.Options
	var file string
	var examples []string
	cmd := &cobra.Command{
		Use:   "init URL",
		Short: "Write a site file from a listing's or an item's URL",
		Long: `Write a site file from the URL of a listing, or of one item's page, and print
the first rows that it gives.

With --example, the fields are those that you name, each with its value for one
and the same item. Without, they are what the pages themselves name.`,
		Example: `  crawl init https://books.example/catalog
  crawl init https://books.example/catalog --kind book --example "title=Emma" --example "price=£7.99"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			o.URL, o.Dates = args[0], anydate.New()
			if o.Examples, err = scaffold.ParseExamples(examples); err != nil {
				return usageError{err}
			}
			return a.initSite(cmd.Context(), o, file)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Name, "name", "", "the site's name (default: from the URL's host)")
	flags.StringVar(&o.Kind, "kind", "item", "what one row is; names the dataset")
	flags.StringVar(&file, "to", "", "the `file` to write, which must not exist (default NAME.yaml)")
	flags.StringArrayVar(&examples, "example", nil, "a `field=value` of one item, as the page shows it; give a field twice for a list")
	return cmd
}

func (a *app) initSite(ctx context.Context, o scaffold.Options, file string) error {
	plan, err := o.Plan()
	if err != nil {
		return usageError{err}
	}
	o.Name = plan.Site.Name
	file = cmp.Or(file, o.Name+".yaml")
	if _, err := os.Lstat(file); err == nil {
		return usagef("%s exists already; remove it, or name another file with --to", file)
	}
	if _, err := os.Stat(filepath.Dir(file)); errors.Is(err, fs.ErrNotExist) {
		return usagef("there is no folder %s to write the file in", filepath.Dir(file))
	}
	reader, err := crawler.NewReader(plan, newFetcher)
	if err != nil {
		return err
	}
	defer reader.Close() //nolint:errcheck // it only read

	fetched := 0
	o.Get = func(ctx context.Context, url string) (extract.Document, error) {
		fetched++
		a.stderr.setLive(fmt.Sprintf("%s: reading page %d", o.Name, fetched))
		defer a.stderr.setLive("")
		return reader.Get(ctx, o.Kind, fetch.Request{URL: url})
	}
	var first extract.Document
	for start := range plan.Starts() { // the first of a range
		if first, err = o.Get(ctx, start.URL); err != nil {
			return err
		}
		break
	}
	draft, err := scaffold.Build(ctx, first, o)
	if err != nil {
		return err
	}
	if err := createFile(file, draft.Text); err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Wrote %s. Pages fetched: %d. Its first rows:\n\n", file, fetched)
	draft.Print(a.stdout)
	fmt.Fprintf(a.stderr, "To crawl: %s\n", a.commandLine("run", file))
	return nil
}

// createFile never replaces a file, and leaves none if it fails.
func createFile(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
