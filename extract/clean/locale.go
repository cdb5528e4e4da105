package clean

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A Locale decides the decimal mark, the order of day and month, and what "$"
// means. With a nil Locale, only what the text itself tells is read.
type Locale struct {
	tag      string
	language string
	region   string // only if the tag names one
	auto     bool

	decimal     byte // '.' or ',', or 0 where both are in use
	apostrophes bool // thousands are marked as in 1'000, so a comma does not mark them
	order       DayOrder

	currency string            // the region's own
	symbols  map[string]string // CLDR's symbols for this locale, to their codes
}

// A DayOrder says how to read a date such as 03/04/26.
type DayOrder string

// The DayOrders. The zero value means that nothing tells.
const (
	DayFirst   DayOrder = "DMY"
	MonthFirst DayOrder = "MDY"
	YearFirst  DayOrder = "YMD"
)

// ParseLocale reads a BCP 47 tag such as "de-CH". For "" it returns nil. The
// tag "auto" is for mixed sources: it is like none, but reads a lone separator
// before three digits as thousands.
func ParseLocale(tag string) (*Locale, error) {
	if tag = strings.TrimSpace(tag); tag == "" {
		return nil, nil
	}
	if strings.EqualFold(tag, "auto") {
		return &Locale{tag: "auto", auto: true}, nil
	}
	parsed, err := language.Parse(tag)
	base, _, named := parsed.Raw()
	if _, known := parsed.Script(); err != nil || base.String() == "und" || known == language.No {
		return nil, fmt.Errorf("unknown locale %q; use a language and region such as en-GB or de-DE, or auto", tag)
	}
	l := &Locale{tag: parsed.String(), language: base.String()}
	likely, _ := parsed.Region()
	if named.String() != "ZZ" {
		likely = named.Canonicalize()
		l.region = likely.String()
	}
	l.currency, _ = currency.ForCountryCode(likely.String())
	cldr := cldrLocale(parsed, l)
	l.readSeparators(parsed, cldr)
	l.readSymbols(cldr)
	l.order = dayOrder(l.language, l.region)
	return l, nil
}

// Language returns the locale's language, such as "de", or "" for none and for auto.
func (l *Locale) Language() string { return l.orNone().language }

// DayOrder returns the order in which the locale writes numeric dates.
func (l *Locale) DayOrder() DayOrder { return l.orNone().order }

var noLocale = Locale{}

func (l *Locale) orNone() *Locale {
	if l == nil {
		return &noLocale
	}
	return l
}

// cldrLocale spells a tag as CLDR's tables do: with its script only if that is not the language's usual one.
func cldrLocale(tag language.Tag, l *Locale) currency.Locale {
	cldr := currency.Locale{Language: l.language, Territory: l.region}
	script, _ := tag.Script()
	if usual, _ := language.Make(l.language).Script(); script != usual {
		cldr.Script = script.String()
	}
	return cldr
}

// readSeparators asks two copies of CLDR how they write a number, as neither
// exports its tables. bojanz/currency is current, but has only the larger
// languages; x/text has them all. Both fall back to English.
func (l *Locale) readSeparators(tag language.Tag, cldr currency.Locale) {
	sample, _ := currency.NewAmount("12345.5", "USD") // valid constants
	current := currency.NewFormatter(cldr).Format(sample)
	latin, _ := tag.SetTypeForKey("nu", "latn")
	older := message.NewPrinter(latin).Sprintf("%.1f", 12345.5)

	l.apostrophes = strings.ContainsAny(current, "'’")
	switch {
	case l.language == "fr" && (l.region == "CH" || l.region == "RW"), l.language == "en" && l.region == "ZA":
		// CLDR has changed its mind about these, and their shops use both marks.
	case l.language != "km" && strings.Contains(older, ",5"), strings.Contains(current, ",50"):
		l.decimal = ','
	default:
		l.decimal = '.'
	}
}

func (l *Locale) readSymbols(cldr currency.Locale) {
	l.symbols = map[string]string{}
	for _, code := range append(slices.Clone(currency.GetCurrencyCodes()), l.currency) { // the region's own wins
		symbol, _ := currency.GetSymbol(code, cldr)
		if symbol = strings.Trim(plain(symbol), ". "); symbol != "" && symbol != code {
			l.symbols[symbol] = code
		}
	}
}

func dayOrder(language, region string) DayOrder {
	in := func(s string, list ...string) bool { return slices.Contains(list, s) }
	switch {
	case in(language, "zh", "yue") && in(region, "HK", "MO", "SG"):
		return DayFirst
	case in(language, "zh", "yue", "ja", "ko", "hu", "lt", "mn", "fa", "eu"):
		return YearFirst
	case language == "en" && in(region, "", "CA"), language == "es" && in(region, "US", "PR", "PA"):
		return "" // both orders are in daily use
	case language == "fil", in(region, "US", "PH", "PR", "GU", "AS", "VI", "MP", "UM", "FM", "MH"):
		return MonthFirst
	}
	return DayFirst
}
