package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// Locale gives the locale in which to read some pages: the language that they
// declare, unless most of their prices are not written that way. It may be "".
func Locale(pages []*Page) string {
	tag := ""
	for _, p := range pages {
		if root := p.first("html"); root != nil && tag == "" {
			tag = strings.ReplaceAll(strings.TrimSpace(attr(root, "lang")), "_", "-")
		}
	}
	locale, err := clean.ParseLocale(tag)
	if err != nil {
		tag, locale = "", nil
	}
	prices, refused := 0, 0
	for _, p := range pages {
		for _, s := range p.spots {
			if s.visible(p) && isPrice(s.text) {
				prices++
				if _, err := clean.Price(s.text, locale); err != nil {
					refused++
				}
			}
		}
	}
	if refused > 0 && (tag == "" || refused*2 > prices) {
		return "auto"
	}
	if language, region, found := strings.Cut(tag, "-"); found && len(region) == 2 {
		return strings.ToLower(language) + "-" + strings.ToUpper(region)
	}
	return tag
}

var (
	identifiers = vocab.Of("id sku upc ean gtin isbn asin mpn uuid")
	codes       = vocab.Of("code ref reference phone tel zip postcode version model title name")
	counts      = vocab.Of("count quantity qty stock year pages reviews views votes comments points number total rank")
	answers     = vocab.Of("is has stock available availability")

	justNumber = regexp.MustCompile(`^-?(0([.,]\d+)?|[1-9][\d.,' ]{0,14})$`)
	likeDate   = regexp.MustCompile(`(^|\D)(19|20)\d\d(\D|$)|^\d\d?[./-]\d\d?[./-]\d\d$| ago$`)
	withTime   = regexp.MustCompile(`\d:\d\d`)
)

// Identifies reports whether a field's name says that it identifies its row, as sku does.
func Identifies(name string) bool {
	all := vocab.Words(name)
	return identifiers.AnyIn(name) && !slices.ContainsFunc(all, func(word string) bool {
		return !identifiers[word] && !hasDigit(word) && word != "product" && word != "item"
	})
}

// Titles reports whether a field's name says that it holds the text by which listings show an item.
func Titles(name string) bool { return hintsFor(name)["title"] }

// Types gives the types that a named text may have, the likeliest first. The last is text.
func Types(name, text string) []extract.Type {
	var types []extract.Type
	_, notBool := clean.Bool(text)
	number := justNumber.MatchString(text)
	switch {
	case !strings.Contains(text, " ") && (strings.HasPrefix(text, "/") || strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")):
		types = append(types, extract.URL)
	case identifiers.AnyIn(name) || codes.AnyIn(name):
	case isPrice(text) || hintsFor("price").AnyIn(name) && hasDigit(text):
		types = append(types, extract.Price)
	case number && counts.AnyIn(name):
		types = append(types, extract.Int, extract.Number)
	case notBool == nil && (answers.AnyIn(name) || text == "true" || text == "false"):
		types = append(types, extract.Bool)
	case len(text) <= 40 && len(vocab.Words(text)) >= 3 && likeDate.MatchString(text):
		if withTime.MatchString(text) {
			types = append(types, extract.DateTime)
		}
		types = append(types, extract.Date)
	case number:
		types = append(types, extract.Number)
	}
	return append(types, extract.Text)
}

// Readings gives the values of a field that a text may stand for: as the site
// writes them and, for a number, as a program does. p resolves a URL.
func (l Learner) Readings(f extract.Field, texts []string, p *Page) []extract.Value {
	rules := l.finder(f).rules
	if rules == nil {
		return nil
	}
	var readings []extract.Value
	for _, machine := range []bool{false, true} {
		v := extract.Value{State: extract.Found, Raw: strings.Join(texts, "\n")}
		for _, text := range texts {
			_, err := clean.MachineNumber(text)
			cell := extract.Cell{Text: text, JSON: machine && err == nil}
			read := rules.Record(probeKind, []extract.Cell{cell, cell}, p.URL, p.FetchedAt).Values[1]
			if read.State != extract.Found {
				v.State = extract.Invalid
			}
			v.Items, v.Currency = append(v.Items, read.Text), read.Currency
		}
		if !f.List {
			v.Text, v.Items = v.Items[0], nil
		}
		if v.State == extract.Found && !slices.ContainsFunc(readings, func(w extract.Value) bool { return output(&w) == output(&v) }) {
			readings = append(readings, v)
		}
	}
	return readings
}
