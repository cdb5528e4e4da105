package reportpage

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
)

// night is a finished run of 100 rows, a share of which had a price.
func night(day int, share float64) *crawler.Report {
	began := time.Date(2026, 3, day, 2, 0, 0, 0, time.UTC)
	return &crawler.Report{
		Site: "shop", Run: began.Format("20060102"), Status: crawler.Finished, StartedAt: began, EndedAt: began.Add(time.Minute),
		Coverage: map[string]map[string]float64{"product": {"price": share}},
		Gate: gate.Summary{Kinds: []gate.KindSummary{{
			Kind: "product", Rows: 100, Fields: []gate.Coverage{{Field: "price", Share: share}},
			Series: []gate.Point{{Rows: 50, Found: []int{50}}, {From: 50, Rows: 50, Found: []int{int(100*share) - 50}}},
		}}},
	}
}

func halted(text string) *crawler.Report {
	r := night(28, 0.75)
	example := gate.Example{Field: "price", URL: "javascript:" + text, Problem: text, Before: &gate.Sighting{Value: text, Markup: text}, After: &gate.Sighting{}}
	r.Status, r.Gate.Kinds[0].ChangeAt = crawler.Halted, new(75)
	r.Halt = &gate.Halt{Reason: gate.ReasonLayout, Kind: "product", Fields: []string{"price"}, Message: text, Examples: []gate.Example{example, example}}
	return r
}

func draw(t *testing.T, r *crawler.Report, history []*crawler.Report, steps ...Step) *goquery.Document {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, r, history, steps); err != nil {
		t.Fatal(err)
	}
	document, err := goquery.NewDocumentFromReader(strings.NewReader(page.String()))
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestTheVerdictComesFirst(t *testing.T) {
	for _, tc := range []struct {
		verdict, tone, says string
		change              func(*crawler.Report)
	}{
		{"finished", "good", "took 1m0s", func(*crawler.Report) {}},
		{"finished with warnings", "warn", "price is rarer", func(r *crawler.Report) {
			r.Gate.Warnings = []gate.Warning{{Code: gate.WarnDrop, Message: "price is rarer"}}
		}},
		{"halted (layout)", "bad", "held.jsonl", func(r *crawler.Report) { *r = *halted("gone"); r.Rows.Held = 3 }},
		{"halted, then accepted", "warn", "harmless", func(r *crawler.Report) { *r = *halted("gone"); r.Accepted = true }},
		{"failed", "bad", "the disk is full", func(r *crawler.Report) { r.Status, r.Error = crawler.Failed, "the disk is full" }},
		{"running", "warn", "02:00 UTC\n", func(r *crawler.Report) { r.Status, r.EndedAt = crawler.Running, time.Time{} }},
	} {
		r := night(1, 1)
		tc.change(r)
		first := draw(t, r, nil).Find("body > :first-child")
		if got := first.Find("h1").Text(); got != "shop: "+tc.verdict || !first.HasClass(tc.tone) || !strings.Contains(first.Text(), tc.says) {
			t.Errorf("%s: got %q", tc.verdict, first.Text())
		}
	}
}

func TestScrapedTextStaysText(t *testing.T) {
	const text = `"'></title></svg><script>alert(1)</script><img src=x onerror=alert(1)>`
	r := halted(text)
	r.Error, r.Warnings = text, []string{text}
	r.Rejects = []crawler.RejectCause{{Kind: "product", Rows: 1, Examples: []crawler.RejectExample{{URL: text, Value: text, Message: text}}}}
	page := draw(t, r, nil, Step{Command: text})
	if found := page.Find(`script, img, link, [src], [onerror], [href^="javascript"]`); found.Length() > 0 {
		t.Errorf("the page has a live %s", goquery.NodeName(found))
	}
	for _, place := range []string{"header p", "h3", ".change .good b", ".change code", ".steps code", "li code", "li small"} {
		if !strings.Contains(page.Find(place).Text(), text) {
			t.Errorf("%s does not show the text", place)
		}
	}
}

func TestPlots(t *testing.T) {
	imported, empty := night(4, 0.5), night(3, 0)
	imported.Import, empty.Gate.Kinds[0].Rows = true, 0
	r := halted("gone")
	page := draw(t, r, []*crawler.Report{night(1, 1), night(2, 0.9), empty, imported, r, night(29, 0.5)})
	bars := func(column int) []string {
		return page.Find("tr.broken svg").Eq(column).Find("rect:not(.track)").Map(func(_ int, bar *goquery.Selection) string {
			return fmt.Sprint(bar.AttrOr("x", ""), " ", bar.AttrOr("height", ""), " ", bar.Parent().HasClass("suspect"))
		})
	}
	if got, want := bars(0), []string{"0 100 false", "50 50 false", "75 50 true"}; !slices.Equal(got, want) || page.Find("line").AttrOr("x1", "") != "75" {
		t.Errorf("in this run: got %q, want %q and a line at 75", got, want)
	}
	if got, want := bars(1), []string{"0 100 false", "10 90 false", "30 75 true"}; !slices.Equal(got, want) {
		t.Errorf("run by run: got %q, want %q", got, want)
	}
	if headings, examples := page.Find("h3").Length(), page.Find(".change").Length(); headings != 1 || examples != 2 {
		t.Errorf("got %d examples under %d headings", examples, headings)
	}
}

func TestPercentIsAHundredOnlyForEveryRow(t *testing.T) {
	for share, want := range map[float64]string{1: "100%", 0.99999: "99.9%", 0.57: "57%", 0: "0%"} {
		if got := Percent(share); got != want {
			t.Errorf("%v: got %s, want %s", share, got, want)
		}
	}
}
