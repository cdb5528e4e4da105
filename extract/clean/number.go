package clean

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTyped bounds the text in which a number, a date or a phrase is looked for.
const maxTyped = 2000

var (
	errNoNumber = unreadable("no number in the text")
	errLongText = unreadable("the text is longer than 2,000 bytes; narrow the selector, or use `capture:`")
)

// Number reads the one number in s: "1.234,5", "4.5 stars", "1.2k", "٤٢". Text
// with two numbers is refused.
func Number(s string, l *Locale) (Amount, error) {
	if len(s) > maxTyped {
		return "", errLongText
	}
	s, l = plain(s), l.orNone()
	if amount, ok, err := fromSpreadsheet(s, l); ok {
		return amount, err
	}
	n, ok := nextNumeral(s, 0)
	if !ok {
		return "", errNoNumber
	}
	if second, ok := nextNumeral(s, n.end); ok {
		return "", ambiguous(fmt.Sprintf("two numbers, %q and %q; pick one with `capture:`", n.text, second.text))
	}
	if err := refuseFraction(s[n.end:]); err != nil {
		return "", err
	}
	amount, err := n.amount(l, unknownPlaces)
	if err != nil {
		return "", err
	}
	if len(s) == len(n.text) {
		return amount, nil
	}
	before := s[:n.start]
	_, symbolSize := symbolBefore(before, l)
	power, size, err := magnitude(s[n.end:], l, symbolSize > 0)
	if err != nil {
		return "", err
	}
	negative, err := n.negative(before, symbolSize, s[n.end+size:])
	if err != nil {
		return "", err
	}
	return amount.shift(power).signed(negative), nil
}

// Int is [Number] for a whole number. "12.0" and "1.2k" are whole; "12.5" is refused.
func Int(s string, l *Locale) (Amount, error) {
	amount, err := Number(s, l)
	if err != nil {
		return "", err
	}
	return amount.Whole()
}

// MachineNumber reads a JSON number, or a number in structured data: a point
// before any decimals, no grouping, perhaps an exponent. No locale applies.
func MachineNumber(s string) (Amount, error) {
	digits, negative := strings.CutPrefix(s, "-")
	if !negative {
		digits = strings.TrimPrefix(s, "+")
	}
	point := skipDigits(digits, 0)
	end, decimals := point, ""
	if point < len(digits) && digits[point] == '.' {
		end = skipDigits(digits, point+1)
		decimals = digits[point+1 : end]
	}
	if point == 0 && decimals == "" {
		return "", errNotMachine
	}
	if end > maxDigits {
		return "", errTooManyDigits
	}
	amount := Amount(digits[:end])
	if point == 0 || point > 1 && digits[0] == '0' || end == point+1 {
		amount = joinAmount(digits[:point], decimals)
	}
	if end < len(digits) {
		power, err := strconv.Atoi(digits[end+1:])
		if err != nil || digits[end]|0x20 != 'e' {
			return "", errNotMachine
		}
		if power > maxDigits || power < -maxDigits {
			return "", errTooManyDigits
		}
		amount = amount.shift(power)
	}
	return amount.signed(negative), nil
}

var errNotMachine = unreadable("not a plain number such as 1299.50")

// fromSpreadsheet reads what a spreadsheet shows in place of a number: an error, or 1.5E+03.
func fromSpreadsheet(s string, l *Locale) (amount Amount, ok bool, err error) {
	if strings.EqualFold(s, "#DIV/0!") || strings.HasPrefix(s, "Err:") {
		return "", true, unreadable("this is a spreadsheet's error, not a number")
	}
	sign := len(s) - len("+03")
	if sign < 2 || s[sign] != '+' && s[sign] != '-' || s[sign-1]|0x20 != 'e' {
		return "", false, nil
	}
	if l.decimal != '.' {
		s = strings.Replace(s, ",", ".", 1)
	}
	if amount, err = MachineNumber(s); err != nil {
		return "", false, nil
	}
	// Spreadsheets shorten numbers of 12 digits or more, such as barcodes, for good.
	if whole, _, _ := strings.Cut(string(amount), "."); len(whole) >= 12 && len(whole) > sign-2 {
		return "", true, unreadable("the last digits of the number were lost in scientific notation; save the column as text")
	}
	return amount, true, nil
}

// refuseFraction refuses a number that goes on as a fraction or a power does: 1½, 10².
func refuseFraction(after string) error {
	if r, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " ")); r > unicode.MaxASCII && r != utf8.RuneError && unicode.Is(unicode.No, r) {
		return unreadable(fmt.Sprintf("the number goes on with %q, which is not a decimal digit", string(r)))
	}
	return nil
}

// negative reads a numeral's sign. before is all the text before it, of which
// the last symbolSize bytes name a currency.
func (n *numeral) negative(before string, symbolSize int, after string) (bool, error) {
	if strings.Contains(before[len(before)-symbolSize:], "-") { // CHF-45.10, € -45,10
		return true, nil
	}
	before = before[:len(before)-symbolSize]
	if strings.TrimSpace(before) == "-" && before != "-" {
		return false, ambiguous("the dash before the number may be a minus sign or a bullet; pick the number, with any sign, by `capture:`")
	}
	if rest, ok := strings.CutSuffix(before, "-"); ok {
		r, _ := utf8.DecodeLastRuneInString(rest)
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-', nil
	}
	return after == "-" && n.showsDecimals(), nil // as ledgers write it
}

// magnitude reads a word such as k or Mio after a number, and returns its power
// of ten and its length. money says that the number has a currency before it.
func magnitude(after string, l *Locale, money bool) (power, size int, err error) {
	rest := strings.TrimPrefix(after, " ")
	word := firstWord(rest)
	if r, width := utf8.DecodeRuneInString(word); r >= 0x3000 && r != utf8.RuneError {
		if word = word[:width]; strings.HasPrefix(rest[width:], "万") {
			word += "万"
		}
	}
	if word == "" {
		return 0, 0, nil
	}
	size = len(after) - len(rest) + len(word)
	touching := len(rest) == len(after)
	if len(word) == 1 && !money {
		_, symbolSize := symbolAfter(after[size:], l)
		money = symbolSize > 0
	}
	switch word {
	case "k", "K": // "5 K" is five kyat, or kelvin
		if touching || money {
			power = 3
		}
	case "M", "m": // "5m" is five metres
		if money || touching && word == "M" {
			power = 6
		}
	case "B", "b":
		if touching && (money || word == "B") {
			power = 9
		}
	case "mil":
		if l.language != "es" && l.language != "pt" {
			return 0, 0, ambiguous(`"mil" is a thousand in Spanish and Portuguese, and a million elsewhere; set ` + "`locale:`, or use `capture:`")
		}
		power = 3
	default:
		power = magnitudes[strings.ToLower(word)]
	}
	if power == 0 {
		return 0, 0, nil
	}
	if size < len(after) && isDigit(after[size]) || magnitudes[firstWord(strings.TrimPrefix(after[size:], " "))] != 0 {
		return 0, 0, unreadable("the number is written in several parts")
	}
	if strings.HasPrefix(after[size:], ".") {
		size++
	}
	return power, size, nil
}

var magnitudes = wordTable(map[int]string{
	3: "thousand tsd tausend mille mila tys tis тыс тис bin rb ribu nghìn ngàn هزار ألف الف 千 천",
	4: "万 萬 만",
	5: "lakh lakhs lac lacs लाख",
	6: "million millions mn mio mln mill millionen millón millones milhão milhões mi milione milioni miljoen miljoner " +
		"milyon млн jt juta triệu میلیون مليون 百万",
	7: "crore crores cr करोड़ 千万",
	8: "亿 億 억",
	9: "billion bn mrd mld md milliard milliards milliarde milliarden miliardi miljard milyar miliar млрд tỷ میلیارد مليار",
})

// wordTable turns lists of words, parted by spaces, into a table to look each
// word up in. In a list, "_" stands for a space inside a phrase.
func wordTable[T comparable](lists map[T]string) map[string]T {
	table := map[string]T{}
	for meaning, list := range lists {
		for word := range strings.FieldsSeq(list) {
			word = strings.ReplaceAll(word, "_", " ")
			if other, taken := table[word]; taken && other != meaning {
				panic("clean: two meanings for " + word) // which would win differs from run to run
			}
			table[word] = meaning
		}
	}
	return table
}

// firstWord returns the letters, with their marks, that s starts with.
func firstWord(s string) string {
	for i, r := range s {
		if !isWordRune(r) {
			return s[:i]
		}
	}
	return s
}

// lastWord returns the letters, with their marks, that s ends with.
func lastWord(s string) string {
	return s[len(strings.TrimRightFunc(s, isWordRune)):]
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r))
	}
	return (r < 0x2010 || r >= 0x20d0) && (unicode.IsLetter(r) || unicode.IsMark(r))
}
