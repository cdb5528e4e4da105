package fetch_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/proxytest"
	"github.com/gatecrawl/gatecrawl/sites"
)

const products = 60

// shop lists its products ten to a page, and passes a request's query on in its links.
func shop(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	kind, number, _ := strings.Cut(r.URL.Path[1:], "/")
	n, _ := strconv.Atoi(number)
	switch kind {
	case "robots.txt":
		fmt.Fprint(w, "User-agent: *\nDisallow: /cart")
	case "list":
		for id := n * 10; id < n*10+10; id++ {
			fmt.Fprintf(w, `<a class="item" href="/p/%d?%s">item</a>`, id, r.URL.RawQuery)
		}
		fmt.Fprint(w, `<a class="item" href="/cart">cart</a>`)
		if n*10+10 < products {
			fmt.Fprintf(w, `<a class="next" href="/list/%d?%s">next</a>`, n+1, r.URL.RawQuery)
		}
	case "p":
		fmt.Fprintf(w, `<h1>Product %d</h1><p class="price">$%d.50</p>`, n, n+1)
	default:
		fmt.Fprint(w, `<h1>Not a product</h1><p class="price">$1</p>`)
	}
}

func start(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// crawl runs the shop's site file into out, with its log there too.
func crawl(t *testing.T, out, startURL, option string) (*crawler.Report, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "shop.yaml")
	text := fmt.Sprintf(`
name: shop
start: [{url: %q, to: listing}]
fetch: {delay: 0s, %s}
pages:
  listing:
    follow: [{css: a.next, to: listing}, {css: a.item, to: product}]
  product:
    fields: {title: h1, price: {css: .price, type: price}}
`, startURL, option)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	plan, err := sites.Open(file, sites.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	logger := zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), zapcore.Lock(zapcore.AddSync(&log)), zap.DebugLevel))
	report, err := crawler.Run(t.Context(), plan, crawler.Options{Out: out, Logger: logger})
	if err := os.WriteFile(filepath.Join(out, "log"), fmt.Append(log.Bytes(), err), 0o600); err != nil {
		t.Fatal(err)
	}
	return report, err
}

func wantAllProducts(t *testing.T, out string, err error) {
	t.Helper()
	rows, _ := os.ReadFile(filepath.Join(out, "shop", "product.jsonl"))
	if n := bytes.Count(rows, []byte("\n")); err != nil || n != products || bytes.Count(rows, []byte(`"Product `)) != products {
		failed, _ := os.ReadFile(filepath.Join(out, "shop", "failed.jsonl"))
		t.Fatalf("%d rows, want %d products; error: %v; failed: %s", n, products, err, failed)
	}
}

func wantHalt(t *testing.T, err error, reason string) {
	t.Helper()
	if halt, ok := errors.AsType[*gate.Halt](err); !ok || string(halt.Reason) != reason {
		t.Fatalf("got %v, want a halt for the reason %s", err, reason)
	}
}

func wantNowhere(t *testing.T, out string, secrets ...string) {
	t.Helper()
	err := filepath.WalkDir(out, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		for _, secret := range secrets {
			if bytes.Contains(data, []byte(secret)) {
				t.Errorf("%s holds %s", path, secret)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCrawlWithSecretsInTheStartURL(t *testing.T) {
	server := start(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "hunter2":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/robots.txt":
			shop(w, r)
		case r.FormValue("api_key") != "sesame" || r.FormValue("t") != "z9y8x7w6":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/":
			http.Redirect(w, r, "/list/0?"+r.URL.RawQuery, http.StatusFound)
		default:
			shop(w, r)
		}
	})
	t.Setenv("SHOP_T", "z9y8x7w6")
	out := t.TempDir()
	_, err := crawl(t, out, strings.Replace(server.URL, "//", "//ann:hunter2@", 1)+"/?api_key=sesame&t=${SHOP_T}", "")
	wantAllProducts(t, out, err)
	wantNowhere(t, out, "hunter2", "sesame", "z9y8x7w6")
}

func TestCrawlBehindALoginThatExpires(t *testing.T) {
	for _, wall := range []string{"/login", "/expired"} {
		t.Run(wall[1:], func(t *testing.T) { crawlBehindALogin(t, wall) })
	}
}

// crawlBehindALogin crawls a shop that redirects guests to the login form at wall.
func crawlBehindALogin(t *testing.T, wall string) {
	var mu sync.Mutex
	session, left, logins, allowed := "", 0, 0, 2
	server := start(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case r.URL.Path == "/robots.txt":
			shop(w, r)
		case r.URL.Path == "/login" && r.PostFormValue("pw") == "hunter2" && r.PostFormValue("csrf") == "c1" && logins < allowed:
			logins++
			session, left = fmt.Sprint("sid=cookie-", logins), 20
			if logins > 3 {
				left = 10 * products
			}
			w.Header().Set("Set-Cookie", session)
		case r.URL.Path == "/login", r.URL.Path == wall:
			fmt.Fprint(w, `<form method="post"><input type="hidden" name="csrf" value="c1"><input type="password" name="pw"></form>`)
		case r.Header.Get("Cookie") != session || left == 0:
			http.Redirect(w, r, wall+"?next="+r.URL.Path, http.StatusFound)
		default:
			left--
			shop(w, r)
		}
	})
	t.Setenv("SHOP_PASSWORD", "hunter2")
	out, option := t.TempDir(), `login: {url: "`+server.URL+`/login", fields: {pw: "${SHOP_PASSWORD}"}}`

	_, err := crawl(t, out, server.URL+"/list/0", option) // the third login is refused
	wantHalt(t, err, "login")
	wantNowhere(t, out, "hunter2", "cookie-")

	mu.Lock()
	allowed = 100
	mu.Unlock()
	_, err = crawl(t, out, server.URL+"/list/0", option)
	wantAllProducts(t, out, err)
	mu.Lock()
	defer mu.Unlock()
	if logins != 4 {
		t.Errorf("%d logins, want one for each run and each renewal", logins)
	}
}

func TestCrawlThroughProxiesOfWhichOneDies(t *testing.T) {
	var requests atomic.Int64
	var dying atomic.Pointer[proxytest.Proxy]
	server := start(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 20 {
			dying.Load().Stop()
		}
		shop(w, r)
	})
	web, socks := proxytest.Start(t, "http", server), proxytest.Start(t, "socks5", server)
	dying.Store(web)
	t.Setenv("PROXY_PASSWORD", proxytest.Password)
	option := fmt.Sprintf(`proxies: ["http://%[1]s:${PROXY_PASSWORD}@%[2]s", "socks5://%[1]s:${PROXY_PASSWORD}@%[3]s"]`, proxytest.User, web.Host, socks.Host)
	out := t.TempDir()
	_, err := crawl(t, out, server.URL+"/list/0", option)
	wantAllProducts(t, out, err)
	if web.Connections.Load() == 0 || socks.Connections.Load() == 0 {
		t.Error("a proxy was not used")
	}

	socks.Stop()
	before := requests.Load()
	_, err = crawl(t, out, server.URL+"/list/0", option+", retries: 0")
	wantHalt(t, err, "down")
	if direct := requests.Load() - before; direct != 0 {
		t.Errorf("%d requests went without a proxy", direct)
	}
	wantNowhere(t, out, proxytest.Password, url.QueryEscape(proxytest.Password))
}

func TestCrawlViaAScrapingAPI(t *testing.T) {
	site := start(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went to the site itself") })
	var charged atomic.Int64
	api := start(t, func(w http.ResponseWriter, r *http.Request) {
		charged.Add(1)
		page := r.FormValue("url")
		if r.Header.Get("X-API-Key") != "sesame" || (r.FormValue("render_js") == "false") != strings.HasSuffix(page, "/robots.txt") {
			t.Errorf("asked for %s", r.URL)
		}
		shop(w, httptest.NewRequest(http.MethodGet, page, nil))
	})
	t.Setenv("SPARKPROXY_API_KEY", "sesame")
	out := t.TempDir()
	report, err := crawl(t, out, site.URL+"/list/0", `render: true, via: {service: sparkproxy, base_url: "`+api.URL+`"}`)
	wantAllProducts(t, out, err)
	wantNowhere(t, out, "sesame")
	if int64(report.Requests.Paid) != charged.Load() {
		t.Errorf("the report counts %d paid requests of %d", report.Requests.Paid, charged.Load())
	}
}
