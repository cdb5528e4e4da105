package structured

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// A Path is a type and the properties that lead from it to a value.
type Path struct {
	Type  string // "" in a path that starts from a given Item
	Props []string
}

// ParsePath reads a path such as Product.offers.price. A type is told from a
// property by its capital letter.
func ParsePath(text string) (Path, error) {
	steps := strings.Split(text, ".")
	for _, step := range steps {
		name := strings.TrimPrefix(step, "@")
		if name == "" || !unicode.IsLetter(rune(name[0])) || strings.ContainsAny(name, " /:[]#*") {
			return Path{}, errors.New("want a type and its properties joined by dots, such as Product.offers.price")
		}
	}
	if unicode.IsUpper(rune(text[0])) {
		return Path{Type: steps[0], Props: steps[1:]}, nil
	}
	return Path{Props: steps}, nil
}

// Plain returns the value's text without markup. That of an item is its name.
func (v Value) Plain() string {
	switch v = v.Scalar(false); v.Form {
	case Shown:
		return strings.TrimSpace(clean.NodeText(v.Node))
	case String:
		return strings.TrimSpace(clean.Markup(v.Text))
	}
	return strings.TrimSpace(v.Text)
}

// Scalar returns the text that stands for an item, as a name does for a Brand,
// or with asURL its address. A text stands for itself.
func (v Value) Scalar(asURL bool) Value {
	if v.Item == nil {
		return v
	}
	names := []string{"@value", "name", "value", "url", "contentUrl", "@id"}
	if asURL || v.Item.is("ImageObject") {
		names = []string{"contentUrl", "url", "@id"}
	}
	for _, name := range names {
		for _, inner := range v.Item.get(name) {
			// An id is a value only where it is an address, or a term such as InStock.
			if inner.Item == nil && (name != "@id" || !strings.Contains(inner.Text, "#") && !strings.HasPrefix(inner.Text, "_:")) {
				inner.Currency = v.Currency
				return inner
			}
		}
	}
	return Value{}
}

// Follow returns the values that the properties lead to from the item. Of
// several offers, that of pageURL comes first, and then those in stock.
func (it *Item) Follow(props []string, pageURL string) []Value {
	values := []Value{{Item: it}}
	for _, name := range props {
		var next []Value
		var seen map[*Item]bool // references may lead to one item many times
		for _, from := range values {
			if from.Item == nil {
				if name == "name" || name == "url" { // "brand": "Acme" is a Brand by that name
					next = append(next, from)
				}
				continue
			}
			if len(values) > 1 {
				if seen == nil {
					seen = map[*Item]bool{}
				}
				if seen[from.Item] {
					continue
				}
				seen[from.Item] = true
			}
			for _, v := range inCurrency(from.Item.step(name, pageURL), from.Item) {
				v.Currency = cmp.Or(v.Currency, from.Currency)
				next = append(next, v)
			}
		}
		values = next
	}
	return values
}

func inCurrency(values []Value, owner *Item) []Value {
	if len(values) > 0 {
		currency := cmp.Or(owner.text("priceCurrency"), owner.text("currency"))
		for i := range values {
			values[i].Currency = cmp.Or(values[i].Currency, currency)
		}
	}
	return values
}

// step returns a property's values, looking also in the other places where
// schema.org allows them to be.
func (it *Item) step(name, pageURL string) []Value {
	switch name {
	case "offers":
		return it.offers(pageURL)
	case "price":
		return it.prices()
	}
	values := it.get(name)
	if len(values) > 0 {
		return values
	}
	switch name {
	case "availability":
		return it.within("offers", name)
	case "priceCurrency":
		return append(it.within("priceSpecification", name), it.within("offers", name)...)
	case "sku", "mpn", "gtin", "gtin8", "gtin12", "gtin13", "gtin14":
		if values = it.within("offers", name); len(values) == 1 { // several would be those of variants
			return values
		}
		if name == "gtin" {
			return slices.Concat(it.get("gtin13"), it.get("gtin12"), it.get("gtin14"), it.get("gtin8"))
		}
	case "headline":
		return it.get("name")
	case "name":
		return it.get("headline")
	}
	return nil
}

// within returns a property of the items that another property holds.
func (it *Item) within(outer, name string) []Value {
	var values []Value
	for _, v := range it.get(outer) {
		if v.Item != nil {
			values = append(values, inCurrency(v.Item.get(name), v.Item)...)
		}
	}
	return values
}

func (it *Item) offers(pageURL string) []Value {
	offers := it.get("offers")
	if len(offers) == 0 {
		offers = append(it.get("offerDetails"), it.within("hasVariant", "offers")...)
	}
	if len(offers) == 0 && (it.get("price") != nil || it.get("availability") != nil) {
		return []Value{{Item: it}}
	}
	if len(offers) < 2 {
		return offers
	}
	var ranked [4][]Value
	for _, offer := range offers {
		rank := 0
		if offer.Item == nil || !sameAddress(offer.Item.text("url"), pageURL) {
			rank += 2
		}
		if offer.Item == nil || !offer.Item.inStock() {
			rank++
		}
		ranked[rank] = append(ranked[rank], offer)
	}
	return slices.Concat(ranked[:]...)
}

func (it *Item) inStock() bool {
	available, err := clean.Bool(it.text("availability"))
	return err == nil && available
}

// prices returns what an offer asks now, and not what it was reduced from.
func (it *Item) prices() []Value {
	if prices := append(it.get("salePrice"), it.get("price")...); len(prices) > 0 {
		return prices
	}
	var prices []Value
	for _, spec := range it.get("priceSpecification") {
		if spec.Item == nil || spec.Item.get("validForMemberTier") != nil {
			continue
		}
		switch localName(spec.Item.text("priceType")) {
		case "ListPrice", "StrikethroughPrice", "MSRP", "SRP":
		default:
			prices = append(prices, inCurrency(spec.Item.get("price"), spec.Item)...)
		}
	}
	return slices.Concat(prices, it.get("lowPrice"), it.within("offers", "price"))
}

// sameAddress reports whether ref, which may lack its scheme and host, is the page.
func sameAddress(ref, pageURL string) bool {
	local := func(url string) string {
		url, _, _ = strings.Cut(url, "#")
		if _, rest, ok := strings.Cut(url, "//"); ok {
			_, url, _ = strings.Cut(rest, "/")
		}
		return strings.Trim(url, "/")
	}
	return ref != "" && ref[0] != '#' && local(ref) == local(pageURL)
}
