package crawler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/gatecrawl/gatecrawl/internal/demo"
	"github.com/gatecrawl/gatecrawl/sites"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a site on loopback, its site file, and an output folder.
type rig struct {
	t       *testing.T
	url     string
	site    string // $URL stands for url
	options Options

	mu       sync.Mutex
	handler  http.Handler
	requests []string
}

func newRig(t *testing.T, site string, handler http.Handler) *rig {
	r := &rig{t: t, site: site, handler: handler, options: Options{Out: t.TempDir(), backoff: time.Millisecond}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		handler := r.handler
		r.requests = append(r.requests, request.RequestURI)
		r.mu.Unlock()
		handler.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func shopRig(t *testing.T, products int) (*rig, *demo.Shop) {
	shop := demo.NewShop(products, 1)
	return newRig(t, demo.SiteFile("$URL"), shop), shop
}

// fixedPages serves pages by their path and query. $URL stands for the server.
type fixedPages map[string]string

func (p fixedPages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if page, ok := p[r.RequestURI]; ok {
		fmt.Fprint(w, strings.ReplaceAll(page, "$URL", "http://"+r.Host))
	} else {
		http.NotFound(w, r)
	}
}

func (r *rig) serve(handler http.Handler) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = handler
}

// failing answers one URI with a status, and leaves the rest to next.
func failing(next http.Handler, uri string, status int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI == uri {
			w.WriteHeader(status)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// takeRequests returns the requests since it was last called.
func (r *rig) takeRequests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

func (r *rig) plan() *sites.Plan {
	r.t.Helper()
	text := strings.ReplaceAll(r.site, "$URL", r.url)
	if !strings.Contains(text, "fetch:") {
		text += "\nfetch: {delay: 0s}"
	}
	plan, err := sites.Open("demo.yaml", sites.Options{ReadFile: func(string) ([]byte, error) { return []byte(text), nil }})
	if err != nil {
		r.t.Fatal(err)
	}
	return plan
}

func (r *rig) run(want Status) *Report {
	r.t.Helper()
	return r.runUntil(r.t.Context(), want)
}

func (r *rig) runUntil(ctx context.Context, want Status) *Report {
	r.t.Helper()
	report, err := Run(ctx, r.plan(), r.options)
	if report == nil || report.Status != want || statusOf(err) != want {
		r.t.Fatalf("want a run that is %s, got %v and %+v", want, err, report)
	}
	if n := report.Rows; n.Extracted != n.Written+n.Unchanged+n.Duplicate+n.Rejected+n.Held {
		r.t.Errorf("rows are unaccounted for: %+v", n)
	}
	if saved, err := LatestReport(r.dir()); err != nil || saved.Status != want || saved.Rows != report.Rows {
		r.t.Errorf("report.json holds %+v, %v", saved, err)
	}
	return report
}

// interruptAfter runs until the site has had n more requests.
func (r *rig) interruptAfter(n int) *Report {
	r.t.Helper()
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	r.takeRequests()
	next := r.handler
	defer r.serve(next)
	r.serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		if len(r.requests) >= n {
			cancel()
		}
		r.mu.Unlock()
		next.ServeHTTP(w, request)
	}))
	return r.runUntil(ctx, Interrupted)
}

func (r *rig) dir() string { return filepath.Join(r.options.Out, "demo") }

func (r *rig) lines(name string) [][]byte {
	r.t.Helper()
	data, err := os.ReadFile(filepath.Join(r.dir(), name+".jsonl"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.t.Fatal(err)
	}
	return slices.Collect(bytes.Lines(data))
}

// expect checks what a gjson path gives for each line of a file, in any order.
func (r *rig) expect(name, path string, want ...string) {
	r.t.Helper()
	var got []string
	for _, line := range r.lines(name) {
		got = append(got, strings.ReplaceAll(gjson.GetBytes(line, path).String(), r.url, ""))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.t.Errorf("%s of %s.jsonl: got %q, want %q", path, name, got, want)
	}
}

// expectTrue checks that no row is wrong or doubled, and returns their number.
func (r *rig) expectTrue(shop *demo.Shop) int {
	r.t.Helper()
	seen := map[string]bool{}
	for _, line := range r.lines("product") {
		sku := gjson.GetBytes(line, "sku").Str
		if err := shop.Verify(line); err != nil || seen[sku] {
			r.t.Fatalf("wrong or doubled (%v): %s", err, line)
		}
		seen[sku] = true
	}
	return len(seen)
}

func (r *rig) expectAll(shop *demo.Shop) {
	r.t.Helper()
	if got, want := r.expectTrue(shop), len(shop.Products()); got != want {
		r.t.Errorf("%d rows for %d products", got, want)
	}
}
