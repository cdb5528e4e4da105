package crawler

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/store"
)

// An entry is a page, or some rows of a file, on its way through the gate.
type entry struct {
	kind   string
	url    string // as first requested
	line   string // for imported rows: their file and line
	result *Result
	job    *job // nil for imported rows
}

// A ledger puts entries before the gate, writes what the gate releases, and
// accounts for all of it. It makes no request. One goroutine uses it.
type ledger struct {
	plan    *sites.Plan
	options Options
	log     *zap.Logger
	store   *store.Store
	gate    *gate.Gate

	// report counts released entries only, so it is in step with the store.
	// durable is the report as of the last commit.
	report, durable Report

	held   map[uint64]*entry
	lastID uint64
	passed []Row // since the last commit, for Options.OnRow

	queued   func(queue string)   // told of each new task; may be nil
	released func(e *entry) error // told of each entry once it is written; may be nil
}

// openLedger opens the site's folder. The caller sets the gate and calls begin.
func openLedger(plan *sites.Plan, o Options) (*ledger, error) {
	var storeOptions store.Options
	if o.Pool != nil {
		storeOptions.Cache = o.Pool.cache
	}
	s, err := store.Open(o.Dir(plan), plan.Datasets(), storeOptions)
	if err != nil {
		return nil, err
	}
	log := cmp.Or(o.Logger, zap.NewNop()).With(zap.String("site", plan.Site.Name))
	return &ledger{plan: plan, options: o, log: log, store: s, held: map[uint64]*entry{}}, nil
}

// begin takes up a run, new or resumed.
func (l *ledger) begin(report Report) {
	report.Status, report.Halt, report.Accepted = Running, nil, false
	l.report, l.durable = report, report
	l.store.Begin(report.Run)
	for _, notice := range l.store.Notices() {
		l.warn(notice)
	}
}

func (l *ledger) warn(message string) {
	if !slices.Contains(l.report.Warnings, message) {
		l.report.Warnings = append(l.report.Warnings, message)
		l.log.Warn(message)
	}
}

// observation is an entry as the gate sees it.
func (e *entry) observation() *gate.Page {
	r := e.result
	return &gate.Page{
		Kind: e.kind, URL: e.url, At: r.FetchedAt,
		Outcome: r.Outcome, Status: r.Status, Failure: r.Failure, Look: r.Look, Age: r.Age, Found: r.Found, Errors: r.Errors,
	}
}

// observe holds an entry until the gate releases it. task repeats its request,
// and is nil if that may not be done.
func (l *ledger) observe(e *entry, task []byte) (gate.Decision, error) {
	page := e.observation()
	if e.job != nil {
		page.Overtaken = int(l.lastID - e.job.sentAfter)
	}
	l.lastID++
	l.held[l.lastID] = e
	page.ID, page.Task = l.lastID, task
	if !l.report.Import && !l.report.Replay && l.plan.Rules.Table(e.kind).Written() {
		page.Last = make([]*extract.Row, len(page.Found.Rows))
		for i := range page.Last {
			var err error
			if page.Last[i], err = l.store.Last(e.kind, &page.Found.Rows[i]); err != nil {
				return gate.Decision{}, err
			}
		}
	}
	return l.gate.Observe(page), nil
}

// release writes the entries that the gate has vouched for.
func (l *ledger) release(ids []uint64) error {
	for _, id := range ids {
		e := l.held[id]
		delete(l.held, id)
		if err := l.record(e); err != nil {
			return err
		}
	}
	return nil
}

// commit makes all that was recorded durable.
func (l *ledger) commit() error {
	if err := l.store.Commit(); err != nil {
		return err
	}
	l.durable = l.report
	for _, row := range l.passed {
		l.options.OnRow(row)
	}
	l.passed = nil
	return nil
}

// withHeld adds the held entries to the counts.
func (l *ledger) withHeld(pages PageCounts, rows RowCounts) (PageCounts, RowCounts) {
	for _, e := range l.held {
		if e.job != nil {
			pages.count(e.result)
		}
		rows.Extracted += len(e.result.Found.Rows)
		rows.Held += len(e.result.Found.Rows)
	}
	return pages, rows
}

func (l *ledger) progress() {
	if l.options.OnProgress == nil {
		return
	}
	var p Progress
	p.Pages, p.Rows = l.withHeld(l.report.Pages, l.report.Rows)
	p.Weakest, p.Coverage = l.gate.Weakest()
	l.options.OnProgress(p)
}

// conclude writes the report of a run that has ended for the given cause, and
// returns it with that cause.
func (l *ledger) conclude(cause error) (*Report, error) {
	report := l.durable
	report.Status, report.EndedAt = statusOf(cause), time.Now().UTC()
	switch report.Status {
	case Halted:
		report.Halt, _ = errors.AsType[*gate.Halt](cause)
		report.Pages, report.Rows = l.withHeld(report.Pages, report.Rows)
	case Failed:
		report.Error, report.Whole = cause.Error(), false
	}
	report.addSummary(l.gate.Summary())
	if err := l.publish(&report); err != nil && report.Status != Failed {
		report.Status, report.Error = Failed, err.Error()
		return &report, err
	}
	return &report, cause
}

func statusOf(cause error) Status {
	_, halted := errors.AsType[*gate.Halt](cause)
	switch {
	case cause == nil:
		return Finished
	case halted:
		return Halted
	case errors.Is(cause, ErrInterrupted):
		return Interrupted
	}
	return Failed
}

func (l *ledger) publish(report *Report) error {
	data, err := marshal(report, "  ")
	if err != nil {
		return err
	}
	for _, name := range []string{reportFile, path.Join(runsFolder, report.Run+".json")} {
		if err := l.store.WriteFile(name, data); err != nil {
			return fmt.Errorf("writing the report: %w", err)
		}
	}
	for _, name := range expiredReports(l.options.Dir(l.plan)) {
		if err := l.store.RemoveFile(name); err != nil {
			return err
		}
	}
	return nil
}
