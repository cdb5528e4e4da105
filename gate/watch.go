package gate

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
)

// watch describes what each rule found on a page, and steps the streaks.
func (k *kind) watch(page *heldPage) {
	k.pages++
	reach := k.rules[0]
	if page.Outcome == Read {
		reach.note(presence, isFound, true)
		reach.provenTo = max(reach.provenTo, page.seq-overtaking)
	} else {
		reach.note(presence, isFailed+uint64(page.Outcome), true)
	}
	k.closePage(reach, page)

	allowedEmpty := k.table.MayBeEmpty && isEmptyPage(page.Page)
	var scratch extract.Value
	for _, r := range k.rules[1:] {
		values, found, gains := r.values(page.Page), false, 0
		for row := 0; row < values && !allowedEmpty; row++ {
			v := r.value(page.Page, row, &scratch)
			found = found || stateOf(v) == extract.Found
			seat := k.describe(r, page.Page, row, v)
			if r.sort == fieldRule && r.record.Trusted && k.recall(r, page.Page, row, seat) {
				gains++
			}
		}
		k.closePage(r, page)
		r.gains += gains
		if found {
			r.hasFound, r.provenTo = true, max(r.provenTo, page.seq-overtaking)
		} else if values > 0 {
			page.absent = append(page.absent, r)
		}
	}
}

// A seat is where a value sat. A trait is nil if its facet had no room for it.
type seat struct{ place, label *trait }

// describe notes one value's traits.
func (k *kind) describe(r *rule, p *Page, row int, v *extract.Value) seat {
	inStock := func() bool { return !r.perRow() || !k.soldOut(&p.Found.Rows[row]) }
	switch stateOf(v) {
	case extract.Missing:
		r.note(presence, isMissing, inStock())
		return seat{}
	case extract.Invalid:
		r.note(presence, isInvalid, inStock())
		return seat{}
	}
	r.note(presence, isFound, true)
	if r.sort == detailRule {
		return seat{}
	}
	plain := r.sort != fieldRule || v.Origin.Structured != extract.Differs && !v.Origin.Struck || inStock()
	s := seat{place: r.note(place, r.placeKey(&v.Origin), plain)}
	if s.place != nil && s.place.rows == 1 && !s.place.streak.open() && s.place.all() < 0.5 {
		s.place.discredited = r.numeric() && isOldPrice(markupOf(&v.Origin))
	}
	r.note(size, r.sizeKey(v), true)
	if r.sort == eachRule {
		return s
	}
	r.note(form, r.formKey(v), true)
	if r.sort == followRule {
		return s
	}
	s.label = r.note(label, r.labelKey(v.Origin.Label, v.Raw), true)
	if !r.is(extract.Bool) {
		r.note(recurrence, r.recent.see(digest(v), len(v.Text), r.is(extract.Text)), true)
	}
	if v.Origin.Structured != extract.NoStructured {
		r.note(structured, uint64(v.Origin.Structured), plain)
	}
	return s
}

// recall compares a field with its key's last version, and reports whether it is new there.
func (k *kind) recall(r *rule, p *Page, index int, seat seat) (gained bool) {
	if index >= len(p.Last) || p.Last[index] == nil {
		return false
	}
	row, lastRow := &p.Found.Rows[index], p.Last[index]
	if lastRow.URL != row.URL || len(lastRow.Values) != len(row.Values) {
		return false // another page with the same key may well show less
	}
	v, last := &row.Values[r.index], &lastRow.Values[r.index]
	switch {
	case last.Null():
		return v.State == extract.Found
	case v.Same(last): // as a default, too
		r.note(history, isKept, true)
		r.record.note(true)
		seat.count(true)
	case stateOf(v) != extract.Found:
		before := sightOf(last)
		if !k.soldOut(row) && (!k.repriced(lastRow, row) || !r.isSaleDetail(&before)) && !v.Volatile && !r.column.Volatile {
			r.note(history, isLost, true)
		}
	case !v.Volatile && r.column.Default == nil:
		before, now := sightOf(last), sightOf(v)
		r.record.note(false)
		seat.count(false)
		key := uint64(isKept)
		if !r.restless() && (r.unreasonable(&before, &now) != "" || seat.strange() && !r.isNews(&before, &now)) {
			key = isOdd
		}
		r.note(history, key, true)
	}
	return false
}

func (s seat) count(kept bool) {
	for _, t := range [...]*trait{s.place, s.label} {
		switch {
		case t == nil:
		case kept:
			t.kept++
		default:
			t.changed++
		}
	}
}

// strange reports whether values did not sit here in the released pages, and
// hardly any that sit here now are what they were.
func (s seat) strange() bool {
	for _, t := range [...]*trait{s.place, s.label} {
		if t != nil && !t.established() && 4*t.kept < t.changed && t.rule.facets[t.facet].orderly() {
			return true
		}
	}
	return false
}

// established reports whether vouched pages have had the trait.
func (t *trait) established() bool {
	return t != nil && t.settled > 0 && t.settled >= min(3, t.rule.facets[t.facet].total.settled/4)
}

// orderly reports whether a few traits describe nearly all values.
func (f *facet) orderly() bool {
	rare := f.find(isRare)
	return rare == nil || rare.settled <= 4+0.1*f.total.settled
}

const (
	fnvStart = 14695981039346656037
	fnvPrime = 1099511628211
)

// mixWords hashes text without its digits and punctuation, so that
// div#item-17 and div#item-18 are one place.
func mixWords(hash uint64, text string) uint64 {
	for i := range len(text) {
		if c := text[i]; c|0x20 >= 'a' && c|0x20 <= 'z' || c >= utf8.RuneSelf {
			hash = (hash ^ uint64(c|0x20)) * fnvPrime
		}
	}
	return hash * fnvPrime
}

func mix(hash uint64, n int) uint64 { return (hash ^ uint64(n)) * fnvPrime }

// traitKey keeps a hash clear of isRare, and small enough for any JSON reader.
func traitKey(hash uint64) uint64 { return hash>>32 | 1<<32 }

func (r *rule) placeKey(o *extract.Origin) uint64 {
	hash := mix(mixWords(mixWords(fnvStart, o.Element), o.Parent), o.Source)
	if len(o.Element) > 1 && o.Element[0] == 'h' {
		hash = mix(hash, int(o.Element[1])) // the digit of h1 does matter
	}
	if r.sort == fieldRule && !r.column.List {
		hash = mix(hash, min(o.Matches, 8))
	}
	if o.Struck {
		hash = mix(hash, 's')
	}
	if o.Hidden {
		hash = mix(hash, 'h')
	}
	return traitKey(mix(hash, 0))
}

// labelKey takes in the words around a number, since "$5 a month" is not "$5".
func (r *rule) labelKey(label, raw string) uint64 {
	hash := mixWords(fnvStart, label)
	if r.numeric() {
		hash = mixWords(hash, raw[:min(len(raw), 60)])
	}
	return traitKey(hash)
}

func (r *rule) formKey(v *extract.Value) uint64 {
	text := v.Text
	if len(v.Items) > 0 {
		text = v.Items[0]
	}
	switch {
	case r.sort == followRule || r.is(extract.URL):
		return traitKey(mix(fnvStart, urlForm(text)))
	case r.is(extract.Bool):
		return traitKey(mixWords(fnvStart, text))
	case r.is(extract.Price):
		return traitKey(mix(mixWords(fnvStart, v.Currency), strings.IndexByte(text, '.')>>31))
	case isNumeric(r.column.Type) || isTime(r.column.Type):
		return traitKey(fnvStart)
	}
	return traitKey(mix(mix(fnvStart, int(classOf(text))), len(text)-len(trimEllipsis(text))))
}

// urlForm tells a link to an item from one to a search or a section.
func urlForm(url string) int {
	path, _, hasQuery := strings.Cut(url, "?")
	if hasQuery {
		return -strings.Count(path, "/")
	}
	return strings.Count(path, "/")
}

func (r *rule) sizeKey(v *extract.Value) uint64 {
	switch {
	case r.sort != fieldRule:
		return 1 + halfOctave(v.Origin.Matches)
	case r.column.List:
		return 1 + uint64(bits.Len(uint(len(v.Items))))
	case r.numeric():
		whole, _, _ := strings.Cut(v.Text, ".")
		return 1 + uint64(len(strings.TrimLeft(whole, "0")))
	}
	return 1 + halfOctave(len(v.Text))
}

// halfOctave numbers the ranges 8 to 11, 12 to 15, 16 to 23, 24 to 31, ...
func halfOctave(n int) uint64 {
	length := bits.Len(uint(n))
	if length < 2 {
		return uint64(length)
	}
	return uint64(2*length + n>>(length-2)&1)
}

// digest is the same for values that are the same as data.
func digest(v *extract.Value) uint64 {
	text := v.Text
	if !v.Literal && strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	hash := xxh3.HashString(text)
	for _, item := range v.Items {
		hash = xxh3.HashStringSeed(item, hash)
	}
	return mixWords(hash, v.Currency) >> 11
}

// recentValues is a small cache of a field's latest values.
type recentValues struct {
	tags       [64]byte
	last       uint64
	lastLength int
}

// see returns a value's trait in the recurrence facet.
func (c *recentValues) see(digest uint64, length int, isText bool) uint64 {
	slot, tag := digest>>8%uint64(len(c.tags)), byte(digest>>20)|1
	key := uint64(isFresh)
	switch {
	case digest == c.last:
		key = isRepeat
	case c.tags[slot] == tag:
		key = isFamiliar
	case isText && length == c.lastLength:
		key = isSameLength
	}
	c.tags[slot], c.last, c.lastLength = tag, digest, length
	return key
}
