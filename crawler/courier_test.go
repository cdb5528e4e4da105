package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/gate"
)

// These tests run on synctest's clock, against a Visitor with no network.

type fakeVisitor struct {
	answer func(path string, nth int) *Result // nth counts the requests for that path, from 1
	takes  time.Duration

	mu           sync.Mutex
	paths        []string
	times        []time.Time
	active, peak int
}

func (v *fakeVisitor) Close() error { return nil }

func (v *fakeVisitor) Visit(_ context.Context, t *Task) (*Result, error) {
	origin, _ := splitOrigin(t.Request.URL)
	path := strings.TrimPrefix(t.Request.URL, origin)
	v.mu.Lock()
	v.paths, v.times = append(v.paths, path), append(v.times, time.Now())
	v.active++
	v.peak = max(v.peak, v.active)
	r := v.answer(path, v.count(path))
	v.mu.Unlock()
	time.Sleep(v.takes)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.active--
	r.URL = t.Request.URL
	return r, nil
}

func (v *fakeVisitor) count(path string) int {
	return len(slices.DeleteFunc(slices.Clone(v.paths), func(p string) bool { return p != path }))
}

func withStatus(status int) *Result {
	r := &Result{Status: status}
	if r.Outcome, r.Temporary = classify(status); r.Outcome != gate.Read {
		r.Failure = fmt.Sprint("HTTP ", status)
	}
	return r
}

func always(status int) func(string, int) *Result {
	return func(string, int) *Result { return withStatus(status) }
}

const fakeSite = "http://shop.test"

func fakeCourier(v Visitor, shared *hosts, o fetch.Options) *courier {
	if o.Robots == nil {
		o.Robots = new(false)
	}
	return &courier{
		inScope: func(url string) bool { return strings.HasPrefix(url, fakeSite) }, options: o.WithDefaults(),
		visitor: v, hosts: shared, log: zap.NewNop(), backoff: firstBackoff, origins: map[string]*origin{},
	}
}

func get(t *testing.T, c *courier, path string) (*Result, error) {
	return c.deliver(t.Context(), &errand{task: Task{Request: fetch.Request{URL: fakeSite + path}}})
}

// getAll fetches n pages at once through each courier, and counts the failures.
func getAll(t *testing.T, n int, couriers ...*courier) (failed int) {
	var all sync.WaitGroup
	var mu sync.Mutex
	for k, c := range couriers {
		for i := range n {
			all.Go(func() {
				r, err := get(t, c, fmt.Sprintf("/%d/%d", k, i))
				mu.Lock()
				defer mu.Unlock()
				if err != nil || r.Failure != "" {
					failed++
				}
			})
		}
	}
	all.Wait()
	return failed
}

func leastGap(times []time.Time) time.Duration {
	least := time.Duration(1 << 62)
	for i := 1; i < len(times); i++ {
		least = min(least, times[i].Sub(times[i-1]))
	}
	return least
}

func TestSitesShareAHostsStrictestLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v, shared := &fakeVisitor{answer: always(200), takes: time.Second}, newHosts()
		gentle := fakeCourier(v, shared, fetch.Options{Concurrency: 2, Delay: new(time.Duration(0))})
		slow := fakeCourier(v, shared, fetch.Options{Concurrency: 8, Delay: new(300 * time.Millisecond)})
		gentle.origin(fakeSite)
		slow.origin(fakeSite)
		getAll(t, 10, gentle, slow)
		if gap := leastGap(v.times); v.peak != 2 || gap != 300*time.Millisecond {
			t.Errorf("%d at once, %s apart; want 2 and 300ms", v.peak, gap)
		}
		gentle.close()
		if getAll(t, 10, slow); v.peak <= 2 {
			t.Error("a site that has ended still limits the host")
		}
	})
}

func TestRetries(t *testing.T) {
	for _, tc := range []struct {
		name         string
		answer       func(string, int) *Result
		retries      int
		wantRequests int
		wantOutcome  gate.Outcome
	}{
		{"a server error is tried retries more times", always(500), 3, 4, gate.Down},
		{"no retries means one request", always(503), 0, 1, gate.Down},
		{"a dead link is not retried", always(404), 3, 1, gate.Gone},
		{"a refusal is not retried", always(403), 3, 1, gate.Refused},
		{"part of a page is no page", always(206), 3, 1, gate.Unreadable},
		{"a fault that passes costs nothing", func(_ string, nth int) *Result { return withStatus(map[bool]int{true: 502, false: 200}[nth < 3]) }, 3, 3, gate.Read},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				v := &fakeVisitor{answer: tc.answer}
				r, err := get(t, fakeCourier(v, newHosts(), fetch.Options{Retries: &tc.retries}), "/")
				if err != nil || r.Outcome != tc.wantOutcome || len(v.paths) != tc.wantRequests {
					t.Fatalf("got %+v, %v after %d requests", r, err, len(v.paths))
				}
				for i := 1; i < len(v.times); i++ {
					if gap, nominal := v.times[i].Sub(v.times[i-1]), firstBackoff<<(i-1); gap < nominal*3/4 || gap > nominal*5/4 {
						t.Errorf("retry %d came after %s, want about %s", i, gap, nominal)
					}
				}
			})
		})
	}
}

func TestRetryAfterPausesTheWholeHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := &fakeVisitor{}
		v.answer = func(string, int) *Result {
			if len(v.paths) != 3 {
				return withStatus(200)
			}
			r := withStatus(http.StatusTooManyRequests)
			r.RetryAfter = time.Minute
			return r
		}
		if failed := getAll(t, 10, fakeCourier(v, newHosts(), fetch.Options{})); failed > 0 || v.times[3].Sub(v.times[2]) < time.Minute {
			t.Errorf("%d pages failed, and the next request came after %s", failed, v.times[3].Sub(v.times[2]))
		}
	})
}

func TestAPauseOfHoursIsObeyedWithoutWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := &fakeVisitor{answer: func(string, int) *Result {
			r := withStatus(http.StatusTooManyRequests)
			r.RetryAfter = 5 * time.Hour
			return r
		}}
		began := time.Now()
		if failed := getAll(t, 10, fakeCourier(v, newHosts(), fetch.Options{})); failed != 10 || len(v.paths) != 1 || time.Since(began) > time.Minute {
			t.Errorf("%d failed, after %d requests and %s", failed, len(v.paths), time.Since(began))
		}
	})
}

func TestOutage(t *testing.T) {
	for _, tc := range []struct {
		name       string
		lasts      time.Duration
		wantFailed int
	}{
		{"a short one costs no page", 12 * time.Second, 0},
		{"a long one is given up", time.Hour, 8},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				v := &fakeVisitor{answer: func(string, int) *Result {
					return withStatus(map[bool]int{true: 502, false: 200}[time.Since(began) < tc.lasts])
				}}
				failed := getAll(t, 8, fakeCourier(v, newHosts(), fetch.Options{Delay: new(time.Duration(0))}))
				if failed != tc.wantFailed || time.Since(began) > 30*time.Second || len(v.paths) > 80 {
					t.Errorf("%d failed, after %d requests and %s", failed, len(v.paths), time.Since(began))
				}
			})
		})
	}
}

func TestThrottlingSlowsTheCrawlToTheHostsPace(t *testing.T) {
	for _, pace := range []time.Duration{50 * time.Millisecond, 400 * time.Millisecond, 2 * time.Second} {
		t.Run(pace.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var served time.Time
				v := &fakeVisitor{takes: 5 * time.Millisecond, answer: func(string, int) *Result {
					if time.Since(served) < pace {
						return withStatus(http.StatusTooManyRequests)
					}
					served = time.Now()
					return withStatus(200)
				}}
				c, failed := fakeCourier(v, newHosts(), fetch.Options{Delay: new(time.Duration(0))}), 0
				for range 25 {
					failed += getAll(t, 8, c)
				}
				if refused := len(v.paths) - 200; failed > 0 || refused > 100 {
					t.Errorf("of 200 pages %d failed, and %d requests were refused", failed, refused)
				}
			})
		})
	}
}

func TestRobots(t *testing.T) {
	file := func(text string) *Result { return &Result{Status: 200, Body: []byte(text)} }
	for _, tc := range []struct {
		name      string
		robots    func(nth int) *Result
		path      string
		requested bool
		want      string // in the failure or the error
	}{
		{"an absent file allows all", func(int) *Result { return withStatus(404) }, "/page", true, ""},
		{"a forbidden file allows all", func(int) *Result { return withStatus(403) }, "/page", true, ""},
		{"a disallowed page is skipped", func(int) *Result { return file("User-agent: *\nDisallow: /page") }, "/page", false, "skipped"},
		{"a redirect is checked too", func(int) *Result { return file("User-agent: *\nDisallow: /page") }, "/moved", false, "redirected to a page that robots.txt disallows"},
		{"a delay of a day is not waited out", func(int) *Result { return file("User-agent: *\nCrawl-delay: 86400") }, "/page", false, "24h0m0s between requests"},
		{"a server error holds the host", func(int) *Result { return withStatus(503) }, "/page", false, "robots.txt could not be read"},
		{"a server error is outlasted", func(nth int) *Result { return withStatus(map[bool]int{true: 500, false: 404}[nth < 7]) }, "/page", true, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				v := &fakeVisitor{answer: func(path string, nth int) *Result {
					switch path {
					case "/robots.txt":
						return tc.robots(nth)
					case "/moved":
						return &Result{Status: 301, Location: fakeSite + "/page"}
					}
					return withStatus(200)
				}}
				r, err := get(t, fakeCourier(v, newHosts(), fetch.Options{Robots: new(true)}), tc.path)
				var said string
				if errors.Is(err, ErrSkipped) {
					said = err.Error()
				} else {
					said = r.Failure
				}
				if (v.count("/page") > 0) != tc.requested || !strings.Contains(said, tc.want) || (said == "") != (tc.want == "") {
					t.Errorf("requested %v and said %q", v.paths, said)
				}
			})
		})
	}
}

func TestRobotsIsFetchedOnceAndItsDelayKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := &fakeVisitor{answer: func(string, int) *Result {
			return &Result{Status: 200, Body: []byte("User-agent: *\nCrawl-delay: 3")}
		}}
		getAll(t, 8, fakeCourier(v, newHosts(), fetch.Options{Robots: new(true)}))
		if n, gap := v.count("/robots.txt"), leastGap(v.times); n != 1 || gap != 3*time.Second {
			t.Errorf("fetched %d times, with requests %s apart", n, gap)
		}
	})
}

func TestRedirects(t *testing.T) {
	for _, tc := range []struct {
		name, location string
		times          int
		want           string
		wantRequests   int
	}{
		{"once to itself, as after setting a cookie", fakeSite + "/", 1, "", 2},
		{"ten are followed", fakeSite + "/", 10, "", 11},
		{"a loop ends", fakeSite + "/", 100, "more than 10 redirects", 11},
		{"nor the web", "mailto:ann@shop.test", 1, "not a web address", 1},
		{"none leaves the scope", "http://other.test/", 1, "other.test, which is outside", 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				v := &fakeVisitor{answer: func(_ string, nth int) *Result {
					if nth > tc.times {
						return withStatus(200)
					}
					return &Result{Status: 302, Location: tc.location}
				}}
				r, err := get(t, fakeCourier(v, newHosts(), fetch.Options{}), "/")
				if err != nil || !strings.Contains(r.Failure, tc.want) || (r.Failure == "") != (tc.want == "") || len(v.paths) != tc.wantRequests {
					t.Errorf("got %+v, %v after %d requests", r, err, len(v.paths))
				}
			})
		})
	}
}
