package sites_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/sites"
)

const onePage = "\npages: {p: {key: title, fields: {title: h1}}}\n"

func TestRanges(t *testing.T) {
	for _, tc := range []struct{ name, start, want string }{
		{"plain", "http://a/{1..3}", "GET /1|GET /2|GET /3"},
		{"padded", "http://a/{08..10}.html", "GET /08.html|GET /09.html|GET /10.html"},
		{"a step that overshoots", "http://a/{0..50..20}", "GET /0|GET /20|GET /40"},
		{"downwards", "http://a/{10..9}", "GET /10|GET /9"},
		{"two ranges", "http://a/{1..2}/{5..6}", "GET /1/5|GET /1/6|GET /2/5|GET /2/6"},
		{"other braces stay", `http://a/?q={"a":1}`, `GET /?q={"a":1}`},
		{"in a form", "{url: http://a/, body: 'p={1..2}'}", "POST /p=1|POST /p=2"},
		{"colons in a list within braces", "{url: http://a/, body: {x: [16:9, socks5://u:p@h:1/ , a: b]}}", `POST /{"x":["16:9","socks5://u:p@h:1/",{"a":"b"}]}`},
		{"in a mapping", `{url: http://a/, body: {z: "1", p: {1..2}, x: [1.50, true, null]}}`,
			`POST /{"z":"1","p":1,"x":[1.50,true,null]}|POST /{"z":"1","p":2,"x":[1.50,true,null]}`},
	} {
		var got []string
		for s := range mustOpen(t, "start: "+tc.start+onePage, sites.Options{}).Starts() {
			got = append(got, s.Method+" "+strings.TrimPrefix(s.URL, "http://a")+s.Body)
		}
		if strings.Join(got, "|") != tc.want {
			t.Errorf("%s: got %q", tc.name, got)
		}
	}
}

func TestRangesAreLazy(t *testing.T) {
	plan := mustOpen(t, "start: http://a/{1..10000000}"+onePage, sites.Options{})
	if allocs := testing.AllocsPerRun(1, func() {
		for range plan.Starts() {
			break
		}
	}); allocs > 20 {
		t.Errorf("the first start took %v allocations", allocs)
	}
}

func TestScope(t *testing.T) {
	for _, tc := range []struct{ name, site, in, out string }{
		{"default", "start: https://Shop.example/",
			"http://shop.example HTTPS://WWW.SHOP.EXAMPLE./x https://shop.example:443/ https://u:p@shop.example?a=@b https://shop.example:/",
			`https://shop.example:8443/ https://cdn.shop.example/ https://shop.example.evil.example/ https://shop.example@evil.example/ ` +
				`https://evil.example\@shop.example/ https://evil.example#@shop.example ftp://shop.example/ //shop.example/ https://shop.example:0/`},
		{"www and a port", "sitemaps: http://www.shop.example:81/s.xml", "http://shop.example:81/ http://shop.example:081/", "http://shop.example/"},
		{"international", "start: https://bücher.example/", "https://xn--bcher-kva.example/ https://www.BÜCHER.example/", "https://bucher.example/"},
		{"IPv6", "start: http://[::1]:81/", "http://[0:0::1]:81/", "http://[::1]/ http://[::2]:81/"},
		{"hosts", "start: https://a.example/\nhosts: [b.example, 'c.example:81', '*.d.example', 'https://e.example/']",
			"https://a.example/ http://b.example:9/ http://c.example:81/ http://d.example/ http://x.y.d.example:9/ http://e.example/",
			"https://www.a.example/ http://x.b.example/ http://c.example/ http://xd.example/ http://example/"},
		{"a variable for the host", "start: ${BASE}/list", "https://env.example/", "https://shop.example/"},
	} {
		plan := mustOpen(t, tc.site+onePage, sites.Options{Env: func(string) (string, bool) { return "https://env.example", true }})
		for urls, want := range map[string]bool{tc.in: true, tc.out: false} {
			for url := range strings.FieldsSeq(urls) {
				if plan.InScope(url) != want {
					t.Errorf("%s: InScope(%s) is %v", tc.name, url, !want)
				}
			}
		}
	}
}

func TestInScopeDoesNotAllocate(t *testing.T) {
	plan := mustOpen(t, shop+"hosts: '*.cdn.example'", sites.Options{})
	if n := testing.AllocsPerRun(10, func() { plan.InScope("https://a.b.other.example:8080/p/1?x=2") }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestGivenStartsReplaceTheSites(t *testing.T) {
	plan := mustOpen(t, shop+"sitemaps: {url: https://shop.example/s.xml, to: product}", sites.Options{Start: []string{"https://other.example/{1..2}", "https://other.example/3", " https://other.example/4"}})
	starts := slices.Collect(plan.Starts())
	if len(starts) != 4 || starts[1].URL != "https://other.example/2" || starts[3].URL != "https://other.example/4" || starts[2].To != "listing" || len(plan.Sitemaps) > 0 || !plan.GivenStarts {
		t.Errorf("got %+v and sitemaps %+v", starts, plan.Sitemaps)
	}
	if !plan.InScope("https://other.example/") || !plan.InScope("https://shop.example/") {
		t.Error("the scope lacks the given host or the site's own")
	}
	_, err := open(t, shop, sites.Options{Start: []string{"https://a.example/", "nonsense"}})
	if err == nil || !strings.HasPrefix(err.Error(), "start URL 2 of those given: ") {
		t.Errorf("got %v", err)
	}
}

func TestSiteBuiltInCode(t *testing.T) {
	site := &sites.Site{
		Name:  "code",
		Start: []sites.Start{{URL: "https://shop.example/"}},
		Pages: []sites.Page{{Kind: extract.Kind{Name: "p", Fields: []extract.Field{{Name: "title", Source: extract.Source{CSS: "h1"}}}}}},
	}
	plan, err := site.Compile(sites.Options{})
	if err != nil || plan.StartKind != "p" || !*plan.Fetch.Robots {
		t.Fatalf("got %+v, %v", plan, err)
	}
	site.Pages[0].Fields[0].CSS = "h1["
	if _, err := site.Compile(sites.Options{}); err == nil || !strings.HasPrefix(err.Error(), "pages.p.fields.title.css: ") {
		t.Errorf("got %v", err)
	}
}

func TestForPageKeepsSecretsWithTheirOrigin(t *testing.T) {
	plan := mustOpen(t, edited(t, "delay: 1s", "headers: {X-Token: abc}")+"hosts: cdn.example", sites.Options{})
	for url, want := range map[string]bool{
		"https://shop.example/p": false, "https://www.shop.example/p": false,
		"http://shop.example/p": true, "https://shop.example:81/p": true, "https://cdn.example/p": true, "https://other.example/p": true,
	} {
		one, withheld, err := plan.ForPage("product", url)
		if err != nil || withheld != want || (one.Fetch.Headers == nil) != want || !one.InScope(url) {
			t.Errorf("%s: withheld %v, error %v", url, withheld, err)
		}
	}
}

func TestForPageSendsAStartAsItIsWritten(t *testing.T) {
	plan := mustOpen(t, "start: {url: 'http://a/{1..3}', body: q=lamp}"+onePage, sites.Options{})
	for url, want := range map[string]string{"http://a/2": "POST q=lamp", "http://a/4": "GET "} {
		one, _, err := plan.ForPage("p", url)
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.Collect(one.Starts()); len(got) != 1 || got[0].Method+" "+got[0].Body != want {
			t.Errorf("%s: got %+v", url, got)
		}
	}
}

func TestGivenStartsCannotRedirectSecrets(t *testing.T) {
	keyed, withHeader := "start: https://shop.example/?key=${KEY}", "start: https://shop.example/\nfetch: {headers: {X-Token: abc}}"
	for _, tc := range []struct {
		name, site, url string
		allowed         bool
	}{
		{"the site's variable on its host", keyed, "https://shop.example/p?key=${KEY}", true},
		{"another variable", keyed, "https://shop.example/p?x=${OTHER}", false},
		{"the site's variable on another host", keyed, "https://other.example/?x=${KEY}", false},
		{"the site's variable as a host name", keyed, "https://${KEY}.other.example/", false},
		{"a variable for a site with no start", "", "https://shop.example/?x=${KEY}", false},
		{"another host with nothing secret", keyed + "\nfetch: {headers: {accept-language: de}}", "https://other.example/", true},
		{"a header to its host", withHeader, "https://www.shop.example/p", true},
		{"a header to another host", withHeader, "https://other.example/", false},
		{"a header in the clear", withHeader, "http://shop.example/", false},
		{"a header of a site with no start", "fetch: {headers: {X-Token: abc}}", "https://other.example/", true},
	} {
		_, err := open(t, tc.site+onePage, sites.Options{Env: everyVariable, Start: []string{"https://shop.example/", tc.url}})
		if (err == nil) != tc.allowed {
			t.Errorf("%s: got %v", tc.name, err)
		}
	}
}

func TestPostsToOneURLNeedAKey(t *testing.T) {
	for start, refused := range map[string]bool{
		`{url: "https://a.test/", body: "id={1..3}"}`:                                  true,
		`[{url: "https://a.test/", body: id=1}, {url: "https://a.test/", body: id=2}]`: true,
		`{url: "https://a.test/{1..3}", body: id=1}`:                                   false,
	} {
		_, err := open(t, "start: "+start+"\npages: {p: {fields: {title: h1}}}", sites.Options{})
		if got := err != nil && strings.Contains(err.Error(), "give p a key"); got != refused || err != nil && !refused {
			t.Errorf("%s: got %v", start, err)
		}
	}
}
