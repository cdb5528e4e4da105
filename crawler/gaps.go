package crawler

import (
	"errors"
	"fmt"

	"github.com/gatecrawl/gatecrawl/gate"
)

// The checks here catch a run that would otherwise end well with part of the
// site unseen, which the gate cannot tell on a first run.

// maxGaps ends the wait for the rest of the run, when so much of the site is down.
const maxGaps = 200

func (r *run) noteGap(e *entry) error {
	if r.gaps = append(r.gaps, e); len(r.gaps) < maxGaps {
		return nil
	}
	return r.closeGaps()
}

// closeGaps halts a run in which a start page with links, a next page or a sitemap could not be fetched.
// Those tasks are left undone, so that running again fetches what lies behind.
func (r *run) closeGaps() error {
	gaps := r.gaps
	if r.gaps = nil; len(gaps) == 0 {
		return nil
	}
	if halts := r.plan.Site.Gate.Halt; halts != nil && !*halts {
		for _, e := range gaps {
			if err := r.record(e); err != nil {
				return err
			}
		}
		return nil
	}
	first := gaps[0]
	halt := &gate.Halt{
		Reason: gate.ReasonDown, Kind: first.kind, Fields: []string{}, Since: first.result.FetchedAt,
		Message: fmt.Sprintf("%s could not be fetched (%s), so the pages that it leads to are missing from this run.", first.url, first.result.Failure),
	}
	if first.result.Outcome == gate.Refused {
		halt.Reason = gate.ReasonBlocked
	}
	for _, e := range gaps {
		r.lastID++
		r.held[r.lastID] = e
		if len(halt.Examples) < rejectExamples {
			halt.Examples = append(halt.Examples, gate.Example{URL: e.url, Problem: e.result.Failure})
		}
	}
	return halt
}

// nothingRead fails a run that fetched no page, even with halts turned off.
func (r *run) nothingRead() error {
	if pages := r.report.Pages; pages.Fetched > 0 || pages.Failed == 0 {
		return nil
	}
	r.pass.NewPass = true
	return errors.New("no page could be fetched; failed.jsonl says why")
}

// noteOutside remembers a link that the scope kept the crawl from following.
func (r *run) noteOutside(link string) {
	if r.outside++; r.outside == 1 {
		_, r.outsideHost = splitOrigin(link)
	}
}

// explainNoRows speaks up when the site file may be why a crawl found nothing.
func (r *run) explainNoRows() {
	switch pages := r.report.Pages; {
	case r.report.Rows.Extracted > 0:
	case r.outside == 0 && r.drawn == 0 && pages.Fetched > 0 && pages.Skipped == 0 && r.report.Status != Interrupted:
		r.warn("the sitemaps name no page to crawl; check their url and url_pattern")
	case r.outside > 0:
		r.warn(fmt.Sprintf("%d links were not followed, because they lead outside the site's hosts, as to %s; add that to hosts if it belongs", r.outside, r.outsideHost))
	}
}
