package clean_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/bojanz/currency"
	"github.com/gatecrawl/gatecrawl/extract/clean"
)

func locale(tb testing.TB, tag string) *clean.Locale {
	tb.Helper()
	l, err := clean.ParseLocale(tag)
	if err != nil {
		tb.Fatal(err)
	}
	return l
}

// The wants of cases that are to be refused.
const (
	ambiguous  = "(ambiguous)"
	unreadable = "(unreadable)"
)

func outcome(value string, err error) string {
	switch {
	case errors.Is(err, clean.ErrAmbiguous):
		return ambiguous
	case errors.Is(err, clean.ErrUnreadable):
		return unreadable
	case err != nil:
		return err.Error()
	}
	return strings.TrimSpace(value)
}

type valueCase struct{ name, locale, text, want string }

func runCases(t *testing.T, cases []valueCase, read func(string, *clean.Locale) (string, error)) {
	t.Helper()
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			got, err := read(tc.text, locale(t, tc.locale))
			if outcome(got, err) != tc.want {
				t.Errorf("%q gave %q, %v; want %s", tc.text, got, err, tc.want)
			}
		})
	}
}

func TestPrice(t *testing.T) {
	runCases(t, []valueCase{
		{"keeps the decimals as written", "en-GB", "£7.50", "7.50 GBP"},
		{"keeps every digit", "", "€90071992547409931.01", "90071992547409931.01 EUR"},
		{"a bare amount has no currency", "en-GB", "7.50", "7.50"},
		{"no whole part", "en-US", "$.49", "0.49 USD"},
		{"an abbreviation's point", "en-IN", "Rs.49", "49 INR"},
		{"a leading zero marks decimals", "", "£0.375", "0.375 GBP"},
		{"both separators tell", "", "2.480,50 €", "2480.50 EUR"},
		{"a lone separator does not", "", "2.480 €", ambiguous},
		{"unless the currency has no decimals", "", "2,480円", "2480 JPY"},
		{"auto reads thousands", "auto", "2.480 €", "2480 EUR"},
		{"auto knows three-decimal currencies", "auto", "KWD 2.480", "2.480 KWD"},
		{"the locale says otherwise", "en-US", "2.480,50", unreadable},
		{"a foreign decimal mark", "de-DE", "24.80 €", unreadable},
		{"both marks are in use", "fr-CH", "CHF 24.80", "24.80 CHF"},
		{"a comma does not group Swiss francs", "de-CH", "CHF 2,480", ambiguous},
		{"Indian groups", "", "₹4,52,300.00", "452300.00 INR"},
		{"broken groups", "en-US", "$4,523,00", unreadable},
		{"Arabic digits", "", "٢٬٤٨٠٫٥٠ ر.س", "2480.50 SAR"},
		{"wide digits", "ja-JP", "税込￥２，４８０", "2480 JPY"},
		{"cents after the symbol", "fr-FR", "24€80", "24.80 EUR"},
		{"cents after the symbol and a space", "fr-FR", "24€ 80", "24.80 EUR"},
		{"a count after the symbol", "fr-FR", "24€ 80 pièces", "24 EUR"},
		{"cents after a space", "auto", "24, 80 zł", "24.80 PLN"},
		{"a point in an element of its own", "en-US", "$ 24 . 80", "24.80 USD"},
		{"a comma that stays with the cents", "de-DE", "24 ,80 €", "24.80 EUR"},
		{"a comma and cents after the symbol", "fr-FR", "24 € ,80", "24.80 EUR"},
		{"cents after a colon", "sv-SE", "24:80 kr", "24.80 SEK"},
		{"a time of day", "sv-SE", "10:30", ambiguous},
		{"cents by name", "ru-RU", "24 руб. 80 коп.", "24.80 RUB"},
		{"thousands after a space, or two numbers", "de-DE", "2. 480,00 €", ambiguous},
		{"cents after a space, or two numbers", "de-DE", "ab 24, 80 €", ambiguous},
		{"a count after a comma", "en-US", "$24, 12 colours", "24 USD"},
		{"a footnote or a price", "de-DE", "24,80 €1", ambiguous},
		{"a label of several words", "cs-CZ", "Cena s DPH: 2 480", "2480"},
		{"an item's number", "en-US", "Item #2480", unreadable},
		{"cents or a count", "en-US", "$24 80", ambiguous},
		{"a dash for cents", "", "€ 2.480,–", "2480 EUR"},
		{"small change", "en-GB", "80p", "0.80 GBP"},
		{"small change of no known currency", "", "80p", ambiguous},
		{"a raised tenth of a cent", "en-US", "$3.49⁹", unreadable},
		{"thousands", "en-US", "$2.45k", "2450 USD"},
		{"millions", "de-DE", "2,4 Mio. €", "2400000 EUR"},
		{"myriads", "", "2.4万円", "24000 JPY"},
		{"a number in parts", "", "2万4000円", unreadable},
		{"minus before the symbol", "en-US", "−$8.00", "-8.00 USD"},
		{"minus after the symbol", "nl-NL", "€ -8,00", "-8.00 EUR"},
		{"a dash after a name", "en-US", "Kettle - $8", "8 USD"},
		{"a dash or a minus", "en-US", "- $8", ambiguous},
		{"brackets or a loss", "en-US", "($8.00)", ambiguous},
		{"a quantity before", "en-US", "6 mugs for $18", "18 USD"},
		{"a quantity after", "de-DE", "18,00 € 6 Stück", "18.00 EUR"},
		{"a quantity after a code", "en-US", "$18 USD 6 mugs", "18 USD"},
		{"a percentage", "en-US", "15% off: $18", "18 USD"},
		{"a size that may be thousands", "en-US", "$18 250ml", ambiguous},
		{"the same price twice", "", "18,00 € 18.00 €", "18.00 EUR"},
		{"two prices", "en-GB", "£18 £15", ambiguous},
		{"a range with one symbol", "de-DE", "15 bis 18 €", ambiguous},
		{"two currencies", "en-US", "€18 USD", ambiguous},
		{"a word that is also a code", "en-GB", "£18 ALL SIZES", "18 GBP"},
		{"a count is no price", "en-US", "Only 4 left", unreadable},
		{"a rating is no price", "en-US", "4.5 stars", unreadable},
		{"no amount", "en-US", "Ask us", unreadable},
		{"dollars by locale", "es-MX", "$18", "18 MXN"},
		{"dollars with no locale", "", "$18", "18"},
		{"dollars by country", "en-US", "NZ $18", "18 NZD"},
		{"dollars by code", "en-US", "$18 CAD", "18 CAD"},
		{"crowns by locale", "is-IS", "1.800 kr.", "1800 ISK"},
		{"yuan by locale", "zh-CN", "¥18", "18 CNY"},
		{"a withdrawn currency", "bg-BG", "18,00 лв.", "18.00 BGN"},
		{"too many digits", "", "$" + strings.Repeat("9", 61), unreadable},
	}, func(s string, l *clean.Locale) (string, error) {
		price, err := clean.Price(s, l)
		return price.Amount.String() + " " + price.Currency, err
	})
}

func TestPriceReadsWhatCLDRWrites(t *testing.T) {
	for tag := range strings.FieldsSeq(`af-ZA am-ET ar-BH ar-DZ ar-EG ar-JO ar-MA ar-SA ar-TN az-AZ be-BY bn-BD bs-BA ca-ES cs-CZ da-DK
		de-AT de-CH de-LI el-GR en-CA en-GH en-IE en-KE en-NG en-NZ en-PH en-PK en-SG en-ZA es-AR es-BO es-CO es-CR es-DO es-GT es-PA
		es-PE es-PY es-US es-UY es-VE et-EE fa-IR fi-FI fil-PH fr-BE fr-CA fr-CH fr-MA fr-SN he-IL hi-IN hr-HR hu-HU hy-AM id-ID is-IS
		it-CH ja-JP ka-GE kk-KZ km-KH ko-KR ky-KG lo-LA lt-LT lv-LV mk-MK mn-MN mr-IN ms-MY my-MM nb-NO ne-NP nl-BE pl-PL pt-AO pt-BR
		pt-MZ ro-MD ru-RU si-LK sk-SK sq-AL sr-Latn-RS sr-RS sv-SE sw-TZ ta-IN th-TH tr-TR uk-UA ur-PK uz-UZ vi-VN zh-CN zh-Hant-HK zh-Hant-TW`) {
		l, cldr := locale(t, tag), currency.NewLocale(tag)
		home, _ := currency.ForCountryCode(cldr.Territory)
		for _, code := range []string{home, "USD", "EUR", "JPY"} {
			for _, number := range []string{"7", "0.6", "2480", "-31.5", "98765432.1"} {
				amount, _ := currency.NewAmount(number, code)
				amount = amount.Round()
				text := currency.NewFormatter(cldr).Format(amount)
				got, err := clean.Price(text, l)
				if err != nil || got.Currency != code || got.Amount.Cmp(clean.Amount(amount.Number())) != 0 {
					t.Errorf("%s: %q gave %v, %v; want %v", tag, text, got, err, amount)
				}
			}
		}
	}
}

func TestMachinePrice(t *testing.T) {
	runCases(t, []valueCase{
		{"no locale touches a plain number", "de-DE", "2.480", "2.480"},
		{"the text tells", "de-DE", "$2,480.50", "2480.50 USD"},
		{"a decimal comma", "en-US", "24,80", "24.80"},
		{"the locale settles the rest", "en-US", "2,480", "2480"},
	}, func(s string, l *clean.Locale) (string, error) {
		price, err := clean.MachinePrice(s, l)
		return price.Amount.String() + " " + price.Currency, err
	})
}

func TestNumber(t *testing.T) {
	runCases(t, []valueCase{
		{"among words", "de-DE", "ca. 1.250,5 kg", "1250.5"},
		{"a smaller language", "fo-FO", "1.250,5", "1250.5"},
		{"a count in brackets", "en-US", "(1,250)", "1250"},
		{"a magnitude", "en-US", "3.4M views", "3400000"},
		{"metres are no magnitude", "en-US", "3.4m", "3.4"},
		{"a sign", "", "−4 °C", "-4"},
		{"a hyphen is no sign", "", "Type-4", "4"},
		{"no negative zero", "", "-0.0", "0.0"},
		{"leading zeros", "", "0042", "42"},
		{"Devanagari", "", "४२", "42"},
		{"two numbers", "", "4 of 5", ambiguous},
		{"a fraction", "", "4½", unreadable},
		{"scientific notation", "de-DE", "1,25E+03", "1250"},
		{"a barcode that a spreadsheet shortened", "", "4.00638E+12", unreadable},
		{"a spreadsheet's error", "", "#DIV/0!", unreadable},
		{"a power", "", "10³", unreadable},
	}, func(s string, l *clean.Locale) (string, error) {
		amount, err := clean.Number(s, l)
		return amount.String(), err
	})
}

func TestInt(t *testing.T) {
	runCases(t, []valueCase{
		{"zero decimals", "", "12.00", "12"},
		{"a magnitude", "", "1.5k", "1500"},
		{"never rounded", "", "12.5", unreadable},
	}, func(s string, l *clean.Locale) (string, error) {
		amount, err := clean.Int(s, l)
		return amount.String(), err
	})
}

func TestMachineNumber(t *testing.T) {
	for text, want := range map[string]string{
		"19.90": "19.90", "-.5": "-0.5", "+007.": "7", "1.25E3": "1250", "125e-4": "0.0125",
		"1e999": unreadable, "1,5": unreadable, "1e": unreadable, "-": unreadable, "": unreadable, "NaN": unreadable,
	} {
		if got, err := clean.MachineNumber(text); outcome(got.String(), err) != want {
			t.Errorf("%q gave %q, %v; want %s", text, got, err, want)
		}
	}
}

func TestAmount(t *testing.T) {
	if got := clean.Amount("-2.345").Round(2); got != "-2.35" {
		t.Errorf("rounded to %s", got)
	}
	if got := clean.Amount("2.3").Round(2); got != "2.3" {
		t.Errorf("rounding padded to %s", got)
	}
	if clean.Amount("19.9").Cmp("19.90") != 0 || clean.Amount("9").Cmp("10") != -1 {
		t.Error("amounts compare as text")
	}
}

func TestCurrency(t *testing.T) {
	runCases(t, []valueCase{
		{"a code in any case", "", "huf", "HUF"},
		{"a symbol", "", "zł", "PLN"},
		{"a shared symbol by locale", "nb-NO", "kr", "NOK"},
		{"a shared symbol with no locale", "", "kr", ambiguous},
		{"no currency", "", "ABC", unreadable},
		{"nothing", "", "", unreadable},
	}, clean.Currency)
}

func TestParseLocaleRefusesWhatIsNoTag(t *testing.T) {
	for _, tag := range []string{"english", "xx-YY", "und", "de-"} {
		if _, err := clean.ParseLocale(tag); err == nil {
			t.Errorf("%q was accepted", tag)
		}
	}
}

func FuzzAmounts(f *testing.F) {
	for _, seed := range []string{"$1,299.00", "2 für 1.299,- €", "19⁹⁹ 35€ 99", "-1.2k 20%", "٢٬٤٨٠٫٥", "1e-3", "(.5¢)"} {
		f.Add(seed)
	}
	jsonNumber := regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	locales := []*clean.Locale{nil, locale(f, "auto"), locale(f, "de-DE"), locale(f, "en-GB")}
	f.Fuzz(func(t *testing.T, s string) {
		check := func(amount clean.Amount, err error) {
			if err == nil && !jsonNumber.MatchString(amount.String()) {
				t.Errorf("%q gave %q", s, amount)
			}
		}
		check(clean.MachineNumber(s))
		for _, l := range locales {
			check(clean.Number(s, l))
			price, err := clean.Price(s, l)
			check(price.Amount, err)
		}
	})
}
