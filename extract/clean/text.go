package clean

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var errUndecodable = &refusal{ErrEncoding,
	"the text has characters that could not be decoded; name the source's encoding in the site file, as in `encoding: windows-1252`"}

// Text mends mojibake, collapses whitespace, drops control characters,
// zero-width spaces, soft hyphens and byte-order marks, and returns the result
// in NFC. The joiners and direction marks that scripts and emoji need are
// kept. Clean text is returned as it is, without allocating.
//
// Text that has lost characters is refused with [ErrEncoding].
func Text(s string) (string, error) {
	if isASCII(s) {
		return tidySpace(s), nil
	}
	s, whole := mend(s)
	if !whole || strings.Contains(s, "\ufffd") || !utf8.ValidString(s) {
		return "", errUndecodable
	}
	return toNFC(tidySpace(s)), nil
}

// Fold returns the form in which keys and phrases are compared: NFKC with
// letter case folded. It changes meaning (10² becomes 102), so never store it.
func Fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(s)))
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func toNFC(s string) string {
	for _, r := range s {
		// NFC changes nothing in Latin, Cyrillic and common punctuation without combining marks.
		stable := r < 0x300 || r >= 0x400 && r < 0x483 || r >= 0x2010 && r < 0x20d0
		if !stable {
			return norm.NFC.String(s)
		}
	}
	return s
}

// tidySpace trims s, makes each run of whitespace one space, and drops invisible characters.
func tidySpace(s string) string {
	s = strings.TrimSpace(s)
	at := firstUntidy(s)
	if at == len(s) {
		return s
	}
	if strings.Contains(s, "\x1b[") {
		s, at = colourCode.ReplaceAllString(s, ""), 0
	}
	var out strings.Builder
	out.Grow(len(s))
	done := strings.TrimSuffix(s[:at], " ")
	out.WriteString(done)
	gap := false
	for _, r := range s[len(done):] {
		switch {
		case unicode.IsSpace(r):
			gap = out.Len() > 0
		case isInvisible(r):
		default:
			if gap {
				out.WriteByte(' ')
				gap = false
			}
			out.WriteRune(r)
		}
	}
	return out.String()
}

// colourCode is a terminal's, as in text that was piped from another program.
var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

// firstUntidy returns the offset of the first character that tidySpace changes, or len(s).
func firstUntidy(s string) int {
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c > ' ' && c < 0x7f:
		case c == ' ':
			if i > 0 && s[i-1] == ' ' {
				return i
			}
		default:
			r, size := utf8.DecodeRuneInString(s[i:])
			if isInvisible(r) || (r <= 0xa0 || r >= 0x1680 && r <= 0x3000) && unicode.IsSpace(r) {
				return i
			}
			i += size - 1
		}
	}
	return len(s)
}

func isInvisible(r rune) bool {
	return r < ' ' || r >= 0x7f && r < 0xa0 || r == '\u00ad' || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}
