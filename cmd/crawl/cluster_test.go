package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/internal/demo"
)

// serveNATS is the command nats-server PORT FOLDER. It prints a line once it listens.
func serveNATS() {
	port, _ := strconv.Atoi(os.Args[1])
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: os.Args[2]})
	if err != nil {
		panic(err)
	}
	if s.Start(); s.ReadyForConnections(10 * time.Second) {
		fmt.Println("ready")
		s.WaitForShutdown()
	}
}

// A process is a command of this test binary. It is killed when the test ends.
type process struct {
	*exec.Cmd
	stdout *bufio.Reader
	stderr bytes.Buffer
	wait   func() error
}

func startProcess(t testing.TB, env []string, name string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), name, args...)}
	p.Env, p.Stderr, p.wait = append(os.Environ(), env...), &p.stderr, sync.OnceValue(p.Wait)
	stdout, err := p.StdoutPipe()
	if err = cmp.Or(err, p.Start()); err != nil {
		t.Fatal(err)
	}
	p.stdout = bufio.NewReader(stdout)
	t.Cleanup(p.kill)
	return p
}

func (p *process) kill() { _, _ = p.Process.Kill(), p.wait() }

// A fleet is a NATS server and three workers, which name themselves to the shop.
type fleet struct {
	testing.TB
	dir     string
	port    int
	server  *process
	workers map[string]*process
}

// newFleet writes a site file that begins at the path start.
func newFleet(t testing.TB, shop http.Handler, start string, concurrency int) *fleet {
	// Ports below those that the system hands out stay free while the server restarts.
	f := &fleet{TB: t, dir: t.TempDir(), port: 20000 + os.Getpid()%10000, workers: map[string]*process{}}
	for tries := 1; !f.startServer(); tries++ {
		if f.port++; tries == 10 {
			t.Fatal("no NATS server starts: ", &f.server.stderr)
		}
	}
	for _, name := range []string{"a", "b", "c"} {
		f.workers[name] = startProcess(t, []string{"WORKER=" + name}, "crawl", "worker", "--nats", f.url())
	}
	site := httptest.NewServer(shop)
	t.Cleanup(site.Close)
	text := strings.Replace(demo.SiteFile(site.URL), "concurrency: 8", fmt.Sprintf(`concurrency: %d, headers: {X-Worker: "${WORKER}"}`, concurrency), 1)
	text = strings.Replace(text, site.URL+"/", site.URL+start, 1)
	if err := os.WriteFile(filepath.Join(f.dir, "shop.yaml"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fleet) url() string { return "nats://127.0.0.1:" + strconv.Itoa(f.port) }

func (f *fleet) startServer() (ready bool) {
	f.server = startProcess(f, nil, "nats-server", strconv.Itoa(f.port), f.TempDir())
	_, err := f.server.stdout.ReadString('\n')
	return err == nil
}

func (f *fleet) coordinate() *process {
	return startProcess(f, nil, "crawl", "run", filepath.Join(f.dir, "shop.yaml"), "--out", f.dir, "--nats", f.url())
}

// outcome waits for a coordinator, and checks that each row is true and stands once.
func (f *fleet) outcome(coordinator *process, shop *demo.Shop, exitCode int) (report *crawler.Report, rows int) {
	f.Helper()
	if err := coordinator.wait(); coordinator.ProcessState.ExitCode() != exitCode {
		f.Fatalf("the coordinator ended with %v, not %d:\n%s", err, exitCode, &coordinator.stderr)
	}
	report, reportErr := crawler.LatestReport(filepath.Join(f.dir, "demo"))
	data, err := os.ReadFile(filepath.Join(f.dir, "demo", "product.jsonl"))
	if err = cmp.Or(reportErr, err); err != nil {
		f.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range bytes.Lines(data) {
		sku, _, _ := strings.Cut(string(line), ",")
		if err := shop.Verify(line); err != nil || seen[sku] {
			f.Fatalf("a row is wrong or doubled: %s%v", line, err)
		}
		seen[sku] = true
	}
	return report, len(seen)
}

func TestKillingAWorkerTheServerAndTheCoordinator(t *testing.T) {
	t.Parallel()
	const products, killEvery = 400, 100
	shop := demo.NewShop(products, 1)

	// The request that brings on a kill stays unanswered until it is over.
	var served atomic.Int32
	visitor, killed := make(chan string), make(chan struct{})
	f := newFleet(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n := served.Add(1); n%killEvery == 0 && n <= 3*killEvery {
			select {
			case visitor <- r.Header.Get("X-Worker"):
				<-killed
			case <-t.Context().Done():
			}
		}
		shop.ServeHTTP(w, r)
	}), "/", 8)
	defer close(killed)
	coordinator, ended := f.coordinate(), make(chan error, 1)
	go func(wait func() error) { ended <- wait() }(coordinator.wait)
	for _, kill := range []func(worker string){
		func(worker string) { f.workers[worker].kill() },
		func(string) {
			if f.server.kill(); !f.startServer() {
				t.Fatal("the NATS server did not start again")
			}
		},
		func(string) { coordinator.kill() },
	} {
		select {
		case worker := <-visitor:
			kill(worker)
			killed <- struct{}{}
		case err := <-ended:
			t.Fatalf("the coordinator ended early: %v\n%s", err, &coordinator.stderr)
		}
	}
	if page, err := os.ReadFile(filepath.Join(f.dir, "demo", "report.html")); !bytes.Contains(page, []byte("<title>demo: running")) {
		t.Errorf("the killed run left no page that says so: %v", err)
	}

	report, rows := f.outcome(f.coordinate(), shop, exitFinished)
	if want := (crawler.RowCounts{Extracted: products, Written: products}); rows != products || report.Rows != want || report.Resumes != 1 || report.Pages.Failed > 0 {
		t.Errorf("got %d rows, and the counts %+v and %+v after %d resumes", rows, report.Rows, report.Pages, report.Resumes)
	}

	shop.SetLayout(demo.Misleading, products/2)
	if report, rows := f.outcome(f.coordinate(), shop, exitHalted); rows != products || report.Rows.Held == 0 {
		t.Errorf("after a layout change: got %d rows, and %+v", rows, report.Rows)
	}
}

// BenchmarkCoordinator gives the results that each process handles in a second of its
// CPU time, start-up included. Run it with -benchtime 50000x, the number of products.
func BenchmarkCoordinator(b *testing.B) {
	shop := demo.NewShop(b.N, 1)
	// With only next links to follow, the workers would mostly wait for them.
	f := newFleet(b, shop, fmt.Sprintf("/?page={1..%d}", (b.N+demo.PerPage-1)/demo.PerPage), 256)
	coordinator := f.coordinate()
	report, _ := f.outcome(coordinator, shop, exitFinished)
	for unit, processes := range map[string][]*process{
		"coordinator": {coordinator}, "server": {f.server}, "worker": {f.workers["a"], f.workers["b"], f.workers["c"]},
	} {
		var cpu time.Duration
		for _, p := range processes {
			p.kill()
			cpu += p.ProcessState.UserTime() + p.ProcessState.SystemTime()
		}
		b.ReportMetric(float64(report.Requests.Sent)/cpu.Seconds(), "results/"+unit+"-cpu-s")
	}
}
