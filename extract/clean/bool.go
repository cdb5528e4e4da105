package clean

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var errUnknownPhrase = unreadable("not a known yes, no or stock phrase; say what it means with `map:`")

// Bool reads a yes or a no, a stock phrase such as "Only 3 left" or
// "Ausverkauft", or a schema.org availability. For stock, true means that the
// item is there now, so pre-orders and back orders are false. An unknown phrase
// is an error, never false.
func Bool(s string) (bool, error) {
	if len(s) > maxTyped {
		return false, errLongText
	}
	s = strings.TrimSpace(Fold(plain(s)))
	if _, name, ok := strings.Cut(s, "schema.org/"); ok {
		s = name
	}
	s = strings.TrimRight(strings.TrimPrefix(s, "schema:"), "/.!")
	if value, ok := answers[s]; ok {
		return value, nil
	}
	if value, ok := stockPhrases[s]; ok {
		return value, nil
	}
	if strings.ContainsAny(s, ".,") {
		s = groupedCount.ReplaceAllString(s, "$1$2")
	}
	s = asides.Replace(s)
	if label, rest, ok := strings.Cut(s, ":"); ok {
		if says, isPhrase := stockPhrases[strings.TrimSpace(label)]; isPhrase || stockLabels[strings.TrimSpace(label)] {
			return readLabelled(strings.TrimSpace(rest), says || !isPhrase)
		}
	}
	// A cross goes with a no, and casts doubt on a yes.
	rest := strings.TrimLeft(s, crosses)
	value, err := readClauses(rest)
	if value && rest != s {
		return false, errUnknownPhrase
	}
	return value, err
}

const crosses = "✗✘×❌"

var (
	groupedCount = regexp.MustCompile(`(\d)[.,](\d{3})`)

	// asides drops plural endings, and the French "plus" before a count. Elsewhere it means "no longer".
	asides = strings.NewReplacer("(s)", "", "(n)", "", "plus que ", "", "plus de ", "")
)

// readLabelled reads what follows "In stock:" or "Sold out:". yes is what a yes means there.
func readLabelled(s string, yes bool) (bool, error) {
	if answer, ok := answers[s]; ok {
		return answer == yes, nil
	}
	if words, count := clauseWords(s); yes && count != none && len(withoutFillers(words)) == 0 && !strings.Contains(s, "-") {
		return count == some, nil
	}
	return readClauses(s)
}

// readClauses reads a text such as "In stock (19 available), ships today". It
// must open with a known clause, and no other may contradict that.
func readClauses(s string) (bool, error) {
	var value, decided bool
	for clause := range strings.FieldsFuncSeq(strings.ReplaceAll(s, " - ", "|"), isClauseEnd) {
		words, count := clauseWords(clause)
		says, known := readClause(words, count)
		switch {
		case count == none && (len(words) == 0 || len(words) == 1 && stockLabels[words[0]]):
		case !decided && known:
			value, decided = says, true
		case !decided:
			return false, errUnknownPhrase
		case len(words) == 0 && count == zero && strings.Contains(s, "(0)"):
			value = false
		case known && says != value, value && !known && len(words) > 0 && hedges[words[0]]:
			return false, ambiguous("the text says both yes and no; narrow the selector, or say what it means with `map:`")
		}
	}
	if !decided {
		return false, errUnknownPhrase
	}
	return value, nil
}

func isClauseEnd(r rune) bool { return strings.ContainsRune("()[].,;:!|•·。、", r) }

// A quantity is what a clause's digits say.
type quantity int

const (
	none quantity = iota
	zero
	some
)

func clauseWords(clause string) (words []string, count quantity) {
	if strings.ContainsAny(clause, "123456789") {
		count = some
	} else if strings.Contains(clause, "0") {
		count = zero
	}
	// Crosses and question marks change the meaning, so they stay, as words that nothing matches.
	return strings.FieldsFunc(clause, func(r rune) bool {
		return !isWordRune(r) && !strings.ContainsRune("?"+crosses, r) || unicode.Is(unicode.Variation_Selector, r)
	}), count
}

func readClause(words []string, count quantity) (value, known bool) {
	if value, known = stockPhrases[strings.Join(words, " ")]; !known {
		phrase := withoutFillers(words)
		value, known = stockPhrases[strings.Join(phrase, " ")]
		if len(phrase) == 0 && count != none && slices.ContainsFunc(words, func(word string) bool { return remainWords[word] }) {
			value, known = true, true
		}
	}
	return value && count != zero, known && (value || count == none) // "12 sold" is not "sold"
}

func withoutFillers(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return stockFillers[word] || remainWords[word] })
}

var answers = wordTable(map[bool]string{
	true:  "true t yes y 1 1.0 on ja wahr oui vrai sí si sì sim verdadero vero waar tak ano áno igen da да так evet kyllä ναι はい 是 예 네 نعم כן ✓ ✔ ✅",
	false: "false f no n 0 0.0 off nein falsch non faux não nao falso onwaar nee nej nei nie ne nem nu нет ні не hayır ei όχι いいえ 否 아니요 لا לא ✗ ✘ ❌",
})

// stockPhrases are in folded form: ß is ss, and a final ς is σ.
var stockPhrases = wordTable(map[bool]string{
	true: "instock instoreonly onlineonly limitedavailability " +
		"in_stock available available_now available_online in_stock_online back_in_stock low_stock low_in_stock limited_stock " +
		"limited_availability few_left last_one ready_to_ship on_hand in_store_only online_only stock_available few_in_stock " +
		"plenty_in_stock almost_gone almost_sold_out in_stock_and_ready_to_ship in_stock_for_delivery " +
		"ab_lager ab_lager_lieferbar wenige_verfügbar wenige_auf_lager stock_disponible hay_stock últimas_unidades_en_stock " +
		"ultimi_pezzi pronta_entrega finns_i_lager " +
		"auf_lager am_lager an_lager lagernd vorrätig lieferbar verfügbar erhältlich versandfertig " +
		"en_stock disponible disponibles stock_limité en_existencia en_existencias hay_existencias últimas_unidades " +
		"disponibile disponibili disponibilità_immediata in_magazzino em_estoque em_stock disponível disponíveis " +
		"op_voorraad voorradig leverbaar beschikbaar i_lager på_lager varastossa saatavilla " +
		"dostępny dostępna dostępne w_magazynie na_stanie skladem skladom na_skladě na_sklade raktáron készleten în_stoc in_stoc " +
		"в_наличии есть_в_наличии на_складе в_наявності є_в_наявності в_наличност наличен stokta stokta_var mevcut διαθέσιμο " +
		"在庫あり 在庫有り 有货 现货 有貨 現貨 有库存 재고_있음 재고있음 متوفر متاح موجود במלאי còn_hàng tersedia มีสินค้า",
	false: "outofstock soldout discontinued backorder preorder presale reserved madetoorder " +
		"out_of_stock out_stock oos not_in_stock no_stock sold_out sold unavailable not_available no_longer_available " +
		"no_longer_in_stock none_left back_order on_backorder backordered available_on_backorder pre_order " +
		"available_for_pre_order available_for_preorder coming_soon available_soon back_soon in_stock_soon made_to_order " +
		"no_stock_available out_of_stock_and_unavailable out_of_print notify_me_when_available email_when_available " +
		"email_me_when_available bald_verfügbar rupture rupture_temporaire plus_disponible plus_en_stock n_est_plus_disponible " +
		"bientôt_disponible sur_commande no_hay_stock non_più_disponibile fora_de_stock niet_meer_leverbaar tillfälligt_slut " +
		"brak нет_в_продаже 일시품절 暂时缺货 " +
		"ausverkauft vergriffen nicht_auf_lager nicht_lagernd nicht_vorrätig nicht_lieferbar nicht_verfügbar nicht_erhältlich " +
		"nicht_mehr_lieferbar nicht_mehr_verfügbar vorbestellen vorbestellbar " +
		"épuisé épuisée stock_épuisé rupture_de_stock en_rupture_de_stock en_rupture hors_stock indisponible non_disponible " +
		"pas_en_stock précommande agotado agotada sin_stock sin_existencias fuera_de_stock no_disponible " +
		"esaurito esaurita non_disponibile esgotado esgotada indisponível não_disponível fora_de_estoque sem_estoque sem_stock " +
		"uitverkocht niet_op_voorraad niet_leverbaar niet_beschikbaar slut_i_lager ej_i_lager slutsåld udsolgt utsolgt " +
		"ikke_på_lager loppuunmyyty ei_varastossa ei_saatavilla niedostępny niedostępna niedostępne brak_w_magazynie " +
		"brak_na_stanie brak_towaru wyprzedane vyprodáno vypredané není_skladem nedostupné elfogyott nincs_raktáron " +
		"nincs_készleten stoc_epuizat indisponibil нет_в_наличии нет_на_складе распродано под_заказ немає_в_наявності " +
		"изчерпан tükendi stokta_yok εξαντλήθηκε μη_διαθέσιμο 在庫なし 在庫切れ 売り切れ 品切れ 完売 缺货 无货 售罄 已售完 缺貨 " +
		"품절 재고_없음 غير_متوفر غير_متاح ناموجود אזל_מהמלאי hết_hàng stok_habis habis สินค้าหมด",
})

var (
	stockLabels = wordSet("availability stock status stock_status hurry sorry verfügbarkeit lagerbestand disponibilité " +
		"disponibilidad disponibilità disponibilidade beschikbaarheid dostępność наличие")

	// stockFillers leave a phrase's meaning as it is.
	stockFillers = wordSet("only just currently temporarily this item items product is unit units pcs pieces more than over last now very online " +
		"nur sofort derzeit zurzeit aktuell momentan leider artikel stück mehr als wieder exemplaire exemplaires derniers actuellement temporairement " +
		"produit article articles pièces il ne solo sólo unidades producto temporalmente pezzi attualmente prodotto apenas " +
		"subito produto direct ruim chwilowo tijdelijk stuks produkt szt ks st шт товар временно 点")

	// remainWords say, beside a count, that there are that many to be had.
	remainWords = wordSet("left remaining noch übrig reste restant restants quedan queda restam rimasti nog kvar осталось 残り 仅剩")

	// hedges, straight after a yes, take it back.
	hedges = wordSet("no not soon from nicht bald ab bientôt")
)
