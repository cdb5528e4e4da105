package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

// ErrInterrupted is in the error of a run whose context ended, along with the
// context's own error.
var ErrInterrupted = errors.New("interrupted")

// Run crawls a site until it is done, the gate halts it, or ctx ends. A halt's
// error is a [*gate.Halt]. The report is nil only if the run never began.
func Run(ctx context.Context, plan *sites.Plan, o Options) (report *Report, err error) {
	if o.Pool == nil {
		o.Pool = NewPool(1)
		defer o.Pool.Close()
	}
	if err := o.Pool.enter(ctx); err != nil {
		return nil, interruption(ctx)
	}
	defer o.Pool.leave()

	local, err := NewLocal(plan, o.Fetcher)
	if err != nil {
		return nil, err
	}
	defer local.Close() //nolint:errcheck // the rows are safe whatever becomes of the connections
	l, err := openLedger(plan, o)
	if err != nil {
		return nil, err
	}
	defer l.store.Close() //nolint:errcheck // every commit is durable already

	r := &run{
		ledger: l, local: local, courier: newCourier(plan, local, o.Pool.hosts, l.log),
		maxPages: cmp.Or(o.MaxPages, plan.Fetch.MaxPages), kinds: map[string]*kindState{}, digests: digests{}, turned: map[string]uint64{},
	}
	r.courier.backoff = cmp.Or(o.backoff, firstBackoff)
	if o.Replay {
		r.courier.options = fetch.Options{Concurrency: plan.Fetch.Concurrency, Delay: new(time.Duration(0)), Retries: new(0), Robots: new(false)}
	}
	defer r.courier.close()
	if err := r.open(); err != nil {
		return nil, err
	}
	return r.close(r.crawlThrough(ctx, o.Visitors))
}

// crawlThrough crawls with the courier's Visitor wrapped in each of wraps.
func (r *run) crawlThrough(ctx context.Context, wraps []VisitorFunc) error {
	if len(wraps) == 0 {
		return r.crawl(ctx)
	}
	visitor, err := wraps[0](ctx, r.courier.visitor, r.plan, r.report.Run)
	if err != nil {
		return err
	}
	r.courier.visitor = visitor
	err = r.crawlThrough(ctx, wraps[1:])
	return cmp.Or(err, visitor.Close())
}

func interruption(ctx context.Context) error { return fmt.Errorf("%w: %w", ErrInterrupted, ctx.Err()) }

// A run is one process's part in one crawl of one site.
type run struct {
	*ledger
	local    *Local
	courier  *courier
	frontier *frontier
	workers  *workers

	pass     pass
	maxPages int
	drawn    int // pages taken from the frontier, for maxPages
	capped   bool

	controls     []*job // go before all else
	paused, wary bool   // as the gate last said
	kinds        map[string]*kindState
	digests      digests
	turned       map[string]uint64 // by the identity of each next page to come: the content of the one before
	suspects     []SavedPage       // the latest pages that the gate had doubts about
	gaps         []*entry          // gateways that failed
	outside      int               // links that left the scope
	outsideHost  string            // where the first one led
}

// open resumes the stored pass, or begins a new one.
func (r *run) open() error {
	if err := load(r.store, passBlob, &r.pass); err != nil {
		return err
	}
	shape := r.shape()
	resumed := r.pass.Report.Run != "" && r.pass.Report.Status != Finished
	if resumed {
		edited, err := r.store.Edited()
		if err != nil {
			return err
		}
		why := r.pass.obstacle(shape, r.options.Fresh || r.options.Replay, len(r.store.Queues()) > 0)
		if why == "" && edited {
			why = "a dataset was moved or changed, so it may lack rows of the unfinished run"
		}
		if why != "" {
			r.log.Info("beginning a new pass: " + why)
			resumed = false
		}
	}
	if resumed {
		r.pass.Report.Resumes++
		r.log.Info("resuming", zap.String("run", r.pass.Report.Run), zap.Int("pages_done", r.pass.Report.Pages.Fetched))
	} else {
		r.pass = pass{Shape: shape, Report: newReport(r.plan.Site.Name, time.Now())}
		r.pass.Report.Replay = r.options.Replay
		if err := r.store.ResetFrontier(); err != nil {
			return err
		}
	}
	var err error
	if r.options.Replay { // what the gate has learned since would take old pages for a change
		r.gate, err = gate.New(r.plan.Rules.Tables(), r.plan.Site.Gate, gate.Run{}, nil)
	} else {
		r.gate, err = loadGate(r.store, r.plan, resumed)
	}
	if err != nil {
		return err
	}
	r.begin(r.pass.Report)
	r.drawn = r.report.Pages.Fetched + r.report.Pages.Failed
	r.frontier = newFrontier(r.store, r.plan.Fetch.Concurrency)
	r.queued, r.released = r.frontier.grew, r.noteReleased
	return nil
}

// seeds yields the tasks that a crawl begins with.
func (r *run) seeds() iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for start := range r.plan.Starts() {
			request := fetch.Request{URL: start.URL, Method: start.Method, Body: start.Body, Headers: start.Headers}
			leadsOn := len(r.plan.Rules.Table(start.To).Follow) > 0
			if !yield(&Task{Kind: start.To, Request: r.local.conceal(request), Repeat: start.Repeat, Gateway: leadsOn}) {
				return
			}
		}
		for _, sitemap := range r.plan.Sitemaps {
			task := Task{Role: RoleSitemap, Kind: sitemap.To, Request: r.local.conceal(fetch.Request{URL: sitemap.URL}), Gateway: true}
			if sitemap.Pattern != nil {
				task.Pattern = sitemap.Pattern.String()
			}
			if !yield(&task) {
				return
			}
		}
	}
}

// seedsPerCommit bounds the memory that a long start list takes.
const seedsPerCommit = 20_000

// seed queues the start tasks. On a resume, the store refuses those it has had.
func (r *run) seed(ctx context.Context) error {
	if err := r.dropHeld(); err != nil {
		return err
	}
	count := 0
	for task := range r.seeds() {
		if _, err := r.queue(task); err != nil {
			return err
		}
		if count++; count%seedsPerCommit == 0 {
			if ctx.Err() != nil {
				return interruption(ctx)
			}
			if err := r.checkpoint(); err != nil {
				return err
			}
		}
	}
	if err := r.checkpoint(); err != nil {
		return err
	}
	// If the run is killed, its report must not be yesterday's "finished".
	report := r.report
	report.addSummary(r.gate.Summary())
	return r.publish(&report)
}

// checkpoint commits rows, links, done marks and the run's own state as one.
func (r *run) checkpoint() error {
	if !r.options.Replay {
		if err := r.store.Put(gateBlob, r.gate.State()); err != nil {
			return err
		}
	}
	requests := &r.report.Requests
	requests.Sent += int(r.courier.sent.Swap(0))
	requests.Retries += int(r.courier.retried.Swap(0))
	requests.Paid += int(r.courier.paid.Swap(0))
	r.pass.Active, r.pass.Report = time.Now(), r.report
	if err := save(r.store, passBlob, &r.pass); err != nil {
		return err
	}
	return r.commit()
}

// close saves what the next run needs, and reports.
func (r *run) close(cause error) (*Report, error) {
	r.report.Status = statusOf(cause)
	r.report.Whole = cause == nil && r.whole() && !r.pass.Lost
	r.explainNoRows()
	var err error
	if halt, ok := errors.AsType[*gate.Halt](cause); ok {
		r.pass.NewPass, r.report.Halt = halt.NewPass, halt
		err = errors.Join(r.keepHeld(), r.saveSuspects())
	}
	if err == nil {
		err = r.checkpoint()
	}
	if err != nil && r.report.Status != Failed {
		cause = err
	}
	return r.conclude(cause)
}

// whole reports whether the run set out to see all of the site as it is today.
func (r *run) whole() bool { return !r.capped && !r.plan.GivenStarts && !r.options.Replay }
