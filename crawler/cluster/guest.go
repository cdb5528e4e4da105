package cluster

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/sites"
)

// guestIdle is how long a worker keeps the connections, login and browser of a
// run that sends it nothing.
const guestIdle = 2 * time.Minute

// A guest is one coordinator's site, made ready on a worker.
type guest struct {
	mu      sync.Mutex // held while the site is fetched
	local   *crawler.Local
	refusal error // why this worker cannot crawl it

	users int // these two are under the worker's lock
	used  time.Time
}

// admit returns a guest with a local or a refusal. The caller then calls leave.
func (w *worker) admit(ctx context.Context, coordinator string) (*guest, error) {
	w.guestsMu.Lock()
	g := w.guests[coordinator]
	if g == nil {
		g = &guest{}
		w.guests[coordinator] = g
	}
	g.users++
	w.guestsMu.Unlock()

	g.mu.Lock()
	defer g.mu.Unlock()
	if g.local != nil || g.refusal != nil {
		return g, nil
	}
	site, err := w.get(ctx, coordinator, 0)
	if err != nil {
		w.leave(g)
		return nil, err
	}
	plan, err := sites.Receive(site, w.options.Site)
	if err == nil {
		w.log.Info("working", zap.String("site", plan.Site.Name))
		g.local, err = crawler.NewLocal(plan, w.options.Fetcher)
	}
	if g.refusal = err; err != nil {
		w.log.Error("cannot crawl a site", zap.Error(err))
	}
	return g, nil
}

func (w *worker) leave(g *guest) {
	w.guestsMu.Lock()
	defer w.guestsMu.Unlock()
	g.users--
	g.used = time.Now()
}

func (w *worker) dismissGuests(idle time.Duration) {
	w.guestsMu.Lock()
	defer w.guestsMu.Unlock()
	for coordinator, g := range w.guests {
		if g.users > 0 || time.Since(g.used) < idle {
			continue
		}
		delete(w.guests, coordinator)
		if g.local != nil {
			_ = g.local.Close() // its results have all been sent
		}
	}
}
