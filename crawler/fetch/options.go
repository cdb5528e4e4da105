package fetch

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DefaultUserAgent names the crawler honestly. Its first word is the name
// that robots.txt files can address.
const DefaultUserAgent = "Gatecrawl/1.0 (+https://github.com/gatecrawl/gatecrawl)"

const defaultMaxBody = 32 << 20

// Options is the fetch section of a site file. A zero field means its default.
type Options struct {
	Concurrency int               `yaml:"concurrency" doc:"The most requests in flight to one host. Default: 4."`
	Delay       *time.Duration    `yaml:"delay" doc:"The least gap between requests to one host. Default: 200ms."`
	Timeout     time.Duration     `yaml:"timeout" doc:"The time allowed for a whole reply. Default: 30s."`
	Retries     *int              `yaml:"retries" doc:"How often a failed request is tried again. Default: 3."`
	Headers     map[string]string `yaml:"headers" doc:"Headers for the origins of the start and sitemap URLs. ${NAME} reads the environment."`
	Cookies     map[string]string `yaml:"cookies" doc:"Cookies, by name, for the origins of the start and sitemap URLs. ${NAME} reads the environment."`
	UserAgent   string            `yaml:"user_agent" doc:"The User-Agent header, which also picks the robots.txt group. Default: Gatecrawl's own."`
	Robots      *bool             `yaml:"robots" doc:"Obey robots.txt. Default: true."`
	Proxies     []string          `yaml:"proxies" doc:"http, https or socks5 proxy URLs, used in turn. Default: HTTP_PROXY and HTTPS_PROXY, if set."`
	MaxPages    int               `yaml:"max_pages" doc:"Stop after this many pages. Default: no limit."`
	MaxDepth    int               `yaml:"max_depth" doc:"Follow links at most this far from a start URL. Default: no limit."`
	MaxBody     Size              `yaml:"max_body" doc:"The largest reply, after decompression, such as 5MB. Default: 32MB."`
	Login       *Login            `yaml:"login" doc:"How to log in."`
	Render      *Render           `yaml:"render" doc:"Run each page's JavaScript in a browser before reading it."`
	Via         *Via              `yaml:"via" doc:"Fetch pages through a scraping API."`
}

// Login says how a site knows the crawler: by a form, a header or saved cookies.
type Login struct {
	URL         string            `yaml:"url" doc:"The page with the login form. A redirect to it means that the login has expired."`
	Fields      map[string]string `yaml:"fields" doc:"What to type into the form, by input name. ${NAME} reads the environment."`
	Form        string            `yaml:"form" doc:"A CSS selector for the form. Default: the form that has these fields."`
	Check       string            `yaml:"check" doc:"A CSS selector that matches only when logged in, such as the link to log out. Default: the form must not come back."`
	Basic       *Basic            `yaml:"basic" doc:"HTTP basic authentication."`
	Bearer      string            `yaml:"bearer" doc:"A token to send as Authorization: Bearer."`
	CookiesFile string            `yaml:"cookies_file" doc:"A cookies.txt file, as browser extensions and curl write it."`
}

// Basic is a user's credentials for HTTP basic authentication.
type Basic struct {
	User     string `yaml:"user" doc:"The user's name."`
	Password string `yaml:"password" doc:"The password, best as ${NAME}."`
}

// Render says how a browser brings a page to its finished state.
type Render struct {
	Enabled  *bool  `yaml:"enabled" json:"enabled,omitempty" short:"true" doc:"false turns rendering off, as for one page kind of a rendered site. Default: true."`
	WaitFor  string `yaml:"wait_for" json:"wait_for,omitempty" doc:"A CSS selector to wait for. Default: wait until the page is quiet."`
	Scroll   bool   `yaml:"scroll" json:"scroll,omitempty" doc:"Scroll to the end until no more content comes."`
	Click    string `yaml:"click" json:"click,omitempty" doc:"A CSS selector for a load-more button, clicked until it is gone."`
	MaxSteps int    `yaml:"max_steps" json:"max_steps,omitempty" doc:"The most scrolls and clicks; a page that needs more fails. Default: 200."`
}

// On reports whether r, which may be nil, asks for rendering.
func (r *Render) On() bool {
	return r != nil && (r.Enabled == nil || *r.Enabled)
}

// Via names a scraping API that fetches pages for the crawler.
type Via struct {
	Service string `yaml:"service" short:"true" enum:"sparkproxy" doc:"The scraping API."`
	Key     string `yaml:"key" doc:"The API key. Default: ${SPARKPROXY_API_KEY}."`
	BaseURL string `yaml:"base_url" doc:"The API's address. Default: https://scrape.sparkproxy.io/api/v1."`
	Country string `yaml:"country" doc:"The two-letter code of the country to fetch from."`
	Premium bool   `yaml:"premium" doc:"Use the service's premium proxies."`
	Session string `yaml:"session" doc:"The service's session_id."`
}

// WithDefaults returns o with each unset option at its default, so that Delay,
// Retries and Robots are not nil.
func (o Options) WithDefaults() Options {
	o.Concurrency = cmp.Or(o.Concurrency, 4)
	o.Delay = cmp.Or(o.Delay, new(200*time.Millisecond))
	o.Timeout = cmp.Or(o.Timeout, 30*time.Second)
	o.Retries = cmp.Or(o.Retries, new(3))
	o.Robots = cmp.Or(o.Robots, new(true))
	o.MaxBody = cmp.Or(o.MaxBody, defaultMaxBody)
	for name, value := range o.Headers {
		if strings.EqualFold(name, "User-Agent") {
			o.UserAgent = cmp.Or(o.UserAgent, value)
		}
	}
	o.UserAgent = cmp.Or(o.UserAgent, DefaultUserAgent)
	if o.Via != nil {
		via := *o.Via
		via.Key = cmp.Or(via.Key, "${SPARKPROXY_API_KEY}")
		via.BaseURL = cmp.Or(via.BaseURL, "https://scrape.sparkproxy.io/api/v1")
		o.Via = &via
	}
	return o
}

// A Size is a number of bytes. As text it may end in KB, MB or GB, which count
// in 1,024s.
type Size int64

var sizePattern = regexp.MustCompile(`^(\d{1,12}(?:\.\d+)?) ?(?:([KMG])I?)?B?$`)

// UnmarshalText reads a size such as 5MB.
func (s *Size) UnmarshalText(text []byte) error {
	parts := sizePattern.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(string(text))))
	if parts == nil {
		return fmt.Errorf("%q is not a size; write it like 500KB or 5MB", text)
	}
	number, _ := strconv.ParseFloat(parts[1], 64) // the pattern admits only numbers
	unit := map[string]float64{"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}[parts[2]]
	*s = Size(min(number*unit, 1<<62))
	return nil
}

// MarshalText writes a size that UnmarshalText reads back.
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s Size) String() string {
	switch {
	case s > 0 && s%(1<<20) == 0:
		return fmt.Sprintf("%d MB", s>>20)
	case s > 0 && s%(1<<10) == 0:
		return fmt.Sprintf("%d KB", s>>10)
	}
	return fmt.Sprintf("%d B", int64(s))
}
