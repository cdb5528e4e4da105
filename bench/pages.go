package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A writer makes up the markup of one page.
type writer struct {
	strings.Builder
	*rand.Rand
	vocabulary []string
}

func newWriter(seed int) *writer {
	w := &writer{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	syllables := strings.Fields("ba ce di fo gu ha ke li mo nu pa re si to vu wa ze an er in ol um")
	for range 1500 {
		word := ""
		for range 2 + w.IntN(3) {
			word += syllables[w.IntN(len(syllables))]
		}
		w.vocabulary = append(w.vocabulary, word)
	}
	return w
}

// words joins n words, the common ones more often, so that pages compress as real ones do.
func (w *writer) words(n int, separator string) string {
	chosen := make([]string, n)
	for i := range chosen {
		chosen[i] = w.vocabulary[w.IntN(1+w.IntN(1+w.IntN(len(w.vocabulary))))]
	}
	return strings.Join(chosen, separator)
}

func (w *writer) price() string { return fmt.Sprintf("%d.%02d", 5+w.IntN(200), w.IntN(100)) }

// pageShape says how much there is around the product.
type pageShape struct{ menus, cards, styles, records int }

func lightShape() pageShape { return pageShape{menus: 2, cards: 6} }
func heavyShape() pageShape { return pageShape{menus: 55, cards: 80, styles: 600, records: 1100} }

func productFields() map[string]field {
	return map[string]field{
		"title":       {CSS: "h1"},
		"price":       {CSS: ".buy .price", Type: "price"},
		"stock":       {CSS: ".stock"},
		"sku":         {CSS: `th:contains("SKU") + td`},
		"category":    {CSS: ".crumbs li:nth-child(2) a"},
		"description": {CSS: "#about + p"},
		"tags":        {CSS: ".tags a", List: true},
		"image":       {CSS: ".gallery img", Attr: "src", Type: "url"},
	}
}

func productPage(seed int, shape pageShape) []byte {
	w := newWriter(seed)
	title, price, sku := w.words(4, " "), w.price(), fmt.Sprintf("S%08d", w.IntN(1e8))
	fmt.Fprintf(w, "<!doctype html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n<title>%s</title>\n<meta property=\"og:title\" content=%[1]q>\n<style>", title)
	for range shape.styles {
		fmt.Fprintf(w, ".%s{margin:%dpx;color:#%06x;display:flex}\n", w.words(2, "-"), w.IntN(40), w.IntN(1<<24))
	}
	fmt.Fprintf(w, `</style><script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":%q,"sku":%q,`+
		`"offers":{"@type":"Offer","price":%q,"priceCurrency":"EUR"}}</script></head><body class="shop"><header><nav>`, title, sku, price)
	for range shape.menus {
		w.menu()
	}
	w.WriteString(`</nav></header><main class="page"><div class="wrap">`)
	w.product(title, price, sku)
	for range shape.cards {
		w.card()
	}
	w.WriteString("</div></main>\n<script>window.state=[")
	for range shape.records {
		fmt.Fprintf(w, `{"id":%d,"slug":%q,"label":%q,"html":"<b>%s<\/b>","available":true,"flags":{"new":false,"sale":false}},`,
			w.IntN(1e9), w.words(3, "-"), w.words(9, " "), w.words(3, " "))
	}
	w.WriteString("]</script></body></html>")
	return []byte(w.String())
}

func (w *writer) menu() {
	fmt.Fprintf(w, "\n<div class=\"menu menu--wide\"><button aria-label=%q><svg viewBox=\"0 0 24 24\"><path d=\"M%d %dh24v24H0z\"/></svg></button><ul>",
		w.words(2, " "), w.IntN(99), w.IntN(99))
	for range 16 {
		fmt.Fprintf(w, "\n    <li class=\"menu__item\"><a class=\"menu__link link\" href=\"/c/%s\" data-track=\"nav\"><span>%s</span></a></li>", w.words(3, "/"), w.words(2, " "))
	}
	w.WriteString("</ul></div>")
}

func (w *writer) product(title, price, sku string) {
	fmt.Fprintf(w, `
<ol class="crumbs"><li><a href="/">Home</a></li><li><a href="/c">%s</a></li><li>%s</li></ol>
<article class="product">
  <div class="gallery"><img src="/img/%s.jpg" alt=%[2]q></div>
  <div class="buy"><h1>%[2]s</h1><p class="price">€%[4]s</p><p class="stock"><i class="icon"></i> In stock</p></div>
  <h2 id="about">About</h2><p>%s</p>
  <p class="tags"><a href="/t/1">%s</a> <a href="/t/2">%s</a></p>
  <table><tr><th>SKU</th><td>%[3]s</td></tr>`, w.words(1, ""), title, sku, price, w.words(150, " "), w.words(1, ""), w.words(1, ""))
	for range 7 {
		fmt.Fprintf(w, "\n    <tr><th>%s</th><td>%s</td></tr>", w.words(1, ""), w.words(2, " "))
	}
	w.WriteString("</table></article>")
}

func (w *writer) card() {
	fmt.Fprintf(w, `
<div class="card col-6 col-lg-3" data-id="%d">
  <a class="card__link" href="/p/%s"><img src="/img/%[2]s.jpg" srcset="/img/%[2]s-2x.jpg 2x" loading="lazy" alt=""></a>
  <h3 class="card__title">%s</h3><p class="rating">%s</p>
  <p class="price">€%s</p>
  <form method="post" action="/basket"><input type="hidden" name="id" value="%[1]d"><button class="button">Add</button></form>
</div>`, w.IntN(1e9), w.words(3, "-"), w.words(4, " "), strings.Repeat(`<i class="icon icon--star"></i>`, 5), w.price())
}

// tinyProduct is a page that costs next to nothing to read, for timing all else.
func tinyProduct(n int) string {
	return fmt.Sprintf(`<!doctype html><h1>Item %d</h1><p class="price">€%d.50</p>`, n, 5+n%90)
}

func tinyFields() map[string]field {
	return map[string]field{"title": {CSS: "h1"}, "price": {CSS: ".price", Type: "price"}}
}
