package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
)

// A tried field is one with what it gave on the pages at hand.
type tried struct {
	extract.Field
	rows, found, invalid int
	values               []string // the different ones
	first                string
}

func (d *drafter) try(f extract.Field, each *extract.Source, pages []*learn.Page) *tried {
	t := &tried{Field: f}
	for _, page := range pages {
		for _, row := range d.learner.Values(page, each, []extract.Field{f}) {
			t.rows++
			switch v := row.Values[0]; v.State {
			case extract.Invalid:
				t.invalid++
			case extract.Found:
				t.found++
				text := cmp.Or(v.Text, strings.Join(v.Items, ", "))
				if t.first = cmp.Or(t.first, text); !slices.Contains(t.values, text) {
					t.values = append(t.values, text)
				}
			}
		}
	}
	return t
}

// note is the comment on a field's line.
func (t *tried) note() string {
	note := "such as " + show(t.Type, t.first, 40)
	if t.found < t.rows {
		note += fmt.Sprintf("; found in %d of %d", t.found, t.rows)
	}
	return note
}

// pagesOf gives the pages at hand that are read with an each rule, or without.
func (d *drafter) pagesOf(each *extract.Source) []*learn.Page {
	if each == nil {
		return d.details
	}
	return append([]*learn.Page{d.start}, d.morePages()...)
}

// learnField takes the first of some readings of one field that has a rule,
// and a type that suits the other pages too. Else it says why there is none.
func (d *drafter) learnField(tasks []learn.FieldTask) (f *tried, why string) {
	for _, task := range tasks {
		result := d.learner.Field(task)
		if result.Best == nil {
			if result.RunnerUp != nil && why == "" {
				return nil, result.Declined // another type would only hide the doubt
			}
			continue
		}
		task.Field.Source = result.Best.Source
		if code := result.Best.Currency; code != "" {
			task.Field.Currency = &extract.Source{CSS: code}
		}
		f = d.try(task.Field, task.Each, d.pagesOf(task.Each))
		// A price is still a price if a few items say "Sold out" in its place.
		if f.invalid == 0 || f.Type == extract.Price && f.invalid < f.found {
			break
		}
		why = "its type does not suit every page"
	}
	if f != nil && tasks[0].Each == nil && f.CSS != "h1" && learn.Titles(f.Name) {
		// Where the title element says just the same, it is the one that every page has.
		head := f.Field
		head.Source = extract.Source{CSS: "title"}
		if t := d.try(head, nil, d.details); t.rows > 1 && slices.Equal(t.values, f.values) {
			f = t
		}
	}
	if f != nil && f.Type == extract.Price && f.Name == "price" && f.found+f.invalid < f.rows {
		f = d.withSalePrice(f, tasks[0].Each)
	}
	if f != nil && f.invalid > 0 {
		f.OnInvalid = "warn"
	}
	return f, cmp.Or(why, "no rule gives just that value")
}

// withSalePrice extends a price to the rows that show it in other markup, as
// those on sale often do: by a rule that serves all rows, or by a fallback that serves only those.
func (d *drafter) withSalePrice(f *tried, each *extract.Source) *tried {
	pages := d.pagesOf(each)
	for _, task := range d.missedPrice(f.Field, each) {
		best := d.learner.Field(task).Best
		if best == nil || task.Field.Type != extract.Price {
			continue
		}
		other, both := f.Field, f.Field
		other.Source, both.Or = best.Source, []extract.Source{best.Source}
		alone := d.try(other, each, pages)
		lost := func(value string) bool { return !slices.Contains(alone.values, value) }
		if alone.found > f.found && alone.invalid == 0 && !slices.ContainsFunc(f.values, lost) {
			return alone
		}
		if t := d.try(both, each, pages); t.found == f.found+alone.found {
			return t
		}
	}
	return f
}

// missedPrice gives the ways to read the first price that a row shows and f does not find.
func (d *drafter) missedPrice(f extract.Field, each *extract.Source) []learn.FieldTask {
	for _, page := range d.pagesOf(each) {
		regions := page.Rows(each)
		for i, row := range d.learner.Values(page, each, []extract.Field{f}) {
			if row.Values[0].State != extract.Missing || i >= len(regions) {
				continue
			}
			for _, sighting := range learn.Survey(regions[i]) {
				if sighting.Name == f.Name {
					return d.tasks(sighting, regions[i], each)
				}
			}
		}
	}
	return nil
}

// tasks gives the ways to read a value that a region names, the likeliest first.
func (d *drafter) tasks(sighting learn.Sighting, region learn.Region, each *extract.Source) []learn.FieldTask {
	others := slices.DeleteFunc(slices.Clone(d.pagesOf(each)), func(p *learn.Page) bool { return p == region.Page() })
	var tasks []learn.FieldTask
	for _, t := range sighting.Types() {
		f := extract.Field{Name: sighting.Name, Type: t}
		for _, want := range d.learner.Readings(f, []string{sighting.Text}, region.Page()) {
			tasks = append(tasks, learn.FieldTask{Field: f, Each: each, Others: others, Examples: []learn.Example{sighting.Example(want)}})
		}
	}
	return tasks
}

// maxFields bounds the fields that are taken without being asked for.
const maxFields = 16

// surveyFields adds the values that the regions name, if most of them have one and they differ.
// Given some names, it adds only those.
func (d *drafter) surveyFields(k *kind, regions []learn.Region, each *extract.Source, only ...string) {
	seen := map[string]bool{}
	var kept []*tried
	for _, region := range regions[:min(len(regions), samples)] {
		for _, sighting := range learn.Survey(region) {
			if seen[sighting.Name] || len(kept) == maxFields || len(seen) == 3*maxFields || strings.HasSuffix(sighting.Name, "_currency") ||
				len(only) > 0 && !slices.Contains(only, sighting.Name) {
				continue
			}
			seen[sighting.Name] = true
			f, _ := d.learnField(d.tasks(sighting, region, each))
			if f == nil || f.found*2 < f.rows || f.found > 1 && len(f.values) == 1 && f.Type != extract.Bool ||
				slices.ContainsFunc(kept, func(other *tried) bool { return other.Source == f.Source }) {
				continue
			}
			kept = append(kept, f)
			k.addTried(f)
		}
	}
}

// addTried adds a field. It is required only if a row is of no use without it,
// since the few pages at hand cannot show that all have it.
func (k *kind) addTried(f *tried) {
	f.Optional = f.found < f.rows || len(k.Fields) > 0 && f.Name != "title" && f.Name != "price"
	k.addField(f.Field, f.note())
}

// A schemaType is a schema.org type, and the fields that are worth having of it.
type schemaType struct {
	name   string
	prose  bool // sites put it on pages of every kind, listings too
	fields []schemaField
}

type schemaField struct {
	name, path string
	typ        extract.Type
}

var schemaTypes = []schemaType{
	{name: "Product", fields: []schemaField{{"title", "name", ""}, {"sku", "sku", ""}, {"gtin", "gtin13", ""}, {"brand", "brand", ""},
		{"price", "offers.price", extract.Price}, {"in_stock", "offers.availability", extract.Bool}}},
	{name: "Book", fields: []schemaField{{"title", "name", ""}, {"isbn", "isbn", ""}, {"author", "author", ""}, {"price", "offers.price", extract.Price}}},
	{name: "Recipe", fields: []schemaField{{"title", "name", ""}, {"author", "author", ""}, {"total_time", "totalTime", ""}, {"yield", "recipeYield", ""}}},
	{name: "JobPosting", fields: []schemaField{{"title", "title", ""}, {"company", "hiringOrganization", ""},
		{"location", "jobLocation.address.addressLocality", ""}, {"posted", "datePosted", extract.Date}}},
	{name: "Event", fields: []schemaField{{"title", "name", ""}, {"starts", "startDate", extract.DateTime}, {"location", "location", ""},
		{"price", "offers.price", extract.Price}}},
	{name: "Movie", fields: []schemaField{{"title", "name", ""}, {"director", "director", ""}, {"published", "datePublished", extract.Date}}},
	{name: "Article", prose: true, fields: []schemaField{{"title", "headline", ""}, {"author", "author", ""}, {"published", "datePublished", extract.DateTime}}},
}

// anyTypeFields follow the fields of each type.
var anyTypeFields = []schemaField{
	{"rating", "aggregateRating.ratingValue", extract.Number}, {"description", "description", ""}, {"image", "image", extract.URL},
}

func (t *schemaType) field(f schemaField) extract.Field {
	return extract.Field{Name: f.name, Type: f.typ, Source: extract.Source{Structured: t.name + "." + f.path}}
}

// mainType gives the type of the thing that most of the pages describe, or nil.
func (d *drafter) mainType(pages []*learn.Page, prose bool) *schemaType {
	for i, t := range schemaTypes {
		if title := d.try(t.field(t.fields[0]), nil, pages); title.found*2 > len(pages) && (prose || !t.prose) {
			return &schemaTypes[i]
		}
	}
	return nil
}

// structuredFields adds what the items' pages say of themselves in structured
// data, and reports whether they do. What that leaves out is looked for in the markup.
func (d *drafter) structuredFields() bool {
	t := d.mainType(d.details, true)
	if t == nil {
		return false
	}
	var lacking []string
	for _, known := range slices.Concat(t.fields, anyTypeFields) {
		if f := d.try(t.field(known), nil, d.details); f.found > 0 && f.invalid == 0 {
			d.item.addTried(f)
		} else {
			lacking = append(lacking, known.name)
		}
	}
	if len(lacking) > 0 {
		d.surveyFields(&d.item, d.detailRegions(), nil, lacking...)
	}
	return true
}

// chooseKey takes as key a field whose name and values say that it identifies a row.
func (d *drafter) chooseKey() {
	k, each := &d.item, (*extract.Source)(nil)
	if len(d.item.Fields) == 0 {
		k, each = &d.list, d.list.Each
	}
	for _, identifies := range []func(string) bool{learn.Identifies, func(name string) bool { return name == "url" && each != nil }} {
		for i, f := range k.Fields {
			if !identifies(f.Name) || f.List {
				continue
			}
			if t := d.try(f, each, d.pagesOf(each)); len(t.values) == t.rows {
				k.Key, k.Fields[i].Optional = []string{f.Name}, false
				return
			}
		}
	}
}
