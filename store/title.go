package store

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// longestTitle bounds the cost of a comparison. A longer text matches only one
// with the very same words.
const longestTitle = 1024

// A title is a text as near-duplicates compare it.
type title struct {
	words   string // folded, with one space for all that is not a letter or a digit
	numbers string // sorted; titles are compared only if these are equal
}

func newTitle(text string) title {
	text = clean.Fold(text)
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	})
	t := title{words: strings.Join(words, " ")}
	numbers := numbersIn(text)
	for _, word := range words {
		if len(word) <= len("xxxviii") && strings.Trim(word, "ivx") == "" { // Part II is not Part III
			numbers = append(numbers, word)
		}
	}
	slices.Sort(numbers)
	t.numbers = strings.Join(numbers, " ")
	if utf8.RuneCountInString(t.words) > longestTitle {
		sum := digestOf(sortWords(t.words) + t.numbers)
		t.words = hex.EncodeToString(sum[:])
		t.numbers = t.words
	}
	return t
}

// numbersIn returns the numbers of each word as one string. Words may be
// shuffled, but not what is inside one: 1.5 is not 5.1, and 2x4 is not 4x2.
func numbersIn(text string) []string {
	var all []string
	for word := range strings.FieldsSeq(text) {
		var numbers []byte
		inNumber := false
		for _, r := range word {
			switch {
			case unicode.IsNumber(r):
				if !inNumber && len(numbers) > 0 {
					numbers = append(numbers, '.')
				}
				numbers = utf8.AppendRune(numbers, r)
			case r == '+' && inNumber: // an S24+ is not an S24
				numbers = append(numbers, '+')
			}
			inNumber = unicode.IsNumber(r)
		}
		if len(numbers) > 0 {
			all = append(all, string(numbers))
		}
	}
	return all
}

func sortWords(words string) string {
	list := strings.Split(words, " ")
	slices.Sort(list)
	return strings.Join(list, " ")
}

// signatures returns a few hashes, of which two titles share one if they differ
// by at most a word. They are made from the five words with the least hashes,
// leaving out each in turn. A text with hardly any spaces has pairs of letters for words.
func signatures(words string) []uint64 {
	const sample = 5
	var parts []uint64
	if strings.Count(words, " ") >= 2 {
		for word := range strings.SplitSeq(words, " ") {
			parts = append(parts, xxh3.HashString(word))
		}
	} else {
		previous := ' '
		for _, r := range words + " " {
			parts = append(parts, xxh3.HashString(string(previous)+string(r)))
			previous = r
		}
	}
	slices.Sort(parts)
	parts = slices.Compact(parts)
	parts = parts[:min(len(parts), sample)]

	var all uint64
	for _, part := range parts {
		all += part
	}
	for i := range parts {
		parts[i] = all - parts[i]
	}
	if len(parts) < sample {
		parts = append(parts, all)
	}
	return parts
}
