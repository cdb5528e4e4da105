package crawler

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestASecondRunAppendsOnlyNews(t *testing.T) {
	r, shop := shopRig(t, 60)
	var passed, fresh int
	r.options.OnRow = func(row Row) {
		if passed++; row.New && row.Get("price").Currency == "GBP" {
			fresh++
		}
	}
	first := r.run(Finished)
	r.expectAll(shop)
	if !first.Whole || first.Pages != (PageCounts{Fetched: 63}) || first.Coverage["product"]["price"] != 1 {
		t.Errorf("got %+v", first)
	}

	dearer := shop.Products()[7]
	dearer.Pence += 100
	shop.Update(dearer)
	second := r.run(Finished)
	if second.Run == first.Run || second.Rows != (RowCounts{Extracted: 60, Written: 1, Unchanged: 59}) || passed != 120 || fresh != 61 {
		t.Errorf("got %+v; OnRow had %d rows, %d new", second.Rows, passed, fresh)
	}
	if err := shop.Verify(r.lines("product")[60]); err != nil {
		t.Error(err)
	}
}

func TestMaxPages(t *testing.T) {
	r, _ := shopRig(t, 100)
	r.options.MaxPages = 10
	if report := r.run(Finished); report.Pages.Fetched != 10 || report.Whole {
		t.Errorf("got %+v, whole %t", report.Pages, report.Whole)
	}
	r.options.MaxPages = 105
	if report := r.run(Finished); !report.Whole {
		t.Error("a limit that cut nothing made the run partial")
	}
}

const chainSite = `
start: $URL/
pages:
  page:
    follow: [{css: a, to: page}]
    fields: {title: h1}`

func TestMaxDepth(t *testing.T) {
	r := newRig(t, chainSite+"\nfetch: {delay: 0s, max_depth: 1}", fixedPages{
		"/": `<h1>Top</h1><a href="/a">a</a>`, "/a": `<h1>A</h1><a href="/b">b</a>`, "/b": `<h1>B</h1>`,
	})
	r.run(Finished)
	r.expect("page", "title", "Top", "A")
}

func TestEveryPageIsAccountedFor(t *testing.T) {
	long := "/" + strings.Repeat("x", 9000)
	pages := fixedPages{
		"/robots.txt": "User-agent: *\nDisallow: /private",
		"/": `<h1>Top</h1><a href="/a?y=2&x=1#top"></a><a href="/a?x=1&y=2&utm_source=z"></a><a href="/gone"></a><a href="/broken"></a>
			<a href="/private"></a><a href="/image"></a><a href="/untitled"></a><a href="http://elsewhere.invalid/"></a><a href="` + long + `"></a>`,
		"/a?y=2&x=1": `<h1>A</h1>`, "/untitled": `<p>Nothing</p>`, "/image": "\x89PNG\r\n\x1a\n\x00\x00",
	}
	r := newRig(t, chainSite, failing(pages, "/broken", http.StatusInternalServerError))
	report := r.run(Finished)
	r.expect("page", "title", "Top", "A")
	r.expect("rejected", "[_url,errors.0.field,errors.0.rule]", `["/untitled","title","required"]`)
	r.expect("failed", "_url", "/gone", "/broken", "/image", long)
	if report.Pages != (PageCounts{Fetched: 3, Failed: 4, Skipped: 1}) || report.Requests.Retries != 3 || report.Whole {
		t.Errorf("got %+v and %+v, whole %t", report.Pages, report.Requests, report.Whole)
	}
}

func TestAnEndlessChainEnds(t *testing.T) {
	r := newRig(t, chainSite, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, `<h1>%s</h1><a href="left/"></a><a href="right/"></a>`, request.URL.Path)
	}))
	report := r.run(Finished)
	if report.Pages.Fetched > 100 || !strings.Contains(string(r.lines("failed")[0]), "endless chain") {
		t.Errorf("got %+v", report.Pages)
	}
}

func TestATrapOfManyRelativeLinksEnds(t *testing.T) {
	r := newRig(t, chainSite, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, `<h1>%s</h1><a href="a/"></a><a href="b/"></a><a href="c/"></a><a href="d/e.html"></a>`, request.URL.Path)
	}))
	r.options.MaxPages = 1000
	if report := r.run(Finished); report.Pages.Fetched != 1+4+16+64 || report.Pages.Failed != 64 {
		t.Errorf("got %+v", report.Pages)
	}
}

func TestATreeIsCutOnlyIfItHasNoLeaves(t *testing.T) {
	for _, leaf := range []string{"c", "none"} {
		r := newRig(t, chainSite, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			path := request.URL.Path
			fmt.Fprintf(w, `<h1>%s</h1>`, path)
			if depth := strings.Count(path, "/"); !strings.Contains(path, leaf) && (leaf == "none" || depth < 10) {
				fmt.Fprintf(w, `<a href="a%[1]d/"></a><a href="b%[1]d/"></a><a href="c%[1]d/"></a>`, depth)
			}
		}))
		r.options.MaxPages = 5000
		pages := r.run(Finished).Pages
		if leaf == "c" && (pages.Fetched != 1+3*511 || pages.Failed > 0) || leaf == "none" && (pages.Fetched > 3000 || pages.Failed == 0) {
			t.Errorf("leaf %s: got %+v", leaf, pages)
		}
	}
}

// errorPageOnce answers the first request for each of the paths with an error page and status 200.
func errorPageOnce(next http.Handler, paths ...string) http.Handler {
	var asked sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.RequestURI = r.URL.Path // a proxy is sent the whole URL
		if _, before := asked.LoadOrStore(r.URL.Path, true); !before && slices.Contains(paths, r.URL.Path) {
			fmt.Fprint(w, "<title>Sorry</title><h1>Upstream error</h1>")
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func TestAnErrorPageWithStatus200LosesNoRow(t *testing.T) {
	const site = `
start: [{url: $URL/1, to: list}]
pages:
  list: {follow: [{css: .next, to: list}, {css: .item, to: item}]}
  item: {fields: {name: h1, size: b}}`
	pages := fixedPages{
		"/1": `<a class=item href=/a></a><a class=next href=/2></a>`, "/2": `<a class=item href=/b></a>`,
		"/a": `<h1>A</h1><b>1</b>`, "/b": `<h1>B</h1><b>2</b>`,
	}
	for _, r := range []*rig{
		newRig(t, site, errorPageOnce(pages, "/2")),
		newRig(t, site+"\nfetch: {delay: 0s, proxies: [$URL]}", errorPageOnce(pages, "/1", "/2", "/a")),
	} {
		r.run(Finished)
		r.expect("item", "name", "A", "B")
	}
}

func TestAPostIsPagedThroughItsBody(t *testing.T) {
	r := newRig(t, `
start: [{url: $URL/api, body: {q: lamps, page: 1}, headers: {X-Shop: north}}]
pages: {item: {follow: [{json: more, param: page, step: 1, to: item}], key: name, fields: {name: {json: name}}}}`,
		http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			fmt.Fprintf(w, `{"name": %q, "more": %t}`, request.Header.Get("X-Shop")+string(body), !strings.Contains(string(body), "3"))
		}))
	r.run(Finished)
	r.expect("item", "name", `north{"q":"lamps","page":1}`, `north{"q":"lamps","page":2}`, `north{"q":"lamps","page":3}`)
}

func TestCountingEndsWhenAPageRepeats(t *testing.T) {
	r := newRig(t, `
start: $URL/
pages: {item: {follow: [{css: li, param: page, step: 1, to: item}], each: li, fields: {name: {self: true}}}}`,
		fixedPages{"/": "<li>a", "/?page=2": "<li>b", "/?page=3": "<li>b", "/?page=4": "<li>b"})
	if pages := r.run(Finished).Pages; pages != (PageCounts{Fetched: 3}) {
		t.Errorf("got %+v", pages)
	}
	r.expect("item", "name", "a", "b")
}

func TestAnUnreadableNextPageMakesARunPartial(t *testing.T) {
	r := newRig(t, chainSite, fixedPages{"/": `<h1>Top</h1><a href="/2">next</a>`, "/2": `{"cut":`})
	if r.run(Finished).Whole {
		t.Error("the run is called whole")
	}
}

func TestSitemapsThatGiveNoPageAreNamed(t *testing.T) {
	r := newRig(t, "sitemaps: [{url: $URL/s, url_pattern: /p/}]\npages: {item: {fields: {title: h1}}}", fixedPages{"/s": "$URL/about"})
	if warnings := r.run(Halted).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "url_pattern") {
		t.Errorf("got %q", warnings)
	}
}

func TestSitemaps(t *testing.T) {
	pages := fixedPages{
		"/index.xml": `<sitemapindex><sitemap><loc>$URL/one.xml</loc></sitemap><sitemap><loc>$URL/two.xml</loc></sitemap>
			<sitemap><loc>$URL/index.xml</loc></sitemap><sitemap><loc>http://elsewhere.invalid/s.xml</loc></sitemap></sitemapindex>`,
		"/one.xml": `<urlset><url><loc>$URL/p/1</loc></url><url><loc>$URL/about</loc></url><url><loc>http://elsewhere.invalid/p/1</loc></url></urlset>`,
		"/two.xml": `<urlset><url><loc>$URL/p/2</loc></url></urlset>`, "/p/1": `<h1>One</h1>`, "/p/2": `<h1>Two</h1>`,
	}
	r := newRig(t, "sitemaps: [{url: $URL/index.xml, url_pattern: /p/}]\npages: {item: {fields: {title: h1}}}", failing(pages, "/two.xml", http.StatusBadGateway))
	if halt := r.run(Halted).Halt; !strings.Contains(halt.Message, "/two.xml") {
		t.Errorf("got %+v", halt)
	}
	r.serve(pages)
	r.run(Finished)
	r.expect("item", "title", "One", "Two")
	r.expect("failed", "_url")
}

func TestDetailPagesCompleteTheirRows(t *testing.T) {
	row := func(quote, href string) string {
		return fmt.Sprintf(`<p><q>%s</q><a href="%s">by</a></p>`, quote, href)
	}
	r := newRig(t, `
start: $URL/
gate: {halt: false}
pages:
  list: {each: p, fields: {quote: q}, detail: {css: a, to: quote}}
  quote: {key: quote, fields: {author: h1}}`, fixedPages{
		"/": row("One", "/ann") + row("Two", "/ann") + row("Two", "/ann") + row("Lost", "/gone") +
			row("Away", "http://elsewhere.invalid/") + row("Private", "/private") + `<p><q>Unlinked</q></p>`,
		"/ann": `<h1>Ann</h1>`, "/robots.txt": "User-agent: *\nDisallow: /private",
	})
	if rows := r.run(Finished).Rows; rows != (RowCounts{Extracted: 7, Written: 2, Duplicate: 1, Rejected: 4}) {
		t.Errorf("got %+v", rows)
	}
	r.expect("quote", "[quote,author]", `["One","Ann"]`, `["Two","Ann"]`)
	r.expect("rejected", "raw.quote", "Lost", "Away", "Private", "Unlinked")
}

func TestAPostIsSentOnce(t *testing.T) {
	r := newRig(t, `
start: [{url: $URL/api, body: '{"page": {1..3}}'}]
pages: {item: {each: {json: items}, fields: {name: {json: name}}}}`, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		fmt.Fprintf(w, `{"items": [{"name": %q}]}`, request.Method+" "+string(body))
	}))
	r.run(Finished)
	r.expect("item", "name", `POST {"page": 1}`, `POST {"page": 2}`, `POST {"page": 3}`)
	if requests := r.takeRequests(); len(requests) != 4 {
		t.Errorf("got %q, want robots.txt and three pages", requests)
	}
}

func TestNoSecretIsWritten(t *testing.T) {
	const key, password = "k7Qp2mX9vL4wZ8", "hunter2pass"
	r := newRig(t, "", http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, sent, _ := request.BasicAuth(); sent != password || request.FormValue("api_key") != key {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		fmt.Fprintf(w, `<h1>Page %s</h1><a href="/2?api_key=%s"></a><a href="/denied"></a>`, request.URL.Path, key)
	}))
	r.site = strings.Replace(chainSite, "$URL/", strings.Replace(r.url, "//", "//ann:"+password+"@", 1)+"/1?api_key="+key, 1) + "\ngate: {halt: false}"
	r.run(Finished)
	r.expect("page", "title", "Page /1", "Page /2")
	err := filepath.WalkDir(r.dir(), func(name string, _ os.DirEntry, err error) error {
		if data, _ := os.ReadFile(name); strings.Contains(string(data), key) || strings.Contains(string(data), password) {
			t.Errorf("%s holds a secret", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestARunThatReadNothingNeverFinishes(t *testing.T) {
	r := newRig(t, chainSite+"\ngate: {halt: false}", fixedPages{})
	r.run(Failed)
	r.serve(fixedPages{"/": "<h1>Back</h1>"})
	r.run(Finished)
	r.expect("page", "title", "Back")
}

func TestOldReportsArePruned(t *testing.T) {
	r := newRig(t, chainSite, fixedPages{"/": "<h1>Top</h1>"})
	runs := filepath.Join(r.dir(), runsFolder)
	names := []string{"notes.txt"}
	for day := range reportsKept {
		run := time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(runLayout)
		names = append(names, run+".json", run+".html")
	}
	if err := os.MkdirAll(runs, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(runs, name), []byte("{}"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	r.run(Finished)
	gone := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, err := os.Stat(filepath.Join(runs, name))
		return err == nil
	})
	if !slices.Equal(gone, names[1:3]) {
		t.Errorf("removed %q, want the oldest run's two files", gone)
	}
}
