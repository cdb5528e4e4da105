package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
)

// A feature times a program on a job that leaves this many rows.
type feature func(argv []string, rows int) (usage, error)

// features times each feature at two sizes, through the command and through the Go API.
func (b *bench) features() error {
	light, heavy := generatedStock(lightShape()), generatedStock(heavyShape())
	table("Features", "Job", "Rows", "Command: CPU s", "Wall s", "Peak MB", "Go API: CPU s", "Wall s", "Peak MB")
	for _, f := range []struct {
		name string
		rows int
		run  feature
	}{
		{"CSS, light pages", 10_000, b.shopFeature(light, productFields(), 1)},
		{"XPath, light pages", 10_000, b.shopFeature(light, xpathFields(), 1)},
		{"Structured data, heavy pages", 1000, b.shopFeature(heavy, structuredFields(), 1)},
		{"JSON API, 1,000 rows a page", 100_000, b.jsonAPI},
		{"One listing", 10_000, b.listing},
		{"Sitemap, tiny pages", 50_000, b.sitemap},
		{"Second run, light pages", 10_000, b.secondRun(light)},
		{"Resume after a kill at the last page", 1_000_000, b.resume},
		{"40 sites at once, light pages", 10_000, b.shopFeature(light, productFields(), 40)},
	} {
		for _, rows := range []int{b.scaled(f.rows / 10), b.scaled(f.rows)} {
			line := fmt.Sprintf("| %s | %d |", f.name, rows)
			for _, argv := range [][]string{b.command(), b.api()} {
				u, err := f.run(argv, rows)
				if err != nil {
					return fmt.Errorf("%s: %w", f.name, err)
				}
				line += fmt.Sprintf(" %.2f | %.2f | %d |", u.CPU.Seconds(), u.Wall.Seconds(), u.PeakMB)
			}
			fmt.Println(line)
		}
	}
	return nil
}

func xpathFields() map[string]field {
	return map[string]field{
		"title":       {XPath: "//h1"},
		"price":       {XPath: `//div[@class="buy"]/p[@class="price"]`, Type: "price"},
		"stock":       {XPath: `//p[contains(@class, "stock")]`},
		"sku":         {XPath: `//th[text()="SKU"]/following-sibling::td[1]`},
		"category":    {XPath: `//ol[@class="crumbs"]/li[2]/a`},
		"description": {XPath: `//h2[@id="about"]/following-sibling::p[1]`},
		"tags":        {XPath: `//p[@class="tags"]/a/text()`, List: true},
		"image":       {XPath: `//div[@class="gallery"]/img/@src`, Type: "url"},
	}
}

func structuredFields() map[string]field {
	return map[string]field{
		"title": {Structured: "Product.name"}, "sku": {Structured: "Product.sku"}, "price": {Structured: "Product.offers.price", Type: "price"},
	}
}

func (b *bench) crawlSites(argv []string, rows int, sites ...site) (usage, error) {
	if err := b.prepare(sites...); err != nil {
		return usage{}, err
	}
	return b.crawl(argv, rows)
}

// shopFeature shares the rows among some shops.
func (b *bench) shopFeature(pages stock, fields map[string]field, shops int) feature {
	return func(argv []string, rows int) (usage, error) {
		var sites []site
		for i := range min(shops, rows) {
			shop := pages.serve((rows + i) / min(shops, rows))
			defer shop.Close()
			s := shopSite(shop.URL, fields)
			s.Name += fmt.Sprint(i)
			sites = append(sites, s)
		}
		return b.crawlSites(argv, rows, sites...)
	}
}

func (b *bench) secondRun(pages stock) feature {
	return func(argv []string, rows int) (usage, error) {
		shop := pages.serve(rows)
		defer shop.Close()
		if u, err := b.crawlSites(argv, rows, shopSite(shop.URL, productFields())); err != nil {
			return u, err
		}
		return b.crawl(argv, rows)
	}
}

// serveAPI starts a paged JSON API, which calls atEnd before it answers for its last page.
func serveAPI(rows int, atEnd func()) (*httptest.Server, site) {
	const perPage = 1000
	mux := http.NewServeMux()
	handle(mux, "/items/{n}", "application/json", func(w http.ResponseWriter, n int) {
		end, next := min((n+1)*perPage, rows), fmt.Sprintf(`"/items/%d"`, n+1)
		if end == rows {
			next = "null"
			atEnd()
		}
		var items []string
		for i := n * perPage; i < end; i++ {
			items = append(items, fmt.Sprintf(`{"id":%d,"name":"Item %[1]d","offer":{"price":%d.5},"added":"2026-03-%02d"}`, i, 5+i%90, 1+i%28))
		}
		fmt.Fprintf(w, `{"next":%s,"items":[%s]}`, next, strings.Join(items, ","))
	})
	server := httptest.NewServer(mux)
	return server, newSite(server.URL+"/items/0", map[string]kind{"product": {
		Follow: []link{{JSON: "next", To: "product"}}, Each: &field{JSON: "items"}, Key: []string{"id"},
		Fields: map[string]field{
			"id": {JSON: "id", Type: "int"}, "name": {JSON: "name"}, "price": {JSON: "offer.price", Type: "price"}, "added": {JSON: "added", Type: "date"},
		},
	}})
}

func (b *bench) jsonAPI(argv []string, rows int) (usage, error) {
	server, s := serveAPI(rows, func() {})
	defer server.Close()
	return b.crawlSites(argv, rows, s)
}

// resume times only the second process, which finishes what a killed one left.
func (b *bench) resume(argv []string, rows int) (usage, error) {
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	server, s := serveAPI(rows, kill)
	defer server.Close()
	if err := b.prepare(s); err != nil {
		return usage{}, err
	}
	first := exec.CommandContext(ctx, argv[0], argv[1:]...)
	first.Dir = b.dir
	if log, err := first.CombinedOutput(); err == nil || ctx.Err() == nil {
		return usage{}, errors.Join(fmt.Errorf("the first run ended before it was killed:\n%s", log), err)
	}
	return b.crawl(argv, rows)
}

func (b *bench) listing(argv []string, rows int) (usage, error) {
	mux := http.NewServeMux()
	handle(mux, "/all/{n}", htmlType, func(w http.ResponseWriter, _ int) {
		fmt.Fprint(w, "<!doctype html><table><tbody>")
		for i := range rows {
			fmt.Fprintf(w, "<tr class=item><td>%d</td><td><a href=\"/p/%[1]d\">Item %[1]d</a></td><td class=price>€%d.50</td></tr>\n", i, 5+i%90)
		}
		fmt.Fprint(w, "</tbody></table>")
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	return b.crawlSites(argv, rows, newSite(server.URL+"/all/0", map[string]kind{"product": {
		Each: &field{CSS: "tr.item"}, Key: []string{"id"},
		Fields: map[string]field{
			"id": {CSS: "td:first-child", Type: "int"}, "name": {CSS: "a"}, "link": {CSS: "a", Type: "url"}, "price": {CSS: ".price", Type: "price"},
		},
	}}))
}

func (b *bench) sitemap(argv []string, rows int) (usage, error) {
	mux := http.NewServeMux()
	handle(mux, "/p/{n}", htmlType, func(w http.ResponseWriter, n int) { fmt.Fprint(w, tinyProduct(n)) })
	mux.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
		for i := range rows {
			fmt.Fprintf(w, "<url><loc>http://%s/p/%d</loc><lastmod>2026-03-03</lastmod></url>\n", r.Host, i)
		}
		fmt.Fprint(w, "</urlset>")
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	s := newSite("", map[string]kind{"product": {Fields: tinyFields()}})
	s.Start, s.Sitemaps = nil, []link{{URL: server.URL + "/sitemap.xml", To: "product"}}
	return b.crawlSites(argv, rows, s)
}
