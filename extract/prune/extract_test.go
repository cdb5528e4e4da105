package prune_test

import (
	"reflect"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract"
)

func (s *soup) kind() extract.Kind {
	k := extract.Kind{Name: "page", Follow: []extract.Link{{Source: extract.Source{CSS: s.compound()}, To: "page"}}, Fields: []extract.Field{
		{Name: "title", Source: extract.Source{CSS: s.selector()}},
		{Name: "price", Source: extract.Source{CSS: s.compound()}, Type: extract.Price},
		{Name: "classes", Source: extract.Source{CSS: s.selector(), Attr: "class"}, List: true},
	}}
	switch s.IntN(5) {
	case 0:
		k.Each = &extract.Source{CSS: s.compound()}
	case 1:
		k.Fields[0].Source = extract.Source{XPath: s.xpath()}
	case 2:
		k.Fields[0].Source = extract.Source{Structured: "Product.offers.price"}
	}
	return k
}

// This holds package extract to reading only what pruning keeps.
func TestExtractionIsTheSame(t *testing.T) {
	const data = `<div itemscope itemtype="https://schema.org/Product"><p>x</p><p itemprop=offers itemscope>at <b itemprop=price class=a>7</b></div>`
	found := 0
	for seed := range *seeds / 3 {
		s := newSoup(seed)
		k := s.kind()
		rules, problems := extract.Compile([]extract.Kind{k}, extract.Options{})
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		body := string(s.document()) + s.pick("", data, `<base href="/shop/">`, `<meta property="product:price:amount" content="7">`)
		d := extract.Document{URL: "https://shop.test/", ContentType: "text/html; charset=utf-8", Body: []byte(body)}
		got, _ := rules.Extract("page", d)
		if !got.Pruned {
			continue
		}
		d.FullParse = true
		want, err := rules.Extract("page", d)
		if got.Pruned = false; err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %v\npage %q\ngot  %+v\nwant %+v", seed, err, body, got, want)
		}
		if len(want.Rows) > 0 && want.Rows[0].Values[0].State == extract.Found {
			found++
		}
	}
	if found < int(*seeds)/30 {
		t.Errorf("only %d pruned pages had a value", found)
	}
}
