package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
)

const token = "k7Qp2mX9vL4wZ8"

func needBrowser(t *testing.T) {
	t.Helper()
	if _, err := findProgram(); err != nil {
		t.Skip(err)
	}
}

// A site serves pages by path, and keeps its requests.
type site struct {
	url string
	mu  sync.Mutex
	log map[string][]http.Header
}

func serve(t *testing.T, pages map[string]string) *site {
	s := &site{log: map[string][]http.Header{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.log[r.URL.Path] = append(s.log[r.URL.Path], r.Header)
		s.mu.Unlock()
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/there", http.StatusMovedPermanently)
		case "/broken":
			w.WriteHeader(http.StatusInternalServerError)
		case "/busy":
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusTooManyRequests)
		case "/mirror":
			fmt.Fprint(w, r.Method, " ", r.FormValue("q"))
		default:
			fmt.Fprint(w, pages[r.URL.Path])
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) requests(path string) []http.Header {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log[path]
}

// open returns a fetcher for the first site, with the others in its scope too.
func open(t *testing.T, o fetch.Options, scope ...*site) *fetcher {
	needBrowser(t)
	o.Delay = new(time.Duration)
	client, err := fetch.New(o, fetch.Site{Starts: []fetch.Request{{URL: scope[0].url}}, Env: func(name string) (string, bool) {
		return map[string]string{"TOKEN": token}[name], name == "TOKEN"
	}})
	if err != nil {
		t.Fatal(err)
	}
	f, err := newFetcher(client, options{inScope: func(url string) bool {
		for _, s := range scope {
			if strings.HasPrefix(url, s.url+"/") {
				return true
			}
		}
		return false
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

// outcome words what became of a page.
func outcome(ctx context.Context, f *fetcher, url string, how fetch.Render) string {
	res, err := f.Fetch(ctx, fetch.Request{URL: url, Render: &how})
	if failure, ok := errors.AsType[*fetch.Error](err); ok {
		return fmt.Sprintf("%s: %s", failure.Cause, failure.Message)
	} else if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%d %s %s %s", res.Status, strings.TrimPrefix(res.Location, originOf(url)), res.RetryAfter, res.Body)
}

func TestPages(t *testing.T) {
	t.Parallel()
	const add = `<!doctype html><body><script>let n = 0; const add = () => document.body.insertAdjacentHTML("beforeend", "<p style='height:1500px'>item " + ++n + "</p>")</script>`
	cases := []struct {
		name, page string
		how        fetch.Render
		want       string
	}{
		{"data comes by POST", `<p></p><script>fetch("/mirror", {method: "POST", body: new URLSearchParams({q: "é"})}).then(r => r.text()).then(t => document.querySelector("p").textContent = t)</script>`, fetch.Render{}, "<p>POST é</p>"},
		{"undeclared UTF-8, without noscript", `<p>café</p><noscript><p>twice</p></noscript><hr>`, fetch.Render{}, "<p>café</p><hr>"},
		{"a late element is waited for", add + `<script>setTimeout(add, 1200)</script>`, fetch.Render{WaitFor: "p"}, "item 1<"},
		{"a dialog is dismissed", add + `<script>alert("hello"); add()</script>`, fetch.Render{}, "item 1<"},
		{"polling does not hold it up", `<p>done</p><script>setInterval(() => fetch("/mirror"), 100)</script>`, fetch.Render{}, "<p>done"},
		{"scrolling", add + `<script>add(); onscroll = () => { if (n < 4 && scrollY + innerHeight > document.body.scrollHeight - 50) fetch("/mirror").then(add) }</script>`, fetch.Render{Scroll: true}, "item 4<"},
		{"clicking", add + `<button onclick="add(); if (n == 3) this.remove()">more</button>`, fetch.Render{Click: "button"}, "item 3<"},
		{"a page without end", add + `<button onclick="add()">more</button>`, fetch.Render{Click: "button", MaxSteps: 2}, "too_large: the page was still growing"},
		{"more that fails to come", `<button onclick="fetch('/broken')">more</button>`, fetch.Render{Click: "button"}, "connection: the page's request"},
		{"a button that is a link", `<a href="/there">more</a>`, fetch.Render{Click: "a"}, "use a follow rule"},
		{"a selector that is not CSS", `<p>`, fetch.Render{WaitFor: "p:contains(a)"}, "standard CSS"},
		{"data that is refused for now", `<script>fetch("/busy")</script>`, fetch.Render{}, "429  7s"},
		{"a failure beside what is waited for", `<p>done</p><script>fetch("/broken")</script>`, fetch.Render{WaitFor: "p"}, "<p>done"},
		{"a script's redirect", `<script>location = "/there"</script>`, fetch.Render{}, "302 /there"},
		{"a meta refresh", `<meta http-equiv="refresh" content="0; url=/there">`, fetch.Render{}, "302 /there"},
	}
	pages := map[string]string{}
	for i, tc := range cases {
		pages[fmt.Sprint("/", i)] = tc.page
	}
	s := serve(t, pages)
	f := open(t, fetch.Options{}, s)
	var group sync.WaitGroup
	for i, tc := range cases {
		group.Go(func() {
			if got := outcome(t.Context(), f, fmt.Sprint(s.url, "/", i), tc.how); !strings.Contains(got, tc.want) {
				t.Errorf("%s: got %s, want %s in it", tc.name, got, tc.want)
			}
		})
	}
	group.Wait()
	if got := outcome(t.Context(), f, s.url+"/moved", fetch.Render{}); !strings.HasPrefix(got, "301 /there") || s.requests("/there") != nil {
		t.Errorf("got %s, and %d requests for where redirects lead", got, len(s.requests("/there")))
	}
}

func TestWhatAPageMayRequest(t *testing.T) {
	t.Parallel()
	neighbour, outside := serve(t, nil), serve(t, nil)
	s := serve(t, map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /private",
		"/app.js": fmt.Sprintf(`document.cookie = "made=1"; document.title = document.cookie;
			for (const url of ["/data", "/private", "%s/data", "%s/data"]) fetch(url, {credentials: "include"}).catch(() => {});
			new WebSocket("ws" + location.origin.slice(4) + "/socket"); open("/popup")`, neighbour.url, outside.url),
		"/": `<style>@font-face {font-family: a; src: url(/font)} p {font-family: a}</style><p>a<img src="/image"><iframe src="/frame"></iframe><script src="/app.js"></script>`,
	})
	o := fetch.Options{Concurrency: 1, Headers: map[string]string{"X-Token": "${TOKEN}"}, Cookies: map[string]string{"sid": "${TOKEN}", "lang": "en"}}
	f := open(t, o, s, neighbour)
	for range 2 {
		if got := outcome(t.Context(), f, s.url+"/", fetch.Render{}); !strings.Contains(got, "<title>lang=en; made=1</title>") {
			t.Fatalf("got %s", got)
		}
	}
	for path, want := range map[string]int{"/": 2, "/data": 2, "/app.js": 1, "/robots.txt": 1, "/private": 0, "/image": 0, "/font": 0, "/frame": 0, "/socket": 0, "/popup": 0} {
		if got := len(s.requests(path)); got != want {
			t.Errorf("%d requests for %s, want %d", got, path, want)
		}
	}
	if h := s.requests("/data")[0]; h.Get("X-Token") != token || h.Get("Cookie") != "lang=en; sid="+token+"; made=1" {
		t.Errorf("the site got %v", h)
	}
	if h := neighbour.requests("/data")[0]; h.Get("X-Token") != "" || h.Get("Cookie") != "made=1" {
		t.Errorf("another origin got %v", h)
	}
	if outside.requests("/data") != nil {
		t.Error("the page reached a private host outside the scope")
	}
}

func TestAHungPageAndADeadBrowserCostOnePageEach(t *testing.T) {
	t.Parallel()
	s := serve(t, map[string]string{"/": "<p>fine", "/hang": "<script>for (;;);</script>"})
	f := open(t, fetch.Options{Concurrency: 1, Timeout: 5 * time.Second}, s)
	fine := func() *chromedp.Browser {
		t.Helper()
		got := outcome(t.Context(), f, s.url+"/", fetch.Render{})
		if !strings.Contains(got, "<p>fine") {
			got = outcome(t.Context(), f, s.url+"/", fetch.Render{})
		}
		if !strings.Contains(got, "<p>fine") {
			t.Fatalf("got %s", got)
		}
		return chromedp.FromContext(f.tabs.browser).Browser
	}
	if got := outcome(t.Context(), f, s.url+"/hang", fetch.Render{}); !strings.HasPrefix(got, "timeout:") {
		t.Errorf("got %s", got)
	}
	first := fine()
	if err := first.Process().Kill(); err != nil {
		t.Fatal(err)
	}
	second := fine()
	if first == second {
		t.Fatal("the browser was not started again")
	}
	if err := f.Close(); err != nil {
		t.Fatal(err)
	}
	if err := second.Process().Kill(); !errors.Is(err, os.ErrProcessDone) {
		t.Errorf("the browser outlived Close: %v", err)
	}
}

func TestNoBrowser(t *testing.T) {
	t.Setenv("GATECRAWL_BROWSER", "/absent/chromium")
	if _, err := findProgram(); err == nil || !strings.Contains(err.Error(), "GATECRAWL_BROWSER") {
		t.Errorf("got %v", err)
	}
}
