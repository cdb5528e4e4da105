package fetch

import (
	"errors"
	"net/url"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// MaxURL is the most bytes that a URL may have.
const MaxURL = 8 << 10

var errNotWeb = errors.New("not an http or https URL")

// browserRules is the parser that Colly applies to every URL.
var browserRules = whatwg.NewParser(whatwg.WithPercentEncodeSinglePercentSign())

// parseURL reads a web address as a browser does.
func parseURL(rawURL string) (*url.URL, error) {
	parsed, err := browserRules.Parse(rawURL)
	if err != nil {
		return nil, errNotWeb
	}
	u, err := url.Parse(parsed.Href(true))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errNotWeb
	}
	return u, nil
}

// resolve makes ref absolute, or returns "".
func resolve(base, ref string) string {
	u, err := browserRules.ParseRef(base, ref)
	if err != nil {
		return ""
	}
	return u.Href(false)
}

// An origin is a scheme, host and port, except that a host is the same with
// and without "www.", since ordinary sites redirect from one to the other.
type origin struct {
	host, port string // port is "" for the scheme's own
	secure     bool
}

// originOf takes a URL from parseURL.
func originOf(u *url.URL) origin {
	return origin{strings.TrimPrefix(u.Hostname(), "www."), u.Port(), u.Scheme == "https"}
}

// heirs lists the origins that may have o's secrets: itself and, for http, its
// upgrade to https. Nothing meant for https is ever sent in the clear.
func (o origin) heirs() []origin {
	if o.secure {
		return []origin{o}
	}
	return []origin{o, {o.host, o.port, true}}
}
