package fetch

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/http/httpguts"
)

// A Problem is a mistake in the options. Its message quotes no secret.
type Problem struct {
	Path    []string // site-file keys and list indexes, below the value that was checked
	Message string   // what is wrong, and the likely fix
}

// A checker collects problems. Its env is nil when there is no environment to check.
type checker struct {
	env      Env
	problems []Problem
}

func (c *checker) failIf(wrong bool, message string, path ...string) {
	if wrong {
		c.problems = append(c.problems, Problem{path, message})
	}
}

func (c *checker) include(problems []Problem, key string) {
	for _, p := range problems {
		c.problems = append(c.problems, Problem{append([]string{key}, p.Path...), p.Message})
	}
}

// filled checks text's variables. It returns text as it would be sent, if that can be known.
func (c *checker) filled(text string, path ...string) (value string, known bool) {
	if c.env == nil {
		return text, !variablePattern.MatchString(text)
	}
	missing := c.env.Missing(text)
	for _, message := range missing {
		c.problems = append(c.problems, Problem{path, message})
	}
	return c.env.Expand(text), len(missing) == 0
}

func (c *checker) headerValue(text string, path ...string) {
	value, _ := c.filled(text, path...)
	c.failIf(!httpguts.ValidHeaderFieldValue(value), "the value holds a line break or a control character; remove it", path...)
}

func (c *checker) address(text string, path ...string) {
	if value, known := c.filled(text, path...); known {
		_, err := parseURL(value)
		c.failIf(err != nil, "this is not a whole web address; begin it with https:// or http://", path...)
	}
}

func (c *checker) selector(css string, path ...string) {
	if _, err := cascadia.ParseGroup(css); css != "" && err != nil {
		c.problems = append(c.problems, Problem{path, fmt.Sprintf("%q is not a CSS selector: %v", css, err)})
	}
}

// Check returns every mistake in o. With a nil env, variables need not be set.
func (o Options) Check(env Env) []Problem {
	o = o.WithDefaults()
	c := checker{env: env}
	const negative = "must not be negative"
	c.failIf(o.Concurrency < 0 || o.Concurrency > 1024, "must be from 1 to 1024", "concurrency")
	c.failIf(*o.Delay < 0, negative, "delay")
	c.failIf(o.Timeout < 0, negative, "timeout")
	c.failIf(*o.Retries < 0, negative, "retries")
	c.failIf(o.MaxPages < 0, negative, "max_pages")
	c.failIf(o.MaxDepth < 0, negative, "max_depth")
	c.failIf(o.MaxBody < 1<<10 || o.MaxBody > 1<<30, "must be from 1KB to 1GB; give the unit, as in 5MB", "max_body")
	c.headerValue(o.UserAgent, "user_agent")
	c.include(CheckHeaders(o.Headers, env), "headers")
	for _, name := range slices.Sorted(maps.Keys(o.Cookies)) {
		c.failIf(!httpguts.ValidHeaderFieldName(name), "this is not a cookie name; write each cookie as name: value", "cookies", name)
		value, _ := c.filled(o.Cookies[name], "cookies", name)
		c.failIf(strings.Contains(value, ";") || !httpguts.ValidHeaderFieldValue(value),
			"a cookie's value cannot hold a semicolon or a line break; give each cookie its own name", "cookies", name)
	}
	for i, proxy := range o.Proxies {
		if _, known := c.filled(proxy, "proxies", strconv.Itoa(i)); known {
			_, ok := parseProxy(proxy, env)
			c.failIf(!ok, "this is not a proxy's address; write http://user:password@host:port or socks5://host:port", "proxies", strconv.Itoa(i))
		}
	}
	if o.Login != nil {
		c.include(o.Login.check(env), "login")
	}
	c.include(o.Render.Check(), "render")
	if o.Via != nil {
		c.via(o)
	}
	return c.problems
}

// CheckHeaders returns every mistake in the headers of a site or a start request.
func CheckHeaders(headers map[string]string, env Env) []Problem {
	c := checker{env: env}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		c.failIf(!httpguts.ValidHeaderFieldName(name), "this is not a header name; write each header as Name: value", name)
		c.failIf(isTransportHeader(name), "the crawler sets this header itself; remove it", name)
		c.headerValue(headers[name], name)
	}
	return c.problems
}

func isTransportHeader(name string) bool {
	switch http.CanonicalHeaderKey(name) {
	case "Accept-Encoding", "Content-Length", "Transfer-Encoding":
		return true
	}
	return false
}

func (l *Login) check(env Env) []Problem {
	c := checker{env: env}
	form := len(l.Fields) > 0
	c.failIf(!form && l.Basic == nil && l.Bearer == "" && l.CookiesFile == "", "say how to log in: url and fields, basic, bearer or cookies_file")
	c.failIf(form && l.URL == "", "a form login needs url, the page that has the form", "fields")
	c.failIf(!form && l.Form != "", "form belongs to a form login; add fields", "form")
	c.failIf(!form && l.Check != "", "check belongs to a form login; add fields", "check")
	c.failIf(l.Basic != nil && l.Bearer != "", "basic and bearer use the same header; keep one", "bearer")
	if l.URL != "" {
		c.address(l.URL, "url")
	}
	for _, name := range slices.Sorted(maps.Keys(l.Fields)) {
		c.filled(l.Fields[name], "fields", name)
	}
	c.selector(l.Form, "form")
	c.selector(l.Check, "check")
	if l.Basic != nil {
		c.filled(l.Basic.User, "basic", "user")
		c.filled(l.Basic.Password, "basic", "password")
	}
	c.headerValue(l.Bearer, "bearer")
	if path, known := c.filled(l.CookiesFile, "cookies_file"); known && path != "" && env != nil {
		_, err := readCookiesFile(path)
		c.failIf(err != nil, fmt.Sprint(err), "cookies_file")
	}
	return c.problems
}

// Check returns every mistake in r, which may be nil. Its selectors are left
// to the browser, which knows more of CSS than this program does.
func (r *Render) Check() []Problem {
	var c checker
	c.failIf(r != nil && r.MaxSteps < 0, "must not be negative", "max_steps")
	return c.problems
}

func (c *checker) via(o Options) {
	c.failIf(o.Via.Service != "sparkproxy", "name the service: sparkproxy", "via")
	c.headerValue(o.Via.Key, "via", "key")
	c.address(o.Via.BaseURL, "via", "base_url")
	const notPassedOn = "a scraping API does not pass this on to the site; remove it, or remove via"
	c.failIf(o.Login != nil, notPassedOn, "login")
	c.failIf(len(o.Headers) > 0, notPassedOn, "headers")
	c.failIf(len(o.Cookies) > 0, notPassedOn, "cookies")
	c.failIf(o.Render.On() && (o.Render.Scroll || o.Render.Click != ""), viaCannotInteract, "render")
}
