package structured

import (
	"encoding/json"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract/dom"
)

func newPage(t *testing.T, markup string) *Page {
	t.Helper()
	root, err := dom.Parse([]byte(markup))
	if err != nil {
		t.Skip(err)
	}
	var matches [][]*html.Node
	for _, css := range Selectors() {
		selector, err := dom.Compile(css)
		if err != nil {
			t.Fatal(err)
		}
		matches = append(matches, selector.All(root))
	}
	return NewPage("https://shop.test/p/1?size=2", matches)
}

// ld writes one script for each block, in which ' stands for ".
func ld(blocks ...string) (markup string) {
	for _, block := range blocks {
		markup += `<script type="application/LD+JSON">` + strings.ReplaceAll(block, "'", `"`) + `</script>`
	}
	return markup
}

func TestGet(t *testing.T) {
	const (
		name, price = "Product.name", "Product.offers.price"
		scope       = `itemscope itemtype="http://schema.org/Product"`
		openGraph   = `<meta property="og:title" content="Oak stool"><meta property="product:price:amount" content="9"><meta property="product:price:currency" content="EUR">`
	)
	for _, tc := range []struct{ name, markup, path, want string }{
		{"a graph with references", ld(`{'@graph':[{'@type':'Product','offers':{'@id':'#o'}},{'@id':'#o','price':5,'priceCurrency':'EUR'}]}`), price, "5EUR"},
		{"references in a circle", ld(`[{'@id':'a','about':{'@id':'b'}},{'@id':'b','about':{'@id':'a'}}]`), name, ""},
		{"a page's main entity", ld(`{'@type':'ItemPage','mainEntity':{'@type':'schema:Product','Name':'a'}}`), name, "a"},
		{"a subtype", ld(`{'@type':['NewsArticle'],'headline':'a','author':[{'name':'b'},'c']}`), "Article.author.name", "b|c"},
		{"a list has no main item", ld(`{'@type':'ItemList','itemListElement':[{'@type':'Product','name':'a'}]}`), name, ""},
		{"nor have many equals", ld(`[{'@type':'Product','name':'a'},{'@type':'Product','name':'b'},{'@type':'Product','name':'c'}]`), name, ""},
		{"the heading singles one out", ld(`{'@type':'Product','name':'a'}`, `{'@type':'Product','name':'b'}`) + "<h1>B</h1>", name, "b"},
		{"so does the URL", ld(`{'@type':'Product','name':'a'}`, `{'@type':'Product','name':'b','url':'/p/1?size=2'}`), name, "b"},
		{"and the URL without its query", ld(`{'@type':'Product','name':'a'}`, `{'@type':'Product','name':'b','url':'/p/1'}`), name, "b"},
		{"a stub without a name", ld(`{'@type':'Product','review':{}}`, `{'@type':'Product','name':'a'}`), name, "a"},
		{"one product described twice", ld(`{'@type':'Product','name':'a'}`, `{'@type':'Product','name':'A','offers':{'price':5}}`), price, "5"},
		{"a related product lends no price", ld(`{'@type':'Product','name':'a'}`, `{'@type':'Product','name':'b','offers':{'price':5}}`) + "<h1>a</h1>", price, ""},
		{"this page's offer, then those in stock", ld(`{'@type':'Product','offers':[{'price':1,'availability':'OutOfStock'},
			{'price':2,'availability':'InStock'},{'price':3,'url':'/p/1?size=2'}]}`), price, "3|2|1"},
		{"a price specification", ld(`{'@type':'Product','offers':{'priceSpecification':[{'price':9,'priceType':'https://schema.org/ListPrice'},
			{'price':5,'priceCurrency':'CHF'}]}}`), price, "5CHF"},
		{"a range", ld(`{'@type':'Product','offers':{'@type':'AggregateOffer','lowPrice':5,'highPrice':9}}`), price, "5"},
		{"variants", ld(`{'@type':'ProductGroup','hasVariant':[{'@type':'Product','offers':{'price':5}}]}`), price, "5"},
		{"the only offer's sku", ld(`{'@type':'Product','offers':{'sku':'a'}}`), "Product.sku", "a"},
		{"not one of several", ld(`{'@type':'Product','offers':[{'sku':'a'},{'sku':'b'}]}`), "Product.sku", ""},

		{"a nested item's name is its own", `<div ` + scope + `><p itemprop=brand itemscope><b itemprop=name>a</b></p><b itemprop="name x">b</b></div>`, name, "b"},
		{"the scope around the heading", `<p ` + scope + `><b itemprop=name>a</b></p><div ` + scope + `><h1>x</h1><a href=/b itemprop=name>b</a></div>`, name, "b"},
		{"microdata fills a gap", ld(`{'@type':'Product','name':'a'}`) + `<p ` + scope + `><meta itemprop=sku content=s>`, "Product.sku", "s"},
		{"but not from another product", ld(`{'@type':'Product','name':'oak stool'}`) + `<p ` + scope + `><b itemprop=name>oak table</b><meta itemprop=sku content=s>`, "Product.sku", ""},
		{"OpenGraph", openGraph, price, "9EUR"},
		{"OpenGraph under name", strings.ReplaceAll(openGraph, "property=", "name="), price, "9EUR"},
		{"any page has a title", `<meta property="og:title" content="Not found"><meta property="og:type" content="website">`, name, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			path, err := ParsePath(tc.path)
			if err != nil {
				t.Fatal(err)
			}
			values, _ := newPage(t, tc.markup).Get(path)
			var texts []string
			for _, v := range values {
				texts = append(texts, v.Plain()+v.Currency)
			}
			if got := strings.Join(texts, "|"); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestMend(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"a line break", "{\"a\":\"x\ny\"};", `{"a":"x\u000ay"}`},
		{"an inch mark", `{"a":"24" screen, "thin"","b":1}`, `{"a":"24\" screen, \"thin\"","b":1}`},
		{"stray backslashes", `{"a":"it\'s C:\d"}`, `{"a":"it's C:\\d"}`},
		{"commas and a missing value", `{"a":[1,,2,],"b":,}`, `{"a":[1,2],"b":null}`},
		{"comments", "//<![CDATA[\n{\"a\":\"//x\" // note\n/* y */}\n//]]>", `{"a":"//x"}`},
		{"entities", `{&quot;a&quot;:1}`, `{"a":1}`},
		{"two values", `{"a":1}, {"a":2}`, `[{"a":1},{"a":2}]`},
		{"a missing comma is not guessed at", "{\"a\":\"x\"\n\"b\":1}", ""},
		{"nor a spaced number", `{"a":1 299}`, ""},
		{"cut off", `{"a":"x`, ""},
		{"too deep", strings.Repeat("[", 600) + strings.Repeat("]", 600), ""},
	} {
		if got, ok := Mend(tc.text); got != tc.want || ok != (tc.want != "") {
			t.Errorf("%s: got %s, %v; want %s", tc.name, got, ok, tc.want)
		}
	}
}

func FuzzJSONLD(f *testing.F) {
	f.Add(`{"@graph":[{"@type":"Product","name":"a" b","offers":[{"@id":"o"},{"price":1,},]},{"@id":"o","offers":{"@id":"o"}}]};`)
	f.Fuzz(func(t *testing.T, text string) {
		if mended, ok := Mend(text); ok && !json.Valid([]byte(mended)) {
			t.Errorf("mended to %q, which is not JSON", mended)
		}
		page := newPage(t, `<script type="application/ld+json">`+text+`</script>`)
		if values, sure := page.Get(Path{Type: "Product", Props: []string{"offers", "price"}}); sure && len(values) == 0 {
			t.Error("sure of nothing")
		}
	})
}
