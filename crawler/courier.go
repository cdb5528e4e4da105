package crawler

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

const (
	maxRedirects   = 10
	firstBackoff   = 500 * time.Millisecond
	longestBackoff = 30 * time.Second

	// A host that serves other pages meanwhile is only asking for a slower
	// pace, so this many of its 429s cost a page none of its retries.
	freeThrottles = 8

	// A blank page may be an error page sent with status 200. It is asked for this many more times.
	maxSecondLooks = 2

	// A wait this long is logged, or it would look like a hang.
	noticeableWait = 3 * time.Second
)

// A courier gets a task to its final result. Scope, robots.txt and the host's
// pace hold on every hop of a redirect.
type courier struct {
	inScope func(url string) bool
	options fetch.Options
	visitor Visitor
	hosts   *hosts
	log     *zap.Logger
	backoff time.Duration // before the first retry

	sent, retried, paid atomic.Int64

	mu      sync.Mutex
	origins map[string]*origin
}

// An origin is a scheme, host and port: the unit that robots.txt speaks for.
type origin struct {
	name string
	host *host
	robotsFile
}

func newCourier(plan *sites.Plan, visitor Visitor, hosts *hosts, log *zap.Logger) *courier {
	return &courier{
		inScope: plan.InScope, options: plan.Fetch, visitor: visitor, hosts: hosts, log: log,
		backoff: firstBackoff, origins: map[string]*origin{},
	}
}

// close lifts the site's limits from the hosts that it shares.
func (c *courier) close() {
	for _, o := range c.origins {
		o.host.leave(c)
	}
}

// splitOrigin takes a URL as a browser spells it, with no default port.
func splitOrigin(url string) (origin, host string) {
	scheme, rest, _ := strings.Cut(url, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	return url[:min(len(url), len(scheme)+len("://")+len(rest))], rest[strings.LastIndexByte(rest, '@')+1:]
}

func (c *courier) origin(url string) *origin {
	name, hostName := splitOrigin(url)
	c.mu.Lock()
	defer c.mu.Unlock()
	o := c.origins[name]
	if o == nil {
		o = &origin{name: name, host: c.hosts.host(hostName)}
		o.host.setLimits(c, limits{c.options.Concurrency, *c.options.Delay})
		c.origins[name] = o
	}
	return o
}

// An errand is a task on its way: after a redirect, its Request is the next hop.
type errand struct {
	task      Task
	forRobots bool
	sentAt    time.Time

	hops, failures, retries, throttles int
	secondLooks                        int
	answers                            int // the host's, at the last failure
}

// attempt follows redirects up to a result. If the task should be tried again,
// it also says when. It returns ErrSkipped if robots.txt forbids the task.
func (c *courier) attempt(ctx context.Context, e *errand) (r *Result, retryIn time.Duration, err error) {
	if e.hops == 0 && endless(&e.task) {
		return unsent(e.task.Request.URL, gate.Unreadable, "not requested: it is a link in an endless chain of ever longer URLs"), 0, nil
	}
	for {
		url := e.task.Request.URL
		o := c.origin(url)
		if !e.forRobots && *c.options.Robots {
			if r, err := c.askRobots(ctx, o, e); r != nil || err != nil {
				return r, 0, err
			}
		}
		if err := o.host.acquire(ctx); err != nil {
			if paused, ok := errors.AsType[*pausedError](err); ok {
				return unsent(url, gate.Refused, paused.Error()), 0, nil
			}
			return nil, 0, err
		}
		if r, retryIn, err = c.send(ctx, o.host, e); err != nil {
			return nil, 0, err
		}
		if r.Location == "" {
			if !c.looksAgain(e, r) {
				return r, retryIn, nil
			}
			continue
		}
		if why := c.redirect(e, r); why != "" {
			return r.fail(gate.Unreadable, why), 0, nil
		}
	}
}

// looksAgain reports whether a blank page is requested once more: if a proxy
// may have written it, or if it is a next page, behind which the rest would be lost.
func (c *courier) looksAgain(e *errand, r *Result) bool {
	relayed := len(c.options.Proxies) > 0 || c.options.Via != nil
	doubtful := relayed || e.task.Gateway && e.task.Depth > 0 && r.Look.Title != ""
	if !doubtful || e.task.Role != RolePage || !e.task.repeatable() || !r.blank() || e.secondLooks >= min(*c.options.Retries, maxSecondLooks) {
		return false
	}
	e.secondLooks++
	c.retried.Add(1)
	return true
}

// send keeps the host's slot until the host knows the outcome, so that no
// request slips through after a demand for a pause.
func (c *courier) send(ctx context.Context, h *host, e *errand) (*Result, time.Duration, error) {
	defer h.release()
	c.sent.Add(1)
	e.sentAt = time.Now()
	r, err := c.visitor.Visit(ctx, &e.task)
	if err != nil {
		return nil, 0, err
	}
	if r.Paid {
		c.paid.Add(1)
	}
	if !r.Temporary {
		h.answered()
		return r, 0, nil
	}
	return r, c.retryIn(h, e, r), nil
}

// retryIn returns zero when the page has had its chances.
func (c *courier) retryIn(h *host, e *errand, r *Result) time.Duration {
	retries := *c.options.Retries
	state := h.failed(time.Now(), e, r, retries)
	if state.paused && r.RetryAfter >= noticeableWait && r.RetryAfter <= longestPause {
		c.log.Info("waiting, as the host asks with Retry-After", zap.String("url", r.URL), zap.Duration("for", r.RetryAfter))
	}
	othersServed := e.failures > 0 && state.answers > e.answers
	e.failures, e.answers = e.failures+1, state.answers
	switch {
	case retries == 0, state.givenUp, r.RetryAfter > longestPause:
		return 0
	case state.out: // not this page's fault
	case r.Status == http.StatusTooManyRequests && othersServed && e.throttles < freeThrottles:
		e.throttles++
	case e.retries == retries:
		return 0
	default:
		e.retries++
	}
	c.retried.Add(1)
	doublings := max(e.retries-1, min(e.failures-1, 2)) // free retries slow down too, but only so far
	wait := min(c.backoff<<min(doublings, 16), longestBackoff)
	return wait*3/4 + rand.N(wait/2)
}

// redirect points the errand at its next hop, or says why it may not go there.
// A page may redirect to itself, as one does that has just set a cookie.
func (c *courier) redirect(e *errand, r *Result) (refusal string) {
	_, hostName := splitOrigin(r.Location)
	if e.hops++; e.hops > maxRedirects {
		return fmt.Sprintf("more than %d redirects", maxRedirects)
	}
	if !strings.HasPrefix(r.Location, "http://") && !strings.HasPrefix(r.Location, "https://") {
		return "redirected to something that is not a web address"
	}
	if !c.inScope(r.Location) {
		return fmt.Sprintf("redirected to %s, which is outside the site's hosts; add it to hosts if it belongs", hostName)
	}
	request := &e.task.Request
	if _, from := splitOrigin(request.URL); strings.TrimPrefix(from, "www.") != strings.TrimPrefix(hostName, "www.") {
		if !e.task.isGet() && keepsMethod(r.Status) {
			return "a POST was redirected to another host, " + hostName + "; start there if it should get the body"
		}
	}
	if e.hops == 1 && e.task.isGet() {
		request.From = request.URL
	}
	if request.From == r.Location && e.hops > 2 { // a page is sent back to twice: its new session may end too
		request.From = ""
	}
	if !keepsMethod(r.Status) {
		request.Method, request.Body = "", ""
	}
	request.URL = withoutFragment(r.Location)
	return ""
}

func keepsMethod(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

// withoutFragment keeps a fragment that names a view of a JavaScript app.
func withoutFragment(url string) string {
	before, fragment, _ := strings.Cut(url, "#")
	if strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!") {
		return url
	}
	return before
}

// deliver attempts a task until it succeeds or has had its chances.
func (c *courier) deliver(ctx context.Context, e *errand) (*Result, error) {
	for {
		r, retryIn, err := c.attempt(ctx, e)
		if err != nil || retryIn == 0 {
			return r, err
		}
		if err := sleep(ctx, retryIn); err != nil {
			return nil, err
		}
	}
}
