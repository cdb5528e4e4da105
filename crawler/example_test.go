package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

// exampleShop serves one page, and makes a folder for the output.
func exampleShop() (url, out string, remove func()) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<ul>
			<li><b>Kettle</b> <i>kt-1</i> <span>£24.50</span></li>
			<li><b>Sample</b> <i>sm-2</i> <span>£0.01</span></li>
			<li><b>Lantern</b> <i>ln-3</i> <span>£1,099</span></li></ul>`)
	}))
	out, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	return server.URL, out, func() {
		server.Close()
		_ = os.RemoveAll(out)
	}
}

// A site is built in code, with a field type and a row check of its own.
func ExampleRun() {
	url, out, remove := exampleShop()
	defer remove()

	site := sites.Site{
		Name: "shop", Locale: "en-GB", Start: []sites.Start{{URL: url}}, Fetch: fetch.Options{Delay: new(time.Millisecond)},
		Pages: []sites.Page{{Kind: extract.Kind{
			Name: "product", Each: &extract.Source{CSS: "li"}, Key: []string{"sku"},
			Fields: []extract.Field{
				{Name: "name", Source: extract.Source{CSS: "b"}},
				{Name: "sku", Source: extract.Source{CSS: "i"}, Type: "sku"},
				{Name: "price", Source: extract.Source{CSS: "span"}, Type: extract.Price},
			},
		}}},
	}
	plan, err := site.Compile(sites.Options{
		Types: map[extract.Type]extract.TypeFunc{"sku": func(text string) (string, error) { return strings.ToUpper(text), nil }},
		Checks: []gate.RowCheck{func(_ *extract.Table, row *extract.Row) []gate.Error {
			if row.Values[0].Text == "Sample" {
				return []gate.Error{{Field: "name", Rule: "sample", Message: "samples are not for sale"}}
			}
			return nil
		}},
	})
	if err != nil {
		fmt.Println(err)
		return
	}

	report, err := crawler.Run(context.Background(), plan, crawler.Options{Out: out, OnRow: func(row crawler.Row) {
		fmt.Println(row.Get("sku").Text, row.Get("price").Text, row.Get("price").Currency)
	}})
	fmt.Println(report.Rows.Rejected, "rejected, error:", err)
	// Output:
	// KT-1 24.50 GBP
	// LN-3 1099 GBP
	// 1 rejected, error: <nil>
}

// A site is loaded from its file, and a halt is told from other errors.
func ExampleRun_halt() {
	url, out, remove := exampleShop()
	defer remove()
	err := os.WriteFile(out+"/shop.yaml", []byte(`
start: `+url+`
pages:
  product:
    each: li
    fields: {name: b, price: {css: .price, type: price}}`), 0o666)
	if err != nil {
		fmt.Println(err)
		return
	}

	plan, err := sites.Open(out+"/shop.yaml", sites.Options{})
	if err == nil {
		_, err = crawler.Run(context.Background(), plan, crawler.Options{Out: out})
	}
	var halt *gate.Halt
	if errors.As(err, &halt) {
		fmt.Println("halted on", halt.Fields)
	}
	// Output: halted on [price]
}
