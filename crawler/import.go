package crawler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

// A File is rows that were scraped elsewhere, as CSV, TSV, JSON or JSONL.
type File struct {
	Name string // for messages, and its extension tells JSON
	io.Reader
}

// ImportOptions says what to import. Each field reads the column of its name,
// and _url, _fetched_at and <price>_currency columns are honoured.
type ImportOptions struct {
	Files []File

	// Kind is the page kind that the rows are of. It may be "" if only one writes rows.
	Kind string

	// Encoding is that of files without a byte-order mark. "" is the site's
	// encoding, else UTF-8; for files named as JSON, always UTF-8.
	Encoding string
}

// An import commits after this many rows, or this long, whichever comes first.
const (
	importCommitRows  = 20_000
	importCommitEvery = time.Second
)

// Import puts the rows of files through the same cleaning, gate and store as a
// crawl's. A broken line is rejected with its number, and the rest goes on.
// Importing a file again writes only what is new, so that is how to go on after
// a halt or an interruption. An unfinished crawl of the site is left as it is.
//
// A halt's error is a [*gate.Halt]. The report is nil only if the import never began.
func Import(ctx context.Context, plan *sites.Plan, in ImportOptions, o Options) (*Report, error) {
	source, err := newRowSource(plan, in)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	batches := source.start(ctx)

	// A first file that cannot be read at all must not leave a folder and a report behind.
	var first batch
	select {
	case <-ctx.Done():
		return nil, interruption(ctx)
	case first = <-batches:
	}
	if first.err != nil && !errors.Is(first.err, io.EOF) && len(first.entries) == 0 {
		return nil, first.err
	}

	l, err := openLedger(plan, o)
	if err != nil {
		return nil, err
	}
	defer l.store.Close() //nolint:errcheck // every commit is durable already
	if l.gate, err = gate.New(plan.Rules.Tables(), plan.Site.Gate, gate.Run{Import: true}, nil); err != nil {
		return nil, err
	}
	im := &importer{ledger: l}
	if err := im.open(); err != nil {
		return nil, err
	}
	return im.close(im.run(ctx, first, batches))
}

// An importer is one import's part of a ledger.
type importer struct {
	*ledger
	crawlHalted bool // held.jsonl is a crawl's, which may yet be accepted
	uncommitted int
}

func (im *importer) open() error {
	held, err := im.store.Get(heldBlob)
	if err != nil {
		return err
	}
	if im.crawlHalted = held != nil; !im.crawlHalted {
		if err := im.store.RemoveFile(heldFile); err != nil {
			return err
		}
	}
	report := newReport(im.plan.Site.Name, time.Now())
	report.Import = true
	im.begin(report)
	report = im.report
	report.addSummary(im.gate.Summary())
	return im.publish(&report) // if the import is killed, the report must not be an earlier "finished"
}

func (im *importer) run(ctx context.Context, next batch, batches <-chan batch) error {
	tick := time.NewTicker(importCommitEvery)
	defer tick.Stop()
	for {
		if err := im.take(next); err != nil {
			return err
		}
		if next.err != nil {
			return im.finish(next.err)
		}
		select {
		case <-ctx.Done():
			return errors.Join(im.drain(), interruption(ctx))
		case next = <-batches:
		case <-tick.C:
			next = batch{}
			if err := im.flush(); err != nil {
				return err
			}
		}
	}
}

func (im *importer) take(b batch) error {
	for _, warning := range b.warnings {
		im.warn(warning)
	}
	for _, e := range b.entries {
		decision, err := im.observe(e, nil)
		if err != nil {
			return err
		}
		if err := im.obey(decision); err != nil {
			return err
		}
	}
	im.progress()
	if im.uncommitted += len(b.entries); im.uncommitted >= importCommitRows {
		return im.flush()
	}
	return nil
}

func (im *importer) flush() error {
	if im.uncommitted == 0 {
		return nil
	}
	im.uncommitted = 0
	return im.commit()
}

func (im *importer) obey(d gate.Decision) error {
	if err := im.release(d.Release); err != nil {
		return err
	}
	if d.Halt != nil {
		return d.Halt
	}
	return nil
}

// drain writes all that the gate still holds.
func (im *importer) drain() error {
	for {
		d := im.gate.Drain()
		if err := im.obey(d); err != nil || len(d.Release) == 0 {
			return err
		}
	}
}

// finish ends an import whose files gave out. The rows before a fault in one are kept.
func (im *importer) finish(cause error) error {
	if err := im.drain(); err != nil {
		return err
	}
	if !errors.Is(cause, io.EOF) {
		return cause
	}
	if halt := im.gate.Finish(false); halt != nil {
		return halt
	}
	return nil
}

func (im *importer) close(cause error) (*Report, error) {
	var err error
	if statusOf(cause) == Halted && !im.crawlHalted {
		err = im.showHeld()
	}
	if err == nil {
		err = im.commit()
	}
	if err != nil && statusOf(cause) != Failed {
		cause = fmt.Errorf("saving the import: %w", err)
	}
	return im.conclude(cause)
}
