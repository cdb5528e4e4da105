package clean

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/bojanz/currency"
)

// Currency returns the ISO 4217 code for a code, a symbol or a name: "eur",
// "€", "US$", "zł". The locale settles symbols that currencies share, such as
// "$", "kr" and "¥".
func Currency(s string, l *Locale) (string, error) {
	s, l = strings.Trim(plain(s), " ."), l.orNone()
	found, size := symbolAfter(s, l)
	if size == 0 || size < len(s) {
		if code := strings.ToUpper(s); isCode(code) {
			return code, nil
		}
		return "", unreadable("not a known currency; use an ISO 4217 code such as EUR")
	}
	if found.code == "" {
		return "", ambiguous(fmt.Sprintf("several currencies are written %q; set `locale:`, or use an ISO 4217 code", s))
	}
	return found.code, nil
}

// A symbol is what a sign, code or name says about a currency.
type symbol struct {
	code   string // "" if the locale does not settle it
	shared string // the codes that it can stand for, if there are several
}

// narrow combines two symbols of one amount, as in "$5 CAD". It fails if they contradict each other.
func (a symbol) narrow(b symbol) (symbol, bool) {
	switch {
	case a == symbol{}, a.shared != "" && b.shared == "" && b.code != "" && strings.Contains(a.shared, b.code):
		return b, true
	case b == symbol{}, a.code == b.code, b.shared != "" && a.code != "" && strings.Contains(b.shared, a.code):
		return a, true
	}
	return a, false
}

// lookUp finds one whole symbol.
func lookUp(text string, l *Locale) (symbol, bool) {
	if isCode(text) {
		return symbol{code: text}, true
	}
	codes, known := symbols[text]
	if !known {
		codes, known = symbols[strings.ToLower(text)]
	}
	if len(codes) == len("EUR") {
		return symbol{code: codes}, true
	}
	if l.currency != "" && strings.Contains(codes, l.currency) {
		return symbol{l.currency, codes}, true
	}
	if code, ok := l.symbols[text]; ok {
		return symbol{code, codes}, true
	}
	if usual, _, ok := strings.Cut(codes, "!"); ok {
		return symbol{usual, codes}, true
	}
	if !known {
		return countryDollar(text)
	}
	return symbol{shared: codes}, true
}

// countryDollar reads "NZ$", "AU $" and "$ US" by their country, and "CAD$" by its code.
func countryDollar(text string) (symbol, bool) {
	name, ok := strings.CutSuffix(text, "$")
	if !ok {
		name, ok = strings.CutPrefix(text, "$")
	}
	if !ok {
		return symbol{}, false
	}
	if name = strings.TrimSpace(name); len(name) == 2 {
		code, _ := currency.ForCountryCode(name)
		if !strings.HasPrefix(code, name) { // "$5 FM" is not about Micronesia
			return symbol{}, false
		}
		name = code
	}
	return symbol{code: name}, isCode(name) && strings.Contains(dollars, name)
}

func isCode(s string) bool {
	return len(s) == 3 && s[0]-'A' < 26 && s[2]-'A' < 26 && s[1]-'A' < 26 && (currency.IsValid(s) || strings.Contains(withdrawn, s))
}

// maxSymbol is the length in bytes of the longest symbol.
const maxSymbol = 24

// symbolAfter reads the longest symbol that s starts with, and returns how much of s it used.
func symbolAfter(s string, l *Locale) (found symbol, size int) {
	text := strings.TrimLeft(s, " ")
	spaces := 0
	for end := 0; end < len(text) && end < maxSymbol && !isDigit(text[end]); {
		r, width := utf8.DecodeRuneInString(text[end:])
		end += width
		if r == ' ' {
			if spaces++; spaces > 1 {
				break
			}
		}
		if next, _ := utf8.DecodeRuneInString(text[end:]); r == ' ' || r == '.' || splitsWord(r, next) {
			continue
		}
		if match, ok := lookUp(text[:end], l); ok {
			found, size = match, len(s)-len(text)+end
		}
	}
	if size > 0 && strings.HasPrefix(s[size:], ".") && isAbbreviation(s[:size]) {
		size++
	}
	return found, size
}

// symbolBefore reads the longest symbol that s ends with, and returns how much
// of s it used, a minus sign after the symbol included.
func symbolBefore(s string, l *Locale) (found symbol, size int) {
	text := strings.TrimRight(strings.TrimSuffix(s, "-"), " .:")
	spaces := 0
	for start := len(text); start > 0 && len(text)-start < maxSymbol && !isDigit(text[start-1]); {
		r, width := utf8.DecodeLastRuneInString(text[:start])
		start -= width
		if r == ' ' {
			if spaces++; spaces > 1 {
				break
			}
		}
		if previous, _ := utf8.DecodeLastRuneInString(text[:start]); r == ' ' || r == '.' || splitsWord(previous, r) {
			continue
		}
		if match, ok := lookUp(text[start:], l); ok {
			found, size = match, len(s)-start
		}
	}
	return found, size
}

// splitsWord reports whether a and b are in one word. Chinese, Japanese, Korean and Thai do not space theirs.
func splitsWord(a, b rune) bool {
	unspaced := func(r rune) bool { return r >= 0x3000 || r >= 0xe00 && r < 0xe80 }
	return isWordRune(a) && isWordRune(b) && !unspaced(a) && !unspaced(b)
}

func isAbbreviation(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return isWordRune(r)
}

// places returns the number of decimals that a symbol's currency has.
func (a symbol) places() int {
	if a.code == "" && a.shared == yen { // yuan have decimals, but never three
		return 0
	}
	if digits, ok := currency.GetDigits(a.code); ok {
		return int(digits)
	}
	return unknownPlaces
}

const (
	dollars = "USD CAD AUD NZD MXN SGD HKD TWD ARS CLP COP UYU DOP BRL BBD BMD BND BSD BZD CUP CVE FJD GYD JMD KYD LRD " +
		"MOP NAD NIO SBD SRD TOP TTD WST XCD"
	yen = "JPY CNY"

	// withdrawn are the codes that have left ISO 4217, but not yet the web.
	withdrawn = "ANG ATS BEF BGN BYR CUC DEM EEK ESP FIM FRF GRD HRK IEP ITL LVL NLG PTE SKK SLL VEF ZWL"
)

// symbols maps signs, and names in lower case, to the currencies that they
// stand for. With no locale to settle it, a code marked "!" is the one meant.
// A Locale adds CLDR's symbols, which include single letters.
var symbols = wordTable(map[string]string{
	dollars:                            "$ ﹩ dollar dollars dólar dólares",
	yen:                                "¥ ￥",
	"GBP! EGP FKP GIP SHP SSP SYP LBP": "£ ￡ ₤ pound pounds",
	"SEK NOK DKK ISK":                  "kr kronor kroner",
	"INR PKR LKR NPR MUR SCR":          "rs ₨ rupee rupees रु रू රු",
	"CHF EUR XOF XAF XPF":              "fr francs",
	"XOF XAF":                          "cfa f_cfa",
	"MXN ARS CLP COP UYU DOP PHP CUP":  "peso pesos",
	"CNY TWD HKD MOP":                  "元 圓 圆",
	"RUB! BYN":                         "руб р рублей рубля рубль",
	"RON! MDL":                         "lei",
	"CAD! NIO":                         "c$",
	"BYN ETB":                          "Br",
	"BOB VES":                          "bs",
	"SAR IRR QAR OMR YER":              "﷼ ريال ریال",
	"AED MAD":                          "درهم dh dhs dirham dirhams",
	"KWD BHD JOD IQD DZD TND LYD RSD":  "دينار dinar dinars",
	"EGP! SDG":                         "جنيه",
	"AWG XCG":                          "ƒ",
	"KGS UZS":                          "сом сум",
	"IRR IRT":                          "تومان", // ten rials, with no ISO code of its own

	"EUR": "€ eur euro euros евро eura 欧元 ユーロ", "USD": "usd u$s u$d 美元", "GBP": "gbp stg", "JPY": "円 yen jp¥ jpy 日元",
	"CNY": "cn¥ yuan rmb 人民币", "KRW": "₩ ￦ 원", "INR": "₹ inr", "RUB": "₽ rub", "UAH": "₴ грн uah hrn гривень",
	"PLN": "zł zl pln złotych", "CZK": "kč czk", "HUF": "Ft huf forint", "TRY": "₺ TL", "ILS": "₪ NIS ש\"ח ש״ח",
	"THB": "฿ บาท baht", "VND": "₫ đ vnđ vnd đồng", "IDR": "rp", "MYR": "RM", "PHP": "₱ Php", "BRL": "r$ reais",
	"CHF": "chf sfr", "AUD": "a$ aud", "CAD": "can$ cdn$ cad", "SGD": "s$", "TWD": "nt$", "DOP": "rd$", "XCD": "ec$",
	"MXN": "mex$ mxn", "UYU": "$u", "PEN": "S/ soles", "PAB": "B/", "PYG": "₲ Gs", "CRC": "₡", "BGN": "лв лева", "RON": "ron",
	"RSD": "дин din rsd", "MKD": "ден", "BAM": "KM КМ", "HRK": "kn", "ALL": "lek lekë", "KZT": "₸ тг тенге", "GEL": "₾ ლ lari",
	"AMD": "֏ դր", "AZN": "₼", "UZS": "soʻm so'm сўм", "MNT": "₮", "KHR": "៛", "LAK": "₭", "BDT": "৳ tk", "AFN": "؋",
	"NGN": "₦", "GHS": "₵ gh₵", "KES": "ksh", "TZS": "tsh", "UGX": "ush", "XAF": "fcfa", "SEK": "sek skr", "NOK": "nok nkr",
	"DKK": "dkk dkr", "EGP": "e£ eg£ ج.م", "AED": "د.إ aed", "SAR": "ر.س", "QAR": "ر.ق QR", "KWD": "د.ك KD", "BHD": "د.ب BD",
	"OMR": "ر.ع", "JOD": "د.أ د.ا JD", "IQD": "د.ع", "DZD": "د.ج دج", "TND": "د.ت DT", "MAD": "د.م", "LYD": "ل.د د.ل",
	"LBP": "ل.ل", "SYP": "ل.س",
})
