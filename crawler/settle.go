package crawler

import (
	"errors"
	"fmt"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/store"
)

// Pruned parses are checked against full ones on the first pages of each kind,
// and on a sample of the rest.
const (
	checkedFirst = 8
	checkedEvery = 256
)

// kindState is what this process has seen of one kind of page.
type kindState struct {
	pages   int
	saved   int
	misread bool
	forks   int // deep pages in a row that forked; it stays at maxForks
}

func (r *run) kind(name string) *kindState {
	if r.kinds[name] == nil {
		r.kinds[name] = &kindState{}
	}
	return r.kinds[name]
}

// prepare decides how a job is visited.
func (r *run) prepare(j *job) {
	t := &j.task
	if t.Role != RolePage {
		return
	}
	r.drawn++
	k := r.kind(t.Kind)
	k.pages++
	t.Request.Render = r.plan.Render(t.Kind)
	j.sample = worthSaving(k.pages)
	t.Keep = j.sample || r.wary
	switch {
	case r.options.FullParse, r.wary, k.misread, !t.repeatable():
		t.Parse = ParseFull
	case k.pages <= checkedFirst, k.pages%checkedEvery == 0:
		t.Parse = ParseChecked
	}
}

func (t *Task) repeatable() bool { return t.isGet() || t.Repeat }

func (r *run) askControl(task []byte) error {
	j, err := newJob(store.Task{Data: task}, nil)
	if err != nil {
		return err
	}
	t := &j.task
	t.Request.Fresh, t.Request.Render, t.Parse, t.Keep = true, r.plan.Render(t.Kind), ParseFull, true
	if expect := r.digests.of(task); expect != 0 && !r.options.FullParse && !r.wary && !r.kind(t.Kind).misread {
		t.Parse, t.Expect = ParsePruned, expect
	}
	r.controls = append(r.controls, j)
	r.report.Requests.Controls++
	return nil
}

// settle takes in what a worker brought back.
func (r *run) settle(a attempt) error {
	j := a.job
	if j.lane != nil {
		r.frontier.returned(j, a.retryIn > 0)
	}
	e := &entry{kind: j.queued.Kind, url: j.queued.Request.URL, result: a.result, job: j}
	switch {
	case errors.Is(a.err, ErrSkipped):
		if e.result = unsent(e.url, gate.Gone, a.err.Error()); j.lane != nil {
			return r.skip(e)
		}
	case a.err != nil:
		return a.err
	case a.retryIn > 0:
		r.log.Debug("retrying", zap.String("url", e.url), zap.String("why", a.result.Failure), zap.Duration("in", a.retryIn))
		r.workers.rest(j, a.retryIn)
		return nil
	}
	if j.lane == nil {
		r.noteSuspect(e)
		page := e.observation()
		page.Task, page.Control = j.stored.Data, true
		return r.apply(r.gate.Observe(page))
	}
	if j.queued.Role == RoleSitemap {
		return r.settleSitemap(e)
	}
	return r.settlePage(e)
}

func (r *run) skip(e *entry) error {
	r.report.Pages.Skipped++
	if e.job.queued.Role == RolePage {
		r.drawn--
	}
	if r.report.Pages.Skipped == 1 {
		r.warn(fmt.Sprintf("%s was %s", e.url, e.result.Failure))
	}
	if err := r.rejectCarried(e, e.result.Failure); err != nil {
		return err
	}
	return r.store.Done(e.job.stored)
}

func (r *run) settlePage(e *entry) error {
	j := e.job
	if k := r.kind(e.kind); e.result.Misread && !k.misread {
		k.misread = true
		r.warn(fmt.Sprintf("a pruned parse of %s differed from the full one, so %s pages are now parsed fully; use --full-parse for this site, and please report it", e.url, e.kind))
	}
	// A next page that is refused may be where a paywall always begins.
	refusedStart := e.result.Outcome == gate.Refused && j.queued.Depth == 0
	if j.queued.Gateway && (e.result.Outcome == gate.Down || e.result.Temporary || refusedStart) {
		return r.noteGap(e)
	}
	if j.hops > 0 && e.result.Failure == "" {
		if err := r.store.MarkSeen(j.task.identity()); err != nil {
			return err
		}
	}
	if err := r.followLinks(e); err != nil {
		return err
	}
	var repeat []byte
	if j.queued.repeatable() {
		repeat = j.stored.Data
		r.digests.note(repeat, &e.result.Found)
	}
	d, err := r.observe(e, repeat)
	if err != nil {
		return err
	}
	return r.apply(d)
}

func (r *run) followLinks(e *entry) error {
	from := &e.job.queued
	if limit := r.plan.Fetch.MaxDepth; limit > 0 && from.Depth >= limit {
		return nil
	}
	follow := r.plan.Rules.Table(e.kind).Follow
	r.countForks(e)
	for i, links := range e.result.Found.Links {
		links, deeper := r.withoutTraps(e, follow[i].To, links)
		if deeper != "" { // one stands for all in failed.jsonl
			if _, err := r.queue(&Task{Kind: follow[i].To, Request: fetch.Request{URL: deeper}, Growth: maxGrowth + 1}); err != nil {
				return err
			}
		}
		// A next-page link may stand twice, above and below the list.
		gateway := follow[i].To == e.kind && len(links) > 0 && links[0] == links[len(links)-1]
		task := Task{Kind: follow[i].To, Gateway: gateway}
		var err error
		if follow[i].Param != "" {
			err = r.turnPage(e, &follow[i], links, task)
		} else {
			err = r.followAll(from, links, task)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// followAll queues a copy of task for each link that is in scope.
func (r *run) followAll(from *Task, links []string, task Task) error {
	for _, link := range links {
		if !r.plan.InScope(link) {
			r.noteOutside(link)
			continue
		}
		task.Request = fetch.Request{URL: link}
		if _, err := r.follow(from, task); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) settleSitemap(e *entry) error {
	from, result := &e.job.queued, e.result
	for _, pages := range result.Found.Links {
		if err := r.followAll(from, pages, Task{Kind: from.Kind}); err != nil {
			return err
		}
	}
	if err := r.followAll(from, result.Sitemaps, Task{Role: RoleSitemap, Kind: from.Kind, Pattern: from.Pattern, Gateway: true}); err != nil {
		return err
	}
	if result.Outcome == gate.Down || result.Outcome == gate.Refused {
		return r.noteGap(e)
	}
	if result.Failure != "" {
		r.pass.Lost = true
	}
	return r.record(e)
}

// noteReleased is told of each page that is done.
func (r *run) noteReleased(e *entry) error {
	switch e.result.Outcome {
	case gate.Down, gate.Refused, gate.LoggedOut:
		r.pass.Lost = true
	case gate.Unreadable:
		r.pass.Lost = r.pass.Lost || e.job.queued.Gateway // the pages behind it were not seen
	}
	if r.options.Replay {
		return nil
	}
	return r.saveHealthy(e)
}
