package sites

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
)

const portableFormat = 1

// portable is a plan on its way to another machine.
type portable struct {
	Format    int
	Site      *Site
	Start     []string
	StartKind string
}

// Portable returns the site as bytes for Receive on another machine, which
// fills in each ${NAME} from its own environment. A secret that is written out
// in the site is refused with an *Error, since the bytes would disclose it.
func (p *Plan) Portable() ([]byte, error) {
	site := *p.Site
	site.Alerts = Alerts{} // they are sent from here
	out := portable{Format: portableFormat, Site: &site, Start: p.telling()}
	if p.GivenStarts {
		out.StartKind = p.starts[0].To
	}
	if err := p.refuseSecrets(); err != nil {
		return nil, err
	}
	return json.Marshal(out)
}

// Receive compiles the bytes of Plan.Portable. The plan has the same rules,
// scope and fetch options, but of given start URLs only a sample.
func Receive(data []byte, o Options) (*Plan, error) {
	var in portable
	if err := json.Unmarshal(data, &in); err != nil {
		return nil, fmt.Errorf("reading a site: %w", err)
	}
	if in.Format != portableFormat || in.Site == nil {
		return nil, fmt.Errorf("the site came in format %d, not %d; run the same version on every machine", in.Format, portableFormat)
	}
	o.Start, o.StartKind = in.Start, in.StartKind
	return in.Site.Compile(o)
}

var (
	variable = regexp.MustCompile(`\$\{\w+\}`)
	userInfo = regexp.MustCompile(`^(?:\w+://)?(?:[^/:]*:)?([^/]*)@`) // the password, or else a token as the user
)

// A secretFinder asks a client what it would conceal, so that the two agree on what a secret is.
type secretFinder struct {
	compiler
	client *fetch.Client
}

func (p *Plan) refuseSecrets() error {
	client, err := fetch.New(fetch.Options{}, fetch.Site{Env: p.options.Env})
	if err != nil {
		return err
	}
	defer client.Close() //nolint:errcheck // it has made no connection
	f := secretFinder{compiler{site: p.Site}, client}
	for i, start := range p.Site.Start {
		f.request(start.URL, start.Body, "start", strconv.Itoa(i))
		f.values(start.Headers, "start", strconv.Itoa(i), "headers")
	}
	for i, sitemap := range p.Site.Sitemaps {
		f.request(sitemap.URL, "", "sitemaps", strconv.Itoa(i))
	}
	for _, url := range p.given {
		if len(f.problems) == 0 && strings.ContainsAny(url, "=@") {
			f.request(url, "")
		}
	}
	f.fetchOptions(p.Site.Fetch)
	return newError(p.Site.locate(f.problems))
}

func (f *secretFinder) fetchOptions(o fetch.Options) {
	f.values(o.Headers, "fetch", "headers")
	f.values(o.Cookies, "fetch", "cookies")
	for i, proxy := range o.Proxies {
		f.request(proxy, "", "fetch", "proxies", strconv.Itoa(i))
	}
	if o.Via != nil {
		f.secret(o.Via.Key, "fetch", "via", "key")
	}
	if o.Login == nil {
		return
	}
	f.request(o.Login.URL, "", "fetch", "login", "url")
	f.secret(o.Login.Bearer, "fetch", "login", "bearer")
	if o.Login.Basic != nil {
		f.secret(o.Login.Basic.Password, "fetch", "login", "basic", "password")
	}
	// A form may call its password anything, so every field is taken for one.
	for _, name := range slices.Sorted(maps.Keys(o.Login.Fields)) {
		f.secret(o.Login.Fields[name], "fetch", "login", "fields", name)
	}
}

// secret refuses a text that is known to be secret, unless it is a variable.
func (f *secretFinder) secret(text string, path ...string) {
	if text != "" && !variable.MatchString(text) {
		f.fail(path, "a password or token that is written out would be sent to the workers; write ${NAME}, and set that variable on each machine")
	}
}

func (f *secretFinder) request(url, body string, path ...string) {
	if user := userInfo.FindStringSubmatch(url); user != nil {
		f.secret(user[1], path...)
	}
	if r := f.client.Conceal(fetch.Request{URL: url, Body: body}); strings.Contains(r.URL+r.Body, "~hidden.") {
		f.secret("hidden", path...)
	}
}

// values checks headers or cookies. A long random word is a secret under any name.
func (f *secretFinder) values(values map[string]string, path ...string) {
	concealed := f.client.Conceal(fetch.Request{URL: "http://site.invalid/", Headers: values}).Headers
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if concealed[name] != values[name] || longWord.MatchString(values[name]) && strings.ContainsAny(values[name], "0123456789") {
			f.secret(values[name], append(slices.Clip(path), name)...)
		}
	}
}

var longWord = regexp.MustCompile(`^[\w.%=+-]{16,}$`)
