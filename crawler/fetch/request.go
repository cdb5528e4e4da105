package fetch

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const formType = "application/x-www-form-urlencoded"

// setHeaders builds the headers that most requests share without a copy.
func (c *Client) setHeaders(env Env) {
	c.anyHeader = http.Header{
		"User-Agent":      {env.Expand(c.options.UserAgent)},
		"Accept":          {"*/*"},
		"Accept-Encoding": {acceptEncoding},
	}
	c.ownHeader = maps.Clone(c.anyHeader)
	for name, value := range c.options.Headers {
		if !strings.EqualFold(name, "User-Agent") { // WithDefaults has seen to it
			c.ownHeader.Set(name, env.Expand(value))
		}
	}
	switch login := c.options.Login; {
	case login == nil:
	case login.Basic != nil:
		c.ownHeader.Set("Authorization", basicAuth(env.Expand(login.Basic.User), env.Expand(login.Basic.Password)))
	case login.Bearer != "":
		c.ownHeader.Set("Authorization", "Bearer "+strings.TrimPrefix(env.Expand(login.Bearer), "Bearer "))
	}
}

// An outgoing is a request with its secrets filled in.
type outgoing struct {
	method string
	url    *url.URL
	header http.Header
	body   string
}

func (c *Client) sendDirect(x *exchange, req *http.Request) (*Response, error) {
	out := c.prepare(x, req)
	res, err := c.transmit(req.Context(), x, out)
	if err != nil {
		return nil, err
	}
	set := (&http.Response{Header: res.Header}).Cookies()
	if len(set) > 0 {
		c.cookies.session.set(out.url, set...)
	}
	if !x.unmasked {
		dropSessionIDs(res, append(set, splitCookies(out.header.Get("Cookie"))...))
	}
	return res, nil
}

// prepare gives a request what its origin may have.
func (c *Client) prepare(x *exchange, req *http.Request) outgoing {
	u, authorization := c.secrets.fillURL(req.URL)
	own := c.secrets.isOwn(u)
	out := outgoing{method: req.Method, url: u, header: c.anyHeader}
	if own {
		out.header = c.ownHeader
	}
	cookies := c.cookies.matching(u, own)
	authorization = cmp.Or(authorization, req.Header.Get("Authorization")) // a link's own user:password@
	if len(cookies) == 0 && len(x.Headers) == 0 && authorization == "" && x.Body == "" && !x.Fresh {
		return out
	}

	out.header = maps.Clone(out.header)
	cookies = addNew(cookies, splitCookies(out.header.Get("Cookie")))
	if authorization != "" && out.header["Authorization"] == nil {
		out.header.Set("Authorization", authorization)
	}
	for name, value := range x.Headers {
		name = http.CanonicalHeaderKey(name)
		value = c.secrets.fill(u, value, secret.plain)
		switch {
		case !own && !x.fromPage, isTransportHeader(name):
		case name == "Cookie":
			cookies = addNew(cookies, splitCookies(value))
		case !x.fromPage || out.header[name] == nil || name == "Accept" || name == "Content-Type":
			out.header.Set(name, value)
		}
	}
	if len(cookies) > 0 {
		out.header.Set("Cookie", joinCookies(cookies))
	}
	if x.Fresh {
		out.header.Set("Cache-Control", "no-cache")
		out.header.Set("Pragma", "no-cache")
	}
	if x.Body != "" {
		contentType := formType
		if isJSON(x.Body) {
			contentType = "application/json"
		}
		contentType = cmp.Or(out.header.Get("Content-Type"), contentType)
		out.header.Set("Content-Type", contentType)
		out.body = c.secrets.fillBody(u, x.Body, contentType)
	}
	return out
}

// finish takes the secrets out of a reply, and reads its headers.
func (c *Client) finish(x *exchange, res *Response) {
	res.URL = x.URL
	res.FetchedAt = time.Now()
	if !x.unmasked {
		res.Body = c.secrets.mask(res.Body)
		for _, name := range []string{"Location", "Content-Location", "Link", "Refresh"} {
			for i, value := range res.Header[name] {
				res.Header[name][i] = c.secrets.maskString(value)
			}
		}
	}
	switch res.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		if location := res.Header.Get("Location"); location != "" {
			res.Location = resolve(x.URL, location)
		}
	}
	if age := res.Header.Get("Age"); age != "" {
		res.Age, _ = parseSeconds(age)
	}
	if _, ok := res.Header["Retry-After"]; ok {
		res.RetryAfter = retryAfter(res.Header, res.FetchedAt)
	}
}

func parseSeconds(text string) (time.Duration, bool) {
	const year = 365 * 24 * 60 * 60
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || cmp.Less(seconds, 0) { // NaN is less
		return 0, false
	}
	return time.Duration(min(seconds, year) * float64(time.Second)), true
}

// retryAfter counts a date from the server's own clock, which may be wrong.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if pause, ok := parseSeconds(value); ok {
		return pause
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return max(until.Sub(now), 0)
}
