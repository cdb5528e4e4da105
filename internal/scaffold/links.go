package scaffold

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
)

var errNoLinks = errors.New("no rule gives just the links of the listing's items; start from one item's page, and add the listing by hand")

// link adds the rules that lead from page to page.
func (d *drafter) link() error {
	if d.listing == nil {
		d.chain()
		return nil
	}
	if len(d.list.Fields) > 0 {
		d.list.Each = &d.listing.Each
	}
	if len(d.item.Fields) == 0 {
		d.list.Name = d.Kind
	}
	if d.second != nil {
		if source, ok := d.nextRule([]*learn.Page{d.start, d.second}); ok {
			d.list.addFollow(extract.Link{Source: source}, d.list.Name, "the next page")
		} else if rule, found := learn.MorePages(d.start); found {
			d.list.addFollow(rule, d.list.Name, "the next page, while the reply says that there is one")
		}
	}
	switch {
	case len(d.list.Fields) == 0:
		want := d.itemLinks()
		source, ok := usable(d.learner.Links(learn.LinkTask{Link: extract.Link{To: d.Kind}, Others: d.morePages(),
			Examples: []learn.LinkExample{{Page: d.start, Want: want}}}))
		if !ok {
			return errNoLinks
		}
		d.list.addFollow(extract.Link{Source: source}, d.Kind, fmt.Sprintf("%d links on the first page", len(want)))
		if d.second == nil && learn.NextLink(d.start) != "" && d.listsOnlySome(want) {
			d.chain()
		}
	case len(d.item.Fields) > 0:
		link, ok := d.itemLink()
		if !ok {
			return errNoLinks
		}
		d.list.Detail = &extract.Link{Source: link.Source, To: d.Kind}
	default:
		link, ok := d.itemLink()
		if ok && !slices.ContainsFunc(d.list.Fields, func(f extract.Field) bool {
			return f.Name == link.Name || f.Source == link.Source && f.Type == link.Type
		}) {
			link.Optional = link.found < link.rows
			d.list.addField(link.Field, "the item's own page")
		}
	}
	return nil
}

// usable gives the best rule. Links are only followed, so where two that are
// right differ on other pages, the sturdier will do.
func usable(r learn.Result) (extract.Source, bool) {
	for _, c := range []*learn.Candidate{r.Best, r.RunnerUp} {
		if c != nil && c.Evidence.Agreed() == c.Evidence.Known() {
			return c.Source, true
		}
	}
	return extract.Source{}, false
}

// nextRule learns the link from each of some pages to the one after it.
func (d *drafter) nextRule(pages []*learn.Page) (extract.Source, bool) {
	var task learn.LinkTask
	for _, page := range pages {
		example := learn.LinkExample{Page: page}
		if next := learn.NextLink(page); next != "" {
			example.Want = []string{next}
		}
		task.Examples = append(task.Examples, example)
	}
	if source, ok := usable(d.learner.Links(task)); ok {
		return source, true
	}
	task.Examples = task.Examples[:1]
	return usable(d.learner.Links(task))
}

// chain follows pages that each lead to the next, as the chapters of a manual do.
func (d *drafter) chain() {
	if len(d.details) < 2 {
		return
	}
	if source, ok := d.nextRule(d.details); ok {
		d.item.addFollow(extract.Link{Source: source}, d.Kind, "each page leads to the next")
	}
}

// listsOnlySome reports whether an item leads on to a page that the listing
// lacks, as a manual's contents name its chapters but not their sections.
func (d *drafter) listsOnlySome(links []string) bool {
	return slices.ContainsFunc(d.details, func(page *learn.Page) bool {
		next := learn.NextLink(page)
		return next != "" && page != d.fetched[links[len(links)-1]] && !slices.Contains(links, next)
	})
}

// itemLink learns the link from an item of the listing to its own page.
func (d *drafter) itemLink() (*tried, bool) {
	task := learn.FieldTask{Field: extract.Field{Name: "url", Type: extract.URL}, Each: &d.listing.Each, Others: d.morePages()}
	for i, url := range d.listing.Links {
		if url != "" {
			want := extract.Value{State: extract.Found, Text: url}
			task.Examples = append(task.Examples, learn.Example{Region: d.listing.Items[i], Want: want})
		}
	}
	source, ok := usable(d.learner.Field(task))
	if !ok {
		return nil, false
	}
	task.Field.Source = source
	return d.try(task.Field, task.Each, d.pagesOf(task.Each)), true
}
