package gate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// What shops do in normal life, and the words that their markup uses for it.
// The words only ever decide between two readings of a change that a control
// or an earlier run has already shown.
var (
	saleWords = vocab.Of(`sale onsale special now ins discount discounted reduced promo deal clearance final current
		jetzt angebot aktion aktionspreis sonderpreis reduziert rabatt solde soldes promotion remise maintenant
		oferta rebajas ahora offerta sconto aanbieding actie`)
	listWords = vocab.Of("regular list listprice retail standard normal base")
	partWords = vocab.Of(`vat tax ex excl excluding net netto mwst ht tva iva btw from ab per each unit save saving savings
		member members club trade month monthly pay payments deposit used shipping delivery`)
	soldOutWords = vocab.Of("sold soldout out unavailable")
	stockStems   = []string{"stock", "avail", "invent", "sold", "status"}
)

func isOldPrice(m markup) bool {
	return m.Struck || vocab.NamesOldPrice(m.Element) || vocab.NamesOldPrice(m.Parent) && !saleWords.AnyIn(m.Element)
}

// isReduced reports whether a price shows signs of a sale that it does not
// show in its regular sight: words for one, or the regular amount before it.
func (s *sight) isReduced(regular *sight) bool {
	signs := func(s *sight) string { return s.Element + " " + s.Parent + " " + s.Label + " " + s.Raw }
	if isOldPrice(s.markup) {
		return false
	}
	usual := vocab.Of(signs(regular))
	return strings.Contains(digitsOf(s.Label), strings.TrimRight(digitsOf(regular.Text), "0")) ||
		slices.ContainsFunc(vocab.Words(signs(s)), func(word string) bool { return saleWords[word] && !usual[word] })
}

// isPromoted reports whether a price is in its regular element, which has only
// gained a class or a label, in whatever language, and none that names a part of it.
func (r *rule) isPromoted(s, regular *sight) bool {
	return r.is(extract.Price) && s.Matches == regular.Matches && s.Source == regular.Source && !isOldPrice(s.markup) &&
		hasClassesOf(s.Element, regular.Element) && hasClassesOf(s.Parent, regular.Parent) && (regular.Label == "" || regular.Label == s.Label) &&
		r.labelKey("", s.Raw) == r.labelKey("", regular.Raw) && !partWords.AnyIn(s.Element+" "+s.Parent+" "+s.Label)
}

func hasClassesOf(outline, other string) bool {
	parts := strings.Split(outline, ".")
	return !slices.ContainsFunc(strings.Split(other, "."), func(part string) bool { return !slices.Contains(parts, part) })
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}

// isSaleDetail reports whether the field is one that goes when a sale ends.
func (r *rule) isSaleDetail(before *sight) bool {
	text := r.name + " " + r.text + " " + before.Element + " " + before.Text
	return r.optional() && (r.is(extract.Price) || strings.Contains(before.Text+before.Raw, "%") ||
		saleWords.AnyIn(text) || vocab.NamesOldPrice(text))
}

// repriced reports whether a price is in both versions of a row, and differs.
func (k *kind) repriced(before, now *extract.Row) bool {
	for i := range k.table.Columns {
		a, b := &before.Values[i], &now.Values[i]
		if k.table.Columns[i].Type == extract.Price && !a.Null() && !b.Null() && !a.Same(b) {
			return true
		}
	}
	return false
}

func isStockName(name string) bool { return containsAny(strings.ToLower(name), stockStems) }

func stockColumns(table *extract.Table) []int {
	var columns []int
	for i := range table.Columns {
		if column := &table.Columns[i]; !column.List && (column.Type == extract.Bool || isStockName(column.Name)) {
			columns = append(columns, i)
		}
	}
	return columns
}

// readStock reads a text field as a stock line. Unless the field is named as
// one, a bare "No" answers another question, and a long text only mentions stock.
func readStock(name, text string) (inStock, ok bool) {
	const longestLine = 40
	if !isStockName(name) && (len(text) <= len("false") || len(text) > longestLine) {
		return false, false
	}
	inStock, err := clean.Bool(text)
	return inStock, err == nil
}

// noticeStock adds a text field of any name to the stock columns, if one of
// its first values is a stock line. Reading every value would cost too much.
func (k *kind) noticeStock(r *rule, v *extract.Value) {
	const sample = 8
	if r.sampled == sample || !r.is(extract.Text) || slices.Contains(k.stock, r.index) {
		return
	}
	r.sampled++
	if _, ok := readStock(r.name, v.Text); ok {
		k.stock = append(k.stock, r.index)
	}
}

// isFlag reports whether a value is a yes or a no, which any day may turn over.
func (r *rule) isFlag(before, now *sight) bool {
	isStock := func(s *sight) bool {
		_, ok := readStock(r.name, s.Text)
		return ok
	}
	return r.is(extract.Bool) || isStockName(r.name) || r.is(extract.Text) && isStock(before) && isStock(now)
}

// soldOut reports whether the row says that its item cannot be bought, which
// is reason enough for its price, and more, to be gone.
func (k *kind) soldOut(row *extract.Row) bool {
	return slices.ContainsFunc(k.stock, func(i int) bool { return k.saysSoldOut(row, i) })
}

func (k *kind) saysSoldOut(row *extract.Row, i int) bool {
	column, v := &k.table.Columns[i], &row.Values[i]
	switch {
	case v.State != extract.Found:
		return false
	case column.Type != extract.Bool:
		inStock, ok := readStock(column.Name, v.Text)
		return ok && !inStock
	case len(v.Raw) > len("false") && len(column.Map) == 0:
		return v.Text == "false" // a stock phrase, whatever the field is called
	case soldOutWords.AnyIn(column.Name):
		return v.Text == "true"
	}
	return v.Text == "false" && isStockName(column.Name)
}
