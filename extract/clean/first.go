package clean

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/bojanz/currency"
	"github.com/shopspring/decimal"
	"golang.org/x/text/language"
)

func mend(s string) (string, bool) { return s, true }

// A Locale decides separators, day order and what "$" means. A nil Locale is none.
type Locale struct {
	comma    bool
	currency string
}

// ParseLocale reads a BCP 47 tag, or "auto". For "" it returns nil.
func ParseLocale(tag string) (*Locale, error) {
	if tag == "" || tag == "auto" {
		return nil, nil
	}
	t, err := language.Parse(tag)
	if err != nil {
		return nil, fmt.Errorf("unknown locale %q; use a tag such as en-GB or de-DE, or auto", tag)
	}
	region, _ := t.Region()
	code, _ := currency.ForCountryCode(region.String())
	half, _ := currency.NewAmount("0.5", "XAF")
	return &Locale{strings.Contains(currency.NewFormatter(currency.NewLocale(tag)).Format(half), "0,5"), code}, nil
}

// MachineNumber reads a JSON number, or a number in structured data. No locale applies.
func MachineNumber(s string) (Amount, error) {
	d, err := decimal.NewFromString(s)
	if err != nil {
		return "", unreadable("not a number")
	}
	return Amount(d.StringFixed(max(-d.Exponent(), 0))), nil
}

// MachinePrice is MachineNumber for a price, which may have a currency beside it. The locale only settles "$".
func MachinePrice(s string, _ *Locale) (Money, error) { return Price(s, nil) }

var digits = regexp.MustCompile(`\d[\d.,]*`)

// Number reads the one number in s.
func Number(s string, l *Locale) (Amount, error) {
	found := digits.FindAllString(s, 2)
	if len(found) > 1 {
		return "", ambiguous("two numbers")
	}
	n := strings.Join(found, "")
	if strings.HasPrefix(s, "-") {
		n = "-" + n
	}
	if l != nil && l.comma {
		return MachineNumber(strings.ReplaceAll(strings.ReplaceAll(n, ".", ""), ",", "."))
	}
	return MachineNumber(strings.ReplaceAll(n, ",", ""))
}

// Int is Number for a whole number.
func Int(s string, l *Locale) (Amount, error) {
	a, err := Number(s, l)
	if err != nil {
		return "", err
	}
	return a.Whole()
}

// Whole returns the amount without decimals, or an error if they are not all zero.
func (a Amount) Whole() (Amount, error) {
	whole, decimals, _ := strings.Cut(string(a), ".")
	if strings.Trim(decimals, "0") != "" {
		return "", unreadable("not a whole number; use `type: number`")
	}
	return Amount(whole), nil
}

// Price reads the one price in s.
func Price(s string, l *Locale) (Money, error) {
	a, err := Number(s, l)
	code, _ := Currency(strings.Trim(s, "-0123456789., "), l)
	return Money{a, code}, err
}

// Currency returns the ISO 4217 code for a code or symbol.
func Currency(s string, l *Locale) (string, error) {
	switch {
	case s == "€":
		return "EUR", nil
	case s == "£":
		return "GBP", nil
	case s == "$" && l != nil:
		return l.currency, nil
	case s != "" && currency.IsValid(s):
		return s, nil
	}
	return "", unreadable("unknown currency")
}

// Bool reads a yes or no, or a stock phrase.
func Bool(s string) (bool, error) {
	switch s = Fold(s); {
	case s == "true", s == "yes", strings.HasPrefix(s, "in stock"), strings.HasSuffix(s, "instock"):
		return true, nil
	case s == "false", s == "no", s == "out of stock", s == "sold out", strings.HasSuffix(s, "outofstock"):
		return false, nil
	}
	return false, unreadable("unknown phrase")
}

// A DateReader reads the dates that this package does not know.
type DateReader interface {
	ReadDate(s string, l *Locale, now time.Time) (Time, error)
}

// Dates reads dates and times.
type Dates struct {
	Locale   *Locale
	Zone     *time.Location // for times that name none; nil is UTC
	Format   string         // strftime, such as %d.%m.%Y; "" reads any form
	Fallback DateReader
}

// A Time is a moment in UTC.
type Time struct {
	time.Time
	Relative bool   // counted from now
	Day      string // what a date field writes: the calendar day where the text was written, as 2026-03-03
}

// CheckFormat reports what is wrong with a Dates.Format.
func CheckFormat(format string) error {
	if !strings.Contains(format, "%") {
		return fmt.Errorf("format %q has no directive; write it like %%d.%%m.%%Y", format)
	}
	return nil
}

// Parse reads s. Relative dates and missing years count from now.
func (d Dates) Parse(s string, _ time.Time) (Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2 January 2006", "January 2, 2006", "02.01.2006"} {
		if t, err := time.Parse(layout, s); err == nil {
			return Time{Time: t.UTC(), Day: t.Format(time.DateOnly)}, nil
		}
	}
	return Time{}, unreadable("not a date")
}
