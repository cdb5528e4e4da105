package crawler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

// A FetcherFunc puts something in front of a site's HTTP client, such as a
// browser, or in its place, such as an archive. Closing what it returns must
// close the client. A nil FetcherFunc uses the client as it is.
type FetcherFunc func(client *fetch.Client, plan *sites.Plan) (fetch.Fetcher, error)

// Local is the Visitor that works in this process.
type Local struct {
	plan    *sites.Plan
	fetcher fetch.Fetcher
	parsers chan struct{} // more parses at once than cores only cost memory
}

// NewLocal returns a Visitor for a site. The caller closes it.
func NewLocal(plan *sites.Plan, wrap FetcherFunc) (*Local, error) {
	client, err := plan.NewClient()
	if err != nil {
		return nil, err
	}
	l := &Local{plan: plan, fetcher: client, parsers: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
	if wrap != nil {
		if l.fetcher, err = wrap(client, plan); err != nil {
			return nil, errors.Join(err, client.Close())
		}
	}
	return l, nil
}

// Close releases connections, and any browser.
func (l *Local) Close() error { return l.fetcher.Close() }

// conceal makes a request that a user wrote fit to send, and safe to store.
func (l *Local) conceal(request fetch.Request) fetch.Request {
	request = l.fetcher.Conceal(request)
	if base, err := clean.NewBase(request.URL); err == nil {
		if url, err := base.Resolve(request.URL); err == nil {
			request.URL = withoutFragment(url)
		}
	}
	return request
}

// Visit implements Visitor.
func (l *Local) Visit(ctx context.Context, t *Task) (*Result, error) {
	response, err := l.fetcher.Fetch(ctx, t.Request)
	if failure, ok := errors.AsType[*fetch.Error](err); ok {
		return unanswered(t.Request.URL, failure), nil
	} else if err != nil {
		return nil, err
	}
	defer response.Release()

	r := &Result{
		URL: t.Request.URL, FetchedAt: response.FetchedAt, Status: response.Status, Outcome: gate.Read,
		Paid: response.Paid, Location: response.Location, Age: response.Age, RetryAfter: response.RetryAfter,
	}
	if t.Keep {
		r.ContentType, r.Body = response.Header.Get("Content-Type"), bytes.Clone(response.Body)
	}
	if r.Location != "" {
		return r, nil
	}
	if outcome, temporary := classify(r.Status); outcome != gate.Read {
		if r.Look, r.Temporary = gate.Inspect(r.Status, response.Body), temporary; r.Look.Challenge {
			outcome = gate.Refused
		}
		return r.fail(outcome, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.Status, http.StatusText(r.Status)))), nil
	}

	l.parsers <- struct{}{}
	defer func() { <-l.parsers }()
	switch t.Role {
	case RolePage:
		l.readPage(t, response, r)
	case RoleSitemap:
		readSitemap(t, response.Body, r)
	}
	return r, nil
}

func unanswered(url string, failure *fetch.Error) *Result {
	outcome := gate.Unreadable
	switch {
	case failure.Cause == fetch.LoginFailed:
		outcome = gate.LoggedOut
	case failure.Temporary(), failure.Cause == fetch.Certificate, failure.Cause == fetch.Account:
		outcome = gate.Down
	}
	r := unsent(url, outcome, failure.Message)
	r.Temporary, r.Paid = failure.Temporary(), failure.Paid
	return r
}

// classify says what a status means for a page, and whether to try again.
func classify(status int) (outcome gate.Outcome, temporary bool) {
	switch status {
	case http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNonAuthoritativeInfo:
		return gate.Read, false
	case http.StatusNotFound, http.StatusGone:
		return gate.Gone, false
	case http.StatusTooManyRequests:
		return gate.Refused, true
	case http.StatusRequestTimeout, http.StatusTooEarly:
		return gate.Down, true
	}
	switch status / 100 {
	case 2, 3: // no content, part of it, or a redirect to nowhere
		return gate.Unreadable, false
	case 5:
		return gate.Down, true
	}
	return gate.Refused, false
}

func (l *Local) readPage(t *Task, response *fetch.Response, r *Result) {
	document := extract.Document{
		URL: r.URL, ContentType: response.Header.Get("Content-Type"), Body: response.Body,
		FetchedAt: r.FetchedAt, Carried: t.Carried, FullParse: t.Parse == ParseFull,
	}
	err := l.apply(t.Kind, document, r)
	// Nothing is rejected on a pruned parse alone.
	if err == nil && r.Found.Pruned && (t.Parse == ParseChecked || r.troubled() || t.Expect != 0 && t.Expect != digest(&r.Found)) {
		pruned := r.Found
		document.FullParse = true
		err = l.apply(t.Kind, document, r)
		r.Misread = err == nil && !pruned.Same(&r.Found)
	}
	if err != nil {
		r.Found, r.Errors = extract.Page{}, nil
		r.fail(gate.Unreadable, err.Error())
	}
	if err != nil || r.troubled() || r.sparse() {
		r.Look = gate.Inspect(r.Status, response.Body)
	}
	if r.Look.Challenge {
		r.Found, r.Errors = extract.Page{}, nil
		r.fail(gate.Refused, fmt.Sprintf("a challenge or denial page, titled %q", r.Look.Title))
	}
}

// apply runs the rules and checks the rows.
func (l *Local) apply(kind string, document extract.Document, r *Result) (err error) {
	if r.Found, err = l.plan.Rules.Extract(kind, document); err != nil {
		return err
	}
	r.Errors = make([][]gate.Error, len(r.Found.Rows))
	for i := range r.Found.Rows {
		row := &r.Found.Rows[i]
		r.Errors[i] = l.plan.Validator.Check(kind, row)
		if row.Detail != "" && !l.plan.InScope(row.Detail) {
			r.Errors[i] = append(r.Errors[i], detailError(row.Detail, "the page is outside the site's hosts"))
		}
	}
	return nil
}

// detailError rejects a row that its detail page cannot complete.
func detailError(url, why string) gate.Error {
	return gate.Error{Field: gate.DetailRule, Rule: "detail", Value: url, Message: "the row's detail page was not read: " + why}
}

// troubled reports whether a page gave a rejected row, or nothing at all.
func (r *Result) troubled() bool {
	if len(r.Found.Rows) == 0 {
		return !slices.ContainsFunc(r.Found.Links, func(links []string) bool { return len(links) > 0 })
	}
	return slices.ContainsFunc(r.Errors, func(errs []gate.Error) bool { return len(errs) > 0 })
}

// sparse reports whether a page's one row has a single value out of many, as
// a block page with a heading gives when all fields are optional.
func (r *Result) sparse() bool {
	return len(r.Found.Rows) == 1 && len(r.Found.Rows[0].Values) > 2 && valuesFound(&r.Found.Rows[0]) <= 1
}

// blank reports whether a page gave the rules no more than an error page would.
func (r *Result) blank() bool {
	rows := r.Found.Rows
	return r.Outcome == gate.Read && (r.sparse() || r.troubled() && (len(rows) == 0 || len(rows) == 1 && valuesFound(&rows[0]) <= 1))
}

func valuesFound(row *extract.Row) (found int) {
	for i := range row.Values {
		if row.Values[i].State == extract.Found {
			found++
		}
	}
	return found
}

func readSitemap(t *Task, body []byte, r *Result) {
	pattern, patternErr := regexp.Compile(t.Pattern)
	base, baseErr := clean.NewBase(r.URL)
	if err := errors.Join(patternErr, baseErr); err != nil {
		r.fail(gate.Unreadable, err.Error())
		return
	}
	resolve := func(refs []string, wanted func(string) bool) []string {
		urls := refs[:0]
		for _, ref := range refs {
			if url, err := base.Resolve(ref); err == nil && wanted(url) {
				urls = append(urls, url)
			}
		}
		return urls
	}
	// A sitemap that breaks off fails, but the pages before the break count.
	pages, sitemaps, err := extract.Sitemap(body)
	r.Found.Links = [][]string{resolve(pages, pattern.MatchString)}
	r.Sitemaps = resolve(sitemaps, func(string) bool { return true })
	if err != nil {
		r.fail(gate.Unreadable, err.Error())
	}
}
