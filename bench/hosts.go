package main

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	hostCount       = 500
	hostConcurrency = 4
	slowFactor      = 20 // how many times longer the slow host takes to answer
)

// A traffic records what a fleet of hosts sees.
type traffic struct {
	mu           sync.Mutex
	active, peak int
	first, last  time.Time // of the requests for the quick hosts' pages
	seen         map[string]bool
}

func (t *traffic) serve(host int, latency time.Duration) http.Handler {
	quick := host > 0
	mux := http.NewServeMux()
	handle(mux, "/p/{n}", htmlType, func(w http.ResponseWriter, n int) { fmt.Fprint(w, tinyProduct(n*(hostCount+1)+host)) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.mu.Lock()
		t.active++
		t.peak = max(t.peak, t.active)
		// A page that is fetched again, as the gate does at the end, is no part of the crawl's span.
		counts := quick && r.URL.Path != "/robots.txt" && !t.seen[r.Host+r.URL.Path]
		t.seen[r.Host+r.URL.Path] = true
		if counts && t.first.IsZero() {
			t.first = time.Now()
		}
		t.mu.Unlock()

		time.Sleep(latency)
		mux.ServeHTTP(w, r)

		t.mu.Lock()
		if t.active--; counts {
			t.last = time.Now()
		}
		t.mu.Unlock()
	})
}

// manyHosts crawls one site that is spread over many hosts, one of them slow.
func (b *bench) manyHosts() error {
	table(fmt.Sprintf("%d hosts, %d requests at once to each, and one more host that is %d times slower", hostCount, hostConcurrency, slowFactor),
		"Latency", "Delay", "Pages", "Most in flight", "Quick hosts done, s", "Least that the limits allow, s", "All done, s", "CPU s", "Peak MB")
	for _, c := range []struct {
		latency, delay time.Duration
		perHost        int
	}{
		{100 * time.Millisecond, 200 * time.Millisecond, 40},
		{100 * time.Millisecond, 0, 80},
		{500 * time.Millisecond, 0, 40},
	} {
		if err := b.crawlHosts(c.latency, c.delay, max(hostConcurrency, b.scaled(c.perHost))); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) crawlHosts(latency, delay time.Duration, perHost int) error {
	t := &traffic{seen: map[string]bool{}}
	s := site{Name: "shop", Fetch: fetch{delay.String(), hostConcurrency}, Pages: map[string]kind{"product": {Fields: tinyFields()}}}
	total := 0
	for i := range hostCount + 1 {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.1.%d.%d:0", i/250, 1+i%250))
		if err != nil {
			return err
		}
		server, pages := &http.Server{Handler: t.serve(i, latency)}, perHost
		if i == 0 {
			server.Handler, pages = t.serve(i, slowFactor*latency), 2*hostConcurrency
		}
		go server.Serve(listener) //nolint:errcheck // it ends with Close
		defer server.Close()      //nolint:errcheck // nothing is left to send
		s.Start = append(s.Start, fmt.Sprintf("http://%s/p/{1..%d}", listener.Addr(), pages))
		total += pages
	}
	if err := b.prepare(s); err != nil {
		return err
	}
	u, err := b.crawl(b.command(), total)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	least := latency + max(time.Duration(perHost-1)*delay, time.Duration((perHost-1)/hostConcurrency)*latency)
	fmt.Printf("| %v | %v | %d | %d | %.1f | %.1f | %.1f | %.1f | %d |\n",
		latency, delay, total, t.peak, t.last.Sub(t.first).Seconds(), least.Seconds(), u.Wall.Seconds(), u.CPU.Seconds(), u.PeakMB)
	return nil
}
