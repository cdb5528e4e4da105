package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/sites"
)

// Options says what to draft.
type Options struct {
	URL      string // as it goes into the file
	Name     string // of the site
	Kind     string // of the pages or items that give rows
	Examples []Example
	Dates    clean.DateReader // may be nil

	// Get fetches a page politely. It is called at most once for a URL.
	Get func(ctx context.Context, url string) (extract.Document, error)
}

// An Example is the value of one field for one item, as a person typed it.
// Several values make the field a list.
type Example struct {
	Name   string
	Values []string
}

// ParseExamples reads arguments of the form field=value.
func ParseExamples(args []string) ([]Example, error) {
	var examples []Example
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if name == "" || value == "" {
			return nil, fmt.Errorf("--example %q needs a field and a value, as in --example 'price=$9.99'; single quotes keep a $ from the shell", arg)
		}
		if i := slices.IndexFunc(examples, func(e Example) bool { return e.Name == name }); i >= 0 {
			examples[i].Values = append(examples[i].Values, value)
		} else {
			examples = append(examples, Example{name, []string{value}})
		}
	}
	return examples, nil
}

// Plan checks the URL and the names before any request, and gives a site with
// the default manners to fetch the pages with. Without a Name, the host gives one.
func (o Options) Plan() (*sites.Plan, error) {
	address, err := url.Parse(o.URL)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the URL must be whole, starting with http:// or https://")
	}
	host := strings.NewReplacer(".", "-", ":", "-").Replace(strings.TrimPrefix(address.Hostname(), "www."))
	kind := extract.Kind{Name: o.Kind}
	for _, e := range o.Examples {
		kind.Fields = append(kind.Fields, extract.Field{Name: e.Name, Source: extract.Source{CSS: "h1"}})
	}
	if len(kind.Fields) == 0 {
		kind.Fields = []extract.Field{{Name: "title", Source: extract.Source{CSS: "h1"}}}
	}
	site := sites.Site{Name: cmp.Or(o.Name, strings.Trim(host, "-")), Start: []sites.Start{{URL: o.URL}}, Pages: []sites.Page{{Kind: kind}}}
	return site.Compile(sites.Options{})
}
