package extract

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

const pageURL = "https://shop.test/cat/list?sort=new&page=2"

var fetchedAt = time.Date(2026, 6, 10, 12, 0, 0, 0, time.UTC)

func css(selector string) Source { return Source{CSS: selector} }

func compile(t testing.TB, locale string, kinds ...Kind) *Rules {
	t.Helper()
	upper := func(text string) (string, error) {
		if len(text) != 2 {
			return "", errors.New("want two letters")
		}
		return strings.ToUpper(text), nil
	}
	rules, problems := Compile(kinds, Options{Locale: locale, Types: map[Type]TypeFunc{"country": upper}})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return rules
}

// read extracts the first kind, and checks that a full parse finds the same.
func read(t testing.TB, rules *Rules, body string) Page {
	t.Helper()
	d := Document{URL: pageURL, Body: []byte(body), FetchedAt: fetchedAt}
	page, err := rules.Extract(rules.Tables()[0].Kind, d)
	if err != nil {
		t.Fatal(err)
	}
	d.FullParse = true
	if full, err := rules.Extract(rules.Tables()[0].Kind, d); err != nil || full.Pruned || !page.Same(&full) {
		t.Errorf("a full parse gives %+v, %v; the usual one %+v", full, err, page)
	}
	return page
}

func readField(t *testing.T, locale string, f Field, body string) Value {
	t.Helper()
	if f.Name == "" {
		f.Name = "v"
	}
	return read(t, compile(t, locale, Kind{Name: "k", Fields: []Field{f}}), body).Rows[0].Values[0]
}

func show(v Value) string {
	switch {
	case v.State == Invalid:
		return "invalid " + v.Fault.Rule
	case v.Null():
		return "null"
	}
	return strings.TrimSpace(v.Text + strings.Join(v.Items, "|") + " " + v.Currency)
}

func showRows(page Page) string {
	var rows []string
	for _, row := range page.Rows {
		var values []string
		for _, v := range row.Values {
			values = append(values, show(v))
		}
		rows = append(rows, strings.Join(values, ", "))
	}
	return strings.Join(rows, "; ")
}

func TestACardThatIsItsOwnDetailLink(t *testing.T) {
	rules := compile(t, "", Kind{
		Name: "list", Each: new(css(".card")), Fields: []Field{{Name: "title", Source: css("b")}}, Detail: &Link{Source: css("a"), To: "item"},
	}, Kind{Name: "item", Fields: []Field{{Name: "sku", Source: css("i")}}})
	if got := read(t, rules, `<a class=card href=/1><b>One</b></a>`).Rows[0].Detail; got != "https://shop.test/1" {
		t.Errorf("got %q", got)
	}
}

func TestField(t *testing.T) {
	const offer = `<script type="application/ld+json">{"@type":"Product","name":"A &amp; B","brand":{"name":"Oak"},
		"image":{"@type":"ImageObject","name":"Front","url":"/a.jpg"},"releaseDate":"2026-03-04",
		"offers":{"price":"1.299","priceCurrency":"CAD"}}</script>`
	for _, tc := range []struct {
		name, locale string
		field        Field
		body, want   string
	}{
		{"a blank first match is not passed over", "", Field{Source: css("p")}, "<p> </p><p>two</p><p>three</p>", "null"},
		{"an invalid first match is not passed over", "", Field{Source: css("p"), Type: Int}, "<p>many</p><p>3</p>", "invalid type"},
		{"text is not parsed twice", "", Field{Source: css("p")}, "<p>&lt;b&gt;x&amp;amp;</p>", "<b>x&amp;"},
		{"nor is an attribute", "", Field{Source: Source{CSS: "p", Attr: "Title"}}, `<p title=" &lt;b&gt;x  y">`, "<b>x y"},
		{"lost characters", "", Field{Source: css("p")}, "<p>caf\xe9\xff\ufffd</p><meta charset=utf-8>", "invalid encoding"},
		{"capture goes on to the match that has it", "", Field{Source: Source{CSS: "li", Capture: `(\d+) left|only (\d+)`}}, "<li>Red<li>only 4", "4"},
		{"capture in a script", "", Field{Source: Source{CSS: "script", Capture: `id = (\d+)`}}, "<script>var id = 7;</script>", "7"},
		{"without", "", Field{Source: Source{CSS: "p", Without: "h1 + p sup, a"}}, "<h1>T</h1><p><b>Oak<sup>1</sup></b> stool<a>#</a>", "Oak stool"},
		{"a fallback", "", Field{Source: css("h1"), Or: []Source{css("h2"), {Value: "none"}}}, "<h1></h1><h2>B</h2>", "B"},
		{"the URL", "", Field{Source: Source{URL: true, Capture: `page=(\d+)`}, Type: Int}, "<p>", "2"},
		{"a list leaves out blanks", "", Field{Source: css("li"), List: true, Type: Int}, "<li>1<li><li>3", "1|3"},
		{"one bad item spoils a list", "", Field{Source: css("li"), List: true, Type: Int}, "<li>1<li>x<li>3", "invalid type"},
		{"a list in two currencies", "", Field{Source: css("li"), List: true, Type: Price}, "<li>€1<li>£3", "invalid type"},
		{"map ignores case and locale", "de-DE", Field{Source: css("p"), Type: Number, Map: map[string]string{"gut": "1.500"}}, "<p>GUT", "1.500"},
		{"map to nothing", "", Field{Source: css("p"), Type: Int, Map: map[string]string{"n/a": ""}}, "<p>N/A", "null"},
		{"truncate counts characters", "", Field{Source: css("p"), Truncate: 4}, "<p>äöü ß", "äöü"},
		{"truncate keeps a vowel sign with its letter", "", Field{Source: css("p"), Truncate: 2}, "<p>नमी", "न"},
		{"round", "en-US", Field{Source: css("p"), Type: Number, Round: new(1)}, "<p>4.45", "4.5"},
		{"round makes an int", "en-US", Field{Source: css("p"), Type: Int, Round: new(0)}, "<p>4.5", "5"},
		{"an int is whole", "en-US", Field{Source: css("p"), Type: Int}, "<p>4.5", "invalid type"},
		{"clamp", "", Field{Source: css("p"), Type: Number, Clamp: true, Checks: Checks{Max: "5"}}, "<p>7", "5"},
		{"default", "", Field{Source: css("b"), Type: Price, Currency: new(css("EUR")), Default: new("0")}, "<p>", "0 EUR"},
		{"no default for an invalid value", "", Field{Source: css("p"), Type: Int, Default: new("0")}, "<p>x", "invalid type"},
		{"a time element's stamp", "", Field{Source: css("time"), Type: DateTime}, `<time datetime="2026-03-04T10:00+01:00">yesterday</time>`, "2026-03-04T09:00:00Z"},
		{"but its text where that says more", "", Field{Source: css("time"), Type: DateTime}, `<time datetime="2026-03-04">4 March 2026 10:30</time>`, "2026-03-04T10:30:00Z"},
		{"and for a text field", "", Field{Source: css("time")}, `<time datetime="2026-03-04">today</time>`, "today"},
		{"a meta element's content", "", Field{Source: css("meta[name=author]")}, `<meta name=author content=Ann>`, "Ann"},
		{"a decimal comma in machine data", "en-US", Field{Source: css("meta"), Type: Number}, `<meta content="4,5">`, "4.5"},
		{"format", "", Field{Source: css("p"), Type: Date, Format: "%d.%m.%y"}, "<p>03.04.26", "2026-04-03"},
		{"datetime", "", Field{Source: css("p"), Type: DateTime}, "<p>2026-03-03T09:30:00+02:00", "2026-03-03T07:30:00Z"},
		{"html", "", Field{Source: css("div"), Type: HTML}, "<div> a\n<b>&amp;</b></div>", "a <b>&amp;</b>"},
		{"html keeps preformatted lines", "", Field{Source: css("div"), Type: HTML}, "<div><pre>a\n b</pre></div>", "<pre>a\n b</pre>"},
		{"a url reads href from the base", "", Field{Source: css("a"), Type: URL}, `<base href="/de/"><a href="x">Lamp</a>`, "https://shop.test/de/x"},
		{"a link's words are no url", "", Field{Source: css("a"), Type: URL}, `<a>Lamp</a>`, "null"},
		{"a program's own type", "", Field{Source: css("p"), Type: "country"}, "<p>de", "DE"},
		{"which can refuse", "", Field{Source: css("p"), Type: "country"}, "<p>deu", "invalid type"},

		{"a struck price loses", "en-US", Field{Source: css(".p"), Type: Price}, `<del><b class=p>$9</b></del><b class=p><s>$8</s></b><b class=p>$7</b>`, "7 USD"},
		{"unless it is all there is", "en-US", Field{Source: css(".p"), Type: Price}, `<s class=p>$9</s><b class=p></b>`, "9 USD"},
		{"a named currency beats the field's", "", Field{Source: css("p"), Type: Price, Currency: new(css("EUR"))}, "<p>£5", "5 GBP"},
		{"the field's dollar beats the locale's", "en-US", Field{Source: css("p"), Type: Price, Currency: new(css("CAD"))}, "<p>$5", "5 CAD"},
		{"a dollar is never the field's euro", "en-US", Field{Source: css("p"), Type: Price, Currency: new(css("EUR"))}, "<p>$5", "5 USD"},
		{"nor where no locale settles it", "", Field{Source: css("p"), Type: Price, Currency: new(css("EUR"))}, "<p>$5", "5"},
		{"a currency from the page", "", Field{Source: css("p"), Type: Price, Currency: new(css("i"))}, "<i>CHF</i><p>5", "5 CHF"},
		{"a plain decimal in an attribute", "de-DE", Field{Source: Source{CSS: "p", Attr: "data-n"}, Type: Number}, `<p data-n="4.5">`, "4.5"},
		{"an attribute that the locale can read", "de-DE", Field{Source: Source{CSS: "p", Attr: "data-n"}, Type: Number}, `<p data-n="1.299">`, "1299"},
		{"content is for machines", "de-DE", Field{Source: Source{CSS: "meta", Attr: "content"}, Type: Price}, `<meta content="1.299">`, "1.299"},

		{"XPath attribute", "", Field{Source: Source{XPath: "//a/@title"}}, `<a title="T">x</a>`, "T"},
		{"XPath text", "", Field{Source: Source{XPath: "//p/text()"}}, `<p> <b>Size</b> XL</p>`, "XL"},
		{"XPath string", "", Field{Source: Source{XPath: `substring-after(//p, ":")`}}, `<p>a: b</p>`, "b"},
		{"XPath number", "de-DE", Field{Source: Source{XPath: `count(//p) div 10 + 0.2`}, Type: Number}, `<p>`, "0.3"},
		{"XPath boolean", "", Field{Source: Source{XPath: `boolean(//b)`}, Type: Bool}, `<p>`, "false"},

		{"a long id keeps every digit", "", Field{Source: Source{JSON: "id"}, Type: Int}, `{"id":9007199254740993}`, "9007199254740993"},
		{"a JSON number has no locale", "de-DE", Field{Source: Source{JSON: "n"}, Type: Number}, `{"n":1.299}`, "1.299"},
		{"a JSON string has", "de-DE", Field{Source: Source{JSON: "n"}, Type: Number}, `{"n":"1.299"}`, "1299"},
		{"a JSON string loses its markup once", "", Field{Source: Source{JSON: "s"}}, `{"s":"<b>a</b> &amp;lt; b"}`, "a &lt; b"},
		{"nested arrays make one list", "", Field{Source: Source{JSON: "a.#.b"}, List: true}, `{"a":[{"b":[1,2]},{"b":[null,3]}]}`, "1|2|3"},
		{"JSON assigned in a script", "", Field{Source: Source{CSS: "script", JSON: "a"}}, `<script>go()</script><script>window["s"] = {"a":"x=1"};</script>`, "x=1"},
		{"JSON in an attribute", "", Field{Source: Source{CSS: "p", Attr: "data-x", JSON: "a"}}, `<p data-x='{"a":"b=c"}'>`, "b=c"},
		{"json finds nothing in HTML", "", Field{Source: Source{JSON: "a"}}, `<p>{"a":1}`, "null"},
		{"css finds nothing in JSON", "", Field{Source: css("p")}, `{"a":"<p>x</p>"}`, "null"},

		{"a structured price", "de-DE", Field{Source: Source{Structured: "Product.offers.price"}, Type: Price}, offer, "1.299 CAD"},
		{"a structured name", "", Field{Source: Source{Structured: "Product.name"}}, offer, "A & B"},
		{"an item's name", "", Field{Source: Source{Structured: "Product.brand"}}, offer, "Oak"},
		{"an image's URL", "", Field{Source: Source{Structured: "Product.image"}, Type: URL}, offer, "https://shop.test/a.jpg"},
		{"format does not bind structured data", "", Field{Source: Source{Structured: "Product.releaseDate"}, Type: Date, Format: "%d.%m.%Y"}, offer, "2026-03-04"},
		{"shown microdata has the locale", "de-DE", Field{Source: Source{Structured: "Product.offers.price"}, Type: Price},
			`<p itemscope itemtype="https://schema.org/Product"><b itemprop=price>1.299 €</b>`, "1299 EUR"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if v := readField(t, tc.locale, tc.field, tc.body); show(v) != tc.want {
				t.Errorf("got %q (%+v), want %q", show(v), v.Fault, tc.want)
			}
		})
	}
}

func TestValueSaysWhatShapingHid(t *testing.T) {
	if v := readField(t, "", Field{Source: css("b"), Default: new("x")}, "<p>"); v.State != Missing || v.Text != "x" {
		t.Errorf("default: got %+v", v)
	}
	if v := readField(t, "", Field{Source: css("p"), Type: Int, Clamp: true, Checks: Checks{Min: "1"}}, "<p>0"); !v.Clamped || v.Raw != "0" {
		t.Errorf("clamp: got %+v", v)
	}
	if v := readField(t, "", Field{Source: css("p"), Type: DateTime}, "<p>2 hours ago"); !v.Volatile || v.Text != "2026-06-10T10:00:00Z" {
		t.Errorf("relative date: got %+v", v)
	}
}

const feed = `<?xml version="1.0"?><rss xmlns:dc="urn:dc"><channel><title>News</title>
<item><title>A &amp; B</title><link>https://shop.test/a</link><pubDate>x</pubDate><dc:creator>Ann</dc:creator>
<description><![CDATA[<p>One</p><p>Two</p>]]></description></item></channel></rss>`

func TestEach(t *testing.T) {
	for _, tc := range []struct {
		name       string
		each       Source
		fields     []Source
		body, want string
	}{
		{"sources are relative", css("li"), []Source{css("b"), {XPath: "//i"}, {Self: true, Attr: "id"}, {CSS: "h1", Page: true}},
			"<h1>H</h1><ul><li id=1><b>a</b><li id=2><i>c</i></ul>", "a, null, 1, H; null, c, 2, H"},
		{"XPath can look outside", Source{XPath: "//dt"}, []Source{{Self: true}, {XPath: "following-sibling::dd[1]"}},
			"<dl><dt>a<dd>1<dt>b<dd>2</dl>", "a, 1; b, 2"},
		{"a JSON array", Source{JSON: "items"}, []Source{{JSON: "n"}, {JSON: "shop", Page: true}}, `{"shop":"S","items":[{"n":1},null,{"n":2}]}`, "1, S; 2, S"},
		{"rows that are arrays", Source{JSON: "@this"}, []Source{{JSON: "1"}}, `[[1,"a"],[2,"b"]]`, "a; b"},
		{"arrays in an array's items", Source{JSON: "p.#.v"}, []Source{{Self: true}, {JSON: "@this"}}, `{"p":[{"v":["a","b"]},{"v":["c=d"]}]}`, "a, a; b, b; c=d, c=d"},
		{"JSON in a page", Source{CSS: "#d", JSON: "l"}, []Source{{JSON: "n"}}, `<script id=d>{"l":[{"n":1},{"n":2}]}</script>`, "1; 2"},
		{"JSON in each element", css("p"), []Source{{JSON: "n", Attr: "data-x"}}, `<p data-x='{"n":1}'><p data-x='{"n":2}'>`, "1; 2"},
		{"structured items", Source{Structured: "Product"}, []Source{{Structured: "name"}, {Structured: "Product.offers.price"}},
			`<script type="application/ld+json">{"@type":"ItemList","itemListElement":[{"item":{"@type":"Product","name":"a","offers":{"price":1}}},
			{"item":{"@type":"Product","name":"b"}}]}</script>`, "a, 1; b, null"},
		{"a feed", css("item"), []Source{css("title"), css("link"), css("description"), css("pubDate"), {XPath: "pubDate"}, {XPath: "dc:creator"}, css(`dc\:creator`)},
			feed, "A & B, https://shop.test/a, One Two, x, x, Ann, Ann"},
		{"no match is no row", css("li"), []Source{css("b")}, "<b>x</b>", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			k := Kind{Name: "k", Each: &tc.each}
			for i, s := range tc.fields {
				k.Fields = append(k.Fields, Field{Name: fmt.Sprint("f", i), Source: s})
			}
			page := read(t, compile(t, "", k), tc.body)
			if got := showRows(page); got != tc.want || page.Each.Matches != len(page.Rows) {
				t.Errorf("got %q from %d matches, want %q", got, page.Each.Matches, tc.want)
			}
		})
	}
}

func TestLinks(t *testing.T) {
	for _, tc := range []struct {
		name       string
		link       Link
		body, want string
	}{
		{"only web links", Link{Source: css("a")},
			`<a href=""></a><a href=" #top"></a><a href="mailto:a@b.test"></a><a href="javascript:go()"></a><a>and/or</a><a href=" x?b=1&amp;a=2 "></a>`, "/cat/x?b=1&a=2"},
		{"base", Link{Source: css("a")}, `<base href="/de/"><a href="x"></a>`, "/de/x"},
		{"pattern", Link{Source: css("a"), URLPattern: `/p/\d`}, `<a href="/p/1"></a><a href="/about"></a>`, "/p/1"},
		{"capture", Link{Source: Source{CSS: "b", Attr: "onclick", Capture: `'(.*)'`}}, `<b onclick="go('/x')">`, "/x"},
		{"XPath", Link{Source: Source{XPath: "//a/@href | //link"}}, `<a href="/x"></a><link href="/y">`, "/x /y"},
		{"a feed", Link{Source: css("item link")}, feed, "/a"},
		{"JSON", Link{Source: Source{JSON: "l"}}, `{"l":["/a?x=1&copy=2",null,false,7,{}]}`, "/a?x=1&copy=2"},
		{"template", Link{Source: Source{JSON: "l.#.id"}, Template: "/api/{}.json"}, `{"l":[{"id":7},{"id":"a b?"}]}`, "/api/7.json /api/a%20b%3F.json"},
		{"a template's host stays", Link{Source: Source{JSON: "id"}, Template: "/{}"}, `{"id":"/other.test"}`, "/other.test"},
		{"cursor", Link{Source: Source{JSON: "c"}, Param: "sort"}, `{"c":"a+b&amp;="}`, "/cat/list?sort=a%2Bb%26amp%3B%3D&page=2"},
		{"no cursor", Link{Source: Source{JSON: "c"}, Param: "after"}, `{"c":null}`, ""},
		{"the next number", Link{Source: Source{JSON: "l"}, Param: "page", Step: 1}, `{"l":[{},{}]}`, "/cat/list?sort=new&page=3"},
		{"a first offset", Link{Source: css("li"), Param: "from", Step: 50}, `<li>`, "/cat/list?sort=new&page=2&from=50"},
		{"an empty page is the last", Link{Source: Source{JSON: "l"}, Param: "page", Step: 1}, `{"l":[]}`, ""},
		{"so is one that says so", Link{Source: Source{JSON: "more"}, Param: "page", Step: 1}, `{"more":false}`, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.link.To = "k"
			page := read(t, compile(t, "", Kind{Name: "k", Follow: []Link{tc.link}}), tc.body)
			got := strings.ReplaceAll(strings.Join(page.Links[0], " "), "https://shop.test", "")
			if got != tc.want || page.Follow[0].Matches != len(page.Links[0]) {
				t.Errorf("got %q from %d matches, want %q", got, page.Follow[0].Matches, tc.want)
			}
		})
	}
}

func TestDetailChain(t *testing.T) {
	rules := compile(t, "",
		Kind{Name: "list", Each: new(css("li")), Key: []string{"id"}, Detail: &Link{Source: css("a"), To: "item"},
			Fields: []Field{{Name: "id", Source: css("i")}, {Name: "title", Source: css("a")}}},
		Kind{Name: "specs", Fields: []Field{{Name: "mass", Source: css("u")}}},
		Kind{Name: "item", Detail: &Link{Source: css("a"), To: "specs"},
			Fields: []Field{{Name: "code", Source: css("b")}, {Name: "title", Source: css("h1"), Default: new("none")}}})
	listed := read(t, rules, `<li><i>7</i><a href="/7">Short</a><li><i>8</i>`).Rows
	if listed[0].Detail != "https://shop.test/7" || listed[1].Detail != "" {
		t.Fatalf("details: %+v", listed)
	}
	specs := rules.Table("specs")
	if got := specs.names([]int{0, 1, 2, 3}); fmt.Sprint(got, specs.Key) != "[id title code mass] [0]" || !specs.Written() || rules.Table("item").Written() {
		t.Fatalf("columns %v, key %v", got, specs.Key)
	}
	for body, want := range map[string]string{"<h1>Long</h1><b>X</b>": "7, Long, X, 2", "<b>X</b>": "7, Short, X, 2"} {
		item, _ := rules.Extract("item", Document{Body: []byte(body), Carried: rules.Table("list").Carry(&listed[0])})
		last, _ := rules.Extract("specs", Document{Body: []byte("<u>2</u>"), Carried: rules.Table("item").Carry(&item.Rows[0])})
		if got := showRows(last); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestWhatADocumentIs(t *testing.T) {
	rules := compile(t, "", Kind{Name: "k", Fields: []Field{{Name: "v", Source: css("b"), Or: []Source{{JSON: "b"}}}}})
	for _, tc := range []struct{ name, contentType, body, want string }{
		{"HTML sent as text", "text/plain", "hello <b>x</b>", "x"},
		{"HTML sent as bytes", "application/octet-stream", "<b>x</b>", "x"},
		{"HTML sent as JSON", "application/json", "<html><b>x</b>", "x"},
		{"HTML sent as an image", "image/png", "<html><b>x</b>", "x"},
		{"text that starts like a bitmap", "", "BMW <b>x</b>", "x"},
		{"XHTML", "text/xml", `<?xml version="1.0"?><html><p><b>x</b>`, "x"},
		{"JSON sent as HTML", "text/html", "\ufeff {\"b\":\"x\"}", "x"},
		{"guarded JSON", "application/json", ")]}',\n{\"b\":\"x\"}", "x"},
		{"an empty reply", "application/json", "", "null"},
		{"an image sent as HTML", "text/html", "\x89PNG\r\n\x1a\n\x00\x00", "is image/png, not a page"},
		{"a PDF", "", "%PDF-1.4 <b>x</b>", "is application/pdf"},
		{"JSON that is cut off", "", `{"b":"x","c":[1,`, "not valid JSON"},
		{"JSON without end", "application/json", strings.Repeat("[", 100_000), "nests more than"},
		{"XML that is cut off", "text/xml", `<r><b>x</b><b>`, "cut off"},
		{"XML without end", "text/xml", strings.Repeat("<r>", 1000), "nests more than"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			page, err := rules.Extract("k", Document{ContentType: tc.contentType, Body: []byte(tc.body)})
			if err == nil && showRows(page) != tc.want || err != nil && (len(tc.want) < 5 || !strings.Contains(err.Error(), tc.want)) {
				t.Errorf("got %q, %v; want %q", showRows(page), err, tc.want)
			}
		})
	}
}

func TestPageOutlivesItsBody(t *testing.T) {
	rules := compile(t, "", Kind{Name: "k", Fields: []Field{{Name: "v", Source: css("b"), Or: []Source{{JSON: "b"}}}}})
	for _, text := range []string{"<b>kept</b>", `{"b":"kept"}`} {
		body := []byte(text)
		page, _ := rules.Extract("k", Document{Body: body})
		if clear(body); showRows(page) != "kept" {
			t.Errorf("%s: got %q", text, showRows(page))
		}
	}
}

func TestXPathFromManyGoroutines(t *testing.T) {
	rules := compile(t, "", Kind{Name: "k", Fields: []Field{{Name: "v", Source: Source{XPath: `concat(//li[2], count(//li))`}}}})
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for range 50 {
				page, _ := rules.Extract("k", Document{Body: fmt.Appendf(nil, "<li>a<li>%d", i)})
				if got := showRows(page); got != fmt.Sprint(i, "2") {
					t.Errorf("goroutine %d got %q", i, got)
				}
			}
		})
	}
	group.Wait()
}

func TestRecord(t *testing.T) {
	rules := compile(t, "de-DE", Kind{Name: "k", Fields: []Field{
		{Name: "name"}, {Name: "price", Type: Price}, {Name: "n", Type: Number, Source: Source{Capture: `([\d.,]+)`}}, {Name: "tags", List: true},
	}})
	for want, cells := range map[string][]Cell{
		"a b, 1299 CHF, 4.5, x|y": {{Text: "a <i>b</i>"}, {Text: "1.299", Currency: "CHF"}, {Text: "4,5 von 5"}, {Text: `["x","y"]`}},
		"[1], 1.299, null, z":     {{Text: "[1]"}, {Text: "1.299", JSON: true}, {Text: "null", JSON: true}, {Text: `"z"`, JSON: true}},
		"null, 7 EUR, null, null": {{}, {Text: "<s>9 €</s> 7 €"}, {}, {}},
	} {
		if got := showRows(Page{Rows: []Row{rules.Record("k", cells, "", fetchedAt)}}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if n := len(rules.Sourceless()); n != 4 {
		t.Errorf("%d fields without a source, want 4", n)
	}
}

func FuzzExtract(f *testing.F) {
	f.Add(feed)
	f.Add(`{"items":[{"n":1.5e3,"u":"/a"}]}`)
	f.Add(`<p itemscope itemtype=Product><b itemprop=price>5</b><script type="application/ld+json">{"@type":"Product","offers":[{"price":1},{}]}</script>`)
	rules := compile(f, "en-US", Kind{Name: "k", Follow: []Link{{Source: Source{JSON: "items.#.u"}, To: "k"}, {Source: css("a, link"), To: "k"}}, Fields: []Field{
		{Name: "price", Source: css("b"), Type: Price, Or: []Source{{Structured: "Product.offers.price"}, {JSON: "items.#.n"}}},
		{Name: "title", Source: Source{XPath: "//title/text() | //@id"}}, {Name: "all", Source: css("p, item"), Type: HTML, List: true},
		{Name: "data", Source: Source{CSS: "script", JSON: "offers"}},
	}})
	f.Fuzz(func(t *testing.T, body string) {
		page, err := rules.Extract("k", Document{URL: pageURL, Body: []byte(body)})
		if err != nil {
			return
		}
		table, row := rules.Table("k"), &page.Rows[0]
		line, err := table.ParseLine(table.AppendLine(nil, row, "r", "k"))
		for i := range row.Values {
			if err != nil || !line.Values[i].Same(&row.Values[i]) {
				t.Fatalf("wrote %+v, read %+v, %v", row.Values[i], line, err)
			}
		}
	})
}

func BenchmarkListing(b *testing.B) {
	rules := compile(b, "en-US", Kind{Name: "k", Each: new(css("li")), Fields: []Field{
		{Name: "title", Source: css("a")}, {Name: "url", Source: css("a"), Type: URL},
		{Name: "price", Source: css(".price"), Type: Price}, {Name: "heading", Source: Source{CSS: "h1", Page: true}},
	}})
	for _, rows := range []int{1000, 10_000} {
		body := []byte("<h1>All</h1><ul>" + strings.Repeat(`<li><a href="/p/1">Oak stool</a> <span class="price">$19.90</span></li>`, rows))
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if page, err := rules.Extract("k", Document{URL: pageURL, Body: body}); len(page.Rows) != rows {
					b.Fatal(len(page.Rows), err)
				}
			}
		})
	}
}
