package crawler

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/demo"
	"github.com/gatecrawl/gatecrawl/store"
)

func TestAnInterruptedRunResumes(t *testing.T) {
	r, shop := shopRig(t, 480)
	first := r.interruptAfter(200)
	r.interruptAfter(200)
	r.takeRequests()
	last := r.run(Finished)
	r.expectAll(shop)
	if last.Run != first.Run || last.Resumes != 2 || last.Rows != (RowCounts{Extracted: 480, Written: 480}) || last.Pages.Fetched != 500 {
		t.Errorf("got %+v", last)
	}
	if n := len(r.takeRequests()); n > 300 {
		t.Errorf("%d requests: it started over", n)
	}
}

func TestWhenANewPassBegins(t *testing.T) {
	for name, change := range map[string]func(*testing.T, *rig){
		"on request":              func(_ *testing.T, r *rig) { r.options.Fresh = true },
		"with another page limit": func(_ *testing.T, r *rig) { r.options.MaxPages = 1000 },
		"with other start URLs":   func(_ *testing.T, r *rig) { r.site = strings.Replace(r.site, "$URL", "$URL/?page=1#", 1) },
		"after twelve hours": func(t *testing.T, r *rig) {
			s, err := store.Open(r.dir(), r.plan().Datasets(), store.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var p pass
			err = load(s, passBlob, &p)
			p.Active = p.Active.Add(-resumeWithin - time.Minute)
			if err := errors.Join(err, save(s, passBlob, &p), s.Commit(), s.Close()); err != nil {
				t.Fatal(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, shop := shopRig(t, 150)
			first := r.interruptAfter(120)
			change(t, r)
			if second := r.run(Finished); second.Run == first.Run || second.Rows.Unchanged != first.Rows.Written {
				t.Errorf("after %+v came %+v", first.Rows, second.Rows)
			}
			r.expectAll(shop)
		})
	}
}

func TestRowsTakenFromAnUnfinishedRunAreFetchedAgain(t *testing.T) {
	r, shop := shopRig(t, 150)
	r.interruptAfter(140)
	if err := os.Truncate(filepath.Join(r.dir(), "product.jsonl"), 1000); err != nil {
		t.Fatal(err)
	}
	// Another command, such as an export, is the first to notice.
	s, err := store.Open(r.dir(), r.plan().Datasets(), store.Options{})
	if err != nil || s.Close() != nil {
		t.Fatal(err)
	}
	second := r.interruptAfter(50)
	if third := r.run(Finished); third.Run != second.Run {
		t.Error("the new pass was not resumed")
	}
	r.expectAll(shop)
}

func TestAThrottledNextPageHalts(t *testing.T) {
	r := newRig(t, chainSite+"\nfetch: {delay: 0s, retries: 0}", failing(fixedPages{"/": `<h1>Top</h1><a href="/2">next</a>`}, "/2", http.StatusTooManyRequests))
	if halt := r.run(Halted).Halt; halt.Reason != gate.ReasonBlocked {
		t.Errorf("got %+v", halt)
	}
}

func TestAFailedStartPageWithLinksHalts(t *testing.T) {
	const site = "start: [$URL/a, $URL/b]\npages: {list: {follow: [{css: a, to: item}]}, item: {fields: {title: h1}}}"
	pages := fixedPages{"/a": `<a href="/1">x</a>`, "/b": `<a href="/2">x</a>`, "/1": "<h1>One</h1>", "/2": "<h1>Two</h1>"}
	for status, reason := range map[int]gate.Reason{http.StatusInternalServerError: gate.ReasonDown, http.StatusForbidden: gate.ReasonBlocked} {
		r := newRig(t, site, failing(pages, "/b", status))
		if halt := r.run(Halted).Halt; halt.Reason != reason {
			t.Errorf("got %+v", halt)
		}
		r.expect("item", "title", "One")
		r.serve(pages)
		r.run(Finished)
		r.expect("item", "title", "One", "Two")
	}
}

func TestAFailedNextPageHaltsUntilItIsBack(t *testing.T) {
	r, shop := shopRig(t, 100)
	r.serve(failing(shop, "/?page=3", http.StatusInternalServerError))
	halted := r.run(Halted)
	if halted.Halt.Reason != gate.ReasonDown || halted.Rows.Written != 2*demo.PerPage || halted.Pages.Failed != 1 {
		t.Errorf("got %+v and %+v", halted.Halt, halted.Rows)
	}
	r.serve(shop)
	if report := r.run(Finished); report.Run != halted.Run || !report.Whole {
		t.Errorf("got %+v", report)
	}
	r.expectAll(shop)
}
