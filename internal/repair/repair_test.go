package repair_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/repair"
	"github.com/gatecrawl/gatecrawl/sites"
)

const items, perPage = 36, 12

// A layout is the markup of a shop.
type layout struct {
	list, item, next, page string
	shift                  int // by how many places the items have moved in the listing
}

func fill(text string, n int) string {
	note := ""
	if n%4 != 1 {
		note = fmt.Sprintf("Batch %d of the spring firing", 900+n)
	}
	return strings.NewReplacer("NAME", fmt.Sprintf("Jug no. %d", 100+n*7), "LINK", fmt.Sprint("/jug/", n), "CODE", fmt.Sprint("J-", 5000+n*3),
		"PRICE", fmt.Sprintf("%d.40", 20+n*3), "OTHER", fmt.Sprintf("%d.15", 200+n), "NOTE", note).Replace(text)
}

func (l *layout) serve(w http.ResponseWriter, r *http.Request) {
	var n int
	if _, err := fmt.Sscanf(r.URL.Path, "/jug/%d", &n); err == nil {
		fmt.Fprint(w, fill(l.page, n))
		return
	}
	if _, err := fmt.Sscanf(r.URL.Path, "/list/%d", &n); err != nil {
		http.NotFound(w, r)
		return
	}
	var listed []string
	for i := range perPage {
		listed = append(listed, fill(l.item, (n*perPage+i+l.shift)%items))
	}
	next, between := "", ""
	if (n+1)*perPage < items {
		next = strings.ReplaceAll(l.next, "LINK", fmt.Sprint("/list/", n+1))
	}
	if l.list[0] == '{' {
		between = ","
	}
	fmt.Fprint(w, strings.NewReplacer("ITEMS", strings.Join(listed, between), "NEXT", next).Replace(l.list))
}

// A shop is a server whose layout can change, and a site file for it.
type shop struct {
	*testing.T
	layout    atomic.Pointer[layout]
	file, out string
}

func newShop(t *testing.T, first layout, rules string) *shop {
	s := &shop{T: t, out: t.TempDir()}
	s.layout.Store(&first)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.layout.Load().serve(w, r) }))
	t.Cleanup(server.Close)
	s.file = writeFile(t, filepath.Join(t.TempDir(), "pots.yaml"),
		"start: {url: "+server.URL+"/list/0, to: list}\nlocale: en-GB\nfetch: {delay: 0s}\npages:\n"+rules)
	return s
}

func (s *shop) plan() *sites.Plan {
	plan, err := sites.Open(s.file, sites.Options{})
	if err != nil {
		s.Fatal(err)
	}
	return plan
}

// crawl runs the site, and gives its passing rows.
func (s *shop) crawl() (rows []string, halted bool) {
	_, err := crawler.Run(s.Context(), s.plan(), crawler.Options{Out: s.out, OnRow: func(row crawler.Row) {
		text := ""
		for _, v := range row.Values {
			text += v.Text + v.Currency + "|"
		}
		rows = append(rows, text)
	}})
	if _, halted = errors.AsType[*gate.Halt](err); err != nil && !halted {
		s.Fatal(err)
	}
	slices.Sort(rows)
	return rows, halted
}

// repair writes what is proven, and names the rules that were and that stay broken.
func (s *shop) repair() (repaired, broken []string) {
	plan := s.plan()
	memory, err := repair.Recall(filepath.Join(s.out, "pots"), plan)
	if err != nil {
		s.Fatal(err)
	}
	reader, err := crawler.NewReader(plan, nil)
	if err != nil {
		s.Fatal(err)
	}
	defer reader.Close() //nolint:errcheck // it only read
	report, err := repair.Job{Plan: plan, Memory: memory, Getter: reader}.Run(s.Context())
	if err != nil {
		s.Fatal(err)
	}
	report.Print(s.Output())
	patch, err := repair.NewPatch(plan.Site, sites.Options{}, report.Findings)
	if err == nil {
		err = patch.Write()
	}
	if err != nil {
		s.Fatal(err)
	}
	for _, f := range report.Findings {
		switch f.State {
		case repair.Repaired:
			repaired = append(repaired, f.Name)
		case repair.Broken:
			broken = append(broken, f.Name)
		}
	}
	return repaired, broken
}

var plain = layout{
	list: `<h1>Jugs</h1><ul>ITEMS</ul>NEXT`,
	item: `<li class="jug"><a class="to" href="LINK">NAME</a> <b class="cost">PRICE</b> <i class="unit">EUR</i>`,
	next: `<a class="more" href="LINK">More</a>`,
	page: `<h1>NAME</h1><p class="ref">CODE<p class="cost">£PRICE<p class="note">NOTE<aside>£OTHER</aside>`,
}

const pageRules = `
  list:
    follow: [{css: .more, to: list}, {css: .to, to: jug}]
  jug:
    fields: {name: h1, ref: .ref, price: {css: .cost, type: price}, note: {css: .note, optional: true}}
`

func TestRepairGivesTheSameRowsAgain(t *testing.T) {
	redesigned := layout{
		list: `<nav><a href="/list/0">All</a></nav><div id="hits">ITEMS</div><div class="pager">NEXT</div>`,
		item: `<article><h2><a href="LINK">NAME</a></h2><p><span data-testid="amount">PRICE</span><abbr>EUR</abbr></article>`,
		next: `<a rel="next" href="LINK">›</a>`,
		page: `<h1>Pots</h1><h2 class="t">NAME</h2><dl><dt>Ref<dd>CODE</dl><s>£OTHER</s><b class="pay">£PRICE</b><div class="about">NOTE</div>`,
	}
	moved := redesigned
	moved.shift = perPage
	for _, tc := range []struct {
		name          string
		before, after layout
		rules         string
		repaired      int
	}{
		{"links and fields", plain, redesigned, pageRules, 6},
		{"links that moved to other pages", plain, moved, pageRules, 6},
		{"rows that moved to other pages", plain, moved, `
  list:
    follow: {css: .more, to: list}
    each: .jug
    fields: {name: .to, price: {css: .cost, type: price, currency: EUR}}
`, 4},
		{"rows completed by their pages", plain, redesigned, `
  list:
    follow: {css: .more, to: list}
    each: .jug
    fields: {name: .to, price: {css: .cost, type: price, currency: {css: .unit}}}
    detail: {css: .to, to: jug}
  jug:
    fields: {ref: .ref}
`, 7},
		{"a JSON reply",
			layout{list: `{"items":[ITEMS]NEXT}`, item: `{"id":"CODE","cost":PRICE}`, next: `,"next":"LINK"`},
			layout{list: `{"data":{"hits":[ITEMS]}NEXT}`, item: `{"ref":"CODE","price":{"was":OTHER,"now":PRICE}}`, next: `,"links":{"next":"LINK"}`}, `
  list:
    follow: {json: next, to: list}
    each: {json: items}
    fields: {ref: {json: id}, price: {json: cost, type: price, currency: GBP}}
`, 4},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := newShop(t, tc.before, tc.rules)
			want, _ := s.crawl()
			if repaired, broken := s.repair(); len(want) != items || len(repaired)+len(broken) > 0 {
				t.Fatalf("%d rows; before any change, it repaired %v and calls %v broken", len(want), repaired, broken)
			}
			s.layout.Store(&tc.after)
			if _, halted := s.crawl(); !halted {
				t.Fatal("the redesign did not halt the crawl")
			}
			if repaired, broken := s.repair(); len(repaired) != tc.repaired || len(broken) > 0 {
				t.Errorf("repaired %v, broken %v; want %d repaired", repaired, broken, tc.repaired)
			}
			if repaired, broken := s.repair(); len(repaired)+len(broken) > 0 {
				t.Errorf("a second repair changed %v and calls %v broken", repaired, broken)
			}
			if got, halted := s.crawl(); halted || !slices.Equal(got, want) {
				t.Errorf("halted %v with %q, want %q, from:\n%s", halted, got, want, readFile(t, s.file))
			}
		})
	}
}

func TestRepairLeavesAFieldThatIsGone(t *testing.T) {
	s := newShop(t, plain, pageRules)
	s.crawl()
	after := plain
	after.page = `<h1>NAME</h1><p class="code">CODE<p class="note">NOTE<aside>£OTHER</aside>`
	s.layout.Store(&after)
	s.crawl()
	if repaired, broken := s.repair(); !slices.Equal(repaired, []string{"jug.ref"}) || !slices.Equal(broken, []string{"jug.price"}) {
		t.Errorf("repaired %v, broken %v", repaired, broken)
	}
}

func TestRecallNeedsARun(t *testing.T) {
	s := newShop(t, plain, pageRules)
	if _, err := repair.Recall(filepath.Join(s.out, "pots"), s.plan()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
