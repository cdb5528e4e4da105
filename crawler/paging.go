package crawler

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
)

// turnPage queues a page's own request again, with the parameter that each
// link sets. Counting ends at a page that repeats the one before it, as many
// sites answer every number past the last.
func (r *run) turnPage(e *entry, rule *extract.Follow, links []string, task Task) error {
	var content uint64
	if rule.Step > 0 {
		identity := e.job.queued.identity()
		before := r.turned[identity]
		delete(r.turned, identity)
		if content = contentOf(&e.result.Found, r.plan.Rules.Table(e.kind)); content != 0 && content == before {
			return nil
		}
	}
	asked := &e.job.task
	for _, link := range links {
		url, body, ok := rule.Turn(asked.Request.URL, asked.Request.Body, link)
		if !ok {
			return fmt.Errorf("the parameter %s cannot be set in the body that is sent to %s; check param and step", rule.Param, e.url)
		}
		task.Request, task.Repeat = fetch.Request{URL: url, Method: asked.Request.Method, Body: body, Headers: asked.Request.Headers}, asked.Repeat
		added, err := r.follow(&e.job.queued, task)
		if err != nil {
			return err
		}
		if added && content != 0 {
			r.turned[task.identity()] = content
		}
	}
	return nil
}

// contentOf hashes a page's rows and its links to other kinds. It is 0 if there are none.
func contentOf(p *extract.Page, table *extract.Table) (sum uint64) {
	add := func(s string) { sum = xxh3.HashStringSeed(s, sum+1) }
	for _, row := range p.Rows {
		add(row.Detail)
		for i := range row.Values {
			if v := &row.Values[i]; !v.Volatile {
				add(v.Raw)
			}
		}
	}
	for i, links := range p.Links {
		if table.Follow[i].To != table.Kind && len(links) > 0 {
			add(strings.Join(links, " "))
		}
	}
	return sum
}
