package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/gocolly/colly/v2"
)

// A Site is what a Client needs besides its options.
type Site struct {
	Starts []Request   // the start and sitemap requests as written; their origins are the site's own
	Env    Env         // nil is os.LookupEnv
	TLS    *tls.Config // nil trusts the system's authorities
}

// A Client fetches the pages of one site, with one set of cookies and connections.
type Client struct {
	options Options
	secrets *secrets
	cookies *cookies
	proxies *proxies
	login   *login // nil for none
	bodies  bodies

	anyHeader, ownHeader http.Header // for any origin, and for the site's own
	transport            *http.Transport

	collectors sync.Pool // clones of one, since a collector has one context at a time
	unused     *colly.Context
}

// New returns a Client. It sends nothing, not even a login, before the first Fetch.
func New(o Options, site Site) (*Client, error) {
	o = o.WithDefaults()
	env := site.Env
	if env == nil {
		env = os.LookupEnv
	}
	var problems []error
	for _, p := range o.Check(env) {
		problems = append(problems, fmt.Errorf("fetch.%s: %s", strings.Join(p.Path, "."), p.Message))
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	cookies, err := newCookies(o, env)
	if err != nil {
		return nil, err
	}
	c := &Client{
		options:   o,
		secrets:   &secrets{env: env, own: map[origin]*vault{}, numbers: map[string]map[string]int{}},
		cookies:   cookies,
		proxies:   newProxies(o.Proxies, env),
		transport: newTransport(o, site.TLS),
		unused:    colly.NewContext(),
	}
	c.setHeaders(env)
	credentials := credentialsOf(o, c.ownHeader)
	for _, start := range site.Starts {
		c.Conceal(start)
		c.Conceal(Request{URL: start.URL, Headers: credentials}) // so that their echoes are masked too
	}
	if o.Login != nil {
		c.login = newLogin(c)
	}
	collector := newCollector(roundTripper{c})
	c.collectors.New = func() any { return collector.Clone() }
	return c, nil
}

// credentialsOf names all that the site's own origins or a scraping API are sent, and so may repeat.
func credentialsOf(o Options, sent http.Header) map[string]string {
	all := map[string]string{}
	maps.Copy(all, o.Cookies)
	maps.Copy(all, o.Headers)
	if o.Login != nil {
		maps.Copy(all, o.Login.Fields)
		all["Bearer-Token"] = o.Login.Bearer
		if o.Login.Basic != nil {
			all["Basic-Password"] = o.Login.Basic.Password
		}
	}
	if o.Via != nil {
		all["API-Key"] = o.Via.Key
	}
	_, all["Sent-Credential"], _ = strings.Cut(sent.Get("Authorization"), " ") // without Bearer or Basic
	return all
}

// newCollector returns a Colly that makes requests and does nothing else.
func newCollector(transport http.RoundTripper) *colly.Collector {
	collector := new(colly.Collector) // NewCollector would let COLLY_* variables override us
	collector.Init()
	collector.AllowURLRevisit = true
	collector.ParseHTTPErrorResponse = true
	collector.MaxBodySize = 0
	collector.SetClient(&http.Client{Transport: transport})
	return collector
}

// Options returns the Client's options, with their defaults.
func (c *Client) Options() Options { return c.options }

// Close drops the idle connections.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}

// Fetch makes one request, logging in first if it must. It renders nothing
// itself, but passes r.Render on to a scraping API.
func (c *Client) Fetch(ctx context.Context, r Request) (*Response, error) {
	if r.Render.On() && c.options.Via == nil {
		return nil, &Error{Cause: BadRequest, Message: "this page needs a browser; set crawler.Options.Fetcher to browser.Wrap"}
	}
	return c.fetch(ctx, exchange{Request: r})
}

// FetchForPage makes a request for a page that runs in a browser. r.Headers
// are the page's own, and go to any host. A host that is not inScope must have
// a public address, so that no page can reach into the crawler's network.
func (c *Client) FetchForPage(ctx context.Context, r Request, inScope bool) (*Response, error) {
	return c.fetch(ctx, exchange{Request: r, fromPage: true, publicOnly: !inScope})
}

// ScriptCookies returns the cookies that the scripts of a page may read.
func (c *Client) ScriptCookies(pageURL string) []*http.Cookie {
	u, err := parseURL(pageURL)
	if err != nil {
		return nil
	}
	var visible []*http.Cookie
	for _, cookie := range c.cookies.matching(u, c.secrets.isOwn(u)) {
		if !cookie.HttpOnly {
			visible = append(visible, cookie)
		}
	}
	return visible
}

func (c *Client) fetch(ctx context.Context, x exchange) (*Response, error) {
	if len(x.URL) > MaxURL {
		return nil, &Error{Cause: BadRequest, Message: fmt.Sprintf("the URL is longer than %s", Size(MaxURL))}
	}
	if c.login != nil {
		return c.login.fetch(ctx, x)
	}
	return c.send(ctx, x)
}

// An exchange is one request on its way through Colly, which sees only its
// concealed URL. The reply comes back here, and Colly gets an empty one, so
// that it neither copies nor decodes the body.
type exchange struct {
	Request
	fromPage   bool // a script or a login form wrote the Headers
	publicOnly bool
	unmasked   bool // the reply is a login's, whose hidden fields go back as they came

	route    // of the current try
	response *Response
	err      error
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

func (c *Client) send(ctx context.Context, x exchange) (*Response, error) {
	if x.Body != "" {
		x.Method = cmp.Or(x.Method, http.MethodPost)
	}
	collector := c.collectors.Get().(*colly.Collector)
	collector.Context = context.WithValue(ctx, exchangeKey{}, &x)
	err := collector.Request(strings.ToUpper(cmp.Or(x.Method, http.MethodGet)), x.URL, nil, c.unused, nil)
	collector.Context = nil
	c.collectors.Put(collector)
	switch {
	case x.response != nil:
		return x.response, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case x.err != nil:
		return nil, x.err
	}
	return nil, &Error{Cause: BadRequest, Message: "cannot make the request: " + c.describe(err)}
}

type roundTripper struct{ client *Client }

func (t roundTripper) RoundTrip(req *http.Request) (*http.Response, error) {
	x := exchangeOf(req.Context())
	if req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, errNotWeb
	}
	if t.client.options.Via != nil {
		x.response, x.err = t.client.sendVia(x, req)
	} else {
		x.response, x.err = t.client.sendDirect(x, req)
	}
	if x.err != nil {
		return nil, x.err
	}
	t.client.finish(x, x.response)
	return &http.Response{StatusCode: x.response.Status, Body: http.NoBody, Uncompressed: true}, nil
}
