// Package vocab finds known words in class names, ids and labels, however
// those join theirs: price--old, price_old, oldPrice.
package vocab

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// A Set is some lower-case words.
type Set map[string]bool

// Of returns the words of text.
func Of(text string) Set {
	s := Set{}
	for word := range split(text) {
		s[word] = true
	}
	return s
}

// AnyIn reports whether text has one of the words.
func (s Set) AnyIn(text string) bool {
	for word := range split(text) {
		if s[word] {
			return true
		}
	}
	return false
}

// Words splits a name or a text into lower-case words: "offerPrice_old" is offer, price and old.
func Words(text string) []string { return slices.Collect(split(text)) }

func split(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, last := -1, rune(0)
		for i, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
			turns := unicode.IsLower(last) && unicode.IsUpper(r) || unicode.IsDigit(last) != unicode.IsDigit(r)
			if start >= 0 && (!inWord || turns) {
				if !yield(strings.ToLower(text[start:i])) {
					return
				}
				start = -1
			}
			if inWord && start < 0 {
				start = i
			}
			last = r
		}
		if start >= 0 {
			yield(strings.ToLower(text[start:]))
		}
	}
}

var (
	oldPrice = Of(`was old oldprice before original previous former compare lowest rrp msrp
		strike strikethrough struck crossed through
		uvp statt vorher altpreis streichpreis durchgestrichen ancien avant barre barré antes anterior tachado vecchio barrato oud oude`)

	// In English, alt is every other row of a table.
	alt, preis = Of("alt alter"), Of("preis")
)

// NamesOldPrice reports whether text marks a price as not the one to pay.
func NamesOldPrice(text string) bool {
	return oldPrice.AnyIn(text) || alt.AnyIn(text) && preis.AnyIn(text)
}
