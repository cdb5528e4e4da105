package clean

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const maxTokens = 24

// A token is a number or a word of a date, in lower case.
type token struct {
	text   string
	value  int  // of a number
	number bool // it is digits
	mark   byte // the last punctuation between it and the token before, or 0
	spaced bool // a space comes directly before it
}

// tokenize splits a date. It fails on symbols that no date has, and on text that is too long for one.
func tokenize(tokens []token, s string) ([]token, bool) {
	s = strings.ToLower(plain(s))
	var next token
	for s != "" {
		size := skipDigits(s, 0)
		if next.number = size > 0; next.number {
			for i := range min(size, 18) {
				next.value = next.value*10 + int(s[i]-'0')
			}
			next.text = s[:size]
		} else {
			next.text, size = dateWord(s)
		}
		switch {
		case size > 18 && next.number, size > 0 && len(tokens) == maxTokens:
			return nil, false
		case size > 0:
			tokens, next, s = append(tokens, next), token{}, s[size:]
		case s[0] == ' ':
			next.spaced, s = true, s[1:]
		case strings.IndexByte(".,:/-+'()[]|@", s[0]) >= 0:
			next.mark, next.spaced, s = s[0], false, s[1:]
		case strings.HasPrefix(s, "·"), strings.HasPrefix(s, "•"):
			_, size = utf8.DecodeRuneInString(s)
			next.mark, s = '|', s[size:]
		default:
			return nil, false
		}
	}
	return tokens, true
}

// dateWord reads a word, or one of the phrases that act as one.
func dateWord(s string) (word string, size int) {
	word = firstWord(s)
	for _, phrase := range datePhrases[word] {
		if strings.HasPrefix(s, phrase) && firstWord(s[len(phrase):]) == "" {
			return phrase, len(phrase)
		}
	}
	return word, len(word)
}

// datePhrases are listed by their first word.
var datePhrases = map[string][]string{
	"a": {"a.m", "a. m", "a moment ago", "a few seconds ago"}, "moments": {"moments ago"}, "gerade": {"gerade eben"},
	"p": {"p.m", "p. m"}, "il": {"il y a"}, "from": {"from now"}, "just": {"just now"},
	"aujourd": {"aujourd'hui"}, "avant": {"avant-hier"}, "dentro": {"dentro de"},
}

func hasWord(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return !t.number })
}

// A cursor is the tokens that are still to be read.
type cursor []token

// peek returns the token i places on, or the zero token.
func (c cursor) peek(i int) token {
	if i < len(c) {
		return c[i]
	}
	return token{}
}

// joined reports whether the token is a number that follows mark with no space.
func (t token) joined(mark byte) bool { return t.number && t.mark == mark && !t.spaced }
