package crawler

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

// Accept declares the change that halted a site's last run harmless. It writes
// the held rows that are valid, rejects the others, and takes the change as the
// new normal. The next [Run] goes on from there. It returns what became of the
// held rows, or [gate.ErrNoHalt].
func Accept(plan *sites.Plan, o Options) (RowCounts, error) {
	if _, err := os.Stat(o.Dir(plan)); errors.Is(err, fs.ErrNotExist) {
		return RowCounts{}, gate.ErrNoHalt
	}
	l, err := openLedger(plan, o)
	if err != nil {
		return RowCounts{}, err
	}
	defer l.store.Close() //nolint:errcheck // every commit is durable already

	var p pass
	var held heldPages
	if err := errors.Join(load(l.store, passBlob, &p), load(l.store, heldBlob, &held)); err != nil {
		return RowCounts{}, err
	}
	if p.Report.Status != Halted || p.Report.Accepted {
		return RowCounts{}, gate.ErrNoHalt
	}
	if p.Report.Replay {
		return RowCounts{}, errors.New("a replay halted, not a crawl; fix the rules, or replay with gate.halt set to false")
	}
	if l.gate, err = loadGate(l.store, plan, true); err != nil {
		return RowCounts{}, err
	}
	// A halt for a missing next page is not the gate's.
	if err := l.gate.Accept(); err != nil && !errors.Is(err, gate.ErrNoHalt) {
		return RowCounts{}, err
	}
	l.begin(p.Report)
	if err := l.releaseAccepted(&p, held); err != nil {
		return RowCounts{}, err
	}

	before := p.Report.Rows
	l.report.Status, l.report.Halt, l.report.Accepted = Halted, p.Report.Halt, true
	p.Report = l.report
	if err := errors.Join(l.store.Put(gateBlob, l.gate.State()), save(l.store, passBlob, &p), l.dropHeld(), l.commit()); err != nil {
		return RowCounts{}, err
	}
	l.report.addSummary(l.gate.Summary())
	now := l.report.Rows
	return RowCounts{
		Extracted: now.Extracted - before.Extracted, Written: now.Written - before.Written, Unchanged: now.Unchanged - before.Unchanged,
		Duplicate: now.Duplicate - before.Duplicate, Rejected: now.Rejected - before.Rejected,
	}, l.publish(&l.report)
}

// releaseAccepted leaves to the next run the pages that were read under other
// rules, and those that gave no document.
func (l *ledger) releaseAccepted(p *pass, held heldPages) error {
	if held.Rules != rulesVersion(l.plan) {
		return nil
	}
	for _, page := range held.Pages {
		j, err := newJob(page.Task, nil)
		if err != nil {
			return err
		}
		if page.Result.Failure != "" {
			if !j.queued.Gateway {
				continue
			}
			p.Lost = true
		}
		if err := l.record(&entry{kind: page.Kind, url: page.URL, result: &page.Result, job: j}); err != nil {
			return err
		}
	}
	return nil
}
