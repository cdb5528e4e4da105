package sites

import (
	"cmp"
	"os"
	"strings"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
)

// NewClient returns an HTTP client that knows the site's origins and secrets.
// The caller closes it.
func (p *Plan) NewClient() (*fetch.Client, error) {
	var requests []fetch.Request
	for _, start := range p.Site.Start {
		requests = append(requests, fetch.Request{URL: start.URL, Body: start.Body, Headers: start.Headers})
	}
	for _, sitemap := range p.Site.Sitemaps {
		requests = append(requests, fetch.Request{URL: sitemap.URL})
	}
	for _, url := range p.telling() {
		requests = append(requests, fetch.Request{URL: url})
	}
	o, env := p.Fetch, p.options.Env
	if p.options.NoSecrets { // the client only conceals requests
		o.Login, o.Proxies, o.Via, env = nil, nil, nil, withStandIns(env)
	}
	return fetch.New(o, fetch.Site{Starts: requests, Env: env})
}

// withStandIns gives each variable that is not set a value of its own, so that
// two accounts on one origin stay two.
func withStandIns(env fetch.Env) fetch.Env {
	if env == nil {
		env = os.LookupEnv
	}
	return func(name string) (string, bool) {
		value, _ := env(name)
		return cmp.Or(value, "~unset."+name+"~"), true
	}
}

// telling returns those of the given start URLs that name a new origin or a
// variable. They stand for all the others, which may be millions.
func (p *Plan) telling() []string {
	var urls []string
	seen := map[string]bool{}
	for _, url := range p.given {
		scheme, rest, _ := strings.Cut(url, "://")
		host, _, _ := strings.Cut(rest, "/")
		news := scheme + "://" + host + strings.Join(variable.FindAllString(rest, -1), "")
		if !seen[news] {
			seen[news] = true
			urls = append(urls, url)
		}
	}
	return urls
}
