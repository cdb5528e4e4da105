package fetch

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/publicsuffix"
)

// A jar is a cookie jar that also knows which cookies scripts may read.
type jar struct {
	cookies  *cookiejar.Jar
	httpOnly sync.Map // of cookie names
	domains  []string // of a file's cookies that had not expired
}

func newJar() *jar {
	cookies, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // never fails
	return &jar{cookies: cookies}
}

func (j *jar) set(u *url.URL, cookies ...*http.Cookie) {
	for _, c := range cookies {
		if c.HttpOnly {
			j.httpOnly.Store(c.Name, true)
		}
	}
	j.cookies.SetCookies(u, cookies)
}

// cookies is a site's cookies. What the site sets follows a browser's rules.
// What the user gave goes only to the site's own origins.
type cookies struct {
	session    *jar
	file       *jar           // nil without a cookies.txt
	configured []*http.Cookie // HttpOnly if from the environment
}

func newCookies(o Options, env Env) (*cookies, error) {
	c := &cookies{session: newJar()}
	for _, name := range slices.Sorted(maps.Keys(o.Cookies)) {
		value := env.Expand(o.Cookies[name])
		c.configured = append(c.configured, &http.Cookie{Name: name, Value: value, HttpOnly: value != o.Cookies[name]})
	}
	var err error
	if o.Login != nil && o.Login.CookiesFile != "" {
		c.file, err = readCookiesFile(env.Expand(o.Login.CookiesFile))
	}
	return c, err
}

// matching returns the cookies for u. One that the site has set replaces the
// user's of the same name, as when a session is rolled over.
func (c *cookies) matching(u *url.URL, own bool) []*http.Cookie {
	found := c.session.matching(u)
	if own && c.file != nil {
		found = addNew(found, c.file.matching(u))
	}
	if own {
		found = addNew(found, c.configured)
	}
	return found
}

func (j *jar) matching(u *url.URL) []*http.Cookie {
	found := j.cookies.Cookies(u)
	for _, c := range found {
		_, c.HttpOnly = j.httpOnly.Load(c.Name)
	}
	return found
}

// serves reports whether a file has a cookie for an origin.
func (j *jar) serves(o origin) bool {
	return slices.ContainsFunc(j.domains, func(domain string) bool { return strings.HasSuffix("."+o.host, "."+domain) })
}

// addNew appends the cookies of more whose names are not in have.
func addNew(have, more []*http.Cookie) []*http.Cookie {
	known := have
	for _, c := range more {
		if !slices.ContainsFunc(known, func(k *http.Cookie) bool { return k.Name == c.Name }) {
			have = append(have, c)
		}
	}
	return have
}

// splitCookies and joinCookies keep each value as it is. Those of net/http
// drop or quote what browsers pass on, such as JSON.
func splitCookies(header string) []*http.Cookie {
	var found []*http.Cookie
	for pair := range strings.SplitSeq(header, ";") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
			found = append(found, &http.Cookie{Name: name, Value: value})
		}
	}
	return found
}

func joinCookies(cookies []*http.Cookie) string {
	pairs := make([]string, len(cookies))
	for i, c := range cookies {
		pairs[i] = c.Name + "=" + c.Value
		if c.Quoted {
			pairs[i] = c.Name + `="` + c.Value + `"`
		}
	}
	return strings.Join(pairs, "; ")
}

// readCookiesFile reads the Netscape format: one cookie a line, as domain,
// subdomains too, path, secure, expiry, name and value.
func readCookiesFile(path string) (*jar, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cookies: %w", err)
	}
	j, found := newJar(), false
	for i, line := range strings.Split(strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		line, httpOnly := strings.CutPrefix(strings.TrimLeft(line, " \t"), "#HttpOnly_")
		if line == "" || line[0] == '#' {
			continue
		}
		fields := strings.Split(line, "\t")
		if len(fields) == 1 { // an editor has turned the tabs into spaces
			fields = strings.Fields(line)
		}
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		var expiry float64
		if len(fields) >= 6 && fields[4] != "" {
			expiry, err = strconv.ParseFloat(fields[4], 64)
		}
		if len(fields) < 6 || err != nil {
			return nil, fmt.Errorf("%s:%d is not a cookie; export the file in the Netscape cookies.txt format", path, i+1)
		}
		host := strings.ToLower((&url.URL{Host: strings.TrimPrefix(fields[0], ".")}).Hostname()) // some add the port
		cookie := &http.Cookie{
			Name: fields[5], Value: strings.TrimSpace(strings.Join(fields[6:], " ")), Path: fields[2],
			Secure: strings.EqualFold(fields[3], "TRUE"), HttpOnly: httpOnly,
		}
		if strings.EqualFold(fields[1], "TRUE") {
			cookie.Domain = host
		}
		if expiry <= 0 || expiry > float64(time.Now().Unix()) {
			j.set(&url.URL{Scheme: "https", Host: host}, cookie)
			j.domains = append(j.domains, strings.TrimPrefix(host, "www."))
		}
		found = true
	}
	if !found {
		return nil, fmt.Errorf("%s holds no cookies; log in with a browser and export them again", path)
	}
	return j, nil
}
