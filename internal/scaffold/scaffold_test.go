package scaffold_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/internal/scaffold"
	"github.com/gatecrawl/gatecrawl/sites"
)

const origin = "https://mill.test"

// A site is pages by path, and counts the requests for them.
type site struct {
	pages    map[string]string
	requests int
}

func (s *site) get(_ context.Context, url string) (extract.Document, error) {
	s.requests++
	page, ok := s.pages[strings.TrimPrefix(url, origin)]
	if !ok {
		return extract.Document{}, errors.New("not found")
	}
	return extract.Document{URL: url, Body: []byte(page)}, nil
}

var flours = []string{"Rye", "Spelt", "Einkorn", "Durum", "Barley", "Buckwheat", "Millet", "Oat", "Teff", "Khorasan", "Emmer", "Maize"}

func fill(text string, n int) string {
	return strings.NewReplacer("NAME", flours[n]+" flour", "LINK", fmt.Sprint("/f/", n), "PRICE", fmt.Sprintf("%d,%d0 €", 3+n, n%9+1),
		"AMOUNT", fmt.Sprintf("%d.%d0", 3+n, n%9+1), "CODE", fmt.Sprintf("00%d", 410+n*3), "DAY", fmt.Sprint(n+10)).Replace(text)
}

// mill has two listings of six items, and a page for each item.
func mill(item, detail string) *site {
	const top = `<html lang="de-DE"><nav><a href="/">Start</a> <a href="/wir">Wir</a> <a href="/agb">AGB</a></nav>`
	s := &site{pages: map[string]string{"/": top + "<h1>Mehl</h1><div>", "/?s=2": top + "<h1>Mehl</h1><div>"}}
	for n := range flours {
		s.pages[[]string{"/", "/?s=2"}[n/6]] += fill(item, n)
		s.pages[fill("LINK", n)] = top + fill(detail, n)
	}
	s.pages["/"] += `</div><p><a href="/?s=2">Weiter</a>`
	s.pages["/?s=2"] += `</div><p><a href="/">Zurück</a>`
	return s
}

// edited replaces some markup on the listings, and on the pages of the first and last item.
func edited(s *site, markup, with string) *site {
	for _, path := range []string{"/", "/?s=2", "/f/0", "/f/11"} {
		s.pages[path] = strings.Replace(s.pages[path], markup, with, 1)
	}
	return s
}

func (s *site) build(t *testing.T, path string, examples ...string) (*scaffold.Draft, error) {
	o := scaffold.Options{URL: origin + path, Name: "mill", Kind: "flour", Get: s.get}
	for _, example := range examples {
		name, values, _ := strings.Cut(example, "=")
		o.Examples = append(o.Examples, scaffold.Example{Name: name, Values: strings.Split(values, "|")})
	}
	first, err := s.get(t.Context(), o.URL)
	if err != nil {
		t.Fatal(err)
	}
	return scaffold.Build(t.Context(), first, o)
}

// crawl gives the rows of a draft over the whole site, as "name=value" texts.
func (s *site) crawl(t *testing.T, draft *scaffold.Draft) []string {
	plan, err := sites.Open("mill.yaml", sites.Options{ReadFile: func(string) ([]byte, error) { return []byte(draft.Text), nil }})
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	seen := map[string]bool{}
	var visit func(kind, url string, carried map[string]extract.Value)
	visit = func(kind, url string, carried map[string]extract.Value) {
		document, err := s.get(t.Context(), url)
		if err != nil || seen[url] {
			return
		}
		seen[url], document.Carried = true, carried
		page, err := plan.Rules.Extract(kind, document)
		if err != nil {
			t.Fatal(err)
		}
		table := plan.Rules.Table(kind)
		for _, row := range page.Rows {
			values, texts := map[string]extract.Value{}, []string{}
			for i, v := range row.Values {
				values[table.Columns[i].Name] = v
				texts = append(texts, table.Columns[i].Name+"="+v.Text+strings.Join(v.Items, "|")+v.Currency)
			}
			if table.Written() {
				rows = append(rows, strings.Join(texts, " "))
			} else {
				visit(table.Detail, row.Detail, values)
			}
		}
		for i, links := range page.Links {
			for _, link := range links {
				visit(table.Follow[i].To, link, nil)
			}
		}
	}
	for start := range plan.Starts() {
		visit(start.To, start.URL, nil)
	}
	return rows
}

func TestDraftGivesEveryRow(t *testing.T) {
	const (
		link   = `<p class="hit"><a href="LINK">NAME</a></p>`
		card   = `<div class="hit"><h3><a href="LINK">NAME</a></h3><b>PRICE</b></div>`
		detail = `<h1>NAME</h1><p class="preis">PRICE</p><dl><dt>SKU<dd>CODE<dt>Gemahlen<dd>DAY.03.2026</dl><aside><b>1,00 €</b></aside>`
		data   = `<script type="application/ld+json">{"@type":"Product","name":"NAME","sku":"CODE","offers":{"price":"AMOUNT","priceCurrency":"EUR"}}</script>`
	)
	for _, tc := range []struct {
		name     string
		site     *site
		examples []string
		row, key string
	}{
		{"examples on an item's page", mill(link, detail), []string{"title=Durum flour", "price=6,40 €", "sku=00419"}, "title=NAME price=AMOUNTEUR sku=CODE", "sku"},
		{"examples that the listing gives no sign of", mill(link, detail), []string{"milled=14.03.2026", "sku=00422"}, "milled=2026-03-DAY sku=CODE", "sku"},
		{"examples on the listing's next page", mill(link, detail), []string{"title=Teff flour", "sku=00434"}, "title=NAME sku=CODE", "sku"},
		{"a price typed as a program writes it", mill(link, detail), []string{"title=Rye flour", "price=3.10"}, "title=NAME price=AMOUNTEUR", ""},
		{"examples on the listing", mill(card, detail), []string{"title=Spelt flour", "price=4,20 €"}, "title=NAME price=AMOUNTEUR url=" + origin + "LINK", "url"},
		{"examples on both", mill(card, `<h1>Mehl</h1><i class="nr">CODE</i>`), []string{"price=4,20 €", "sku=00413"}, "price=AMOUNTEUR sku=CODE", "sku"},
		{"a list", mill(link, `<ul class="tags"><li>NAME<li>Los CODE</ul>`), []string{"tags=Rye flour|Los 00410"}, "tags=NAME|Los CODE", ""},
		{"a date after its label", mill(link, `<h1>NAME</h1><p>Gemahlen: DAY.03.2026`), []string{"title=Rye flour", "milled=10.03.2026"}, "title=NAME milled=2026-03-DAY", ""},
		{"a number in a phrase", mill(link, `<h1>NAME</h1><p class="lager">DAY von 50 Sack`), []string{"title=Rye flour", "stock=10"}, "title=NAME stock=DAY", ""},
		{"a number that the listing has by chance", edited(mill(link, `<h1>NAME</h1><p class="lager">DAY`), "<h1>Mehl</h1>", "<h1>Mehl</h1><b>10</b>"),
			[]string{"title=Rye flour", "stock=10"}, "title=NAME stock=DAY", ""},
		{"a value that is a class", mill(link, `<h1>NAME</h1><p class="grade TDAY"></p>`), []string{"title=Rye flour", "grade=T10"}, "title=NAME grade=TDAY", ""},
		{"a former price in the same class", edited(mill(link, detail), `<p class="preis">`, `<p class="preis old">99,00 €</p><p class="preis">`),
			[]string{"title=Spelt flour", "price=4,20 €"}, "title=NAME price=AMOUNTEUR", ""},
		{"a sale price in other markup", edited(mill(`<div class="hit"><h3>NAME</h3><b class="price">PRICE</b></div>`, ""),
			`<b class="price">6,40 €</b>`, `<s>9,00 €</s><i class="deal">6,40 €</i>`), nil, "title=NAME price=AMOUNTEUR", ""},
		{"an advertisement among the items", edited(mill(`<div class="hit"><h3><a href="LINK">NAME</a></h3><b class="price">PRICE</b></div>`, detail),
			`6,40 €</b></div>`, `6,40 €</b></div><div class="hit ad"><h3><a href="/neu">Neu</a></h3></div>`), nil, "title=NAME price=AMOUNTEUR url=" + origin + "LINK", "url"},
		{"a table whose rows have headings", edited(mill(`<tr><th>CODE<td>NAME<td>PRICE`, ""), "<div>", "<table><tr><th>SKU<th>Name<th>Price"),
			nil, "sku=CODE name=NAME price=AMOUNTEUR", "sku"},
		{"the item's own price among others", mill(link, `<h1 class="logo">Mühle</h1><b class="price">DAY,00 €</b><h1>NAME</h1>`+
			`<b class="versand">DAY,50 €</b><del><b>DAY,90 €</b></del><p class="preis">PRICE<div><h2>Related products</h2><i class="saving">DAY%</i></div>`),
			nil, "title=NAME price=AMOUNTEUR", ""},
		{"the heading that the title repeats", mill(link, `<title>NAME | Mühle</title><h1 class="hint">Im Korb</h1><h1 class="own">NAME</h1>`), nil, "title=NAME", ""},
		{"what structured data leaves out", mill(link, `<script type="application/ld+json">{"@type":"Product","name":"NAME"}</script>`+
			`<h1>NAME</h1><p class="preis">PRICE<p>SKU: <b>CODE</b>`), nil, "title=NAME price=AMOUNTEUR sku=CODE", "sku"},
		{"structured data", mill(link, data), nil, "title=NAME sku=CODE price=AMOUNTEUR", "sku"},
		{"repeated items", mill(card, detail), nil, "title=NAME price=AMOUNTEUR url=" + origin + "LINK", "url"},
		{"bare links to labelled values", mill(link, detail), nil, "title=NAME price=AMOUNTEUR sku=CODE gemahlen=2026-03-DAY", "sku"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			draft, err := tc.site.build(t, "/", tc.examples...)
			if err != nil {
				t.Fatal(err)
			}
			if tc.site.requests > 8 || len(draft.Rows) == 0 || tc.key != "" && !strings.Contains(draft.Text, "key: ["+tc.key+"]") {
				t.Errorf("%d requests, %d first rows, and want the key %q in:\n%s", tc.site.requests, len(draft.Rows), tc.key, draft.Text)
			}
			var want []string
			for n := range flours {
				want = append(want, fill(tc.row, n))
			}
			got := tc.site.crawl(t, draft)
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Errorf("got %q, want rows like %q, from:\n%s", got, want[0], draft.Text)
			}
		})
	}
}

func TestDraftFollowsAPagerByItsURLs(t *testing.T) {
	for name, pager := range map[string]string{
		"numbers that are all links": `<a href="/?page=1">1</a> <a href="/?page=2">2</a> <a href="/?page=3">3</a>`,
		"words that are not known":   `<a href="/?page=NEXT">Tovább</a>`,
		"a button":                   `<button class="more" data-url="/?page=NEXT">Mehr</button>`,
	} {
		t.Run(name, func(t *testing.T) {
			s := &site{pages: map[string]string{}}
			for n := range flours {
				s.pages[fmt.Sprint("/?page=", n/4+1)] += fill(`<div class="hit"><h3>NAME</h3><b>CODE</b></div>`, n)
			}
			for page := 1; page <= 3; page++ {
				s.pages[fmt.Sprint("/?page=", page)] += "<p>" + strings.ReplaceAll(pager, "NEXT", fmt.Sprint(page+1))
			}
			draft, err := s.build(t, "/?page=1")
			if err != nil {
				t.Fatal(err)
			}
			if got := s.crawl(t, draft); len(got) != len(flours) {
				t.Errorf("got %q from:\n%s", got, draft.Text)
			}
		})
	}
}

func TestDraftOfOnePage(t *testing.T) {
	s := mill("", `<h1>NAME</h1><p class="price">PRICE</p><ul><li><a href="/f/7">Oat flour</a> <b>9,00 €</b><li><a href="/f/8">Teff flour</a> <b>8,00 €</b></ul>`)
	for _, examples := range [][]string{nil, {"title=Rye flour", "price=3,10 €"}} {
		draft, err := s.build(t, "/f/0", examples...)
		if err != nil {
			t.Fatal(err)
		}
		if got := s.crawl(t, draft); !slices.Equal(got, []string{"title=Rye flour price=3.10EUR"}) {
			t.Errorf("got %q from:\n%s", got, draft.Text)
		}
	}
}

func TestDraftOfAJSONReply(t *testing.T) {
	for more, last := range map[string]string{
		`"next":"/api?page=2"`:     `"next":null`,
		`"next_page":2`:            `"next_page":null`,
		`"meta":{"has_more":true}`: `"meta":{"has_more":false}`,
	} {
		s := &site{pages: map[string]string{
			"/api":        `{"hits":[{"id":7,"name":"Rye","kg":1.5,"sale":true},{"id":8,"name":"Oat","kg":2,"sale":false}],` + more + "}",
			"/api?page=2": `{"hits":[{"id":9,"name":"Teff","kg":0.5,"sale":false}],` + last + "}",
		}}
		draft, err := s.build(t, "/api")
		if err != nil {
			t.Fatal(err)
		}
		want := []string{"id=7 name=Rye kg=1.5 sale=true", "id=8 name=Oat kg=2 sale=false", "id=9 name=Teff kg=0.5 sale=false"}
		if got := s.crawl(t, draft); !slices.Equal(got, want) {
			t.Errorf("got %q from:\n%s", got, draft.Text)
		}
	}
}

func TestScrapedTextStaysText(t *testing.T) {
	s := mill(`<p class="hit"><a href="LINK">NAME</a></p>`, "<h1>NAME\u2028start: x #'\"</h1><dl><dt>a\", b}: ${HOME} '\\<dd>CODE</dl>")
	draft, err := s.build(t, "/")
	if err != nil {
		t.Fatal(err)
	}
	if got := s.crawl(t, draft); len(got) != len(flours) || !strings.HasSuffix(got[0], "a_b_home=00428") {
		t.Errorf("got %q from:\n%s", got, draft.Text)
	}
}

func TestAnExampleThatIsNowhereIsNamed(t *testing.T) {
	s := mill(`<p class="hit"><a href="LINK">NAME</a></p>`, `<h1>NAME</h1><i>CODE</i>`)
	_, err := s.build(t, "/", "title=Rye flour", "sku=99999")
	if err == nil || !strings.Contains(err.Error(), `sku="99999" was not found on `+origin+"/f/0") {
		t.Errorf("got %v", err)
	}
}
