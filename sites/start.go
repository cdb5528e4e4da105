package sites

import (
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
)

// A PlannedSitemap is a checked Sitemap.
type PlannedSitemap struct {
	URL, To string
	Pattern *regexp.Regexp // nil takes every page
}

type plannedStart struct {
	Start
	url, body template
}

// Starts yields each request that the crawl begins with, with its ranges
// expanded and its To and Method filled in. It may still hold secrets.
func (p *Plan) Starts() iter.Seq[Start] {
	return func(yield func(Start) bool) {
		if !p.GivenStarts {
			for _, planned := range p.starts {
				if !planned.expand(yield) {
					return
				}
			}
			return
		}
		planned := p.starts[0]
		for _, url := range p.given {
			planned.url, _ = parseTemplate(url) // it has been checked
			if !planned.expand(yield) {
				return
			}
		}
	}
}

func (p plannedStart) expand(yield func(Start) bool) (more bool) {
	start := p.Start
	for start.URL = range p.url.all() {
		for start.Body = range p.body.all() {
			if !yield(start) {
				return false
			}
		}
	}
	return true
}

func (c *compiler) starts() {
	s, o, plan := c.site, c.options, c.plan
	plan.StartKind = s.startKind()
	for i, start := range s.Start {
		plan.starts = append(plan.starts, c.start(start, at("start", strconv.Itoa(i))))
	}
	for i, sitemap := range s.Sitemaps {
		plan.Sitemaps = append(plan.Sitemaps, c.sitemap(sitemap, at("sitemaps", strconv.Itoa(i))))
	}
	for i, entry := range s.Hosts {
		path := at("hosts", strconv.Itoa(i))
		if !c.isSet(entry, path) || c.env == nil && strings.Contains(entry, "${") {
			continue
		}
		if err := plan.scope.addEntry(c.env.ExpandHost(entry)); err != nil {
			c.fail(path, "hosts: %v", err)
		}
	}
	plan.own = c.ownership()
	switch {
	case len(o.Start) > 0:
		c.givenStarts()
	case len(s.Start)+len(s.Sitemaps) == 0 && !o.Offline && !o.StartOptional:
		c.fail(at("start"), "the site has nowhere to begin; give it start or sitemaps, or run it with --start URL or --start-file FILE")
	}
}

// givenStarts puts the URLs of Options.Start in the place of the site's own.
func (c *compiler) givenStarts() {
	kind := cmp.Or(c.options.StartKind, c.plan.StartKind)
	if kind == "" && len(c.plan.starts) > 0 && !slices.ContainsFunc(c.plan.starts, func(p plannedStart) bool { return p.To != c.plan.starts[0].To }) {
		kind = c.plan.starts[0].To
	}
	c.plan.starts, c.plan.Sitemaps, c.plan.GivenStarts = nil, nil, true
	if kind = c.kind(kind, at("pages")); kind == "" {
		return
	}
	c.plan.given = slices.Clone(c.options.Start)
	credentials := hasCredentials(c.site.Fetch)
	for i, url := range c.plan.given {
		before := len(c.problems)
		switch why := c.disclosure(strings.TrimSpace(url), credentials); {
		case why != "":
			c.fail(nil, "%s", why)
		case i > 0 && len(url) <= fetch.MaxURL && !strings.ContainsAny(url, "{ \t\r\n") && c.plan.InScope(url):
			continue // there may be millions, and most are plain URLs on a host that has been checked
		default:
			planned := c.start(Start{URL: url, To: kind}, nil)
			c.plan.starts, c.plan.given[i] = []plannedStart{planned}, planned.URL
		}
		which := "the URL given"
		if len(c.plan.given) > 1 {
			which = fmt.Sprintf("start URL %d of those given", i+1)
		}
		for j := before; j < len(c.problems); j++ {
			c.problems[j].Path, c.problems[j].Message = nil, which+": "+c.problems[j].Message // it is not in the file
		}
	}
}

// startKind returns the one kind that no other kind links to, or "".
func (s *Site) startKind() string {
	linked := map[string]bool{}
	for _, page := range s.Pages {
		for _, link := range page.Follow {
			linked[link.To] = linked[link.To] || link.To != page.Name
		}
		if page.Detail != nil {
			linked[page.Detail.To] = true
		}
	}
	if unlinked := slices.DeleteFunc(s.kinds(), func(name string) bool { return linked[name] }); len(unlinked) == 1 {
		return unlinked[0]
	}
	return ""
}

func (s *Site) kinds() []string {
	names := make([]string, len(s.Pages))
	for i, page := range s.Pages {
		names[i] = page.Name
	}
	return names
}

// kind checks the kind that a start or sitemap leads to, and returns "" if it will not do.
func (c *compiler) kind(name string, path []string) string {
	if slices.ContainsFunc(c.site.Pages, func(p Page) bool { return p.Name == name }) {
		return name
	}
	kinds := c.site.kinds()
	switch {
	case name != "":
		c.fail(path, "unknown page kind %q%s", name, hint(name, kinds))
	case len(kinds) > 0 && !c.brokenRules:
		c.fail(path, "cannot tell which kind of page to begin with; write {url: ..., to: KIND}, with one of %s", strings.Join(kinds, ", "))
	}
	return ""
}

func (c *compiler) start(start Start, path []string) plannedStart {
	under := func(key string) []string { return append(slices.Clip(path), key) }
	start.URL = c.origin(start.URL, under("url"))
	start.To = c.kind(cmp.Or(start.To, c.plan.StartKind), under("to"))
	start.Method = strings.ToUpper(start.Method)
	switch {
	case start.Method == "" && start.Body != "":
		start.Method = http.MethodPost
	case start.Method == "":
		start.Method = http.MethodGet
	case start.Method == http.MethodGet && start.Body != "":
		c.fail(under("body"), "a GET has no body; use method: POST, or put the values in the URL")
	case start.Method != http.MethodGet && start.Method != http.MethodPost:
		c.fail(under("method"), "method cannot be %q; use GET or POST", start.Method)
	}
	if len(start.Headers) > 0 {
		c.include(fetch.CheckHeaders(start.Headers, c.secrets), under("headers")...)
	}
	c.isSet(c.needed(start.Body, ""), under("body"))

	planned := plannedStart{Start: start}
	var err error
	if planned.url, err = parseTemplate(start.URL); err != nil {
		c.fail(under("url"), "%v", err)
	} else if near := planned.url.misspeltRange(); near != "" && len(c.options.Start) <= 1 { // a list of real URLs may have such filters
		c.fail(under("url"), "%s is not a range; write one like {1..50}, or, to send it as it is, write its brackets as %%7B and %%7D, or %%5B and %%5D", near)
	}
	if planned.body, err = parseTemplate(start.Body); err != nil {
		c.fail(under("body"), "%v", err)
	}
	if planned.url.count()*planned.body.count() > maxRequests {
		c.fail(under("url"), "these ranges stand for more than 10 million requests; narrow them, or follow the site's next-page link instead")
	}
	if c.sharesKey(planned) {
		c.fail(under("body"), "the rows of these POSTs all have one URL, so all but one would be dropped as duplicates; give %s a key", start.To)
	}
	return planned
}

// sharesKey reports whether a start leads to several requests that differ only
// in their bodies, for a kind whose rows are identified by URL.
func (c *compiler) sharesKey(p plannedStart) bool {
	if p.Body == "" || p.To == "" || c.brokenRules {
		return false
	}
	table := c.plan.Rules.Table(p.To)
	return table.Written() && table.RowPerPage && len(table.Key) == 0 && (p.body.count() > 1 ||
		slices.ContainsFunc(c.plan.starts, func(other plannedStart) bool { return other.URL == p.URL && other.To == p.To }) ||
		slices.ContainsFunc(table.Follow, func(f extract.Follow) bool { return f.Param != "" && f.To == p.To }))
}

func (c *compiler) sitemap(sitemap Sitemap, path []string) PlannedSitemap {
	under := func(key string) []string { return append(slices.Clip(path), key) }
	if sitemap.To == "" && len(c.site.Pages) == 1 {
		sitemap.To = c.site.Pages[0].Name
	}
	planned := PlannedSitemap{URL: c.origin(sitemap.URL, under("url")), To: c.kind(sitemap.To, under("to"))}
	if rangeSyntax.MatchString(sitemap.URL) {
		c.fail(under("url"), "a sitemap's URL cannot hold a range; list each sitemap, or give their index")
	}
	if sitemap.URLPattern != "" {
		var err error
		if planned.Pattern, err = regexp.Compile(sitemap.URLPattern); err != nil {
			c.fail(under("url_pattern"), "url_pattern is a regular expression, such as /product/: %v", err)
		}
	}
	return planned
}

// isSet reports whether the environment has each ${NAME} in text.
func (c *compiler) isSet(text string, path []string) bool {
	missing := c.env.Missing(text)
	for _, message := range missing {
		c.fail(path, "%s", message)
	}
	return len(missing) == 0
}

// needed is a text whose variables must be set: whole, or only its public part.
func (c *compiler) needed(whole, public string) string {
	if c.options.NoSecrets {
		return public
	}
	return whole
}

// origin checks a start or sitemap URL and adds its host to the scope. It
// returns the URL with the variables of its host filled in.
func (c *compiler) origin(url string, path []string) string {
	url, a, ok := c.address(url, path)
	switch {
	case ok && len(c.site.Hosts) == 0:
		c.plan.scope.addWithTwin(a)
	case ok:
		c.plan.scope.hosts[a] = true
	}
	return url
}

// address checks a URL without quoting it, since it may hold a token.
func (c *compiler) address(url string, path []string) (expanded string, a address, ok bool) {
	if url = strings.TrimSpace(url); !c.isSet(c.needed(url, fetch.HostVariables(url)), path) {
		return url, a, false
	}
	if c.env != nil {
		url = c.env.ExpandHost(url)
	}
	a, ok = addressOf(url)
	switch {
	case url == "":
		c.fail(path, "url is missing")
	case !ok && c.env == nil && strings.Contains(url, "${"), strings.Contains(a.host, "${"):
		// Only the environment can tell.
	case !ok && !strings.Contains(url, "://"):
		c.fail(path, "this is not a whole web address; begin it with https:// or http://")
	case !ok || !plainHost.MatchString(a.host):
		c.fail(path, "this is not an http or https URL with a valid host and port (a range cannot stand in either)")
	case len(url) > fetch.MaxURL:
		c.fail(path, "this URL is over 8 KB")
	case secondURL.MatchString(url):
		c.fail(path, "this holds more than one URL; make each an item of a list")
	default:
		return url, a, true
	}
	return url, a, false
}

var secondURL = regexp.MustCompile(`\s+https?://`)
