package gate_test

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/gatecrawl/gatecrawl/gate"
)

var seeds = flag.Int("seeds", 0, "run every variant of each scenario on this many seeds, instead of one variant on one")

// A variant is a scenario in one format, at one time.
type variant struct {
	scenario
	format format
	timing timing
}

func variants(scenarios []scenario) []variant {
	var all []variant
	for i, s := range scenarios {
		if s.formats == nil {
			s.formats = []format{productPages}
		}
		if s.timings == nil {
			s.timings = []timing{midRun, overnight}
		}
		if *seeds == 0 {
			all = append(all, variant{s, s.formats[i%len(s.formats)], s.timings[i%len(s.timings)]})
			continue
		}
		for _, f := range s.formats {
			for _, t := range s.timings {
				all = append(all, variant{s, f, t})
			}
		}
	}
	return all
}

func (v variant) String() string { return fmt.Sprintf("%s/%s/%s", v.name, v.format, v.timing) }

// stage returns a crawler whose next run meets the change.
func (v variant) stage(t *testing.T, seed int, pages library) *crawler {
	s := newShop(uint64(seed), v.format, cmp.Or(v.size, 600))
	c := newCrawler(t, s, pages)
	if v.setUp != nil {
		v.setUp(s)
	}
	if s.card = v.card; v.page != nil {
		s.page = func(r *reply) { v.page(s, r) }
	}
	listings, after, afterListing := (len(s.plants)+perPage-1)/perPage, 0, 0
	switch {
	case v.timing == overnight:
		if first := c.night(); first.halt != nil {
			t.Fatalf("seed %d: the run before the change halted: %v", seed, first.halt)
		}
	case v.timing == atTheEnd && v.format == productPages, v.timing == atTheEnd && v.format == detailPages:
		after = listings + len(s.plants) - 3
	case v.timing == atTheEnd:
		afterListing = listings - 1
	case v.timing == midRun && (v.format == productPages || v.format == detailPages && !slices.Contains([]string{"name", "price", gate.EachRule, gate.DetailRule, gate.FollowRule(0)}, v.blames)):
		after = 250 + s.rng.IntN(100)
	case v.timing == midRun:
		afterListing = 8 + s.rng.IntN(8)
	}
	s.trigger = func() bool {
		due := len(s.before) >= after && (afterListing == 0 || s.before[listingURL(afterListing)])
		if due && v.event != nil {
			v.event(s)
			v.event = nil
		}
		return due
	}
	return c
}

func TestChangesHaltWithNoWrongRow(t *testing.T) {
	read := library{}
	runs, missed, wrong := 0, 0, 0
	var requests []int
	for _, v := range variants(changes) {
		t.Run(v.String(), func(t *testing.T) {
			for seed := range max(*seeds, 1) {
				c := v.stage(t, seed, read)
				got := c.night()
				runs, wrong = runs+1, wrong+got.wrong
				if got.wrong > 0 {
					t.Errorf("seed %d: %d wrong rows were written", seed, got.wrong)
				}
				if got.halt == nil {
					missed++
					t.Errorf("seed %d: the run finished", seed)
					continue
				}
				requests = append(requests, c.shop.servedAfter)
				if got.halt.Reason != v.reason || v.blames != "" && !slices.Contains(got.halt.Fields, v.blames) {
					t.Errorf("seed %d: got %v blaming %q; want %s blaming %q", seed, got.halt, got.halt.Fields, v.reason, v.blames)
				}
				if seed == 0 {
					t.Logf("after %d requests, withholding %d: %v", c.shop.servedAfter, got.withheld, got.halt)
					haltsAgain(t, c, got.halt)
				}
			}
		})
	}
	if slices.Sort(requests); len(requests) > 0 {
		t.Logf("FIGURES: %d runs with a change: %d not halted, %d wrong rows; requests from change to halt: median %d, 90th percentile %d",
			runs, missed, wrong, requests[len(requests)/2], requests[len(requests)*9/10])
	}
}

// haltsAgain checks that running again, with nothing fixed, teaches the gate nothing.
func haltsAgain(t *testing.T, c *crawler, halt *gate.Halt) {
	again := c.resume
	if halt.NewPass {
		again = c.night
	}
	if got := again(); got.halt == nil || got.wrong > 0 {
		t.Errorf("the next run wrote %d wrong rows and ended with %v", got.wrong, got.halt)
	}
}

func TestNormalLifeNeverHalts(t *testing.T) {
	read := library{}
	runs, halted, pages, controls := 0, 0, 0, 0
	for _, v := range variants(oddities) {
		t.Run(v.String(), func(t *testing.T) {
			for seed := range max(*seeds, 1) {
				c := v.stage(t, seed, read)
				for night := range 2 {
					got := c.night()
					runs, pages, controls = runs+1, pages+got.pages, controls+got.controls
					if got.halt != nil {
						halted++
						t.Errorf("seed %d, night %d: %v", seed, night+1, got.halt)
						break
					}
					if got.controls > 12+got.pages/12 {
						t.Errorf("seed %d, night %d: %d controls for %d pages", seed, night+1, got.controls, got.pages)
					}
					if seed == 0 {
						t.Logf("%d controls for %d pages, at most %d held", got.controls, got.pages, got.mostHeld)
					}
				}
			}
		})
	}
	t.Logf("FIGURES: %d healthy runs with an oddity: %d false halts; %.2f controls for 100 pages", runs, halted, 100*float64(controls)/float64(max(pages, 1)))
}

// vary makes a healthy catalogue uneven, with sections that differ from the rest.
func vary(s *shop) {
	oddities := []func(*plant){
		sellOut, putOnSale,
		func(p *plant) { p.notes = "" },
		func(p *plant) { p.stars = "" },
		func(p *plant) { p.notes = when(s.rng.IntN(3) > 0, p.notes) },
		func(p *plant) { p.badge = "Award winner" },
		func(p *plant) { p.grower = "Eastmoor" },
		func(p *plant) { p.cents = min(p.cents, 499) },
		func(p *plant) { p.cents *= 20 },
	}
	for range s.rng.IntN(4) {
		from := s.rng.IntN(len(s.plants))
		section(from, from+5+s.rng.IntN(len(s.plants)/8), oddities[s.rng.IntN(len(oddities))])(s)
	}
}

// age moves a catalogue on by a day.
func age(s *shop) {
	for i, p := range s.plants {
		switch s.rng.IntN(100) {
		case 0:
			s.plants[i] = s.grow(10_000*(1+p.id/10_000) + i)
		case 1, 2:
			sellOut(p)
		case 3, 4, 5:
			p.soldOut = p.cents == 0 || !p.soldOut
		case 6, 7, 8, 9, 10, 11:
			p.cents += p.cents / 20
		case 12:
			p.stars = "4.5"
		case 13:
			p.badge = ""
		case 14:
			putOnSale(p)
		}
	}
}

func TestHealthyCrawlsFinishWithFewControls(t *testing.T) {
	read := library{}
	runs, halted, pages, controls := 0, 0, 0, 0
	for seed := range 4 * max(*seeds, 1) {
		s := newShop(uint64(seed), allFormats[seed%4], 200+seed*397%1200)
		s.structured, s.restless = seed%3 == 0, seed%11 == 0
		if s.format == productPages {
			s.rng.Shuffle(len(s.plants), func(i, j int) { s.plants[i], s.plants[j] = s.plants[j], s.plants[i] })
		}
		vary(s)
		c := newCrawler(t, s, read)
		for night := range 3 {
			got := c.night()
			runs, pages, controls = runs+1, pages+got.pages, controls+got.controls
			if got.halt != nil {
				halted++
				t.Errorf("seed %d, night %d: %v", seed, night+1, got.halt)
				break
			}
			if got.written+got.rejected != len(s.plants) || got.wrong > 0 {
				t.Errorf("seed %d, night %d: %d written, %d of them wrong, and %d rejected, of %d", seed, night+1, got.written, got.wrong, got.rejected, len(s.plants))
			}
			if slices.ContainsFunc(got.gate.Summary().Warnings, func(w gate.Warning) bool { return w.Code == gate.WarnDrift }) {
				t.Errorf("seed %d, night %d: %+v", seed, night+1, got.gate.Summary().Warnings)
			}
			age(s)
		}
	}
	share := 100 * float64(controls) / float64(pages+controls)
	t.Logf("FIGURES: %d healthy runs of %d pages: %d false halts; controls were %.2f%% of requests", runs, pages, halted, share)
	if share >= 2 && runs >= 300 || share >= 4 { // a few runs vary more
		t.Errorf("controls were %.2f%% of requests, want under 2%%", share)
	}
}
