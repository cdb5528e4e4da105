package main

import (
	"github.com/gatecrawl/gatecrawl/crawler/browser"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/sites"
)

// newFetcher is how every command fetches pages.
func newFetcher(client *fetch.Client, plan *sites.Plan) (fetch.Fetcher, error) {
	return browser.Wrap(client, plan)
}
