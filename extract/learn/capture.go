package learn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gatecrawl/gatecrawl/extract"
)

// maxAround bounds the text on either side of a value that a capture may cut off.
const maxAround = 80

// inside gives the spots that hold one item of a value among other text, each with the capture that leaves only it.
func (f *finder) inside(r Region, v *extract.Value, item string) []spot {
	if f.field.Type == extract.HTML || f.field.Type == extract.Bool {
		return nil
	}
	text := item
	if !f.textual() && v.Raw != "" {
		text = v.Raw
	}
	found := findInside(r, text)
	if f.field.Type == extract.Price {
		found = slices.Concat(found, f.findNumber(r, item, symbolFirst), f.findNumber(r, item, symbolLast))
	} else if f.numeric() {
		found = append(found, f.findNumber(r, item, plainNumber)...)
	}
	if len(found) == 0 && (f.field.Attr == "class" || f.textual() && f.field.Source == extract.Source{}) {
		return f.findClass(r, item)
	}
	return found
}

// reads reports whether the field would read item from a part of a spot's text.
func (f *finder) reads(p *Page, s spot, part, item string) bool {
	s.text, s.key, s.own = part, textKey(part), 1
	return slices.Contains(f.readings(p, s), f.canonical(item))
}

var (
	plainNumber = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
	symbolFirst = regexp.MustCompile(`[A-Z]*\p{Sc} ?[\d.,']*\d`)
	symbolLast  = regexp.MustCompile(`\d(?:[\d.,']| \d{3})* ?\p{Sc}`)
	wordBefore  = regexp.MustCompile(`(\pL+:?|\()\s*$`)
	wordAfter   = regexp.MustCompile(`^\s*(\pL+|/)`)
)

// findNumber gives the spots that have a number in a phrase, as "Rated 4.5 out of 5" does.
func (f *finder) findNumber(r Region, item string, token *regexp.Regexp) []spot {
	lead := strings.TrimLeft(item, "-")[:1]
	var found []spot
	for _, s := range r.spots() {
		if len(s.text) > maxAround || !s.inWords() || !strings.Contains(s.text, lead) {
			continue
		}
		for _, at := range token.FindAllStringIndex(s.text, -1) {
			before, number, after := s.text[:at[0]], s.text[at[0]:at[1]], s.text[at[1]:]
			if number == s.text || splitsWord(before, number) || splitsWord(number, after) || !f.reads(r.page, s, number, item) {
				continue
			}
			group := "(" + token.String() + ")"
			if word := wordBefore.FindStringSubmatch(before); word != nil {
				s.capture = regexp.QuoteMeta(word[1]) + `\s*` + group
			} else if word := wordAfter.FindStringSubmatch(after); word != nil {
				s.capture = group + `\s*` + regexp.QuoteMeta(word[1])
			} else {
				s.capture = group
			}
			found = append(found, s)
		}
	}
	return found
}

// findClass gives the elements that have a value as a class after their own, as in "star-rating Three".
func (f *finder) findClass(r Region, item string) []spot {
	var found []spot
	for n := range r.node.Descendants() {
		s := spot{node: n, attr: "class", text: attr(n, "class")}
		classes := strings.Fields(s.text)
		if last := len(classes) - 1; last > 0 && f.reads(r.page, s, classes[last], item) {
			s.capture = regexp.QuoteMeta(classes[last-1]) + `\s+(\S+)`
			found = append(found, s)
		}
	}
	return found
}

// inWords reports whether a spot holds text for people, in which a value may have words around it.
func (s spot) inWords() bool {
	return s.attr == "" || s.attr == "content" || s.attr == "title" || s.attr == "aria-label"
}

// findInside gives the spots whose text is item with a few words around it,
// each with a capture that leaves those out.
func findInside(r Region, item string) []spot {
	var found []spot
	for _, s := range r.spots() {
		if len(s.text) <= len(item) || len(s.text) > len(item)+2*maxAround || !s.inWords() {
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
