// Package browser fetches pages that JavaScript draws, with headless Chromium.
//
// The browser has no network of its own. A [fetch.Client] makes each request
// for it, so secrets, cookies, logins, proxies and limits work as they do
// without one. A page that leads elsewhere comes back as a redirect, for the
// crawler to judge. A page that could not be brought to its end is an error,
// never a short page.
//
// Images, fonts, media, frames, workers and WebSockets are not loaded.
package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/sites"
)

// options is what rendering needs to know of a site.
type options struct {
	encoding string // the site's override, or ""
	inScope  func(url string) bool
}

// A fetcher renders the requests that ask for it, and passes on the rest.
type fetcher struct {
	*fetch.Client
	options
	tabs    *pool
	network *relay
}

// Wrap is a crawler.FetcherFunc. It puts a browser in front of the client if
// the site renders any page, unless a scraping API does that. It starts the
// browser at once, so that one that does not run is not taken for a site that is down.
func Wrap(client *fetch.Client, plan *sites.Plan) (fetch.Fetcher, error) {
	renders := slices.ContainsFunc(plan.Site.Pages, func(p sites.Page) bool { return plan.Render(p.Name).On() })
	if !renders || plan.Fetch.Via != nil {
		return client, nil
	}
	f, err := newFetcher(client, options{encoding: plan.Site.Encoding, inScope: plan.InScope})
	if err != nil {
		return nil, err
	}
	if err := f.tabs.start(context.Background()); err != nil {
		return nil, fmt.Errorf("cannot use %s (GATECRAWL_BROWSER can name another): %w", f.tabs.program, err)
	}
	return f, nil
}

func newFetcher(client *fetch.Client, o options) (*fetcher, error) {
	program, err := findProgram()
	if err != nil {
		return nil, err
	}
	return &fetcher{Client: client, options: o, tabs: newPool(program, client.Options()), network: newRelay(client, o.inScope)}, nil
}

// Close ends the browser, and closes the client.
func (f *fetcher) Close() error {
	f.tabs.close()
	return f.Client.Close()
}

// Fetch gets the document first. Redirects, errors and JSON need no browser.
func (f *fetcher) Fetch(ctx context.Context, r fetch.Request) (*fetch.Response, error) {
	how := r.Render
	r.Render = nil
	if !how.On() {
		return f.Client.Fetch(ctx, r)
	}
	if cookies := f.network.scriptMade(r.URL); cookies != "" {
		headers := map[string]string{"Cookie": cookies}
		maps.Copy(headers, r.Headers)
		r.Headers = headers
	}
	document, err := f.Client.Fetch(ctx, r)
	if err != nil || document.Status/100 != 2 || !isHTML(document) {
		return document, err
	}
	defer document.Release()
	text, err := clean.Decode(document.Body, document.Header.Get("Content-Type"), f.encoding)
	if err != nil {
		return nil, &fetch.Error{Cause: fetch.BadEncoding, Message: err.Error()}
	}
	header := document.Header.Clone()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Del("Content-Disposition")
	res := &fetch.Response{URL: r.URL, Status: document.Status, Header: header, Body: text, FetchedAt: document.FetchedAt, Age: document.Age}

	tab, err := f.tabs.take(ctx)
	if err == nil {
		res, err = newVisit(f, how, r.Fresh, res).run(ctx, tab)
		f.tabs.give(tab, err == nil)
	}
	if _, known := errors.AsType[*fetch.Error](err); err == nil || known {
		return res, err
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, &fetch.Error{Cause: fetch.Browser, Message: "the browser failed: " + err.Error()}
}

func isHTML(res *fetch.Response) bool {
	contentType := res.Header.Get("Content-Type")
	if contentType == "" {
		contentType = http.DetectContentType(res.Body)
	}
	return len(res.Body) > 0 && strings.Contains(strings.ToLower(contentType), "html")
}
