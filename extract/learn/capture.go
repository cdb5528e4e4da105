package learn

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxAround bounds the text on either side of a value that a capture may cut off.
const maxAround = 80

// findInside gives the spots whose text is item with a few words around it,
// each with a capture that leaves those out.
func findInside(r Region, item string) []spot {
	var found []spot
	for _, s := range r.spots() {
		if len(s.text) <= len(item) || len(s.text) > len(item)+2*maxAround || s.attr != "" && s.attr != "content" && s.attr != "title" {
			continue
		}
		before, after, ok := strings.Cut(s.text, item)
		if !ok || splitsWord(before, item) || splitsWord(item, after) || len(before) > maxAround || len(after) > maxAround {
			continue
		}
		for _, start := range starts(strings.TrimSpace(before)) {
			for _, end := range ends(after, before != "") {
				s.capture = start + end
				found = append(found, s)
			}
		}
	}
	return found
}

func splitsWord(left, right string) bool {
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	inWord := func(r rune) bool {
		return unicode.IsDigit(r) || unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
	}
	return inWord(last) && inWord(first)
}

// starts gives the patterns for what comes before a value. They rely only on
// what sets a value apart, a label or a separator, as the rest may be other data.
func starts(before string) []string {
	if before == "" {
		return []string{"^"}
	}
	last, size := utf8.DecodeLastRuneInString(before)
	label := strings.TrimSpace(before[strings.LastIndexAny(before[:len(before)-size], "|,;")+1:])
	switch {
	case strings.ContainsRune("|·•–—(", last), strings.HasSuffix(before, " -"):
		return []string{strings.Replace(regexp.QuoteMeta(string(last)), "-", " - ", 1) + `\s*`}
	case strings.ContainsRune(":：#", last), len(strings.Fields(label)) <= 2 && !hasDigit(label):
		return []string{regexp.QuoteMeta(label) + `\s*`}
	}
	return nil
}

// ends gives the patterns for a value and what comes after it.
func ends(after string, labelled bool) []string {
	rest := strings.TrimSpace(after)
	if rest == "" {
		return []string{"(.+)"}
	}
	var patterns []string
	first, _ := utf8.DecodeRuneInString(rest)
	separated := strings.ContainsRune("|·•–—-([", first) && rest != after
	if (separated || labelled) && !hasDigit(rest) && len(rest) <= maxAround/2 {
		// "Kettle | The Shop": the whole ending, as a title may have a dash of its own.
		patterns = append(patterns, `(.+?)\s*`+regexp.QuoteMeta(rest)+"$")
	}
	switch {
	case separated:
		patterns = append(patterns, `(.+?)\s+`+regexp.QuoteMeta(string(first)))
	case first == ')' || first == ';':
		patterns = append(patterns, `(.+?)`+regexp.QuoteMeta(string(first)))
	}
	return patterns
}
