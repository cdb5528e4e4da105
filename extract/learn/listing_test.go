package learn_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
)

// cards repeats an item for each of some numbers.
func cards(item string, numbers ...int) string {
	var b strings.Builder
	for _, n := range numbers {
		b.WriteString(strings.ReplaceAll(fill(item, n), "LINK", fmt.Sprint("/item/", n)))
	}
	return b.String()
}

const menu = `<nav><ul><li><a href="/a">Pots</a><li><a href="/b">Pans</a><li><a href="/c">Cups</a><li><a href="/d">Jugs</a></ul></nav>`

func TestListings(t *testing.T) {
	const card = `<div class="tile"><a href="LINK"><img src="/i.png"></a><h3><a href="LINK">NAME</a></h3><b>£PRICE</b></div>`
	for _, tc := range []struct {
		name, page, each string
		items            int
		main             bool
	}{
		{"cards before the menu", menu + cards(card, 0, 1, 2), ".tile", 3, true},
		{"cards, not the rows of their grid", `<div class="line">` + cards(card, 0, 1, 2) + `</div><div class="line">` + cards(card, 3, 4, 5) + `</div>`, ".tile", 6, true},
		{"table rows without the headings", `<table><tr><th>Name<th>Price` + cards(`<tr><td><a href="LINK">NAME</a><td>£PRICE`, 0, 1, 2), "table tr:has(td)", 3, true},
		{"a JSON array", `{"meta":{"n":2},"hits":[{"name":"Tea caddy","url":"/item/0"},{"name":"Jam spoon","url":"/item/1"}]}`, "hits", 2, true},
		{"items beside a product", `<h1>Urn</h1><p class="price">£9.00</p><p>An urn for all seasons.</p><div>` + cards(card, 0, 1, 2), ".tile", 3, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			listings := learn.Listings(read(t, tc.page))
			if len(listings) == 0 {
				t.Fatal("no listing")
			}
			got := listings[0]
			if learn.Describe(got.Each) != tc.each || len(got.Items) != tc.items || got.Main != tc.main || got.Links[1] != "https://shop.test/item/1" {
				t.Errorf("got %s: %d items, main %v, links %v", learn.Describe(got.Each), len(got.Items), got.Main, got.Links)
			}
		})
	}
}

func TestNextLink(t *testing.T) {
	for name, page := range map[string]string{
		"rel":              `<link rel="next" href="?p=2"><a href="?p=9">9</a>`,
		"class of a li":    `<li class="prev"><a href="?p=0">‹</a><li class="pager-next"><a href="?p=2"><i></i></a>`,
		"another language": `<a href="?p=9">Ende</a><a href="?p=2">Weiter</a>`,
		"an arrow":         `<a href="?p=2">›</a><a href="?p=9">»</a>`,
		"numbers":          `<ul><li class="active"><span>1</span><li><a href="?p=2">2</a><li><a href="?p=3">3</a></ul>`,
		"JSON":             `{"links":{"prev":"?p=0","next":"?p=2"}}`,
	} {
		if got := learn.NextLink(read(t, page)); got != "https://shop.test/list?p=2" {
			t.Errorf("%s: got %q", name, got)
		}
	}
	if got := learn.NextLink(read(t, `<a href="/item/1">The next big thing</a><a href="https://next.test/">Next</a>`)); got != "" {
		t.Errorf("got %q from a page without a pager", got)
	}
}

func TestLinks(t *testing.T) {
	const aside = `<div class="picks"><a href="/item/77">Pick</a><a href="/item/78">Pick</a></div>`
	before := read(t, menu+cards(`<a class="x" href="LINK">NAME</a>`, 0, 1, 2, 3)+aside)
	for _, tc := range []struct{ name, page, want string }{
		{"a new class", cards(`<a class="go" href="LINK">NAME</a>`, 0, 1, 2, 3), ".go"},
		{"items have come and gone", `<ol class="hits">` + cards(`<li><a href="LINK">NAME</a>`, 5, 4, 0, 1) + `</ol>`, ".hits a"},
		{"an attribute", cards(`<div class="go" data-href="LINK">NAME</div>`, 0, 1, 2, 3), ".go (attr data-href)"},
		{"no known link is left", `<p>Nothing here</p>`, "declined"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			example := learn.LinkExample{Page: read(t, menu+tc.page+aside), Before: before, Want: strings.Fields(cards("https://shop.testLINK ", 0, 1, 2, 3))}
			result := learner.Links(learn.LinkTask{Examples: []learn.LinkExample{example}})
			if got := outcome(result); got != tc.want {
				t.Errorf("got %s (%s), want %s", got, result.Declined, tc.want)
			}
		})
	}
}

func TestEachHoldsWholeRowsAndAlignsThem(t *testing.T) {
	fields := []extract.Field{{Name: "title", Source: extract.Source{CSS: "h3"}}, {Name: "price", Type: extract.Price, Source: extract.Source{CSS: "b"}}}
	before := read(t, menu+cards(`<p class="x"><div class="x"><h3>NAME</h3><b>£PRICE</b></div>`, 0, 1, 2, 3))
	example := learn.RowsExample{Before: before,
		Page: read(t, menu+`<ul class="hits">`+cards(`<li><div class="item-name">NAME</div><i>£PRICE</i>`, 5, 2, 0, 1)+`</ul>`)}
	for _, row := range learner.Values(before, &extract.Source{CSS: "div.x"}, fields) {
		example.Want = append(example.Want, row.Values)
	}
	result := learner.Each(learn.EachTask{Fields: fields, Examples: []learn.RowsExample{example}})
	if got := outcome(result); got != ".hits li" {
		t.Fatalf("got %s (%s)", got, result.Declined)
	}
	regions := example.Page.Rows(&result.Best.Source)
	var places []int
	for _, region := range learner.Align(result.Best.Source, fields, example) {
		places = append(places, slices.IndexFunc(regions, func(r learn.Region) bool { return region != nil && r == *region }))
	}
	if want := []int{2, 3, 1, -1}; !slices.Equal(places, want) {
		t.Errorf("the known rows are at %v, want %v", places, want)
	}
}

func TestSurveyNamesValues(t *testing.T) {
	page := read(t, menu+`<h1>Urn</h1><p class="shop__cost">£9.00</p><p class="instock availability">In stock</p>
		<dl><dt>Made by</dt><dd>Dent</dd></dl><ul><li><b>Ref</b>: K-1</ul><footer><p class="legal">Terms</p></footer>`)
	var got []string
	for _, seen := range learn.Survey(page.Whole()) {
		got = append(got, fmt.Sprintf("%s=%s (%s)", seen.Name, seen.Text, seen.Types()[0]))
	}
	want := []string{"title=Urn (text)", "price=£9.00 (price)", "availability=In stock (bool)", "made_by=Dent (text)", "ref=K-1 (text)"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLocale(t *testing.T) {
	for page, want := range map[string]string{
		`<html lang="de_de"><p>1.299,00 €`: "de-DE",
		`<html lang="{{lang}}"><p>£5.00`:   "",
	} {
		if got := learn.Locale([]*learn.Page{read(t, page)}); got != want {
			t.Errorf("%s: got %q, want %q", page, got, want)
		}
	}
}
