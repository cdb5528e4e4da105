package archive

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/demo"
	"github.com/gatecrawl/gatecrawl/sites"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openSite(text string, o sites.Options) *sites.Plan {
	o.ReadFile = func(string) ([]byte, error) { return []byte(text), nil }
	return must(sites.Open("site.yaml", o))
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// crawl returns the run's files so far.
func crawl(t *testing.T, out string, plan *sites.Plan) ([]string, error) {
	o := crawler.Options{Out: out}
	o.Visitors = []crawler.VisitorFunc{Recorder(o.Dir(plan))}
	report, err := crawler.Run(t.Context(), plan, o)
	return Files(o.Dir(plan), report.Run), err
}

func replay(t *testing.T, out string, plan *sites.Plan, files []string) *crawler.Report {
	t.Helper()
	report, err := crawler.Run(t.Context(), plan, crawler.Options{Out: out, Replay: true, Fetcher: must(Open(t.Context(), files)).Fetcher})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

var runMember = regexp.MustCompile(`"_run":"[^"]*"`)

// rows returns a site's products, sorted, without the run that wrote them.
func rows(out string, plan *sites.Plan) []string {
	data := must(os.ReadFile(filepath.Join(out, plan.Site.Name, "product.jsonl")))
	return slices.Sorted(strings.Lines(runMember.ReplaceAllString(string(data), `"_run":""`)))
}

func TestANewFieldNeedsNoServer(t *testing.T) {
	shop, out := demo.NewShop(60, 1), t.TempDir()
	server := serve(t, shop)
	full := demo.SiteFile(server.URL)
	files := must(crawl(t, out, openSite(strings.Replace(full, "grower:", "# grower:", 1), sites.Options{})))
	server.Close()

	plan := openSite(full, sites.Options{})
	if got := replay(t, out, plan, files).Rows; got != (crawler.RowCounts{Extracted: 60, Written: 60}) {
		t.Errorf("got %+v", got)
	}
	complete := slices.DeleteFunc(rows(out, plan), func(row string) bool { return shop.Verify([]byte(row)) != nil })
	if len(complete) != 60 {
		t.Errorf("%d rows have the new field", len(complete))
	}
	if got := replay(t, out, plan, files).Rows; got != (crawler.RowCounts{Extracted: 60, Unchanged: 60}) {
		t.Errorf("a second time: got %+v", got)
	}
}

const (
	password, apiKey, token, cookie = "pw-8Hq2mZx7Lc", "key-4Tn9vB1sWe", "tok-6Yd3kP0aQr", "sid-2Jf5uN8gXo"

	variedSite = `name: varied
start:
  - {url: "http://ann:${PASSWORD}@HOST/search?api_key=` + apiKey + `", body: "q=fern", to: list}
  - {url: "http://ann:${PASSWORD}@HOST/search?api_key=` + apiKey + `", body: "q=iris", to: list}
sitemaps: [{url: "http://HOST/sitemap.xml.gz", to: product}]
fetch: {delay: 0s, retries: 0, headers: {X-Token: "${TOKEN}"}}
gate: {halt: false}
pages:
  list:
    each: li
    fields: {shelf: b}
    detail: {css: a, to: product}
  product:
    key: name
    fields:
      name: h1
      seen: {css: time, type: datetime}
      shelf: {css: b, optional: true}
`
)

func variedPages() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /search", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: cookie})
		fmt.Fprintf(w, `<p>Hello %s</p><li><b>%s shelf</b><a href="/old/%[2]s?api_key=%s">more</a>`, r.Header.Get("X-Token"), r.FormValue("q"), apiKey)
	})
	mux.HandleFunc("/old/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/p/"+r.PathValue("name")+"?"+r.URL.RawQuery, http.StatusMovedPermanently)
	})
	mux.HandleFunc("/sitemap.xml.gz", func(w http.ResponseWriter, r *http.Request) {
		z := gzip.NewWriter(w)
		fmt.Fprint(z, "<urlset>")
		for _, path := range []string{"/p/sage", "/p/a|b[1]?x=%zz^", "/missing", "/odd"} {
			fmt.Fprintf(z, "<url><loc>http://%s%s</loc></url>", r.Host, path)
		}
		fmt.Fprint(z, "</urlset>")
		_ = z.Close()
	})
	mux.HandleFunc("/odd", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(999) })
	mux.HandleFunc("/p/{name}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=windows-1251")
		fmt.Fprintf(w, "<h1>\xf0\xee\xe7\xe0 %s</h1><time>3 hours ago</time>", r.PathValue("name"))
	})
	return mux
}

func TestAReplayGivesTheRowsOfItsCrawl(t *testing.T) {
	server, crawled, replayed := serve(t, variedPages()), t.TempDir(), t.TempDir()
	site := strings.ReplaceAll(variedSite, "HOST", server.Listener.Addr().String())
	env := func(name string) (string, bool) {
		return map[string]string{"PASSWORD": password, "TOKEN": token}[name], true
	}
	files := must(crawl(t, crawled, openSite(site, sites.Options{Env: env})))
	server.Close()

	plan := openSite(site, sites.Options{NoSecrets: true})
	report := replay(t, replayed, plan, files)
	got, want := rows(replayed, plan), rows(crawled, plan)
	if !slices.Equal(got, want) || len(got) != 4 || !strings.Contains(strings.Join(got, ""), `"роза iris"`) || report.Pages.Failed != 2 || report.Pages.Skipped > 0 {
		t.Errorf("got %+v and\n%s\nwant\n%s", report.Pages, got, want)
	}

	text := string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(files[0]))))))))
	if !strings.HasPrefix(text, "WARC/1.1\r\n") || !strings.Contains(text, "Hello ~env.TOKEN~") {
		t.Errorf("the file is\n%s", text)
	}
	for _, secret := range []string{password, apiKey, token, cookie} {
		if strings.Contains(text, secret) {
			t.Errorf("the file holds %s", secret)
		}
	}
}

func TestPagesThatTheGateDoubtedAreNotReplayed(t *testing.T) {
	shop, out := demo.NewShop(300, 1), t.TempDir()
	plan := openSite(demo.SiteFile(serve(t, shop).URL), sites.Options{})
	shop.SetLayout(demo.Misleading, 150)
	if _, err := crawl(t, out, plan); !errors.As(err, new(*gate.Halt)) {
		t.Fatalf("got %v, want a halt", err)
	}
	shop.SetLayout(demo.Original, 0)
	files := must(crawl(t, out, plan))
	if len(files) != 2 {
		t.Fatalf("the resumed run has the files %v", files)
	}
	slices.Reverse(files)
	replayed := t.TempDir()
	replay(t, replayed, plan, files)
	if got := rows(replayed, plan); len(got) != 300 || !slices.Equal(got, rows(out, plan)) {
		t.Errorf("the replay's %d rows are not the crawl's", len(got))
	}
}

func TestWhatASiteGainedSinceIsNoLossInAReplay(t *testing.T) {
	shop, out := demo.NewShop(60, 1), t.TempDir()
	plan := openSite(demo.SiteFile(serve(t, shop).URL), sites.Options{})
	rate := func(rating string) {
		for _, p := range shop.Products()[1:] {
			p.Rating = rating
			shop.Update(p)
		}
	}
	rate("")
	old := must(crawl(t, out, plan))
	rate("4.5")
	must(crawl(t, out, plan))
	if got := replay(t, out, plan, old).Rows; got.Extracted != 60 {
		t.Errorf("got %+v", got)
	}
}

// A visit is a made-up reply. Status 0 is none.
type visit struct {
	url    string
	status int
	body   string
}

type canned crawler.Result

func (c *canned) Visit(context.Context, *crawler.Task) (*crawler.Result, error) {
	return (*crawler.Result)(c), nil
}
func (c *canned) Close() error { return nil }

// record writes a file of visits that were all made at one time.
func record(t *testing.T, at time.Time, visits ...visit) string {
	dir, reply := t.TempDir(), &canned{}
	recorder := must(Recorder(dir)(t.Context(), reply, nil, "run"))
	for _, v := range visits {
		*reply = canned{FetchedAt: at, Status: v.status, Body: []byte(v.body)}
		must(recorder.Visit(t.Context(), &crawler.Task{Request: fetch.Request{URL: v.url}}))
	}
	if err := recorder.Close(); err != nil {
		t.Fatal(err)
	}
	return Files(dir, "run")[0]
}

// bodyOf is "" for a page that the archive does not have.
func bodyOf(t *testing.T, a *Archive, url string) string {
	response, err := player{archive: a}.Fetch(t.Context(), fetch.Request{URL: url})
	if errors.Is(err, crawler.ErrSkipped) {
		return ""
	}
	return string(must(response, err).Body)
}

const page = "http://shop.test/p"

func march(day int) time.Time { return time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC) }

func TestWhichReplyCounts(t *testing.T) {
	good := visit{page, 200, "good"}
	for _, tc := range []struct {
		name           string
		first, resumed []visit
		want           string
	}{
		{"a retry that worked", []visit{{page, 503, "busy"}, {page, 0, ""}, good}, nil, "good"},
		{"a page that failed when a redirect led to it again", []visit{good, {page, 503, "busy"}}, nil, "good"},
		{"a page that redirected to itself", []visit{{page, 302, "again"}, good}, nil, "good"},
		{"a held page that was fetched again", []visit{{page, 200, "held"}}, []visit{good}, "good"},
		{"a held page that then failed", []visit{{page, 200, "held"}}, []visit{{page, 503, "busy"}}, "busy"},
		{"a held page that then gave no reply", []visit{{page, 200, "held"}}, []visit{{page, 0, ""}}, ""},
		{"another spelling of the URL", []visit{{page + "?utm_source=mail", 200, "good"}}, nil, "good"},
		{"another view of an app", []visit{good, {page + "#/cart", 200, "cart"}}, nil, "good"},
	} {
		a := must(Open(t.Context(), []string{record(t, march(2), tc.resumed...), record(t, march(1), tc.first...)}))
		if got := bodyOf(t, a, page); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestOldPagesKeepTheirTimeAndReplaceNoNewerRow(t *testing.T) {
	plan := openSite("name: old\nstart: "+page+"\npages: {product: {fields: {name: h1, added: {css: time, type: date}}}}", sites.Options{})
	onDay := func(day int, name string) []string {
		return []string{record(t, march(day), visit{page, 200, "<h1>" + name + "</h1><time>yesterday</time>"})}
	}
	out := t.TempDir()
	replay(t, out, plan, onDay(9, "newer"))
	report := replay(t, out, plan, onDay(2, "older"))
	got := rows(out, plan)
	if len(got) != 1 || !strings.HasPrefix(got[0], `{"name":"newer","added":"2026-03-08","_url":"`+page+`","_fetched_at":"2026-03-09T12:00:00Z"`) {
		t.Errorf("got %s", got)
	}
	if report.Rows != (crawler.RowCounts{Extracted: 1, Duplicate: 1}) || len(report.Warnings) != 1 {
		t.Errorf("got %+v and %q", report.Rows, report.Warnings)
	}
}

func TestAFileThatBreaksOffServesOnlyWholePages(t *testing.T) {
	const body = "<h1>The whole of the last page</h1>"
	file := record(t, march(1), visit{page + "1", 200, "first"}, visit{page + "2", 200, body})
	whole := must(os.ReadFile(file))
	last := int(must(Open(t.Context(), []string{file})).places[key(page+"2", "")].offset)
	other := record(t, march(2), visit{page + "3", 200, "third"})

	open := func(data []byte) *Archive {
		if err := os.WriteFile(file, data, 0o644); err != nil {
			t.Fatal(err)
		}
		a, err := Open(t.Context(), []string{file, other})
		if err != nil {
			t.Fatalf("with %d of %d bytes: %v", len(data), len(whole), err)
		}
		return a
	}
	for size := range whole {
		a := open(whole[:size])
		if (bodyOf(t, a, page+"1") == "first") != (size >= last) || bodyOf(t, a, page+"2") != "" || bodyOf(t, a, page+"3") != "third" {
			t.Fatalf("with %d of %d bytes, the wrong pages are served", size, len(whole))
		}
		if size > last+4 && len(a.Breaks) != 1 {
			t.Fatalf("with %d of %d bytes: got %v", size, len(whole), a.Breaks)
		}
	}
	if a := open(append(whole, make([]byte, 4096)...)); bodyOf(t, a, page+"2") != body || len(a.Breaks) != 1 {
		t.Errorf("with the zeros that a power cut leaves: got %v", a.Breaks)
	}
}

func TestOpenRefusesWhatIsNoArchive(t *testing.T) {
	for file, want := range map[string]string{"archive_test.go": "not a WARC file", record(t, march(1)): "no page", "absent.warc.gz": "absent.warc.gz"} {
		if _, err := Open(t.Context(), []string{file}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}
