package clean

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxFigures is more numbers than any text that gives one price has.
const maxFigures = 8

var errNoPrice = unreadable("no amount in the text")

// Price reads the one price in s, and its currency if the text names one. A
// number beside a currency wins over bare ones, such as a quantity, and a
// percentage is never a price. Two different prices, or a range, are refused.
func Price(s string, l *Locale) (Money, error) {
	if len(s) > maxTyped {
		return Money{}, errLongText
	}
	s, l = plain(s), l.orNone()
	if amount, ok, err := fromSpreadsheet(s, l); ok {
		return Money{Amount: amount}, err
	}
	figures, err := findFigures(make([]figure, 0, 2), s, l)
	if err != nil {
		return Money{}, err
	}
	if len(figures) == 0 {
		return Money{}, errNoPrice
	}
	if len(figures) > 1 {
		shareSymbols(figures, s)
		if figures, err = dropBare(figures, s); err != nil {
			return Money{}, err
		}
	}
	price, err := figures[0].money(s, l)
	if err != nil {
		return Money{}, err
	}
	for i := 1; i < len(figures); i++ {
		other, err := figures[i].money(s, l)
		clash := price.Currency != "" && other.Currency != "" && price.Currency != other.Currency
		if err != nil || clash || other.Amount.Cmp(price.Amount) != 0 {
			return Money{}, twoPrices(&figures[0], &figures[i])
		}
		if price.Currency == "" {
			price.Currency = other.Currency
		}
	}
	return price, nil
}

// MachinePrice reads a price from structured data, which should be a plain
// number, and then no locale applies. Sites also put "$1,299.00" and "49,90"
// there: the locale then settles only what the text leaves open.
func MachinePrice(s string, l *Locale) (Money, error) {
	if amount, err := MachineNumber(s); err == nil {
		return Money{Amount: amount}, nil
	}
	anyMark := *l.orNone()
	anyMark.decimal = 0
	price, err := Price(s, &anyMark)
	if errors.Is(err, ErrAmbiguous) {
		return Price(s, l)
	}
	return price, err
}

func twoPrices(a, b *figure) error {
	return ambiguous(fmt.Sprintf("two prices, %q and %q; narrow the selector, or pick one with `capture:`", a.text, b.text))
}

// A figure is a numeral with what stands around it. Its end includes its cents and magnitude.
type figure struct {
	numeral
	power int

	prefix, suffix         symbol
	prefixSize, suffixSize int
}

func (f *figure) priced() bool { return f.prefixSize > 0 || f.suffixSize > 0 }

func findFigures(figures []figure, s string, l *Locale) ([]figure, error) {
	for at := 0; ; {
		n, ok := nextNumeral(s, at)
		if !ok {
			return figures, nil
		}
		if len(figures) == maxFigures {
			return nil, ambiguous("the text has many numbers; narrow the selector, or pick the price with `capture:`")
		}
		f := figure{numeral: n}
		before := s[at:n.start]
		if isPercent(s[n.end:]) || before == "%" && at == 0 || strings.HasSuffix(before, " %") { // Turkish writes %20
			at = n.end + len(s[n.end:]) - len(strings.TrimLeft(s[n.end:], " %"))
			continue
		}
		f.prefix, f.prefixSize = symbolBefore(before, l)
		if f.end < len(s) {
			if err := f.readOn(s, l); err != nil {
				return nil, err
			}
		}
		figures, at = append(figures, f), f.end
	}
}

// readOn reads what follows the digits: cents, a magnitude, a currency.
func (f *figure) readOn(s string, l *Locale) error {
	if err := f.readCents(s, l); err != nil {
		return err
	}
	if f.hasCents && f.end == len(s) {
		return nil
	}
	power, size, err := magnitude(s[f.end:], l, f.prefixSize > 0)
	if err != nil {
		return err
	}
	f.power, f.end = power, f.end+size
	f.suffix, f.suffixSize = symbolAfter(s[f.end:], l)
	if f.priced() {
		f.readCentsAfterSymbol(s)
		return nil
	}
	return f.readSmallChange(s[f.end:], l)
}

// readCents reads decimals that markup or habit has set apart: 19⁹⁹, 50,-, "392 . 00" and 34:90 kr.
func (f *figure) readCents(s string, l *Locale) error {
	after := s[f.end:]
	rest, marked := cutMark(after)
	raised, size := raisedDigits(rest)
	mayBeCents := skipDigits(rest, 0) == 2 && (f.start == 0 || f.prefixSize > 0) && endsPrice(rest[2:], l)
	isTime := strings.Contains(after[:len(after)-len(rest)], ":") && (len(after) > len(rest)+1 || f.prefixSize == 0 && len(rest) == 2)
	switch {
	case len(raised) == 1 && (raised != "9" || !f.showsDecimals()): // a footnote; fuel has a raised 9
		f.end = len(s) - len(rest) + size
		return nil
	case f.showsDecimals() || len(raised) > 2:
		return refuseFraction(after)
	case len(raised) == 2:
		f.cents = raised
	case marked && strings.HasPrefix(rest, "-") && skipDigits(rest, 1) == 1:
		size = len(rest) - len(strings.TrimLeft(rest, "-"))
	case marked && mayBeCents && !isTime:
		f.cents, size = rest[:2], 2
	case !marked && mayBeCents:
		return ambiguous(fmt.Sprintf("%q may be the cents of %q, or another number; narrow the selector", rest[:2], f.text))
	default:
		return refuseFraction(after)
	}
	f.hasCents, f.end = true, len(s)-len(rest)+size
	return nil
}

// cutMark skips a point, comma or colon at the start of s, and a space on either side of it.
func cutMark(s string) (rest string, marked bool) {
	rest = strings.TrimPrefix(s, " ")
	if rest == "" || rest[0] != '.' && rest[0] != ',' && rest[0] != ':' {
		return rest, false
	}
	return strings.TrimPrefix(rest[1:], " "), true
}

// raisedDigits returns the superscript digits that s starts with, as ASCII, and their length in s.
func raisedDigits(s string) (digits string, size int) {
	for _, r := range s {
		at := strings.IndexRune(superscriptDigits, r)
		if at < 0 {
			break
		}
		digits += string(rune('0' + utf8.RuneCountInString(superscriptDigits[:at])))
		size += utf8.RuneLen(r)
	}
	return digits, size
}

// endsPrice reports whether nothing but a currency or an asterisk comes next.
func endsPrice(rest string, l *Locale) bool {
	_, size := symbolAfter(rest, l)
	return strings.Trim(rest, " *") == "" || size > 0 && skipDigits(rest, size) == size
}

// readCentsAfterSymbol reads the French 140€33, and the 35€ 99 of two elements.
func (f *figure) readCentsAfterSymbol(s string) {
	if f.prefixSize > 0 || f.hasCents || f.power != 0 || f.showsDecimals() {
		return
	}
	after := s[f.end+f.suffixSize:]
	rest := strings.TrimPrefix(after, " ")
	if len(rest) == len(",99") && rest[0] == ',' {
		rest = rest[1:]
	}
	cents, size := raisedDigits(rest)
	if size == 0 {
		n, ok := nextNumeral(rest, 0)
		touchesBoth := len(rest) == len(after) && s[f.end] != ' '
		standsAlone := ok && len(rest) < len(after) && slices.Contains([]string{"", "TTC", "HT", "cents", "коп"}, strings.Trim(rest[n.end:], " *."))
		if !ok || n.start > 0 || !touchesBoth && !standsAlone {
			return
		}
		cents, size = n.text, n.end
	}
	if len(cents) == 2 && isDigit(cents[0]) {
		f.prefix, f.prefixSize, f.suffix, f.suffixSize = f.suffix, 0, symbol{}, 0
		f.cents, f.hasCents, f.end = cents, true, len(s)-len(rest)+size
	}
}

// readSmallChange reads 99¢ and 50p as hundredths.
func (f *figure) readSmallChange(after string, l *Locale) error {
	after = strings.TrimPrefix(after, " ")
	switch word := strings.ToLower(firstWord(after)); {
	case strings.HasPrefix(after, "¢"):
		f.suffix, _ = lookUp("$", l)
	case word == "pence", word == "p" && l.currency == "GBP":
		f.suffix = symbol{code: "GBP"}
	case word == "cent", word == "cents", word == "centimes", word == "коп":
	case (word == "p" || word == "c" || word == "ct") && f.marks == 0 && len(f.text) <= 2:
		return ambiguous(fmt.Sprintf("%q after the amount may mean hundredths; set `locale:`, or pick the amount with `capture:`", word))
	default:
		return nil
	}
	f.power, f.suffixSize = f.power-2, len(after)-len(strings.TrimLeft(after, "¢"))+len(firstWord(after))
	return nil
}

// shareSymbols gives a symbol that stands between two numbers to one of them, if anything tells which.
func shareSymbols(figures []figure, s string) {
	for i := 1; i < len(figures); i++ {
		left, right := &figures[i-1], &figures[i]
		gap := s[left.end:right.start]
		if left.suffixSize == 0 || right.prefixSize == 0 || left.suffixSize+right.prefixSize <= len(gap) {
			continue
		}
		touchesLeft, touchesRight := gap[0] != ' ', gap[len(gap)-1] != ' '
		counts := !right.showsDecimals() && firstWord(strings.TrimPrefix(s[right.end:], " ")) != ""
		switch {
		case strings.HasSuffix(gap, "-"), left.showsDecimals() && len(left.tail()) == 2 && left.prefixSize == 0 && touchesRight && len(right.text) == 1: // perhaps a footnote
		case touchesRight && !touchesLeft, left.prefixSize > 0 && touchesLeft == touchesRight && right.suffixSize == 0 && !counts:
			left.suffix, left.suffixSize = symbol{}, 0
		case right.suffixSize > 0, counts, touchesLeft && !touchesRight:
			right.prefix, right.prefixSize = symbol{}, 0
		}
	}
}

// dropBare keeps the numbers that are beside a currency, if there are any. The bare end of a range counts as one.
func dropBare(figures []figure, s string) ([]figure, error) {
	anyPriced := false
	for i := range figures {
		anyPriced = anyPriced || figures[i].hasCurrency()
		if i == 0 {
			continue
		}
		left, right := &figures[i-1], &figures[i]
		outside := left.prefixSize > 0 || right.suffixSize > 0
		if outside && rangeWords[strings.ToLower(strings.TrimSpace(s[left.end:right.start]))] {
			return nil, twoPrices(left, right)
		}
		if mayBeOne(left, right, s) {
			return nil, ambiguous(fmt.Sprintf("%q may be one number or two; pick the price with `capture:`", s[left.start:right.end]))
		}
	}
	if !anyPriced {
		return figures, nil
	}
	return slices.DeleteFunc(figures, func(f figure) bool { return !f.hasCurrency() }), nil
}

// mayBeOne reports two figures that may be one number with a space at its separator, as in "1. 299,00".
func mayBeOne(left, right *figure, s string) bool {
	digits, marked := cutMark(s[left.end:])
	size := skipDigits(digits, 0)
	counts := right.suffixSize == 0 && counted[strings.ToLower(firstWord(strings.TrimPrefix(s[right.end:], " ")))]
	return marked && !strings.Contains(s[left.end:right.start], ": ") && !left.showsDecimals() && !left.hasCents && !counts &&
		(size == 3 || size == 2 && right.lastAt == 0)
}

func (f *figure) hasCurrency() bool { return f.priced() || f.prefix != symbol{} }

func (f *figure) money(s string, l *Locale) (Money, error) {
	sign, ok := f.prefix.narrow(f.suffix)
	if !ok && !capitalWords[f.suffix.code] {
		return Money{}, ambiguous(fmt.Sprintf("%q has a different currency on each side", f.text))
	}
	before, after := s[:f.start], s[f.end:]
	if f.end-f.start < len(s) {
		if err := f.checkSetting(before, after); err != nil {
			return Money{}, err
		}
	}
	amount, err := f.amount(l, sign.placesFor(f.power))
	if err != nil {
		return Money{}, err
	}
	negative, err := f.negative(before, f.prefixSize, after)
	if err != nil {
		return Money{}, err
	}
	return Money{amount.shift(f.power).signed(negative), sign.code}, nil
}

// placesFor is places, unless a magnitude makes any number of decimals possible.
func (a symbol) placesFor(power int) int {
	if power != 0 {
		return unknownPlaces
	}
	return a.places()
}
