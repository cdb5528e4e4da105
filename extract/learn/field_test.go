package learn_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
)

var learner = learn.Learner{Options: extract.Options{Locale: "en-GB"}}

func read(t testing.TB, body string) *learn.Page {
	t.Helper()
	page, err := learner.Read(extract.Document{URL: "https://shop.test/list", Body: []byte(body), FetchedAt: time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// fill writes the nth item's values into a page.
func fill(page string, n int) string {
	return strings.NewReplacer(
		"NAME", []string{"Tea caddy", "Jam spoon", "Egg timer", "Pie dish", "Salt pig", "Oven mitt"}[n],
		"MAKER", []string{"Ashby", "Brill", "Colne", "Dent", "Eyam", "Frome"}[n],
		"PRICE", fmt.Sprintf("%d.50", 40+n*7), "LOWER", fmt.Sprintf("%d.25", 31+n*7), "OTHER", fmt.Sprintf("%d.99", 5+n),
		"CODE", fmt.Sprintf("K-%d", 7001+n*13), "STOCK", []string{"In stock", "Sold out"}[n%2], "STARS", fmt.Sprint(n%5+1),
	).Replace(page)
}

// redesign gives a task whose examples are the field's values on before, and whose pages are after.
func redesign(t *testing.T, f extract.Field, pages int, before string, after func(n int) string) learn.FieldTask {
	task := learn.FieldTask{Field: f}
	for n := range pages {
		old := read(t, fill(before, n))
		want := learner.Values(old, nil, []extract.Field{f})[0].Values[0]
		if want.State != extract.Found {
			t.Fatalf("the old rule finds nothing on the old page: %+v", want)
		}
		task.Examples = append(task.Examples, learn.Example{Region: read(t, fill(after(n), n)).Whole(), Want: want, Old: true, Before: new(old.Whole())})
	}
	return task
}

func always(page string) func(int) string { return func(int) string { return page } }

func outcome(r learn.Result) string {
	if r.Best == nil {
		return "declined"
	}
	text := learn.Describe(r.Best.Source)
	for _, or := range r.Best.Or {
		text += " or " + learn.Describe(or)
	}
	return strings.TrimSpace(text + " " + r.Best.Currency)
}

func field(name string, t extract.Type) extract.Field {
	return extract.Field{Name: name, Type: t, Source: extract.Source{CSS: ".x"}}
}

func TestFieldPrefersSturdyRules(t *testing.T) {
	for _, tc := range []struct {
		name        string
		field       extract.Field
		value, page string
		want        string
	}{
		{"a class before a position", field("maker", ""), "MAKER", `<div><span>By</span><span class="made-by">MAKER</span></div>`, ".made-by"},
		{"itemprop before a class", field("maker", ""), "MAKER", `<b class="who" itemprop="brand">MAKER</b>`, `[itemprop="brand"]`},
		{"a test id before generated classes", field("maker", ""), "MAKER", `<b class="css-1x9k2b" data-testid="vendor">MAKER</b><b>x</b>`, `[data-testid="vendor"]`},
		{"the stem of a generated class", field("maker", ""), "MAKER", `<p>x</p><p class="Card_vendor__a8Zk2 mt-4">MAKER</p>`, `[class*="Card_vendor"]`},
		{"a label in a table", field("maker", ""), "MAKER", `<table><tr><th>Size<td>L<tr><th>Made by<td>MAKER</table>`, `th:contains("Made by") + td`},
		{"the heading before its copies", field("title", ""), "NAME", `<meta property="og:title" content="NAME"><p id="bar-title">NAME</p><h1>NAME</h1>`, "h1"},
		{"not the logo", field("title", ""), "NAME", `<h1>Shop</h1><main><h1>NAME</h1></main>`, "main h1"},
		{"a meta tag when nothing shows it", field("code", ""), "CODE", `<meta name="item" content="CODE"><p>x`, `meta[name="item"] (attr content)`},
		{"an attribute", field("rating", extract.Number), "STARS", `<i class="rating" data-score="STARS"></i>`, ".rating (attr data-score)"},
		{"a capture after a label", field("code", ""), "CODE", `<p class="ref">Ref: CODE</p>`, `.ref (capture Ref:\s*(.+))`},
		{"a text beside its label", field("code", ""), "CODE", `<ul><li><b>Size</b> L<li><b>Ref</b> CODE</ul>`, `//b[normalize-space()='Ref']/following-sibling::text()[1]`},
		{"structured data before a position", field("price", extract.Price), "£PRICE",
			`<script type="application/ld+json">{"@type":"Product","offers":{"price":"PRICE","priceCurrency":"GBP"}}</script><p><i>a</i><i>£PRICE</i><p><i>b</i><i>c</i>`, "Product.offers.price"},
		{"JSON in a script", field("code", ""), "CODE", `<script id="state" type="application/json">{"item":{"code":"CODE"}}</script>`, "#state (json item.code)"},
		{"a path in a JSON reply", field("price", extract.Number), "PRICE", `{"data":{"weight":3,"price":PRICE}}`, "data.price"},
		{"a labelled item of a JSON array", field("maker", ""), "MAKER", `{"specs":[{"name":"Size","value":"L"},{"name":"Maker","value":"MAKER"}]}`, `specs.#(name=="Maker").value`},
		{"a price in other words", field("price", extract.Price), "£PRICE", `<p class="pay">PRICE GBP</p><p class="cost">£OTHER</p>`, ".pay"},
		{"a yes or no that varies", field("available", extract.Bool), "STOCK", `<p class="banner">In stock</p><p class="state">STOCK</p>`, ".state"},
		{"a price by the label in its text", field("price", extract.Price), "£PRICE",
			`<p class="row">Weight: 2<p class="row">Online price: £PRICE`, `p:contains("Online price")`},
		{"a number in a phrase", field("rating", extract.Number), "STARS", `<i class="score" aria-label="Rated STARS out of 5"></i>`,
			`.score (attr aria-label) (capture Rated\s*(\d+(?:[.,]\d+)*))`},
		{"a price in a sentence", field("price", extract.Price), "£PRICE", `<p class="offer">Yours for £PRICE plus £4.00 postage`,
			`.offer (capture for\s*([A-Z]*\p{Sc} ?[\d.,']*\d))`},
		{"never a class that is the value", field("maker", ""), "MAKER", `<p>x</p><div class="who"><p class="maker-MAKER">MAKER</p></div>`, ".who"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			result := learner.Field(redesign(t, tc.field, 4, `<p class="x">`+tc.value, always(tc.page)))
			if got := outcome(result); got != tc.want {
				t.Errorf("got %s (%s), want %s", got, result.Declined, tc.want)
			}
		})
	}
}

func TestFieldLearnsLists(t *testing.T) {
	f := field("tags", "")
	f.List = true
	task := redesign(t, f, 3, `<i class="x">NAME</i><i class="x">MAKER</i>`,
		always(`<ul class="menu"><li>Home</ul><ul class="labels"><li>NAME<li>MAKER</ul>`))
	if got := outcome(learner.Field(task)); got != ".labels li" {
		t.Errorf("got %s", got)
	}
}

func TestFieldIsNeverTheWrongPrice(t *testing.T) {
	const before = `<p class="x">£PRICE</p><p class="fee">£4.00</p>`
	onSale := func(plain, sale string) func(int) string {
		return func(n int) string {
			if n%3 == 2 {
				return sale
			}
			return plain
		}
	}
	for _, tc := range []struct {
		name  string
		pages int
		after func(int) string
		want  string
	}{
		{"gone, with other amounts left", 6, always(`<p class="fee">£4.00</p><p class="cost">£OTHER</p>`), "declined"},
		{"left only struck through", 6, always(`<del class="a">£PRICE</del><p class="b">£OTHER</p>`), "declined"},
		{"left only as the former price", 6, always(`<p class="price-was">£PRICE</p><hr><p class="b">£OTHER</p>`), "declined"},
		{"left only beside a lower price", 6, always(`<p class="a">£PRICE</p><p class="b">£LOWER</p>`), "declined"},
		{"left only in the data, and struck through", 6, always(`<meta itemprop="price" content="PRICE"><s>£PRICE</s> <b>£LOWER</b>`), "declined"},
		{"some are on sale", 6, onSale(`<div><b class="pay">£PRICE</b></div>`, `<div><b class="a">£PRICE</b><b class="pay">£LOWER</b></div>`), ".pay"},
		{"some have changed", 6, onSale(`<b class="pay">£PRICE</b>`, `<b class="pay">£LOWER</b>`), ".pay"},
		{"the fee takes its place on some", 6, onSale(`<b>£PRICE</b><b>£4.00</b>`, `<b>£4.00</b>`), "declined"},
		{"two layouts at once", 6, onSale(`<b class="x">£PRICE</b>`, `<i class="pay">£PRICE</i>`), ".x or .pay"},
		{"a bare amount needs its currency", 6, always(`<b data-amount="PRICE">Buy</b>`), "[data-amount] (attr data-amount) GBP"},
		{"left only as a related item's", 6, always(`<h1>NAME</h1><div class="related"><b class="price">£PRICE</b></div>`), "declined"},
		{"left only under a heading for other items", 6, always(`<h1>NAME</h1><div><h2>You may also like</h2><b class="price">£PRICE</b></div>`), "declined"},
		{"left only as the fee", 6, always(`<p class="shipping">£PRICE</p>`), "declined"},
		{"left only in a phrase about the past", 6, always(`<p class="note">Was £PRICE (save £4.00)</p>`), "declined"},
		{"left only struck through, after a label", 6, always(`<p class="a">Retail: <s>£PRICE</s></p>`), "declined"},
		{"moved to a side column", 6, always(`<h1>NAME</h1><aside><b class="pay">£PRICE</b></aside>`), ".pay"},
		{"the former price shares its class", 6, onSale(`<b class="pay">£PRICE</b>`, `<b class="pay old">£99.00</b><b class="pay">£PRICE</b>`), ".pay:not(.old)"},
		{"beside its amount without tax", 6, always(`<p class="a">£PRICE</p><p class="ex-vat">£LOWER</p>`), ".a"},
		{"beside a fee that is nearly as much", 6, always(`<p><i>£30.00</i> delivery <b class="a">£PRICE</b>`), ".a"},
		{"a cheaper column beside it", 6, always(`<table><tr><td>NAME<td class="a">£PRICE<td>£30.00</table>`), ".a"},
		{"one page is proof", 1, always(`<b class="pay">£PRICE</b><p class="fee">£4.00</p>`), ".pay"},
		{"but not of a related item's price", 1, always(`<h1>NAME</h1><aside><b class="price">£PRICE</b></aside>`), "declined"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			result := learner.Field(redesign(t, field("price", extract.Price), tc.pages, before, tc.after))
			if got := outcome(result); got != tc.want {
				t.Errorf("got %s (%s), want %s", got, result.Declined, tc.want)
			}
		})
	}
}

func TestFieldSurvivesASaleOnMostPrices(t *testing.T) {
	task := redesign(t, field("price", extract.Price), 6, `<p class="x">£PRICE`, func(n int) string {
		return []string{`<p class="pay">£PRICE`, `<p class="pay">£LOWER`}[n%2]
	})
	for _, e := range task.Examples[:6] {
		e.Region = read(t, `<p class="pay">£1.00`).Whole()
		task.Examples = append(task.Examples, e)
	}
	if result := learner.Field(task); outcome(result) != ".pay" || result.Best.Evidence.Changed != 9 {
		t.Errorf("got %s (%s)", outcome(result), result.Declined)
	}
}

func TestFieldDeclinesATwinThatIsLeft(t *testing.T) {
	task := redesign(t, field("price", extract.Price), 1, `<p class="x">£PRICE</p><p class="voucher">£PRICE</p>`, always(`<p class="voucher">£PRICE</p>`))
	if got := outcome(learner.Field(task)); got != "declined" {
		t.Errorf("got %s", got)
	}
}

func TestFieldDeclinesRivalsThatDisagree(t *testing.T) {
	task := redesign(t, field("price", extract.Price), 3, `<p class="x">£PRICE`, always(`<p class="one">£PRICE<hr><p class="two">£PRICE`))
	if result := learner.Field(task); result.Best == nil {
		t.Fatalf("declined with no page on which they differ: %s", result.Declined)
	}
	task.Others = []*learn.Page{read(t, `<p class="one">£9.00<hr><p class="two">£3.00`)}
	if result := learner.Field(task); result.Best != nil || !strings.Contains(result.Declined, `"9"`) {
		t.Errorf("got %s (%s), want it declined with the two values", outcome(result), result.Declined)
	}
}

func TestFieldMustBeAbsentWhereItWas(t *testing.T) {
	task := redesign(t, field("maker", ""), 3, `<p class="x">MAKER`, always(`<div class="facts"><p title="Maker"><q>MAKER</q><p>Dishwasher safe</div>`))
	without := `<div class="facts"><p>Dishwasher safe</div>`
	task.Examples = append(task.Examples, learn.Example{Region: read(t, without).Whole(), Old: true, Before: new(read(t, without).Whole())})
	result := learner.Field(task)
	if got := outcome(result); got != ".facts q" || result.Best.Evidence.Absent != 1 {
		t.Errorf("got %s, %+v", got, result.Best)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<ul><li class="a b"><a href="/1">One</a> <b>£1</b><li><a href="/2">Two</a> <b>£2</b></ul><a rel=next href=?p=2>2</a>`)
	f.Add(`{"items":[{"a":"x y z","b":[1]},{"a":"z y x","b":[2]}],"next":"/2"}`)
	f.Add(`<h1>One</h1><dl><dt>Ref:<dd>A1</dl><li><b>Size</b>: L<script type="application/ld+json">{"@type":"A","b":"One"}</script>`)
	f.Fuzz(func(t *testing.T, body string) {
		page, err := learner.Read(extract.Document{URL: "https://shop.test/", Body: []byte(body)})
		if err != nil {
			return
		}
		learn.NextLink(page)
		task, regions := learn.FieldTask{}, []learn.Region{page.Whole()}
		if listings := learn.Listings(page); len(listings) > 0 {
			task.Each, regions = &listings[0].Each, listings[0].Items
		}
		for _, seen := range learn.Survey(regions[0]) {
			task.Field = extract.Field{Name: seen.Name}
			task.Examples = []learn.Example{seen.Example(extract.Value{State: extract.Found, Text: seen.Text})}
			if best := learner.Field(task).Best; best != nil {
				task.Field.Source = best.Source
				if got := learner.Values(page, task.Each, []extract.Field{task.Field})[0].Values[0]; got.State != extract.Found {
					t.Errorf("%s was proposed for %q, and finds nothing", learn.Describe(best.Source), seen.Text)
				}
			}
		}
	})
}
