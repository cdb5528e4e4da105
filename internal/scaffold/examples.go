package scaffold

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
)

// The search for the examples fetches at most so many pages, of which so many are the listing's own.
const (
	maxSearched = 100
	maxTurned   = 5
)

// fromExamples finds the item that the examples describe, and a rule for each of them.
func (d *drafter) fromExamples(ctx context.Context) error {
	listings := learn.Listings(d.start)
	whole := len(d.missing(d.start.Whole(), d.Examples)) == 0
	matches := d.rank(listings)
	inItem := len(matches) > 0 && len(matches[0].rest) == 0
	// A listing that shows the item's title may have a small number among the examples by chance.
	listed := len(matches) > 0 && d.isListing(listings) && d.showsTitle(matches[0]) && matches[0].link() != ""
	if whole && !listed && (!inItem || !d.isListing(listings) && !d.meansItem(matches[0])) {
		return d.onePage(ctx, func() error { return d.exampleFields(&d.item, d.Examples, d.start.Whole(), nil, d.details[1:]) })
	}
	found, err := d.search(ctx, matches)
	if err != nil {
		return err
	}
	d.listing = found.first
	d.turnPage(ctx)
	onListing := d.Examples
	if len(found.rest) > 0 {
		// What the item's own page shows is read there, where it is whole.
		page := d.get(ctx, found.link())
		onListing = d.missing(page.Whole(), d.Examples)
		d.details = []*learn.Page{page}
		d.sample(ctx)
		onPage := slices.DeleteFunc(slices.Clone(d.Examples), func(e Example) bool {
			return slices.ContainsFunc(onListing, func(listed Example) bool { return listed.Name == e.Name })
		})
		if err := d.exampleFields(&d.item, onPage, page.Whole(), nil, d.details[1:]); err != nil {
			return err
		}
	}
	return d.exampleFields(&d.list, onListing, found.listing.Items[found.item], &d.listing.Each, d.morePages())
}

// meansItem reports whether examples that are all in one item of a page about
// something else mean that item. One value may be there by chance.
func (d *drafter) meansItem(m match) bool {
	return len(d.Examples) > 1 && (m.link() != "" || len(m.listing.Items) >= 8) && d.mainType([]*learn.Page{d.start}, false) == nil
}

// A match is one item of a listing, and the examples that it does not show.
type match struct {
	listing *learn.Listing
	first   *learn.Listing // the same listing on the start page
	item    int
	rest    []Example
	inLink  bool // its URL has an example in it
}

func (m match) link() string { return m.listing.Links[m.item] }

// rank orders the items of all listings by how likely they are to be the one meant.
func (d *drafter) rank(listings []learn.Listing) []match {
	var matches []match
	for i := range listings {
		for item, region := range listings[i].Items {
			m := match{listing: &listings[i], first: &listings[i], item: item, rest: d.missing(region, d.Examples)}
			m.inLink = slices.ContainsFunc(m.rest, func(e Example) bool {
				slug := strings.ToLower(strings.ReplaceAll(e.Values[0], " ", "-"))
				return len(slug) > 3 && strings.Contains(strings.ToLower(m.link()), slug)
			})
			// The pages of a menu are searched only if there is nothing else, or a sign that one is meant.
			if i == 0 || listings[i].Main || m.inLink || len(m.rest) < len(d.Examples) {
				matches = append(matches, m)
			}
		}
	}
	unexplained := func(m match) int {
		if m.inLink {
			return 2*len(m.rest) - 1
		}
		return 2 * len(m.rest)
	}
	slices.SortStableFunc(matches, func(a, b match) int { return unexplained(a) - unexplained(b) })
	return matches
}

func isTitle(e Example) bool { return learn.Titles(e.Name) }

func (d *drafter) showsTitle(m match) bool {
	return slices.ContainsFunc(d.Examples, isTitle) && !slices.ContainsFunc(m.rest, isTitle)
}

// candidates gives the items in the order in which to search them, turning the
// listing's pages as needed. A title is looked for on those pages first, which
// takes one request for many items.
func (d *drafter) candidates(ctx context.Context, matches []match) iter.Seq[match] {
	return func(yield func(match) bool) {
		if len(matches) == 0 {
			return
		}
		first, page, turned := matches[0].first, d.start, 0
		turn := func() []match {
			if turned++; turned > maxTurned || slices.Contains(first.Links, learn.NextLink(page)) {
				return nil
			}
			next := d.get(ctx, learn.NextLink(page))
			if next == nil {
				return nil
			}
			page = next
			more := d.rank(slices.DeleteFunc(learn.Listings(page), func(l learn.Listing) bool { return l.Each != first.Each }))
			for i := range more {
				more[i].first = first
			}
			return more
		}
		for slices.ContainsFunc(d.Examples, isTitle) && !slices.ContainsFunc(matches, func(m match) bool { return m.inLink || d.showsTitle(m) }) {
			more := turn()
			if len(more) == 0 {
				break
			}
			if d.showsTitle(more[0]) {
				matches = append(more[:1:1], matches...)
			} else {
				matches = append(matches, more...)
			}
		}
		for ; len(matches) > 0; matches = turn() {
			for _, m := range matches {
				if !yield(m) {
					return
				}
			}
		}
	}
}

// search finds the item that, with its page, shows every example.
func (d *drafter) search(ctx context.Context, matches []match) (match, error) {
	closest, where := d.missing(d.start.Whole(), d.Examples), d.start
	searched, titled := map[*learn.Page]bool{}, false
	for m := range d.candidates(ctx, matches) {
		if len(m.rest) == 0 {
			return m, nil
		}
		page := d.get(ctx, m.link())
		if page == nil {
			continue
		}
		searched[page] = true
		missing := d.missing(page.Whole(), m.rest)
		if len(missing) == 0 {
			return m, nil
		}
		if len(missing) < len(closest) || len(missing) == len(closest) && len(m.rest) < len(d.Examples) && where == d.start {
			closest, where = missing, page
		}
		// Once the listing has shown an item's title, another page is not worth looking for.
		if titled = titled || d.showsTitle(m); len(d.fetched) > maxSearched || titled && len(searched) >= samples {
			break
		}
	}
	if len(searched) == 0 && d.failure != nil {
		return match{}, fmt.Errorf("the pages that the listing links to could not be read: %w", d.failure)
	}
	var names []string
	for _, e := range closest {
		names = append(names, fmt.Sprintf("%s=%q", e.Name, strings.Join(e.Values, ", ")))
	}
	also := ""
	if len(searched) > 0 {
		also = fmt.Sprintf(", nor with the other examples on any of the %d items' pages that were searched", len(searched))
	}
	if len(names) == 0 {
		return match{}, errors.New("the examples are on the page, but not in one item; take them all from the same one")
	}
	return match{}, fmt.Errorf("%s was not found on %s%s; copy each value as the page shows it, all from one item",
		strings.Join(names, ", "), where.URL, also)
}

// missing gives the examples that a region does not show.
func (d *drafter) missing(r learn.Region, examples []Example) []Example {
	return slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return len(d.readings(r, e)) > 0 })
}

// A reading is a field and the value that an example stands for in it.
type reading struct {
	field extract.Field
	want  extract.Value
}

// readings gives the ways in which a region shows an example, the likeliest first.
func (d *drafter) readings(r learn.Region, e Example) []reading {
	var found []reading
	for _, t := range learn.Types(e.Name, e.Values[0]) {
		f := extract.Field{Name: e.Name, Type: t, List: len(e.Values) > 1}
		for _, want := range d.learner.Readings(f, e.Values, d.start) {
			if d.learner.Shows(r, f, want) {
				found = append(found, reading{f, want})
			}
		}
	}
	return found
}

func (d *drafter) exampleFields(k *kind, examples []Example, r learn.Region, each *extract.Source, others []*learn.Page) error {
	for _, e := range examples {
		var tasks []learn.FieldTask
		for _, reading := range d.readings(r, e) {
			tasks = append(tasks, learn.FieldTask{Field: reading.field, Each: each, Others: others,
				Examples: []learn.Example{{Region: r, Want: reading.want}}})
		}
		f, why := d.learnField(tasks)
		if f == nil && len(e.Values) > 1 {
			return fmt.Errorf("field %q: %s; for a list, give every value that the item has, in the page's order", e.Name, why)
		}
		if f == nil {
			return fmt.Errorf("field %q: %s; give the values of another item as examples", e.Name, why)
		}
		k.addTried(f)
	}
	return nil
}
