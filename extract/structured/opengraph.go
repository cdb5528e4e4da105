package structured

import (
	"strings"

	"golang.org/x/net/html"
)

// openGraph gives the schema.org name of each OpenGraph property that has one.
var openGraph = map[string]string{
	"og:title": "name", "og:description": "description", "og:image": "image", "og:url": "url",
	"og:brand": "brand", "product:brand": "brand", "product:category": "category", "product:color": "color",
	"product:retailer_item_id": "sku", "product:sku": "sku", "product:mfr_part_no": "mpn",
	"product:ean": "gtin13", "product:upc": "gtin12", "product:isbn": "isbn", "book:isbn": "isbn",
	"article:published_time": "datePublished", "article:modified_time": "dateModified",
	"article:author": "author", "article:section": "articleSection", "article:tag": "keywords",

	"og:price:amount": "price", "product:price:amount": "price", "product:sale_price:amount": "salePrice",
	"og:price:currency": "priceCurrency", "product:price:currency": "priceCurrency",
	"og:availability": "availability", "product:availability": "availability", "product:condition": "itemCondition",
}

// readOpenGraph returns the one item that the meta elements describe, which is
// its own offer. Any page has an og:title, so the item is a product only if it
// says so or has a price.
func readOpenGraph(metas []*html.Node) []*Item {
	if len(metas) == 0 {
		return nil
	}
	item := &Item{}
	for _, n := range metas {
		key, ok := Attr(n, "property")
		if !ok { // not the standard, but common
			key, _ = Attr(n, "name")
		}
		content, _ := Attr(n, "content")
		switch name := openGraph[key]; {
		case strings.TrimSpace(content) == "":
		case key == "og:type": // such as "product.item" or "og:product"
			kind, _, _ := strings.Cut(localName(content), ".")
			item.types = append(item.types, kind)
		case name != "":
			item.props = append(item.props, property{name, Value{Text: content, Node: n}})
			if name == "price" {
				item.types = append(item.types, "Product")
			}
		}
	}
	return []*Item{item}
}
