package extract

import (
	"fmt"
	"time"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/structured"
)

// A reading is the state of reading one document.
type reading struct {
	url  string
	now  time.Time
	xml  bool
	page scope

	structured *structured.Page // nil if the page has none
	baseTags   []*html.Node
	base       *clean.Base
	once       map[*source]matches // what the rows' sources found in the whole page
	firstRow   []Value
	err        error // an XPath that could not be evaluated
}

// Extract applies a kind's rules to a document. The error says why the
// document cannot be read at all: it is an image, say, or broken JSON.
func (r *Rules) Extract(kind string, d Document) (Page, error) {
	k := r.kinds[kind]
	if k == nil {
		return Page{}, fmt.Errorf("unknown page kind %q", kind)
	}
	content, err := r.parse(&d, k.reach.plan)
	if err != nil {
		return Page{}, err
	}
	rd := k.newReading(&d, content)
	page := Page{Pruned: content.pruned}
	if len(k.follow) > 0 {
		page.Links, page.Follow = make([][]string, len(k.follow)), make([]Origin, len(k.follow))
	}
	for i, rule := range k.follow {
		page.Links[i], page.Follow[i] = rd.links(rule, &rd.page, false)
	}
	switch {
	case len(k.fields) == 0:
	case k.each == nil:
		page.Rows = []Row{rd.row(k, &rd.page, make([]Value, len(k.fields)), d.Carried)}
		rd.compare(k.fields, page.Rows[0].Values)
	default:
		page.Rows, page.Each = rd.rows(k, d.Carried)
	}
	if rd.err != nil {
		return Page{}, rd.err
	}
	return page, nil
}

func (k *kind) newReading(d *Document, content parsed) *reading {
	rd := &reading{url: d.URL, now: d.FetchedAt, xml: content.xml}
	if content.root == nil {
		rd.page.match = match{text: content.json, form: composite}
		return rd
	}
	rd.page = scope{match: match{node: content.root}, css: k.reach.page.Match(content.root)}
	rd.baseTags = rd.page.css[k.reach.baseSlot]
	if slot := k.reach.structuredSlot; slot >= 0 {
		rd.structured = structured.NewPage(d.URL, rd.page.css[slot:])
	}
	return rd
}

func (rd *reading) rows(k *kind, carried map[string]Value) ([]Row, Origin) {
	items := rd.items(k.each)
	count, width := items.len(), len(k.fields)
	if count == 0 {
		return nil, Origin{}
	}
	rd.once = map[*source]matches{}
	rows, values := make([]Row, count), make([]Value, count*width)
	var in scope
	for i := range rows {
		in = scope{match: items.at(i)}
		if k.reach.row != nil && in.form == element {
			in.css = k.reach.row.Match(in.node)
		}
		rows[i] = rd.row(k, &in, values[i*width:(i+1)*width:(i+1)*width], carried)
		rd.firstRow = rows[0].Values
	}
	return rows, k.each.describe(items.at(0).node, count)
}

func (rd *reading) row(k *kind, in *scope, values []Value, carried map[string]Value) Row {
	row := Row{Values: values, URL: rd.url, FetchedAt: rd.now}
	for i, f := range k.fields {
		v := &values[i]
		switch {
		case f == nil:
		case f.ofPage && rd.firstRow != nil:
			*v = rd.firstRow[i]
		default:
			rd.value(f, in, v)
		}
		if k.shared[i] && v.State == Missing {
			listed := carried[k.table.Columns[i].Name]
			switch {
			case f == nil:
				*v = listed
			case listed.State == Found:
				*v = listed
				v.Origin, v.Volatile = Origin{Source: len(f.sources)}, listed.Volatile || f.Volatile
			}
		}
	}
	if k.detail != nil {
		if urls, _ := rd.links(k.detail, in, true); len(urls) > 0 {
			row.Detail = urls[0]
		}
	}
	return row
}

// resolve makes a reference absolute, from the page's base element if it has one.
func (rd *reading) resolve(ref string) (string, error) {
	if rd.base == nil {
		// A saved page or a file's row has no address, and takes absolute URLs only.
		base, _ := clean.NewBase(rd.url)
		if len(rd.baseTags) > 0 {
			href, _ := structured.Attr(rd.baseTags[0], "href")
			if absolute, err := base.Resolve(href); err == nil {
				base, _ = clean.NewBase(absolute)
			}
		}
		rd.base = &base
	}
	return rd.base.Resolve(ref)
}
