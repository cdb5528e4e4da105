package gate_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
)

// halted returns a crawler whose first run the change has just halted.
func halted(t *testing.T, s scenario, at timing) (*crawler, result) {
	t.Helper()
	c := variant{s, productPages, at}.stage(t, 0, library{})
	got := c.night()
	if got.halt == nil {
		t.Fatal("the run finished")
	}
	return c, got
}

func finishes(t *testing.T, got result) result {
	t.Helper()
	if got.halt != nil {
		t.Fatal(got.halt)
	}
	return got
}

func TestAHaltShowsTheChange(t *testing.T) {
	_, got := halted(t, scenario{card: specsSwapped}, midRun)
	h := got.halt
	if e := h.Examples[0]; h.Kind != "plant" || h.Since.IsZero() || !slices.Contains(growers, e.Before.Value) || !slices.Contains(soils, e.After.Value) ||
		!strings.Contains(e.Before.Markup, "Grower") || !strings.Contains(e.After.Markup, "Soil") || !strings.Contains(h.Message, e.URL) {
		t.Errorf("got %+v, with %+v", h, e)
	}
	summary := got.gate.Summary()
	if at := summary.Kinds[0].ChangeAt; at == nil || *at < got.written || *at > summary.Kinds[0].Rows || summary.Controls.Changed < 3 || got.withheld > 50 {
		t.Errorf("got %+v, with %d written and %d withheld", summary, got.written, got.withheld)
	}
	witnesses := got.gate.Witnesses()
	i := slices.IndexFunc(witnesses, func(w gate.Witness) bool { return w.URL == h.Examples[0].URL })
	if i < 0 || witnesses[i].Rows[0]["grower"].Text != h.Examples[0].Before.Value {
		t.Errorf("the example is not among the witnesses: %+v", witnesses)
	}
}

func TestAFixLosesNothing(t *testing.T) {
	for name, tc := range map[string]struct {
		scenario
		fix func(*shop)
	}{
		"a field's rule is edited": {scenario{card: notesRenamed}, func(s *shop) { s.field("notes").CSS = ".care" }},
		"a follow rule is edited":  {scenario{page: replaceInPages(`"next"`, `"onward"`)}, func(s *shop) { s.rules[0].Follow[0].CSS = "nav a" }},
		"the site is put back":     {scenario{card: priceRenamed}, func(s *shop) { s.card = nil }},
		"the block is lifted":      {scenario{page: answer(403, "")}, func(s *shop) { s.page = nil }},
	} {
		t.Run(name, func(t *testing.T) {
			c, before := halted(t, tc.scenario, midRun)
			tc.fix(c.shop)
			after := finishes(t, c.resume())
			if before.written+after.written != 600 || after.wrong > 0 {
				t.Errorf("%d and %d rows were written, %d wrong", before.written, after.written, after.wrong)
			}
			finishes(t, c.night())
		})
	}
}

func TestAHaltedRunTeachesNothing(t *testing.T) {
	c := variant{scenario{card: specsSwapped}, productPages, midRun}.stage(t, 0, library{})
	c.shop.trigger = func() bool { return c.shop.served > 15 } // before any page is released
	for night := range 4 {
		if got := c.night(); got.halt == nil || got.wrong > 0 {
			t.Fatalf("night %d wrote %d wrong rows and ended with %v", night+1, got.wrong, got.halt)
		}
	}
}

func TestAcceptMakesAChangeNormal(t *testing.T) {
	for name, s := range map[string]scenario{
		"a field is gone":                    {card: notesRenamed},
		"a section has lost a field":         {card: only(inSection, notesRenamed)},
		"a section has lost a required one":  {event: section(250, 400, func(p *plant) { p.cents = 0 })},
		"the catalogue has shrunk":           {event: func(s *shop) { s.plants = s.plants[:100] }},
		"a field is gone, without a control": {setUp: withoutRepeats, card: notesRenamed},
	} {
		t.Run(name, func(t *testing.T) {
			c, got := halted(t, s, overnight)
			if c.accept(); !got.halt.NewPass {
				finishes(t, c.resume())
			}
			for range 3 {
				finishes(t, c.night())
			}
			if err := c.open(true).gate.Accept(); !errors.Is(err, gate.ErrNoHalt) {
				t.Errorf("with nothing to accept: %v", err)
			}
		})
	}
}

func TestEditsAndTrialsAreNormalLife(t *testing.T) {
	c := newCrawler(t, newShop(0, productPages, 300), library{})
	finishes(t, c.night())
	c.limit = 12
	finishes(t, c.night())
	c.limit, c.shop.field("grower").CSS, c.shop.field("notes").CSS = 0, "dl > :nth-child(4)", "mark"
	finishes(t, c.night())
	c.shop.rules[0].Follow[1].URLPattern = `/\d\d$`
	finishes(t, c.night())
	finishes(t, c.night())
}

func TestAnEmptySearch(t *testing.T) {
	for _, mayBeEmpty := range []bool{true, false} {
		c := newCrawler(t, newShop(0, listingRows, 10), library{})
		c.shop.rules[0].MayBeEmpty = mayBeEmpty
		finishes(t, c.night())
		c.shop.plants = nil
		if got := c.night(); (got.halt == nil) != mayBeEmpty {
			t.Errorf("with may_be_empty %t: %v", mayBeEmpty, got.halt)
		}
	}
}

func TestSearchesWhoseResultsMove(t *testing.T) {
	c := newCrawler(t, newShop(0, listingRows, 40*perPage), library{})
	search := &c.shop.rules[0]
	search.MayBeEmpty, search.Follow = true, nil
	c.shop.changed = true
	night := func(withResults int) result {
		c.shop.page = func(r *reply) {
			if r.listing%4 != withResults {
				r.body = "<title>Nursery</title>Nothing found."
			}
		}
		c.clock, c.shop.tonight, c.todo = c.clock.Add(24*time.Hour), map[string]int{}, nil
		for n := range 40 {
			c.todo = append(c.todo, "list "+listingURL(n+1))
		}
		return c.run(false)
	}
	for withResults := range 4 {
		finishes(t, night(withResults))
	}
	c.shop.card = swap(`class="plant"`, `class="tile"`)
	if got := night(3); got.halt == nil || got.halt.Reason != gate.ReasonLayout {
		t.Errorf("with the each element renamed: %v", got.halt)
	}
}

func TestThresholds(t *testing.T) {
	priceless := func(tenths int) func(*shop) {
		return everyPlant(func(p *plant) {
			if p.id%10 < tenths {
				p.cents = 0
			}
		})
	}
	for _, tc := range []struct {
		name   string
		size   int
		config gate.Config
		setUp  func(*shop)
		reason gate.Reason
		within int // pages
	}{
		{"the first rows are all rejected", 600, gate.Config{}, priceless(10), gate.ReasonRejects, 40},
		{"all rows of a small run are", 2, gate.Config{}, priceless(10), gate.ReasonRejects, 3},
		{"most rows of a small run may be", 50, gate.Config{}, priceless(7), "", 53},
		{"most of a window are", 600, gate.Config{}, priceless(7), gate.ReasonRejects, 230},
		{"a rate that is set counts cleared rejects", 600, gate.Config{MaxRejectRate: new(0.2), Window: 100}, section(200, 260, sellOut), gate.ReasonRejects, 250},
		{"most of the run is sold out", 600, gate.Config{}, section(200, 600, sellOut), gate.ReasonRejects, 625},
		{"a field is under its min_coverage", 600, gate.Config{}, func(s *shop) { s.field("stars").MinCoverage = 0.9 }, gate.ReasonLayout, 230},
		{"a field is over it", 600, gate.Config{}, func(s *shop) { s.field("stars").MinCoverage = 0.5 }, "", 625},
		{"no page links to any row", 10, gate.Config{}, func(s *shop) { s.rules[0].Follow[1].CSS = ".typo" }, gate.ReasonIncomplete, 1},
		{"the first page is refused", 10, gate.Config{}, func(s *shop) { s.changed, s.page = true, func(r *reply) { r.status = 403 } }, gate.ReasonBlocked, 1},
		{"halt: false", 100, gate.Config{Halt: new(false)}, priceless(10), "", 105},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c := newCrawler(t, newShop(0, productPages, tc.size), library{})
			c.config = tc.config
			tc.setUp(c.shop)
			got := c.night()
			var reason gate.Reason
			if got.halt != nil {
				reason = got.halt.Reason
			}
			if reason != tc.reason || got.pages > tc.within || reason == gate.ReasonRejects && got.rejected == 0 {
				t.Errorf("got %v after %d pages, with %d rejects shown", got.halt, got.pages, got.rejected)
			}
			if tc.config.Halt != nil && got.controls > 0 {
				t.Errorf("%d controls were sent", got.controls)
			}
		})
	}
}

func TestASmallDropIsAWarning(t *testing.T) {
	c := newCrawler(t, newShop(0, productPages, 600), library{})
	finishes(t, c.night())
	for i := 0; i < 600; i += 7 {
		c.shop.plants[i] = c.shop.grow(1000 + i)
		c.shop.plants[i].notes = ""
	}
	summary := finishes(t, c.night()).gate.Summary()
	var got []string
	for _, w := range summary.Warnings {
		got = append(got, w.Field+" "+string(w.Code))
	}
	notes, rows := summary.Kinds[0].Fields[7], 0
	for _, point := range summary.Kinds[0].Series {
		rows += point.Rows
	}
	if !slices.Equal(got, []string{"stars missing", "notes coverage_drop", "badge missing"}) || *notes.Baseline < 0.9 || notes.Share > 0.85 || rows != 600 {
		t.Errorf("got %q and %+v, and a series of %d rows", got, notes, rows)
	}
	if len(c.state) > 64<<10 {
		t.Errorf("the state has %d bytes", len(c.state))
	}
}

// page has rows of one field; those whose text is "" are rejected.
func page(id int, texts ...string) *gate.Page {
	p := &gate.Page{ID: uint64(id), Kind: "item", URL: fmt.Sprint(site, "/", id), At: time.Unix(int64(60*id), 0)}
	for _, text := range texts {
		value, errs := found(text), []gate.Error(nil)
		if text == "" {
			value, errs = extract.Value{}, []gate.Error{{Field: "title", Rule: "required"}}
		}
		p.Found.Rows, p.Errors = append(p.Found.Rows, extract.Row{Values: []extract.Value{value}}), append(p.Errors, errs)
	}
	return p
}

func open(t *testing.T, run gate.Run, state string) *gate.Gate {
	t.Helper()
	g, err := gate.New(tableOf(extract.Field{Name: "title"}), gate.Config{}, run, []byte(state))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestASlowCrawlOfRejectsHaltsAfterFiveMinutes(t *testing.T) {
	g := open(t, gate.Run{}, "")
	for minute := range 6 {
		if d := g.Observe(page(minute, "")); (d.Halt != nil) != (minute == 5) {
			t.Errorf("minute %d: %v", minute, d.Halt)
		}
	}
}

func TestLargePagesAreNotHeldLong(t *testing.T) {
	g, released := open(t, gate.Run{}, ""), 0
	for id := range 6 {
		released += len(g.Observe(page(id, slices.Repeat([]string{"Fern"}, 10_000)...)).Release)
	}
	if released < 4 {
		t.Errorf("%d of 6 pages were released", released)
	}
}

func TestAnImportLeavesTheStateAlone(t *testing.T) {
	const state = `{"version":1,"pass":7}`
	g, released := open(t, gate.Run{Import: true}, state), 0
	for id := range 1000 {
		released += len(g.Observe(page(id, "Fern")).Release)
	}
	if last := g.Drain(); released != 800 || len(last.Release) != 200 || g.Finish(true) != nil || !bytes.Equal(g.State(), []byte(state)) {
		t.Errorf("released %d, then %+v; state %s", released, last, g.State())
	}
}

func TestPrunedPagesAloneDoNotHalt(t *testing.T) {
	tables := tableOf(extract.Field{Name: "title", Optional: true})
	g, _ := gate.New(tables, gate.Config{}, gate.Run{}, nil)
	observe := func(id int, text string, pruned bool) gate.Decision {
		p := page(id, text)
		p.Errors, p.Found.Pruned = nil, pruned
		return g.Observe(p)
	}
	var d gate.Decision
	for id := range 400 {
		if d = observe(id, when(id < 100, "Fern"), true); d.Halt != nil {
			t.Fatal(d.Halt)
		}
	}
	if !d.Wary || observe(400, "", false).Halt == nil {
		t.Errorf("wary: %t; and a full parse must then halt", d.Wary)
	}
}

func TestAStateThatCannotBeReadIsRefused(t *testing.T) {
	for state, want := range map[string]string{`{"version":2,"pass":"x"}`: "newer", `{"version":1,"kin`: "damaged"} {
		if _, err := gate.New(nil, gate.Config{}, gate.Run{}, []byte(state)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", state, err)
		}
	}
}

func BenchmarkObserve(b *testing.B) {
	c := newCrawler(b, newShop(0, productPages, 600), library{})
	c.night()
	var pages []gate.Page
	for _, p := range c.library {
		if len(p.Found.Rows) > 0 {
			pages = append(pages, gate.Page{Kind: "plant", URL: p.Found.Rows[0].URL, Found: p.Found, Errors: p.Errors})
		}
	}
	c.state = nil
	g := c.open(false).gate
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if d := g.Observe(&pages[i%len(pages)]); d.Halt != nil {
			b.Fatal(d.Halt)
		}
	}
}
