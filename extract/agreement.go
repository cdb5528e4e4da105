package extract

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/structured"
)

// A role is the property of the page's main product that a field stands for.
// Only a field's name and type can tell, so the lists of names are short: one
// wrong Differs can halt a healthy crawl.
type role uint8

const (
	noRole role = iota
	priceRole
	otherPriceRole // an old price or a delivery charge, say: it can agree but not differ
	nameRole
	skuRole
	stockRole
)

func assignRoles(fields []*field, r *reach) {
	var prices []*field
	for _, f := range fields {
		if f.role = f.ownRole(); f.role == otherPriceRole {
			prices = append(prices, f)
		}
	}
	named := slices.ContainsFunc(fields, func(f *field) bool { return f.role == priceRole })
	if !named && len(prices) == 1 && !prices[0].Optional {
		prices[0].role = priceRole
	}
	for _, f := range fields {
		if f.role == noRole {
			continue
		}
		r.comparedProps = append(r.comparedProps, "name") // it tells the main item from the others
		switch f.role {
		case priceRole, otherPriceRole:
			r.comparedProps = append(r.comparedProps, "price", "lowPrice", "highPrice", "priceCurrency", "priceType")
		case skuRole:
			r.comparedProps = append(r.comparedProps, "sku")
		case stockRole:
			r.comparedProps = append(r.comparedProps, "availability")
		}
	}
	slices.Sort(r.comparedProps)
	r.comparedProps = slices.Compact(r.comparedProps)
}

func (f *field) ownRole() role {
	inMarkup := slices.ContainsFunc(f.sources, func(s *source) bool { return s.CSS != "" || s.XPath != "" })
	if f.List || !inMarkup || f.Round != nil || f.Clamp {
		return noRole
	}
	name := strings.TrimPrefix(alphanumeric(f.Name), "product")
	is := func(names ...string) bool { return slices.Contains(names, name) }
	switch {
	case (f.Type == Price || f.Type == Number) && is("price", "currentprice", "finalprice"):
		return priceRole
	case f.Type == Price:
		return otherPriceRole
	case f.Type == Text && is("name", "title") && f.Capture == "" && len(f.Map) == 0:
		return nameRole
	case (f.Type == Text || f.Type == Int) && is("sku"):
		return skuRole
	case f.Type == Bool && is("instock", "available", "availability", "stock", "isavailable"):
		return stockRole
	}
	return noRole
}

func alphanumeric(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// compare sets how each value agrees with the page's main product.
func (rd *reading) compare(fields []*field, values []Value) {
	if rd.structured == nil {
		return
	}
	anyPriceAgrees := false
	for i, f := range fields {
		v := &values[i]
		if f == nil || v.State != Found || v.Origin.Source >= len(f.sources) || f.sources[v.Origin.Source].Structured != "" {
			continue
		}
		switch f.role {
		case priceRole, otherPriceRole:
			v.Origin.Structured = rd.comparePrice(f, v)
			anyPriceAgrees = anyPriceAgrees || v.Origin.Structured == Agrees
		case nameRole:
			v.Origin.Structured = rd.compareText(v.Text, compareName, "name")
		case skuRole:
			v.Origin.Structured = rd.compareText(v.Text, compareSKU, "sku")
			if v.Origin.Structured == Differs && rd.compareText(v.Text, compareSKU, "offers", "sku") == Agrees {
				v.Origin.Structured = Agrees // that of a variant
			}
		case stockRole:
			v.Origin.Structured = rd.compareText(v.Text, compareStock, "offers", "availability")
		}
	}
	// With a regular and a sale price, the offer has only one of the two.
	for i, f := range fields {
		origin := &values[i].Origin
		if f != nil && origin.Structured == Differs && (f.role == otherPriceRole || f.role == priceRole && anyPriceAgrees) {
			origin.Structured = NoStructured
		}
	}
}

// verdict is Agrees if any of the main product's values at the path agrees, and
// Differs only if all of them differ and the product is surely the main one.
func (rd *reading) verdict(judge func(structured.Value) Agreement, props ...string) Agreement {
	values, sure := rd.structured.Get(structured.Path{Type: "Product", Props: props})
	differing := 0
	for _, value := range values {
		switch judge(value) {
		case Agrees:
			return Agrees
		case Differs:
			differing++
		}
	}
	if sure && differing == len(values) {
		return Differs
	}
	return NoStructured
}

func (rd *reading) compareText(text string, compare func(ours, theirs string) Agreement, props ...string) Agreement {
	return rd.verdict(func(value structured.Value) Agreement { return compare(text, value.Plain()) }, props...)
}

func (rd *reading) comparePrice(f *field, v *Value) Agreement {
	ours := clean.Amount(v.Text)
	judge := func(value structured.Value) Agreement {
		m := rd.take(&source{}, structuredMatch(value), Price)
		text, _ := clean.Text(m.text)
		amount, currency, err := f.price(text, m.form, m.currency)
		theirs := clean.Amount(amount)
		switch {
		case err != nil:
			return NoStructured
		case theirs.Cmp(ours) == 0 || theirs.Round(2).Cmp(ours) == 0 || theirs.Round(0) == ours:
			return Agrees
		case theirs.Cmp("0") == 0 || currency != "" && v.Currency != "" && currency != v.Currency:
			return NoStructured
		}
		return Differs
	}
	agreement := rd.verdict(judge, "offers", "price")
	if agreement != Differs {
		return agreement
	}
	// A range of prices may hold any between its ends.
	tops, _ := rd.structured.Get(structured.Path{Type: "Product", Props: []string{"offers", "highPrice"}})
	for _, top := range tops {
		if money, err := clean.MachinePrice(top.Plain(), f.locale); err != nil || ours.Cmp(money.Amount) <= 0 {
			return NoStructured
		}
	}
	return Differs
}

func compareName(ours, theirs string) Agreement {
	a, b := alphanumeric(ours), alphanumeric(theirs)
	switch {
	case a == "" || b == "":
	case strings.Contains(a, b) || strings.Contains(b, a) && 2*len(a) >= len(b):
		return Agrees
	case structured.Unrelated(ours, theirs):
		return Differs
	}
	return NoStructured
}

// compareSKU lets either side have a prefix or a variant's suffix.
func compareSKU(ours, theirs string) Agreement {
	a, b := alphanumeric(ours), alphanumeric(theirs)
	switch {
	case a == "" || b == "":
		return NoStructured
	case strings.Contains(a, b):
		return Agrees
	case strings.Contains(b, a):
		return NoStructured
	}
	return Differs
}

// compareStock takes no side on a pre-order and the like, which shops word either way.
func compareStock(ours, theirs string) Agreement {
	term := alphanumeric(theirs[strings.LastIndexByte(theirs, '/')+1:])
	switch {
	case term != "instock" && term != "outofstock" && term != "soldout":
		return NoStructured
	case ours == strconv.FormatBool(term == "instock"):
		return Agrees
	}
	return Differs
}
