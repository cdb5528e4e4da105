package main

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/internal/demo"
)

var soakKills = flag.Int("kills", 4, "how often TestSoak kills the crawl")

// TestSoak kills one run again and again: mostly while it crawls, and
// sometimes while it recovers from the kill before.
func TestSoak(t *testing.T) {
	const mostRequests, deadEvery = 300, 97
	shop := demo.NewShop(*soakKills*mostRequests, 1)
	dead := map[string]bool{}
	for _, p := range shop.Products() {
		if p.ID%deadEvery == 5 {
			dead[p.Path()] = true
		}
	}
	requests := make(chan struct{}, mostRequests)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case requests <- struct{}{}:
		default:
		}
		if time.Sleep(2 * time.Millisecond); dead[r.URL.Path] {
			http.NotFound(w, r)
		} else {
			shop.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "demo.yaml"), []byte(demo.SiteFile(server.URL)), 0o666); err != nil {
		t.Fatal(err)
	}
	crawl := func() *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "crawl", "run", "demo.yaml")
		cmd.Dir = dir
		return cmd
	}
	wholeLines := func(name string) []byte {
		data, _ := os.ReadFile(filepath.Join(dir, "out", "demo", name)) // absent until its first line
		return data[:bytes.LastIndexByte(data, '\n')+1]
	}

	random := rand.New(rand.NewPCG(1, 2))
	var seen []byte
	var startup time.Duration
	for kill := range *soakKills {
		for len(requests) > 0 {
			<-requests
		}
		cmd, began := crawl(), time.Now()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		if kill%4 == 3 {
			time.Sleep(time.Duration((0.7 + 0.3*random.Float64()) * float64(startup)))
		} else {
			for n := range 1 + random.IntN(mostRequests) {
				select {
				case <-requests:
				case err := <-ended:
					t.Fatalf("the crawl ended by itself before kill %d: %v", kill, err)
				}
				if n == 0 {
					startup = time.Since(began)
				}
			}
			time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
		}
		if err := cmd.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		if err := <-ended; err == nil {
			t.Fatalf("the crawl finished before kill %d", kill)
		}
		now := wholeLines("product.jsonl")
		if !bytes.HasPrefix(now, seen) {
			t.Fatalf("kill %d: a whole line was taken back", kill)
		}
		seen = now
	}
	if said, err := crawl().CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}

	dataset, skus, doubled := wholeLines("product.jsonl"), map[string]bool{}, 0
	for line := range bytes.Lines(dataset) {
		if err := shop.Verify(line); err != nil {
			t.Fatal(err)
		}
		sku := gjson.GetBytes(line, "sku").Str
		if skus[sku] {
			doubled++
		}
		skus[sku] = true
	}
	want := len(shop.Products()) - len(dead)
	t.Logf("%d kills, %d rows, %d lost, %d doubled", *soakKills, want, want-len(skus), doubled)
	if len(skus) != want || doubled > 0 || !bytes.HasPrefix(dataset, seen) {
		t.Fail()
	}
	report, err := crawler.LatestReport(filepath.Join(dir, "out", "demo"))
	failed := bytes.Count(wholeLines("failed.jsonl"), []byte("\n"))
	if err != nil || report.Rows != (crawler.RowCounts{Extracted: want, Written: want}) || report.Pages.Failed != len(dead) || failed != len(dead) {
		t.Errorf("%d lines for %d dead links, and the report has %+v, %v", failed, len(dead), report, err)
	}
}
