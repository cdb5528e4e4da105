package clean

import (
	"fmt"
	"slices"
	"strings"
)

// checkSetting refuses a figure whose surroundings suggest that it is something else than it seems.
func (f *figure) checkSetting(before, after string) error {
	if strings.TrimSpace(before[:len(before)-f.prefixSize]) == "(" && strings.TrimSpace(after[f.suffixSize:]) == ")" {
		return ambiguous("an amount in brackets is negative in accounts, and an aside elsewhere; pick it with `capture:`")
	}
	if f.hasCents || f.suffixSize > 0 || f.prefixSize > 0 && f.last != ' ' {
		return nil
	}
	next := strings.ToLower(firstWord(strings.TrimLeft(after, " ")))
	if f.prefixSize > 0 {
		if next != "" && (counted[next] || after[0] != ' ') { // $5 100ml
			return ambiguous(fmt.Sprintf("%q may be one number or two; pick the price with `capture:`", f.text))
		}
		return nil
	}
	previous := strings.ToLower(lastWord(strings.TrimRight(before, " .:")))
	words := len(strings.FieldsFunc(before+" "+after, func(r rune) bool { return !isWordRune(r) && r != '.' }))
	// One word beside a number is most often a currency that no table has.
	labelled := f.showsDecimals() || priceLabels[previous] || priceLabels[next] || after == "" && isPriceLabel(before)
	if counted[next] || counted[previous] || strings.HasSuffix(before, "#") || words > 1 && !labelled {
		return unreadable(fmt.Sprintf("%q has no currency, and the words around it are not those of a price; if it is one, pick it with `capture:`", f.text))
	}
	return nil
}

// isPriceLabel reports a label of several words, such as "Price with VAT:".
func isPriceLabel(s string) bool {
	label, rest, ok := strings.Cut(strings.ToLower(s), ":")
	return ok && strings.TrimSpace(rest) == "" && slices.ContainsFunc(strings.Fields(label), func(word string) bool { return priceLabels[word] })
}

func wordSet(list string) map[string]bool { return wordTable(map[bool]string{true: list}) }

var (
	rangeWords = wordSet("- ~ 〜 to bis à a al até tot till til do до")

	// capitalWords are codes that also follow a price as plain words: "£5 ALL SIZES".
	capitalWords = wordSet("ALL TOP TRY PEN CUP MAD GEL SOS BOB AMD PHP MOP BAM")

	priceLabels = wordSet("price cost from only now each inc incl ex excl per preis ab nur inkl prix ttc ht dès precio desde " +
		"preço prezzo da prijs vanaf pris fra från cena od цена ціна от від fiyat fiyatı harga giá " +
		"ár hinta preț pret kaina τιμή 価格 价格 가격")

	counted = wordSet("left remaining sold available item items pcs pc pieces units pack colours colors sizes offers options results " +
		"rated rating reviews review ratings stars points days day weeks months years hours kg g ml oz lb cm mm m km gb x off " +
		"sku code id no ref qty size model page stück stk farben tage bewertungen avis jours pièces шт 件 個")
)
