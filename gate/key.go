package gate

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
)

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
	return textForm(text)
}

func textForm(text string) uint64 {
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
