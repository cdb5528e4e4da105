package metrics

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler"
)

func mustHave(t *testing.T, text []byte, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(string(text), "\ngatecrawl_"+line+"\n") {
			t.Errorf("no %s in\n%s", line, text)
		}
	}
}

func TestServeShowsARunInProgress(t *testing.T) {
	m := New()
	server, err := m.Serve(":0")
	if err != nil || !strings.HasPrefix(server.Addr, "127.0.0.1:") {
		t.Fatalf("got %+v, %v", server, err)
	}
	defer server.Close() //nolint:errcheck // the test is over
	m.Progress("shop", crawler.Progress{Pages: crawler.PageCounts{Fetched: 7}})
	response, err := http.Get("http://" + server.Addr + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // only read
	text, _ := io.ReadAll(response.Body)
	mustHave(t, text, `pages{outcome="fetched",site="shop"} 7`, `run_status{site="shop",status="running"} 1`)
}

func TestServeRefusesAllButLoopback(t *testing.T) {
	for address, want := range map[string]string{"0.0.0.0:0": "loopback", "[::]:0": "loopback", "9464": "127.0.0.1:9464"} {
		if _, err := New().Serve(address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}

func TestTheFileShowsHowEachRunEnded(t *testing.T) {
	m, file := New(), filepath.Join(t.TempDir(), "crawl.prom")
	m.Progress("shop", crawler.Progress{})
	m.Ended(&crawler.Report{
		Site: "shop", Status: crawler.Halted, StartedAt: time.Unix(100, 0), EndedAt: time.Unix(160, 0), Rows: crawler.RowCounts{Held: 3},
		Requests: crawler.RequestCounts{Paid: 9}, Coverage: map[string]map[string]float64{"product": {"price": 0.5}},
	})
	m.Ended(crawler.NeverBegan("news", os.ErrPermission))
	if err := m.WriteFile(file); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(file)
	mustHave(t, text, `run_status{site="shop",status="halted"} 1`, `run_status{site="shop",status="running"} 0`, `run_status{site="news",status="failed"} 1`,
		`rows{outcome="held",site="shop"} 3`, `requests{site="shop",type="paid"} 9`, `coverage_ratio{field="price",kind="product",site="shop"} 0.5`,
		`run_end_timestamp_seconds{site="shop"} 160`, `run_duration_seconds{site="shop"} 60`)
}
