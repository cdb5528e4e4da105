package crawler

import (
	"context"
	"sync"
	"time"
)

const (
	// A 429 or 503 widens the gap between requests, from firstSlowdown up to
	// slowestGap, and every good answer narrows it again.
	firstSlowdown = 50 * time.Millisecond
	slowestGap    = 5 * time.Second

	// When outageStreak different pages fail in a row, the fault is the host's
	// and not the pages'. It is then probed gently, for outagePatience a retry.
	outageStreak   = 4
	outageGap      = 250 * time.Millisecond
	outagePatience = 5 * time.Second

	// longestPause is the longest Retry-After or Crawl-delay that is waited out.
	longestPause = 10 * time.Minute
)

// limits is how hard one site may press a host.
type limits struct {
	concurrency int
	delay       time.Duration
}

// A host paces the requests of every site that crawls it.
type host struct {
	turn  chan struct{} // held by the request that goes next; a channel queues the rest fairly
	freed chan struct{} // tells that request that a slot is free

	mu          sync.Mutex
	users       map[*courier]limits
	active      int
	lastSent    time.Time
	pausedUntil time.Time
	slowdown    time.Duration
	slowedAt    time.Time
	answers     int // good ones, ever
	trouble     trouble
}

// trouble is what has gone wrong since a host's last good answer.
type trouble struct {
	since  time.Time
	pages  int
	pauses int
}

func newHost() *host {
	return &host{turn: make(chan struct{}, 1), freed: make(chan struct{}, 1), users: map[*courier]limits{}}
}

// setLimits records a site's limits. The strictest of all sites' apply.
func (h *host) setLimits(user *courier, l limits) {
	h.mu.Lock()
	defer h.mu.Unlock()
	l.delay = max(l.delay, h.users[user].delay)
	h.users[user] = l
}

func (h *host) leave(user *courier) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.users, user)
}

// A pausedError says that a host asked for a longer pause than a crawl waits.
type pausedError struct{ until time.Time }

func (e *pausedError) Error() string {
	return "the host asked for no requests until " + e.until.UTC().Format(time.RFC3339)
}

// acquire waits until a request may be sent. The caller then calls release.
func (h *host) acquire(ctx context.Context) error {
	select {
	case h.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-h.turn }()
	for {
		wait, full, err := h.take(time.Now())
		switch {
		case err != nil:
			return err
		case full:
			select {
			case <-h.freed:
			case <-ctx.Done():
				return ctx.Err()
			}
		case wait > 0:
			if err := sleep(ctx, wait); err != nil {
				return err
			}
		default:
			return nil
		}
	}
}

// take claims a slot, unless the host is full or it is too early.
func (h *host) take(now time.Time) (wait time.Duration, full bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.pausedUntil.Sub(now) > longestPause {
		return 0, false, &pausedError{h.pausedUntil}
	}
	var gap time.Duration
	for _, l := range h.users {
		full = full || h.active >= l.concurrency
		gap = max(gap, l.delay)
	}
	gap += h.slowdown
	if h.trouble.pages >= outageStreak {
		gap = max(gap, outageGap)
	}
	wait = max(h.lastSent.Add(gap).Sub(now), h.pausedUntil.Sub(now))
	if !full && wait <= 0 {
		h.active++
		h.lastSent = now
	}
	return wait, full, nil
}

func (h *host) release() {
	h.mu.Lock()
	h.active--
	h.mu.Unlock()
	select {
	case h.freed <- struct{}{}:
	default:
	}
}

// answered notes a reply that shows the host to be well.
func (h *host) answered() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answers++
	h.trouble = trouble{}
	if h.slowdown = h.slowdown * 5 / 6; h.slowdown < firstSlowdown/10 {
		h.slowdown = 0
	}
}

// A condition is how a host stands after a failure.
type condition struct {
	answers int
	paused  bool // the failure began a pause
	out     bool // every page is failing
	givenUp bool // and has been for longer than the site's retries allow
}

// failed notes an errand's failure that may pass.
func (h *host) failed(now time.Time, e *errand, r *Result, retries int) condition {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := &h.trouble
	if t.since.IsZero() {
		t.since = now
	}
	if e.forRobots { // every page waits for it
		t.pages += outageStreak
	} else if e.failures == 0 {
		t.pages++
	}
	paused := r.RetryAfter > 0 && now.After(h.pausedUntil)
	if paused {
		t.pauses++
	}
	if until := now.Add(r.RetryAfter); r.RetryAfter > 0 && until.After(h.pausedUntil) {
		h.pausedUntil = until
	}
	out := t.pages >= outageStreak
	// Requests that were in flight together make one complaint.
	if r.throttled() && (!out || h.slowdown < outageGap) && e.sentAt.After(h.slowedAt) {
		h.slowdown, h.slowedAt = min(max(2*h.slowdown, firstSlowdown), slowestGap), now
	}
	patient := now.Sub(t.since) < time.Duration(retries)*outagePatience || (t.pauses > 0 && t.pauses <= retries)
	return condition{answers: h.answers, paused: paused, out: out, givenUp: out && !patient}
}

func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
