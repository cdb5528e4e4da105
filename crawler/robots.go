package crawler

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/crawler/fetch/robots"
	"github.com/gatecrawl/gatecrawl/gate"
)

const (
	robotsLifetime = 24 * time.Hour // RFC 9309, section 2.4
	robotsRetry    = 30 * time.Second
)

// A robotsFile is what is known of an origin's robots.txt.
type robotsFile struct {
	mu          sync.Mutex // held while the file is fetched, so that it is fetched once
	rules       *robots.Rules
	unreachable *Result // why there are no rules
	expires     time.Time
}

// askRobots returns nothing if the errand's next hop may be requested.
func (c *courier) askRobots(ctx context.Context, o *origin, e *errand) (*Result, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Now().After(o.expires) {
		if err := c.fetchRobots(ctx, o); err != nil {
			return nil, err
		}
	}
	url := e.task.Request.URL
	switch {
	case o.rules == nil:
		return unsent(url, o.unreachable.Outcome, "not requested, because robots.txt could not be read: "+o.unreachable.Failure), nil
	case o.rules.Delay > longestPause:
		return unsent(url, gate.Refused, fmt.Sprintf("not requested, because robots.txt asks for %s between requests", o.rules.Delay)), nil
	case o.rules.Allowed(url):
		return nil, nil
	case e.hops > 0:
		// A failure and not a skip: a wall that every page redirects to must show.
		return unsent(url, gate.Unreadable, "redirected to a page that robots.txt disallows"), nil
	}
	return nil, fmt.Errorf("%w, because robots.txt disallows it", ErrSkipped)
}

// fetchRobots follows RFC 9309: a file that is absent allows everything, and
// one that cannot be reached allows nothing, unless an older copy is at hand.
func (c *courier) fetchRobots(ctx context.Context, o *origin) error {
	task := Task{Role: RoleRaw, Request: fetch.Request{URL: o.name + "/robots.txt"}, Keep: true}
	r, err := c.deliver(ctx, &errand{task: task, forRobots: true})
	switch {
	case err != nil:
		return err
	case r.Temporary || r.Status == 0 && r.Outcome != gate.Unreadable:
		o.unreachable, o.expires = r, time.Now().Add(robotsRetry)
		return nil
	case r.Failure != "":
		r.Body = nil
	}
	o.rules, o.expires = robots.Parse(r.Body, c.options.UserAgent), time.Now().Add(robotsLifetime)
	if delay := o.rules.Delay; delay <= longestPause {
		o.host.setLimits(c, limits{c.options.Concurrency, delay})
		if delay >= noticeableWait && delay > *c.options.Delay {
			c.log.Info("slowing down, as robots.txt asks with Crawl-delay", zap.String("origin", o.name), zap.Duration("delay", delay))
		}
	}
	return nil
}
