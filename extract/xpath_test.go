package extract

import (
	"slices"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract/dom"
)

func TestNearestSiblingIsWhatTheLibraryFinds(t *testing.T) {
	root, err := dom.Parse([]byte(`<dl><dt id=a>a</dt> <dd>1</dd><dd class=x><b>2</b><p><b>3</b></dd><dt>b</dt><!-- c --><dt id=c>c<dd class=y>4</dl>`))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		"following-sibling::dd[1]", "./following-sibling::*[1]/text()", "preceding-sibling::dt[1]/@id",
		"preceding-sibling::dt[@id][1]", "following-sibling::dd[contains(@class, 'x')][1]//b", "following-sibling::dd[not(@class='x')][1]/..",
	} {
		x, err := compileXPath(text)
		if err != nil || x.nearest == nil {
			t.Fatalf("%s is left to the library: %v", text, err)
		}
		for n := range root.Descendants() {
			got, _ := x.evaluate(n, false)
			if want, _, _ := x.run(n, false); !slices.Equal(got, want) {
				t.Errorf("%s at %s: got %v, want %v", text, n.Data, got, want)
			}
		}
	}
}

func TestAComputedValueSaysWhereItSat(t *testing.T) {
	want := Origin{Matches: 1, Element: "dd", Parent: "dl", Label: "Size"}
	for _, path := range []string{"string(//dd[1])", `normalize-space(substring-before(//dd[contains(., ",")], ","))`} {
		if v := readField(t, "", Field{Source: Source{XPath: path}}, "<dl><dt>Size<dd>L, XL<dd>M</dl>"); v.State != Found || v.Origin != want {
			t.Errorf("%s: got %+v", path, v)
		}
	}
}

func TestARowReadsOnlyTheSiblingsNearIt(t *testing.T) {
	next := Source{XPath: "following-sibling::dd"}
	rules := compile(t, "", Kind{Name: "k", Each: new(css("dt")), Fields: []Field{
		{Name: "price", Source: next, Type: Price}, {Name: "all", Source: next, List: true},
	}})
	row := read(t, rules, `<dl><dt>a<dd style="text-decoration:line-through">€9<dd>€5`+strings.Repeat("<dt>b<dd>€7", 50)).Rows[0]
	if price, all := row.Values[0], row.Values[1]; show(price) != "5 EUR" || price.Origin.Matches > nearMatches || len(all.Items) != 52 {
		t.Errorf("got %+v and %d items", price, len(all.Items))
	}
}

func TestXPathGivesEachNodeOnceInOrder(t *testing.T) {
	for text, want := range map[string]string{"//i | //b | //*[@id='|']": "1|2|3", "//div//b": "1|3", "//i | //b = 3": "true"} {
		v := readField(t, "", Field{Source: Source{XPath: text}, List: true}, `<div><div><b id="|">1</b><i>2</i></div><b>3</b></div>`)
		if show(v) != want {
			t.Errorf("%s: got %s, want %s", text, show(v), want)
		}
	}
}
