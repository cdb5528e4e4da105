package crawler

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/store"
)

// The store keeps a few healthy pages of each kind and the pages behind the
// last halt, for repairs. Newer ones take the places of older ones.
const (
	healthyPerKind = 12
	suspectsKept   = 12
	largestSaved   = 4 << 20

	healthyPrefix = "page/before/"
	suspectPrefix = "page/after/"
)

// A SavedPage is a page as a crawl saw it.
type SavedPage struct {
	Kind       string
	Request    fetch.Request // fetches it again
	Repeatable bool          // false for a POST that the site file does not let be repeated
	Document   extract.Document
}

// worthSaving picks the first pages of a kind, and then ever fewer, so that the
// saved ones come from all over a site.
func worthSaving(nth int) bool { return nth <= 4 || bits.OnesCount(uint(nth)) == 1 }

func (e *entry) savedPage() (SavedPage, bool) {
	task, r := &e.job.queued, e.result
	if task.Role != RolePage || r.Failure != "" || len(r.Body) == 0 || len(r.Body) > largestSaved {
		return SavedPage{}, false
	}
	page := SavedPage{Kind: e.kind, Request: task.Request, Repeatable: task.repeatable(), Document: r.document()}
	page.Document.Carried = task.Carried
	return page, true
}

func (r *run) saveHealthy(e *entry) error {
	page, ok := e.savedPage()
	if !ok || !e.job.sample || e.result.troubled() {
		return nil
	}
	k := r.kind(e.kind)
	k.saved++
	return savePage(r.store, fmt.Sprintf("%s%s/%02d", healthyPrefix, e.kind, (k.saved-1)%healthyPerKind), page)
}

func (r *run) noteSuspect(e *entry) {
	if page, ok := e.savedPage(); ok {
		r.suspects = append(r.suspects[max(0, len(r.suspects)-suspectsKept+1):], page)
	}
}

// saveSuspects keeps the latest controls, which show known pages as they are
// now, and fills the remaining places with held pages.
func (r *run) saveSuspects() error {
	held := r.heldInOrder()
	slices.Reverse(held)
	for _, e := range held {
		if len(r.suspects) < suspectsKept {
			r.noteSuspect(e)
		}
	}
	for i := range suspectsKept {
		name := fmt.Sprintf("%s%02d", suspectPrefix, i)
		var err error
		if i < len(r.suspects) {
			err = savePage(r.store, name, r.suspects[i])
		} else {
			err = r.store.Delete(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// savePage stores a line of JSON and then the body as it came.
func savePage(s *store.Store, name string, page SavedPage) error {
	body := page.Document.Body
	page.Document.Body = nil
	head, err := marshal(&page, "")
	if err != nil {
		return err
	}
	return s.Put(name, append(head, body...))
}

// SavedPages returns the pages that a site's store keeps: those that the gate
// vouched for, and those that it saw around the last halt.
func SavedPages(s *store.Store) (before, after []SavedPage, err error) {
	if before, err = loadPages(s, healthyPrefix); err != nil {
		return nil, nil, err
	}
	after, err = loadPages(s, suspectPrefix)
	return before, after, err
}

func loadPages(s *store.Store, prefix string) ([]SavedPage, error) {
	names, err := s.List(prefix)
	if err != nil {
		return nil, err
	}
	pages := make([]SavedPage, len(names))
	for i, name := range names {
		data, err := s.Get(name)
		if err != nil {
			return nil, err
		}
		head, body, _ := bytes.Cut(data, []byte("\n"))
		if err := unmarshal(name, head, &pages[i]); err != nil {
			return nil, err
		}
		pages[i].Document.Body = body
	}
	return pages, nil
}

// Witnesses returns the pages whose right values the site's gate knows, each
// with the request that fetches it again.
func Witnesses(s *store.Store, plan *sites.Plan) ([]gate.Witness, []fetch.Request, error) {
	g, err := loadGate(s, plan, true)
	if err != nil {
		return nil, nil, err
	}
	witnesses := g.Witnesses()
	requests := make([]fetch.Request, len(witnesses))
	for i, w := range witnesses {
		task, err := decodeTask(w.Task)
		if err != nil {
			return nil, nil, err
		}
		requests[i] = task.Request
	}
	return witnesses, requests, nil
}
