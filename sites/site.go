// Package sites loads site files, checks them, and compiles them into plans
// that a crawler can run.
//
// A site file is strict YAML or JSON of at most 1 MB. Every mistake in it is
// reported at once, with its line and the likely fix, and nothing here sends
// a request. A Site built in code compiles the same way.
package sites

//go:generate go run ./internal/generate ../docs

import (
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites/internal/strict"
	"github.com/gatecrawl/gatecrawl/store"
)

// A Site is a site file as plain data.
type Site struct {
	Name    string `yaml:"name" doc:"Names the site's output folder: letters, digits, dots, dashes and underscores. Default: the file's name."`
	Extends string `yaml:"extends" doc:"A file of shared settings, relative to this one, which this file overrides."`

	Start    []Start   `yaml:"start" doc:"The pages that a crawl begins with."`
	Sitemaps []Sitemap `yaml:"sitemaps" doc:"Sitemaps whose pages are crawled."`
	Hosts    []string  `yaml:"hosts" doc:"The hosts that links and redirects may lead to, besides those of start and sitemaps. Default: those hosts with and without www."`

	Locale   string `yaml:"locale" doc:"A tag such as en-GB, which decides separators, day or month first, and what $ means. auto suits mixed sources. Without it, ambiguous values are refused."`
	Timezone string `yaml:"timezone" doc:"The zone of times that name none, such as Europe/London. Default: UTC."`
	Encoding string `yaml:"encoding" doc:"The encoding of pages that declare none or the wrong one, such as windows-1251."`

	Fetch  fetch.Options `yaml:"fetch" doc:"How pages are requested."`
	Pages  []Page        `yaml:"pages" doc:"The kinds of page, by name. A kind with fields writes NAME.jsonl."`
	Gate   gate.Config   `yaml:"gate" doc:"When the crawl halts."`
	Alerts Alerts        `yaml:"alerts" doc:"Whom to tell when a run needs attention."`

	// Files are the file that the site was loaded from, then those that it
	// extends, nearest first. A bundled site has none.
	Files []string `yaml:"-" json:"-"`

	places *strict.Place // nil unless loaded
}

// A Start is a request that a crawl begins with.
type Start struct {
	URL     string            `yaml:"url" short:"true" doc:"An http or https URL. A range such as {1..50} stands for one request for each number."`
	To      string            `yaml:"to" doc:"The kind of the page. Default: the one kind that no other kind links to."`
	Method  string            `yaml:"method" enum:"GET,POST" doc:"Default: GET, or POST if there is a body."`
	Body    string            `yaml:"body" form:"json" doc:"The body of a POST, which may hold ranges: text, or a mapping that is sent as JSON."`
	Headers map[string]string `yaml:"headers" doc:"Headers for this request only."`
	Repeat  bool              `yaml:"repeat" doc:"The POST only reads, so it may be sent again to check whether the site has changed."`
}

// A Sitemap lists pages to crawl.
type Sitemap struct {
	URL        string `yaml:"url" short:"true" doc:"A sitemap, a sitemap index or a text list of URLs, gzipped or not."`
	URLPattern string `yaml:"url_pattern" doc:"Crawl only the pages whose URL matches this regular expression."`
	To         string `yaml:"to" doc:"The kind of the pages. Needed if the site has several kinds."`
}

// A Page is one kind of page: its rules, and how it is fetched and stored.
type Page struct {
	extract.Kind   `yaml:",inline"`
	NearDuplicates *store.NearDuplicates `yaml:"near_duplicates" doc:"Drops a row whose text in one field is nearly that of a stored row."`
	Render         *fetch.Render         `yaml:"render" doc:"Renders the pages of this kind in a browser, whatever fetch.render says."`
}

// Alerts says where to report a halt, a failure or a coverage warning.
type Alerts struct {
	Webhook string `yaml:"webhook" doc:"A URL that is sent the alert as JSON, which Slack accepts too. Keep it secret with ${NAME}."`
}

// A Position is a spot in a site file.
type Position = strict.Position

// Position says where the value at a path of keys and list indexes was
// written, as for "pages", "product", "fields", "price", "css". It is false if
// the value was not written, or not there but through a YAML alias.
func (s *Site) Position(path ...string) (Position, bool) {
	if s.places == nil {
		return Position{}, false
	}
	place, exact := s.places.Find(path)
	return place.Position, exact && !place.Shared
}
