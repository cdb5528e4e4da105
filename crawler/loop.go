package crawler

import (
	"context"
	"time"

	"github.com/gatecrawl/gatecrawl/gate"
)

const (
	// Commits come in groups, since each costs syncs. A kill repeats the pages
	// of one group; a slow disk gets larger groups, not a slower crawl.
	commitEvery    = 50 * time.Millisecond
	commitWaitings = 8 // the least gap between commits, in commit durations

	progressEvery = 200 * time.Millisecond
)

// crawl is the run loop. It returns why the run ended, or nil if it finished.
func (r *run) crawl(ctx context.Context) error {
	if err := r.seed(ctx); err != nil {
		return err
	}
	r.workers = newWorkers(ctx, r.courier)
	defer r.workers.stop()
	progress := time.NewTicker(progressEvery)
	defer progress.Stop()
	r.progress()

	var commitDue <-chan time.Time // nil while there is nothing to commit
	commitGap := commitEvery
	for {
		if err := r.dispatch(); err != nil {
			return err
		}
		var err error
		if r.workers.idle() {
			var done bool
			if done, err = r.drain(); done || err != nil {
				return err
			}
			continue
		}
		select {
		case a := <-r.workers.attempts:
			r.workers.busy--
			if ctx.Err() != nil {
				return interruption(ctx)
			}
			if err = r.settle(a); commitDue == nil {
				commitDue = time.After(commitGap)
			}
		case j := <-r.workers.rested:
			r.workers.resting--
			if j.lane == nil {
				r.controls = append(r.controls, j)
			} else {
				r.frontier.rested(j)
			}
		case began := <-commitDue:
			err = r.checkpoint()
			commitDue, commitGap = nil, min(max(commitEvery, commitWaitings*time.Since(began)), time.Second)
		case <-progress.C:
			r.progress()
		case <-ctx.Done():
			return interruption(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// dispatch gives the workers all that may be sent now.
func (r *run) dispatch() error {
	for len(r.controls) > 0 && !r.workers.full() {
		r.workers.send(r.controls[0])
		r.controls = r.controls[1:]
	}
	for !r.paused && !r.workers.full() {
		r.frontier.setClosed(r.maxPages > 0 && r.drawn >= r.maxPages)
		j, err := r.frontier.next()
		if j == nil || err != nil {
			return err
		}
		if j.failures == 0 {
			r.prepare(j)
		}
		j.sentAfter = r.lastID
		r.workers.send(j)
	}
	return nil
}

// drain lets the gate vouch for what it holds when no page is left to do so.
func (r *run) drain() (done bool, err error) {
	if r.paused { // with no control out, there is nothing to wait for
		r.paused = false
		return false, nil
	}
	d := r.gate.Drain()
	if err := r.apply(d); err != nil || len(d.Release)+len(d.Controls) > 0 {
		return false, err
	}
	r.capped = r.frontier.closed && len(r.store.Queues()) > 0
	if err := r.closeGaps(); err != nil {
		return true, err
	}
	if halt := r.gate.Finish(r.whole()); halt != nil {
		return true, halt
	}
	return true, r.nothingRead()
}

// apply carries out a decision of the gate. A halt is its error.
func (r *run) apply(d gate.Decision) error {
	if err := r.release(d.Release); err != nil {
		return err
	}
	if d.Halt != nil {
		return d.Halt
	}
	r.paused, r.wary = d.Pause, d.Wary
	for _, control := range d.Controls {
		if err := r.askControl(control.Task); err != nil {
			return err
		}
	}
	return nil
}
