package repair

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/store"
)

// A Memory is what a site's folder knows of its pages.
type Memory struct {
	halt  *gate.Halt // of the latest run, or nil
	leads map[string][]*lead
}

// A lead is a page worth fetching again, and what is known of it.
type lead struct {
	url           string // after redirects, as in its rows
	request       fetch.Request
	once          bool              // a POST that may not be repeated
	before, after *extract.Document // as saved while healthy, and at the halt
	rows          []extract.Row     // from the dataset
}

// How many more pages of a kind the dataset adds to those that were saved.
const (
	enoughKnown  = 12 // until this many are known in all
	perCondition = 2  // and until this many have each field, and as many lack it
	mostLeads    = 48
)

// Recall reads what a site's folder knows. If it holds no run, the error is fs.ErrNotExist.
func Recall(dir string, plan *sites.Plan) (*Memory, error) {
	report, err := crawler.LatestReport(dir)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(dir, plan.Datasets(), store.Options{})
	if err != nil {
		return nil, err
	}
	defer s.Close() //nolint:errcheck // nothing was written

	m := &Memory{leads: map[string][]*lead{}}
	if !report.Accepted {
		m.halt = report.Halt
	}
	before, after, err := crawler.SavedPages(s)
	if err != nil {
		return nil, err
	}
	for _, page := range before {
		if l := m.lead(page); l.before == nil || l.before.FetchedAt.Before(page.Document.FetchedAt) {
			l.before = &page.Document
		}
	}
	if m.halt != nil {
		for _, page := range after {
			m.lead(page).after = &page.Document
		}
	}
	witnesses, requests, err := crawler.Witnesses(s, plan)
	if err != nil {
		return nil, err
	}
	for _, table := range plan.Rules.Tables() {
		if !table.Written() || posted(plan, table.Kind) {
			continue
		}
		trusted := map[string]fetch.Request{}
		for i, w := range witnesses {
			if w.Kind == table.Kind {
				trusted[w.URL] = requests[i]
			}
		}
		if err := m.addDataset(s, plan, table, trusted); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *Memory) lead(page crawler.SavedPage) *lead {
	for _, l := range m.leads[page.Kind] {
		if l.url == page.Document.URL && l.request.Body == page.Request.Body {
			return l
		}
	}
	l := &lead{url: page.Document.URL, request: page.Request, once: !page.Repeatable}
	m.leads[page.Kind] = append(m.leads[page.Kind], l)
	return l
}

// posted reports whether a kind's pages are replies to POSTs, which a row's URL does not tell apart.
func posted(plan *sites.Plan, kind string) bool {
	return slices.ContainsFunc(plan.Site.Start, func(s sites.Start) bool {
		return cmp.Or(s.To, plan.StartKind) == kind && (s.Body != "" || s.Method == "POST")
	})
}

// A pick is a page of the dataset, ranked: the gate's witnesses, then the most
// recently seen, and among those a fixed scatter over the site.
type pick struct {
	url     string
	witness bool
	day     time.Time
	scatter uint64
}

func (p pick) compare(q pick) int {
	if p.witness != q.witness {
		if p.witness {
			return -1
		}
		return 1
	}
	return cmp.Or(q.day.Compare(p.day), cmp.Compare(p.scatter, q.scatter))
}

// conditions names what a row is an example of. A rule is proven only by rows
// that have its field, rows that lack it and, for a yes or no, both answers.
func conditions(table *extract.Table, row *extract.Row) []string {
	all := []string{anyRow}
	for i, column := range table.Columns {
		condition := fmt.Sprint(i, row.Values[i].Null())
		if column.Type == extract.Bool {
			condition += row.Values[i].Text
		}
		all = append(all, condition)
	}
	return all
}

const anyRow = ""

func quota(condition string) int {
	if condition == anyRow {
		return enoughKnown
	}
	return perCondition
}

func (m *Memory) addDataset(s *store.Store, plan *sites.Plan, table *extract.Table, witnesses map[string]fetch.Request) error {
	leads := map[string]*lead{}
	for _, l := range m.leads[table.Kind] {
		leads[l.url] = l
	}
	best, have := map[string][]pick{}, map[string]int{}
	err := latest(s, table.Kind, func(v *store.Version) {
		_, witness := witnesses[v.URL]
		p := pick{v.URL, witness, v.LastSeen.Truncate(24 * time.Hour), xxh3.HashString(v.URL)}
		for _, condition := range conditions(table, &v.Row) {
			if leads[v.URL] != nil {
				have[condition]++
				continue
			}
			picks := best[condition]
			if at, found := slices.BinarySearchFunc(picks, p, pick.compare); !found && at < quota(condition) && plan.InScope(v.URL) {
				best[condition] = slices.Insert(picks, at, p)[:min(len(picks)+1, quota(condition))]
			}
		}
	})
	if err != nil {
		return err
	}
	for _, condition := range slices.Sorted(maps.Keys(best)) {
		picks := best[condition]
		for _, p := range picks[:min(len(picks), max(0, quota(condition)-have[condition]))] {
			if leads[p.url] == nil && len(leads) < mostLeads {
				l := &lead{url: p.url, request: witnesses[p.url]}
				l.request.URL = cmp.Or(l.request.URL, p.url)
				leads[p.url], m.leads[table.Kind] = l, append(m.leads[table.Kind], l)
			}
		}
	}
	return m.addRows(s, table.Kind, leads)
}

// addRows gives each lead the rows that its page had when it was last seen.
func (m *Memory) addRows(s *store.Store, kind string, leads map[string]*lead) error {
	type sighting struct {
		run string
		at  time.Time
	}
	last := map[string]sighting{}
	return latest(s, kind, func(v *store.Version) {
		l, seen := leads[v.URL], last[v.URL]
		switch {
		case l == nil:
		case v.LastRun == seen.run:
			l.rows = append(l.rows, v.Row)
		case v.LastSeen.After(seen.at):
			l.rows, last[v.URL] = []extract.Row{v.Row}, sighting{v.LastRun, v.LastSeen}
		}
	})
}

func latest(s *store.Store, kind string, visit func(*store.Version)) error {
	return s.Versions(kind, func(v *store.Version) error {
		if v.Latest {
			visit(v)
		}
		return nil
	})
}

// fetch gives the page as it is now or, failing that, as it was at the halt.
func (l *lead) fetch(ctx context.Context, getter Getter, kind string) (extract.Document, error) {
	var document extract.Document
	err := fmt.Errorf("%s: a POST is sent again only if its start has repeat: true", l.url)
	if !l.once {
		request := l.request
		request.Fresh = true
		document, err = getter.Get(ctx, kind, request)
	}
	if err != nil && l.after != nil {
		return *l.after, nil
	}
	return document, err
}
