package clean

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxDigits = 60

	// Arabic script has separators that mean one thing only.
	arabicDecimal = '٫'
	arabicGroup   = '٬'
)

// plain rewrites the many spellings of digits, signs, spaces and apostrophes as
// ASCII, and drops direction marks. Superscripts stay.
func plain(s string) string {
	if isASCII(s) {
		return s
	}
	return strings.Map(plainRune, s)
}

func plainRune(r rune) rune {
	switch {
	case r < 0xa0, r > 0xb4 && r < 0x2b9, r >= 0x370 && r < 0x600, r >= 0x20a0 && r < 0x2100:
		return r
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	case unicode.IsSpace(r):
		return ' '
	case r == '\u200b', r == '\u061c', r == '\u200e', r == '\u200f', r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069':
		return -1
	case r == '−', r >= '‐' && r <= '―':
		return '-'
	case r == '’', r == '‘', r == 'ʼ', r == '´':
		return '\''
	case r == '،':
		return ','
	case r == '٪':
		return '%'
	case unicode.IsDigit(r):
		// Unicode lays out every script's digits in runs of ten from zero.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return r
}

// A numeral is a run of digits and separators in a text, not yet understood.
type numeral struct {
	start, end int
	text       string // its digits and separators

	marks    int  // how many separators it has
	last     rune // the last of them
	lastAt   int  // and its offset in text
	mixed    bool // an earlier separator differs from the last
	cents    string
	hasCents bool // the decimals are written apart, as in 19⁹⁹, 140€33 or 50,-
}

// nextNumeral finds the first numeral in s at or after from.
func nextNumeral(s string, from int) (n numeral, ok bool) {
	at := from
	for at < len(s) && !isDigit(s[at]) {
		at++
	}
	if at == len(s) {
		return n, false
	}
	n.start = at
	if at > from && (s[at-1] == '.' || s[at-1] == ',') && opensNumber(s[:at-1]) {
		n.start--
		n.marks, n.last = 1, rune(s[at-1])
	}
	at = skipDigits(s, at)
	for lead := at - n.start; at < len(s); {
		mark, size := utf8.DecodeRuneInString(s[at:])
		end := skipDigits(s, at+size)
		if end == at+size || !n.continues(mark, lead, s[at+size:end], s[end:]) {
			break
		}
		n.mixed = n.mixed || n.marks > 0 && mark != n.last
		n.marks, n.last, n.lastAt = n.marks+1, mark, at-n.start
		at = end
	}
	n.end, n.text = at, s[n.start:at]
	return n, true
}

// opensNumber tells the point of "$.75" from that of "Rs.75".
func opensNumber(before string) bool {
	r, size := utf8.DecodeLastRuneInString(strings.TrimRight(before, "."))
	return size == 0 || r == ' ' || r == '-' || r == '+' || r == '(' || unicode.Is(unicode.Sc, r)
}

// continues reports whether a mark and the digits after it belong to the numeral.
func (n *numeral) continues(mark rune, lead int, digits, rest string) bool {
	if mark == ' ' {
		return len(digits) == 3 && lead <= 3 && (n.marks == 0 || n.last == ' ') && !isPercent(rest)
	}
	return mark == '.' || mark == ',' || mark == '\'' || mark == arabicDecimal || mark == arabicGroup
}

func skipDigits(s string, at int) int {
	for at < len(s) && isDigit(s[at]) {
		at++
	}
	return at
}

func isPercent(after string) bool {
	return strings.HasPrefix(strings.TrimPrefix(after, " "), "%")
}

// tail returns the digits after the last separator.
func (n *numeral) tail() string { return n.text[n.lastAt+utf8.RuneLen(n.last):] }

// showsDecimals reports whether the numeral has decimals in any locale.
func (n *numeral) showsDecimals() bool {
	switch {
	case n.marks == 0, n.last == ' ', n.last == '\'', n.last == arabicGroup:
		return false
	case n.last == arabicDecimal, n.mixed:
		return true
	}
	return n.marks == 1 && (len(n.tail()) != 3 || n.lastAt == 0 || n.lastAt > 3 || n.text[0] == '0')
}

// unknownPlaces stands for the decimals of a number whose currency is not known.
const unknownPlaces = -1

// endsInDecimals decides what the last separator is. places is the number of
// decimals that the amount's currency has.
func (n *numeral) endsInDecimals(l *Locale, places int) (bool, error) {
	if n.showsDecimals() {
		if l.decimal != 0 && n.last != arabicDecimal && n.last != rune(l.decimal) {
			return false, unreadable(fmt.Sprintf("%q has %q as its decimal mark, but locale %s has %q; check `locale:`",
				n.text, string(n.last), l.tag, string(l.decimal)))
		}
		return true, nil
	}
	if n.last != '.' && n.last != ',' {
		return false, nil
	}
	switch {
	case n.marks > 1 && n.last == rune(l.decimal):
		return false, unreadable(fmt.Sprintf("%q has %q between thousands, but in locale %s that is the decimal mark; check `locale:`",
			n.text, string(n.last), l.tag))
	case n.marks > 1, n.hasCents, places == 0: // 1.299 yen cannot be a fraction
		return false, nil
	case n.last == rune(l.decimal):
		return true, nil
	case l.decimal != 0 && !l.apostrophes, l.auto && places != 3:
		return false, nil
	case l.auto && n.last == '.':
		return true, nil
	}
	whole, tail := n.text[:n.lastAt], n.tail()
	fix := "set `locale:` to say which"
	if l.tag != "" {
		fix = "locale " + l.tag + " does not say which"
	}
	return false, ambiguous(fmt.Sprintf("%q is %s%s or %s.%s; %s", n.text, whole, tail, whole, tail, fix))
}

// amount reads the numeral.
func (n *numeral) amount(l *Locale, places int) (Amount, error) {
	if len(n.text) > maxDigits {
		return "", errTooManyDigits
	}
	hasDecimals, err := n.endsInDecimals(l, places)
	if err != nil {
		return "", err
	}
	whole, decimals, groups := n.text, n.cents, n.marks
	if hasDecimals {
		whole, decimals, groups = n.text[:n.lastAt], n.tail(), groups-1
	}
	if groups == 0 && !n.hasCents && (!hasDecimals || n.last == '.') && (len(whole) == 1 || whole != "" && whole[0] != '0') {
		return Amount(n.text), nil
	}
	if groups > 0 && (!wellGrouped(whole) || hasDecimals && strings.ContainsRune(whole, n.last)) {
		return "", unreadable(fmt.Sprintf("the separators in %q are not those of a number", n.text))
	}
	return joinAmount(whole, decimals), nil
}

var errTooManyDigits = unreadable("the number has more than 60 digits")

// wellGrouped accepts groups of three, and India's groups of two before the last three.
func wellGrouped(whole string) bool {
	var separator rune
	size, middle := 0, 0
	for _, r := range whole {
		switch {
		case r >= '0' && r <= '9':
			size++
			continue
		case separator == 0 && size >= 1 && size <= 3 && whole[0] != '0':
		case r == separator && (size == 3 || size == 2 && r != '.') && (middle == 0 || middle == size):
			middle = size
		default:
			return false
		}
		separator, size = r, 0
	}
	return size == 3
}

// joinAmount writes whole without its separators and leading zeros, then the decimals.
func joinAmount(whole, decimals string) Amount {
	out := make([]byte, 0, 32)
	for i := range len(whole) {
		if isDigit(whole[i]) && (len(out) > 0 || whole[i] != '0') {
			out = append(out, whole[i])
		}
	}
	if len(out) == 0 {
		out = append(out, '0')
	}
	if decimals != "" {
		out = append(append(out, '.'), decimals...)
	}
	return Amount(out)
}
