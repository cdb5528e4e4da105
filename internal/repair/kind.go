package repair

import (
	"context"
	"slices"
	"strconv"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
	"github.com/gatecrawl/gatecrawl/gate"
)

// A kindJob repairs the rules of one kind.
type kindJob struct {
	Job
	extract.Kind
	learner learn.Learner
	report  *Report

	cases  []*knownPage
	halted []*learn.Page // the pages seen at the halt, as they are now
	others []*learn.Page // those of them of which nothing is known
}

// A knownPage is a page as it is now, and what it once gave.
type knownPage struct {
	now    *learn.Page
	before *learn.Page   // nil if only the dataset knows it
	found  extract.Page  // on before, under the present rules
	stored []extract.Row // the dataset's rows of this page
}

// gather fetches the kind's known pages again.
func (k *kindJob) gather(ctx context.Context) error {
	for _, lead := range k.Memory.leads[k.Name] {
		document, err := lead.fetch(ctx, k.Getter, k.Name)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		c := &knownPage{stored: lead.rows}
		if err == nil {
			c.now, err = k.learner.Read(document)
		}
		if err != nil {
			k.report.Failures = append(k.report.Failures, err)
			continue
		}
		k.report.Fetched++
		if lead.before != nil {
			if c.found, err = k.Plan.Rules.Extract(k.Name, *lead.before); err == nil {
				c.before, _ = k.learner.Read(*lead.before) // without it, the dataset may still know the page
			}
		}
		if lead.after != nil {
			k.halted = append(k.halted, c.now)
		}
		if c.before != nil || len(c.stored) > 0 {
			k.cases = append(k.cases, c)
		} else {
			k.others = append(k.others, c.now)
		}
	}
	return nil
}

func (k *kindJob) mend() {
	if len(k.Fields) > 0 {
		k.mendRows()
	}
	for i, link := range k.Follow {
		k.mendFollow(i, link)
	}
}

func (k *kindJob) finding(name string, old extract.Source, path ...string) Finding {
	return Finding{Name: k.Name + "." + name, Path: append([]string{"pages", k.Name}, path...), Old: old, Unit: "pages"}
}

// failing reports whether a rule fails on most of the pages seen at the halt.
func (k *kindJob) failing(fails func(extract.Page) bool) func() bool {
	return func() bool {
		count := 0
		for _, p := range k.halted {
			if found, err := k.Plan.Rules.Extract(k.Name, p.Document); err != nil || fails(found) {
				count++
			}
		}
		return count*2 > len(k.halted)
	}
}

// vouched gives the saved pages whose word counts for a rule: those where it
// found something, and those where it found nothing while it still worked. A
// later one may have been saved after the change, before anything showed it.
func (k *kindJob) vouched(works func(index int) bool) []*knownPage {
	var last *knownPage
	for i, c := range k.cases {
		if c.before != nil && works(i) && (last == nil || c.before.FetchedAt.After(last.before.FetchedAt)) {
			last = c
		}
	}
	return slices.DeleteFunc(slices.Clone(k.cases), func(c *knownPage) bool {
		return last == nil || c.before == nil || c.before.FetchedAt.After(last.before.FetchedAt)
	})
}

// rest gives the pages that are not among a rule's examples.
func (k *kindJob) rest(used []*knownPage) []*learn.Page {
	pages := slices.Clone(k.others)
	for _, c := range k.cases {
		if !slices.Contains(used, c) {
			pages = append(pages, c.now)
		}
	}
	return pages
}

func (k *kindJob) mendFollow(index int, link extract.Link) {
	none := func(p extract.Page) bool { return len(p.Links[index]) == 0 }
	cases := k.vouched(func(i int) bool { return !none(k.cases[i].found) })
	task := learn.LinkTask{Link: link, Others: k.rest(cases)}
	for _, c := range cases {
		task.Examples = append(task.Examples, learn.LinkExample{Page: c.now, Before: c.before, Want: c.found.Links[index]})
	}
	s := subject{
		Finding: k.finding("follow to "+link.To, link.Source, "follow", strconv.Itoa(index)),
		blamed:  k.blamed(gate.FollowRule(index)),
		search:  func() learn.Result { return k.learner.Links(task) },
		failing: k.failing(none),
	}
	s.Evidence = k.learner.CheckLinks(task)
	k.decide(s)
}
