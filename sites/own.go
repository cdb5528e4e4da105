package sites

import (
	"net/http"
	"strings"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
)

// ownership is what the site file itself says about where its secrets go. A
// URL from elsewhere, such as a list made from scraped links, cannot widen it.
type ownership struct {
	secure, plain scope           // the hosts that may be reached by https, and by http
	variables     map[string]bool // each ${NAME} of the start and sitemap URLs
}

func (c *compiler) ownership() ownership {
	own := ownership{newScope(), newScope(), map[string]bool{}}
	add := func(written, url string) {
		for _, name := range variable.FindAllString(written, -1) {
			own.variables[name] = true
		}
		if a, ok := addressOf(url); ok {
			if own.secure.addWithTwin(a); !isSecure(url) {
				own.plain.addWithTwin(a)
			}
		}
	}
	for i, start := range c.site.Start {
		add(start.URL, c.plan.starts[i].URL)
	}
	for i, sitemap := range c.site.Sitemaps {
		add(sitemap.URL, c.plan.Sitemaps[i].URL)
	}
	return own
}

func isSecure(url string) bool { return len(url) > 6 && strings.EqualFold(url[:6], "https:") }

// has reports whether a URL is on the origin of a start or sitemap, or on its
// upgrade to https. A site with neither is meant for whatever URL it is given.
func (own ownership) has(url string) bool {
	a, _ := addressOf(url)
	return len(own.secure.hosts) == 0 || own.plain.hosts[a] || own.secure.hosts[a] && isSecure(url)
}

// hasCredentials takes every header for one, but those that only describe the client.
func hasCredentials(o fetch.Options) bool {
	for name := range o.Headers {
		switch http.CanonicalHeaderKey(name) {
		case "Accept", "Accept-Language", "Content-Type", "Referer", "User-Agent":
		default:
			return true
		}
	}
	return len(o.Cookies) > 0 || o.Login != nil
}

// disclosure says why requesting a given start URL could disclose a secret, or "".
func (c *compiler) disclosure(url string, credentials bool) string {
	own := c.plan.own
	if strings.Contains(url, "${") {
		for _, name := range variable.FindAllString(url, -1) {
			if !own.variables[name] {
				return "it names " + name + ", which no start or sitemap URL of the site file does; name it there, or write its braces as %7B and %7D"
			}
			credentials = true
		}
		if c.env != nil {
			url = c.env.ExpandHost(url)
		}
	}
	if _, valid := addressOf(url); valid && credentials && !own.has(url) {
		return "it is not on the scheme, host and port of the site file's start or sitemaps, so it may not be sent the site's variables, " +
			"headers, cookies or login; add a URL of that host to start"
	}
	return ""
}
