package crawler

import (
	"cmp"
	"strconv"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/store"
)

// record gives each row of an entry its place, and marks its page done.
func (l *ledger) record(e *entry) error {
	r := e.result
	for i := range r.Found.Rows {
		if err := l.recordRow(e, i); err != nil {
			return err
		}
	}
	if e.job == nil {
		return nil
	}
	l.report.Pages.count(r)
	if r.Failure != "" {
		if err := l.recordFailure(e); err != nil {
			return err
		}
	}
	if l.released != nil {
		if err := l.released(e); err != nil {
			return err
		}
	}
	return l.store.Done(e.job.stored)
}

func (p *PageCounts) count(r *Result) {
	if r.Failure == "" {
		p.Fetched++
	} else {
		p.Failed++
	}
}

func (l *ledger) recordRow(e *entry, index int) error {
	row, table := &e.result.Found.Rows[index], l.plan.Rules.Table(e.kind)
	if errs := e.result.Errors[index]; len(errs) > 0 {
		return l.reject(e, index, row, errs)
	}
	outcome := store.Duplicate
	if table.Detail != "" && e.job != nil {
		// The row is counted when its detail page has completed it.
		task := Task{Kind: table.Detail, Request: fetch.Request{URL: row.Detail}, Carried: table.Carry(row)}
		if added, err := l.follow(&e.job.queued, task); added || err != nil {
			return err
		}
	} else {
		var err error
		if outcome, err = l.add(e.kind, row); err != nil {
			return err
		}
	}

	rows := &l.report.Rows
	rows.Extracted++
	switch outcome {
	case store.Written:
		rows.Written++
	case store.Unchanged:
		rows.Unchanged++
	case store.Duplicate:
		rows.Duplicate++
		return nil
	}
	if l.options.OnRow != nil {
		l.passed = append(l.passed, Row{Row: *row, Table: table, New: outcome == store.Written})
	}
	return nil
}

func (l *ledger) add(kind string, row *extract.Row) (store.Outcome, error) {
	if l.report.Replay {
		last, err := l.store.Last(kind, row)
		if err != nil {
			return 0, err
		}
		if last != nil && last.FetchedAt.After(row.FetchedAt) {
			l.warn("some rows have a newer version in the dataset than in the archive; they count as duplicates")
			return store.Duplicate, nil
		}
	}
	return l.store.Add(kind, row)
}

// loggedErrors is how many rows of one cause, and how many failed pages, are
// logged. The files have them all.
const loggedErrors = 10

func (l *ledger) reject(e *entry, index int, row *extract.Row, errs []gate.Error) error {
	l.report.Rows.Extracted++
	l.report.Rows.Rejected++
	for _, err := range errs {
		if l.report.countReject(e.kind, cmp.Or(e.line, row.URL), err) <= loggedErrors {
			l.log.Error("row rejected", zap.String("at", cmp.Or(e.line, row.URL)), zap.String("field", err.Field), zap.String("why", err.Message))
		}
	}
	table := l.plan.Rules.Table(e.kind)
	if table.Written() {
		if err := l.store.Sight(e.kind, row); err != nil {
			return err
		}
	}
	line, err := marshal(&rejectedLine{l.source(e, row.URL, row.FetchedAt), rawValues(table, row), errs}, "")
	if err != nil {
		return err
	}
	return l.store.Log(store.Rejected, e.url+e.line+" "+strconv.Itoa(index), line)
}

func (l *ledger) recordFailure(e *entry) error {
	r := e.result
	if l.report.Pages.Failed <= loggedErrors {
		l.log.Warn("page failed", zap.String("url", e.url), zap.String("why", r.Failure))
	}
	failed := failedLine{source: l.source(e, e.url, r.FetchedAt), Error: r.Failure, Status: r.Status}
	if r.URL != e.url {
		failed.RedirectedTo = r.URL
	}
	line, err := marshal(&failed, "")
	if err != nil {
		return err
	}
	if err := l.store.Log(store.Failed, e.url, line); err != nil {
		return err
	}
	return l.rejectCarried(e, r.Failure)
}

// rejectCarried accounts for the row, if any, that waited for an unread page.
func (l *ledger) rejectCarried(e *entry, why string) error {
	carried := e.job.queued.Carried
	if len(carried) == 0 {
		return nil
	}
	row := extract.Row{URL: e.url, FetchedAt: e.result.FetchedAt}
	for _, column := range l.plan.Rules.Table(e.kind).Columns {
		row.Values = append(row.Values, carried[column.Name])
	}
	return l.reject(e, 0, &row, []gate.Error{detailError(e.url, why)})
}

// follow queues a task that the page of another has led to.
func (l *ledger) follow(from *Task, task Task) (added bool, err error) {
	task.Request.URL = withoutFragment(task.Request.URL)
	if from.Role == RolePage {
		task.Depth = from.Depth + 1
	}
	if len(task.Request.URL) > len(from.Request.URL) {
		task.Growth = from.Growth + 1
	}
	return l.queue(&task)
}

func (l *ledger) queue(task *Task) (added bool, err error) {
	_, host := splitOrigin(task.Request.URL)
	if added, err = l.store.Push(host, task.identity(), task.encode()); added && l.queued != nil {
		l.queued(host)
	}
	return added, err
}
