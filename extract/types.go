package extract

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/currency"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// typed returns a cleaned text as the field's type writes it. A relative date
// makes v Volatile.
func (rd *reading) typed(f *field, text string, form form, v *Value) (string, error) {
	switch f.Type {
	case Text:
		return truncate(text, f.Truncate), nil
	case HTML:
		return text, nil
	case Int, Number:
		amount, err := f.number(text, form)
		return string(amount), err
	case Bool:
		yes, err := clean.Bool(text)
		return strconv.FormatBool(yes), err
	case Date, DateTime:
		moment, err := f.date(text, form, rd.now)
		v.Volatile = v.Volatile || moment.Relative
		if f.Type == Date {
			return moment.Day, err
		}
		return moment.UTC().Format(time.RFC3339), err
	case URL:
		return rd.resolve(text)
	}
	return f.custom(text)
}

// truncate cuts text to at most limit characters, and never between a letter
// and its accent.
func truncate(text string, limit int) string {
	if limit == 0 || len(text) <= limit {
		return text
	}
	count, cut := 0, 0
	for i, r := range text {
		if !unicode.IsMark(r) {
			cut = i
		}
		if count++; count > limit {
			return strings.TrimRight(text[:cut], " \u200d")
		}
	}
	return text
}

// surelyMachine reports whether a text that the locale may not allow is a plain
// decimal with one reading, such as "19.90" in a German shop's JSON or attribute.
func surelyMachine(text string, form form) bool {
	dot := strings.IndexByte(text, '.')
	return (form == attribute || form == jsonString) && dot > 0 && len(text)-dot-1 != 3 && isDecimal(text)
}

func (f *field) number(text string, form form) (clean.Amount, error) {
	if form.machine() || surelyMachine(text, form) {
		if amount, err := clean.MachineNumber(text); err == nil || form == literal {
			return amount, err
		}
		// Sites write "4,5" here too. The locale settles only what the text leaves open.
		if amount, err := clean.Number(text, nil); err == nil {
			return amount, nil
		}
	}
	return clean.Number(text, f.locale)
}

// price returns the amount and its currency: the one that the text names, else
// the one stated beside it, else the field's.
func (f *field) price(text string, form form, stated string) (amount, code string, err error) {
	var money clean.Money
	if form.machine() || surelyMachine(text, form) {
		money, err = clean.MachinePrice(text, f.locale)
	} else {
		money, err = clean.Price(text, f.locale)
	}
	if err != nil {
		return "", "", err
	}
	code = f.currency
	if stated != "" {
		if code, err = clean.Currency(stated, f.locale); err != nil && money.Currency == "" {
			if code = f.currency; code == "" && f.currencySource != nil {
				return "", "", fmt.Errorf("its currency %.20q: %w", stated, err)
			}
		}
	}
	if money.Currency != code && code != "" {
		symbol := strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.Is(unicode.Sc, r) })
		if (money.Currency == "" && symbol != "$" && symbol != "¥") || writtenWith(code, symbol) {
			return string(money.Amount), code, nil
		}
	}
	return string(money.Amount), money.Currency, nil
}

// writtenWith reports whether a currency has the symbol in its own country. So
// "$" is the CAD that is stated, whatever the site's locale, but never a EUR.
func writtenWith(code, symbol string) bool {
	unit, err := currency.ParseISO(code)
	return err == nil && symbol != "" && strings.HasSuffix(fmt.Sprint(currency.NarrowSymbol(unit)), symbol)
}

func (f *field) shapeNumber(amount clean.Amount, v *Value) (string, error) {
	if f.Round != nil {
		amount = amount.Round(*f.Round)
	}
	if f.Type == Int {
		var err error
		if amount, err = amount.Whole(); err != nil {
			return "", err
		}
	}
	switch {
	case f.least != "" && amount.Cmp(f.least) < 0:
		amount, v.Clamped = f.least, true
	case f.most != "" && amount.Cmp(f.most) > 0:
		amount, v.Clamped = f.most, true
	}
	return string(amount), nil
}

// date does not hold machine data, such as a structured fallback or a default,
// to the format of the page's own text.
func (f *field) date(text string, form form, now time.Time) (clean.Time, error) {
	moment, err := f.dates.Parse(text, now)
	if err != nil && f.Format != "" && form.machine() {
		dates := f.dates
		dates.Format = ""
		if free, err := dates.Parse(text, now); err == nil {
			return free, nil
		}
	}
	return moment, err
}
