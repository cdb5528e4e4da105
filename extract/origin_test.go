package extract

import (
	"strings"
	"testing"
)

func TestOrigin(t *testing.T) {
	for _, tc := range []struct {
		name, body string
		want       Origin
	}{
		{"names the element and its parent", `<div id=buy><b class=" p  now" itemprop=price data-testid=t title=x>5</b></div>`,
			Origin{Matches: 1, Element: "b.p.now[itemprop=price][data-testid=t]", Parent: "div#buy"}},
		{"a label element", `<dl><dt> Our <i>price</i></dt> <!-- x --> <dd class=p>5</dl>`, Origin{Matches: 1, Element: "dd.p", Parent: "dl", Label: "Our price"}},
		{"a label in text", `<p><i>Sale</i> Now: <b class=p>5</b>`, Origin{Matches: 1, Element: "b.p", Parent: "p", Label: "Now:"}},
		{"a long text is no label", `<p>` + strings.Repeat("word ", 9) + `<b class=p>5</b>`, Origin{Matches: 1, Element: "b.p", Parent: "p"}},
		{"nor is a script", `<p><script>a()</script><b class=p>5</b>`, Origin{Matches: 1, Element: "b.p", Parent: "p"}},
		{"the match that was used", `<p><s class=p>9</s><b class=p>5</b>`, Origin{Matches: 1, Element: "b.p", Parent: "p", Label: "9"}},
		{"an old price is no rival", `<p><b class=p>5</b><b class="p was">9</b><b class=p>7</b>`, Origin{Matches: 2, Element: "b.p", Parent: "p"}},
		{"unless it is the one used", `<p><b class="p was">9</b><b class=p><i>5</i></b>`, Origin{Matches: 2, Element: "b.p.was", Parent: "p"}},
		{"elements inside", `<p><b class=p><i><u>5</u></i></b>`, Origin{Matches: 1, Inner: 2, Element: "b.p", Parent: "p"}},
		{"struck above", `<p style="text-decoration: line-through"><b class=p>5</b>`, Origin{Matches: 1, Element: "b.p", Parent: "p", Struck: true}},
		{"hidden above", `<div style="DISPLAY : none"><p><b class=p>5</b>`, Origin{Matches: 1, Element: "b.p", Parent: "p", Hidden: true}},
		{"a match without a value", `<p><b class=p></b>`, Origin{Matches: 1, Element: "b.p", Parent: "p"}},
		{"a fallback", `<p><b class=p></b><u>5</u>`, Origin{Matches: 1, Source: 1, Element: "u", Parent: "p"}},
		{"nothing", `<p>`, Origin{}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if v := readField(t, "", Field{Source: css(".p"), Or: []Source{css("u")}, Type: Price}, tc.body); v.Origin != tc.want {
				t.Errorf("got %+v, want %+v", v.Origin, tc.want)
			}
		})
	}
}

func TestAgreement(t *testing.T) {
	product := func(members string) string {
		return `<script type="application/ld+json">{"@type":"Product",` + members + `}</script>`
	}
	offers := product(`"offers":[{"price":"5.00","priceCurrency":"EUR"},{"price":7,"priceCurrency":"EUR"}]`)
	price := Field{Name: "price", Type: Price}
	for _, tc := range []struct {
		name       string
		field      Field
		data, text string
		want       Agreement
	}{
		{"any offer's price", price, offers, "€7", Agrees},
		{"no offer's price", price, offers, "€6", Differs},
		{"another currency", price, offers, "£6", NoStructured},
		{"the only price by any name", Field{Name: "preis", Type: Price}, offers, "€6", Differs},
		{"an optional price may be another", Field{Name: "was", Type: Price, Optional: true}, offers, "€9", NoStructured},
		{"a placeholder of zero", price, product(`"offers":{"price":0}`), "€6", NoStructured},
		{"inside a range", price, product(`"offers":{"lowPrice":5,"highPrice":9}`), "€6", NoStructured},
		{"above a range", price, product(`"offers":{"lowPrice":5,"highPrice":9}`), "€600", Differs},
		{"microdata", price, `<div itemscope itemtype="https://schema.org/Product"><meta itemprop=price content=5></div>`, "€6", Differs},
		{"an unsure main item", price, product(`"name":"a","offers":{"price":1}`) + product(`"name":"b","offers":{"price":2}`), "€2", NoStructured},
		{"no data", price, "", "€6", NoStructured},
		{"a name with more", Field{Name: "title"}, product(`"name":"Oak stool"`), "Oak Stool, small", Agrees},
		{"a name worded otherwise", Field{Name: "title"}, product(`"name":"Oak stool"`), "Stool of oak", NoStructured},
		{"another name", Field{Name: "title"}, product(`"name":"Oak stool"`), "Corner Shop", Differs},
		{"an unknown field", Field{Name: "seller"}, product(`"name":"Oak stool"`), "Corner Shop", NoStructured},
		{"a labelled sku", Field{Name: "sku"}, product(`"sku":"A-1"`), "SKU: A1", Agrees},
		{"a variant's sku", Field{Name: "sku"}, product(`"sku":"A","offers":[{"sku":"B2"},{"sku":"B3"}]`), "B3", Agrees},
		{"another sku", Field{Name: "sku"}, product(`"sku":"A-1"`), "B-2", Differs},
		{"stock", Field{Name: "in_stock", Type: Bool}, product(`"offers":{"availability":"https://schema.org/OutOfStock"}`), "In stock", Differs},
		{"a pre-order", Field{Name: "in_stock", Type: Bool}, product(`"offers":{"availability":"PreOrder"}`), "no", NoStructured},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.field.CSS = "p"
			if v := readField(t, "", tc.field, tc.data+"<p>"+tc.text); v.State != Found || v.Origin.Structured != tc.want {
				t.Errorf("got %+v, want agreement %d", v, tc.want)
			}
		})
	}

	t.Run("a regular price beside the sale price", func(t *testing.T) {
		rules := compile(t, "", Kind{Name: "k", Fields: []Field{
			{Name: "price", Source: css("p"), Type: Price}, {Name: "sale", Source: css("b"), Type: Price, Optional: true},
		}})
		values := read(t, rules, offers+"<b>€5</b><p>€9").Rows[0].Values
		if values[0].Origin.Structured != NoStructured || values[1].Origin.Structured != Agrees {
			t.Errorf("got %+v", values)
		}
	})
}
