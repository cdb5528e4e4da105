package crawler

import (
	"context"
	"sync"
	"time"
)

// maxInFlight bounds one site's requests over all of its hosts.
const maxInFlight = 4096

// An attempt is what a worker made of a job.
type attempt struct {
	job     *job
	result  *Result
	retryIn time.Duration
	err     error
}

// workers run jobs. Goroutines are added only while all are busy, and then
// kept. Only the run loop calls the methods.
type workers struct {
	ctx     context.Context
	cancel  context.CancelFunc
	courier *courier
	group   sync.WaitGroup

	jobs     chan *job
	attempts chan attempt
	rested   chan *job

	started, busy, resting int
}

func newWorkers(ctx context.Context, c *courier) *workers {
	w := &workers{courier: c, jobs: make(chan *job, maxInFlight), attempts: make(chan attempt, maxInFlight), rested: make(chan *job)}
	w.ctx, w.cancel = context.WithCancel(ctx)
	return w
}

func (w *workers) full() bool { return w.busy == maxInFlight }
func (w *workers) idle() bool { return w.busy+w.resting == 0 }

// send must not be called when full. The job comes back on attempts.
func (w *workers) send(j *job) {
	if w.busy++; w.busy > w.started {
		w.started++
		w.group.Go(w.work)
	}
	w.jobs <- j
}

func (w *workers) work() {
	for j := range w.jobs {
		result, retryIn, err := w.courier.attempt(w.ctx, &j.errand)
		w.attempts <- attempt{j, result, retryIn, err}
	}
}

// rest brings a job back on rested after a while.
func (w *workers) rest(j *job, d time.Duration) {
	w.resting++
	w.group.Go(func() {
		if sleep(w.ctx, d) == nil {
			select {
			case w.rested <- j:
			case <-w.ctx.Done():
			}
		}
	})
}

// stop abandons the jobs in progress. Their tasks stay in the store.
func (w *workers) stop() {
	w.cancel()
	close(w.jobs)
	w.group.Wait()
}
