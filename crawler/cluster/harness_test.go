package cluster

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/sites"
)

// startServer runs a real NATS server on loopback until the test ends.
func startServer(t testing.TB, o *server.Options) *server.Server {
	o.JetStream, o.StoreDir = true, t.TempDir()
	return startPlainServer(t, o)
}

func startPlainServer(t testing.TB, o *server.Options) *server.Server {
	t.Helper()
	o.Host, o.NoSigs = "127.0.0.1", true
	if o.Port == 0 {
		o.Port = server.RANDOM_PORT
	}
	s, err := server.NewServer(o)
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(s.Shutdown)
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the NATS server did not start")
	}
	return s
}

// sparePort is below those that the system hands out, so it stays free while a server restarts.
func sparePort() int {
	for port := 10000 + os.Getpid()%10000; ; port++ {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil && listener.Close() == nil {
			return port
		}
	}
}

func connect(t testing.TB, o Options) *Cluster {
	t.Helper()
	c, err := Connect(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// startWorker works on a connection of its own until the test ends, or stop is called.
func startWorker(t testing.TB, o Options, w WorkerOptions) (c *Cluster, stop func()) {
	t.Helper()
	c = connect(t, o)
	ctx, cancel := context.WithCancel(t.Context())
	var working sync.WaitGroup
	working.Go(func() { c.Work(ctx, w) })
	stop = func() { cancel(); working.Wait() }
	t.Cleanup(stop)
	return c, stop
}

func serve(t testing.TB, handler http.Handler) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

func envOf(variables map[string]string) fetch.Env {
	return func(name string) (string, bool) { value, ok := variables[name]; return value, ok }
}

func openSite(t testing.TB, text string, o sites.Options) *sites.Plan {
	t.Helper()
	o.ReadFile = func(string) ([]byte, error) { return []byte(text), nil }
	plan, err := sites.Open("site.yaml", o)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// A crawl is a run that has ended.
type crawl struct {
	report *crawler.Report
	err    error
	rows   [][]byte // of product.jsonl
}

// run crawls into a new folder: through c, or on one machine if c is nil.
func run(t testing.TB, c *Cluster, plan *sites.Plan) crawl {
	o := crawler.Options{Out: t.TempDir()}
	if c != nil {
		o.Visitors = []crawler.VisitorFunc{c.Coordinate}
	}
	report, err := crawler.Run(t.Context(), plan, o)
	data, _ := os.ReadFile(filepath.Join(o.Dir(plan), "product.jsonl")) // absent if no row was written
	return crawl{report, err, slices.Collect(bytes.Lines(data))}
}

var ofOneRun = regexp.MustCompile(`"_(fetched_at|run)":"[^"]*"`)

// values is what two crawls of one site have in common.
func (c crawl) values() []string {
	var values []string
	for _, row := range c.rows {
		values = append(values, ofOneRun.ReplaceAllString(string(row), ""))
	}
	slices.Sort(values)
	return values
}

func (c crawl) mustEqual(t *testing.T, want crawl) {
	t.Helper()
	if c.err != nil || want.err != nil || len(want.rows) == 0 {
		t.Fatalf("got %v through NATS, and %v and %d rows on one machine", c.err, want.err, len(want.rows))
	}
	if !slices.Equal(c.values(), want.values()) {
		t.Errorf("got %d rows that are not the %d of one machine", len(c.rows), len(want.rows))
	}
	if c.report.Rows != want.report.Rows || c.report.Pages != want.report.Pages {
		t.Errorf("counted %+v and %+v, want %+v and %+v", c.report.Rows, c.report.Pages, want.report.Rows, want.report.Pages)
	}
}
