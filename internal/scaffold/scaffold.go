// Package scaffold drafts a site file from one URL.
//
// It looks at that page, the page after it and a few of those that it lists,
// and keeps only the rules that work on them. It writes no file.
package scaffold

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
)

// A drafter holds what is known so far.
type drafter struct {
	Options
	learner learn.Learner
	fetched map[string]*learn.Page // nil for a page that failed
	pages   []*learn.Page
	failure error // of the last such page

	start   *learn.Page
	listing *learn.Listing // nil if the start page is one item
	second  *learn.Page    // the listing's next page, if it has one
	details []*learn.Page  // the pages that are one item each; the examples' comes first

	list, item kind // the rules for the listing, and for a page that is one item
}

// A kind is rules under way, with the comment for each.
type kind struct {
	extract.Kind
	fieldNotes, followNotes []string
}

func (k *kind) addField(f extract.Field, note string) {
	k.Fields, k.fieldNotes = append(k.Fields, f), append(k.fieldNotes, note)
}

func (k *kind) addFollow(link extract.Link, to, note string) {
	link.To = to
	k.Follow, k.followNotes = append(k.Follow, link), append(k.followNotes, note)
}

// Build drafts a site file. first is the page at o.URL.
func Build(ctx context.Context, first extract.Document, o Options) (*Draft, error) {
	d := &drafter{Options: o, fetched: map[string]*learn.Page{}}
	d.learner.Options.Dates = o.Dates
	d.list.Name, d.item.Name = "listing", o.Kind
	if o.Kind == d.list.Name {
		d.list.Name = "index"
	}
	var err error
	if d.start, err = d.keep(first); err != nil {
		return nil, fmt.Errorf("%s: %w", first.URL, err)
	}
	if len(o.Examples) > 0 {
		err = d.fromExamples(ctx)
	} else {
		err = d.unaided(ctx)
	}
	if err == nil {
		err = d.link()
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	d.chooseKey()
	return d.draft()
}

func (d *drafter) keep(document extract.Document) (*learn.Page, error) {
	page, err := d.learner.Read(document)
	if err != nil {
		return nil, err
	}
	d.fetched[document.URL], d.pages = page, append(d.pages, page)
	if len(d.pages) <= 2*samples {
		d.learner.Options.Locale = learn.Locale(d.pages)
	}
	return page, nil
}

// get fetches a page once. It gives nil for one that fails, as some links do.
func (d *drafter) get(ctx context.Context, url string) *learn.Page {
	url, _, _ = strings.Cut(url, "#")
	page, tried := d.fetched[url]
	if tried || url == "" || ctx.Err() != nil {
		return page
	}
	document, err := d.Get(ctx, url)
	if err == nil {
		page, err = d.keep(document)
	}
	if err != nil {
		d.failure = err
	}
	d.fetched[url] = page
	return page
}

// samples is how many pages of single items the rules are tried on.
const samples = 4

// sample fetches more of the listing's items, from all over it.
func (d *drafter) sample(ctx context.Context) {
	keep := func(page *learn.Page) {
		if page != nil && page != d.start && !slices.Contains(d.details, page) && len(d.details) < 3*samples {
			d.details = append(d.details, page)
		}
	}
	links := d.itemLinks()
	for _, url := range links {
		keep(d.fetched[url]) // in the search for the examples
	}
	// Every other one first; those between stand in for links that fail.
	const steps = 2*samples - 2
	for _, first := range []int{0, 1} {
		for step := first; step <= steps && len(links) > 0 && len(d.details) < samples; step += 2 {
			keep(d.get(ctx, links[step*(len(links)-1)/steps]))
		}
	}
}

// itemLinks gives the pages that the listing's items lead to.
func (d *drafter) itemLinks() []string {
	return slices.DeleteFunc(slices.Clone(d.listing.Links), func(url string) bool { return url == "" })
}

// turnPage fetches the page after the start page, and keeps it if it is like that one.
func (d *drafter) turnPage(ctx context.Context) {
	next := learn.NextLink(d.start)
	if rule, found := learn.MorePages(d.start); next == "" && found {
		next = d.learner.Follow(d.start, rule)
	}
	if slices.Contains(d.listing.Links, next) {
		return // the first item, not more items
	}
	if page := d.get(ctx, next); page != nil && !bytes.Equal(page.Body, d.start.Body) && len(page.Rows(&d.listing.Each)) > 0 {
		d.second = page
	}
}

// onePage finds the fields of a start page that is one item. The page after it
// counts as another such item if it has them all.
func (d *drafter) onePage(ctx context.Context, addFields func() error) error {
	if next := d.get(ctx, learn.NextLink(d.start)); next != nil && next != d.start {
		d.details = []*learn.Page{d.start, next}
		lacking := func(f extract.Field) bool { return d.try(f, nil, d.details).found < len(d.details) }
		if addFields() == nil && !slices.ContainsFunc(d.item.Fields, lacking) {
			return nil
		}
		d.item.Fields, d.item.fieldNotes = nil, nil
	}
	d.details = []*learn.Page{d.start}
	return addFields()
}

var errNoFields = errors.New("no repeated items, structured data or labelled values were found on the page; " +
	"name the values that you want with --example FIELD=VALUE, and if the page is built by scripts, see fetch.render")

// unaided takes the fields that the pages themselves name.
func (d *drafter) unaided(ctx context.Context) error {
	listings := learn.Listings(d.start)
	if !d.isListing(listings) {
		return d.onePage(ctx, func() error {
			if !d.structuredFields() {
				d.surveyFields(&d.item, d.detailRegions()[:1], nil)
			}
			return d.needFields()
		})
	}
	d.listing = &listings[0]
	d.turnPage(ctx)
	d.sample(ctx)
	if !d.structuredFields() {
		d.surveyListing()
	}
	return d.needFields()
}

func (d *drafter) needFields() error {
	if len(d.item.Fields)+len(d.list.Fields) == 0 {
		return errNoFields
	}
	return nil
}

// isListing reports whether the start page is about its items, not about one thing.
func (d *drafter) isListing(listings []learn.Listing) bool {
	return len(listings) > 0 && listings[0].Main && d.mainType([]*learn.Page{d.start}, false) == nil
}

// surveyListing takes the fields of the repeated items or, if those are little
// more than links, of the pages that they lead to.
func (d *drafter) surveyListing() {
	d.surveyFields(&d.list, d.listing.Items, &d.listing.Each)
	if len(d.details) > 0 {
		d.surveyFields(&d.item, d.detailRegions(), nil)
	}
	if own := len(d.list.Fields); own <= 1 && len(d.item.Fields) >= own && len(d.details) > 0 {
		d.list.Fields, d.list.fieldNotes = nil, nil
		return
	}
	d.item.Fields, d.item.fieldNotes = nil, nil
}

func (d *drafter) detailRegions() []learn.Region {
	regions := make([]learn.Region, len(d.details))
	for i, page := range d.details {
		regions[i] = page.Whole()
	}
	return regions
}

func (d *drafter) morePages() []*learn.Page {
	if d.second == nil {
		return nil
	}
	return []*learn.Page{d.second}
}
