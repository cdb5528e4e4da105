package prune

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract/dom"
)

// facts has a bit for each tag name and attribute test in the selectors. The
// scan sets it on every element of which it may be true. Past 64, facts share
// bits, which only keeps more of the page.
type facts uint64

// factNumbers gives each fact its place. A tag name is a Test without an Attr.
type factNumbers map[dom.Test]int

// numberFacts numbers the facts that goals need, and enters them in p's tables.
func numberFacts(goals []goal, p *Plan) factNumbers {
	numbers := factNumbers{}
	var tags, tests []dom.Test
	for _, g := range goals {
		for _, step := range g.chain {
			if step.Tag != "" && len(tags) < maxOwnTags {
				tags = append(tags, dom.Test{Value: step.Tag})
			}
			tests = append(tests, step.Tests...)
		}
	}
	// Tags come first: most elements have a common one, so their bits are the worst to share.
	for _, test := range append(tags, tests...) {
		test = readable(test)
		if _, known := numbers[test]; known {
			continue
		}
		number := len(numbers)
		numbers[test] = number
		if test.Attr == "" {
			p.tags.add(test.Value).facts |= numbers.bit(test)
		} else {
			p.attrs.add(test, numbers.bit(test))
		}
	}
	p.tags.named("image").facts |= p.tags.named("img").facts // the parser renames it
	return numbers
}

// readable weakens a test to one that can be tried on a page's raw bytes.
func readable(test dom.Test) dom.Test {
	rewritten := strings.ContainsAny(test.Value, "&\r\n\x00\ufffd")
	foldsWidely := test.Op == dom.ContainsAnyCase && !isASCII([]byte(test.Value))
	if test.Attr != "" && (test.Op == dom.Absent || rewritten || foldsWidely) {
		return dom.Test{Attr: test.Attr}
	}
	return test
}

func (f factNumbers) bit(test dom.Test) facts {
	number, known := f[readable(test)]
	if !known {
		return 0
	}
	return 1 << min(number, 32+number%32)
}

// of returns the facts that an element must have, and must lack, to fit step.
func (f factNumbers) of(step dom.Step) (has, lacks facts) {
	has = f.bit(dom.Test{Value: step.Tag})
	for _, test := range step.Tests {
		if test.Op != dom.Absent {
			has |= f.bit(test)
		} else if len(f) <= 64 && foreignPrefix(test.Attr) == "" { // only then is the bit sure
			lacks |= f.bit(test)
		}
	}
	return has, lacks
}

// foreignPrefix returns the prefix that the parser takes off an attribute of this name in SVG.
func foreignPrefix(name string) string {
	switch name {
	case "actuate", "arcrole", "href", "role", "show", "title", "type":
		return "xlink:"
	case "lang", "space":
		return "xml:"
	case "xlink":
		return "xmlns:"
	}
	return ""
}

// A sieve turns most strings away by their first byte, in either case, and their length.
type sieve [32]uint32

func (s *sieve) add(text string) { s[text[0]%32] |= 1 << (len(text) % 32) }

func (s *sieve) passes(first byte, length int) bool { return s[first%32]&(1<<(uint(length)%32)) != 0 }

// An attrTable holds the attributes that the selectors test.
type attrTable struct {
	sieve sieve
	attrs []attrTests
}

type attrTests struct {
	name    string
	present facts
	values  []valueTest // other than HasWord
	words   []valueTest
	sieve   sieve // of the words
}

type valueTest struct {
	op    dom.Op
	value []byte
	fact  facts
}

func (t *attrTable) add(test dom.Test, fact facts) {
	i := slices.IndexFunc(t.attrs, func(a attrTests) bool { return a.name == test.Attr })
	if i < 0 {
		i = len(t.attrs)
		t.attrs = append(t.attrs, attrTests{name: test.Attr})
		t.sieve.add(test.Attr)
	}
	switch a := &t.attrs[i]; test.Op {
	case dom.Present:
		a.present |= fact
	case dom.HasWord:
		a.words = append(a.words, valueTest{test.Op, []byte(test.Value), fact})
		a.sieve.add(test.Value)
	default:
		a.values = append(a.values, valueTest{test.Op, []byte(test.Value), fact})
	}
	if prefix := foreignPrefix(test.Attr); prefix != "" {
		t.add(dom.Test{Attr: prefix + test.Attr, Op: test.Op, Value: test.Value}, fact)
	}
}

// factsOf returns the facts that an attribute may establish.
func (t *attrTable) factsOf(name, value []byte) facts {
	for i := range t.attrs {
		a := &t.attrs[i]
		if len(name) != len(a.name) || string(name) != a.name && !isName(name, a.name) {
			continue
		}
		if a.words == nil && a.values == nil {
			return a.present
		}
		if bytes.IndexByte(value, '&') >= 0 {
			return a.present | a.tryEscaped(value)
		}
		return a.present | a.try(value)
	}
	return 0
}

func (a *attrTests) try(value []byte) (found facts) {
	for i := range a.values {
		switch t := &a.values[i]; {
		case t.op == dom.Equals && bytes.Equal(value, t.value),
			t.op == dom.Contains && bytes.Contains(value, t.value),
			t.op == dom.ContainsAnyCase && (containsFold(value, t.value) || !isASCII(value)):
			found |= t.fact
		}
	}
	if a.words == nil {
		return found
	}
	for start := 0; start < len(value); {
		end := wordEnd(value, start)
		if a.sieve.passes(value[start], end-start) {
			for i := range a.words {
				if bytes.Equal(value[start:end], a.words[i].value) {
					found |= a.words[i].fact
				}
			}
		}
		start = end + 1
	}
	return found
}

// tryEscaped is try for a value with character references. Text and attributes
// differ on a reference without its semicolon, which leaves an "&" in the
// attribute: that can spoil no word or whole value that is tested, as those
// have none, but it can shift a substring.
func (a *attrTests) tryEscaped(value []byte) (found facts) {
	if bytes.Count(value, []byte("&")) == bytes.Count(value, []byte("&amp;")) && a.words != nil && a.values == nil {
		return a.try(value)
	}
	found = a.try([]byte(html.UnescapeString(string(value))))
	for _, t := range a.values {
		if t.op != dom.Equals {
			found |= t.fact
		}
	}
	return found
}

// wordEnd returns the offset of the first space in text from start on, or its length.
func wordEnd(text []byte, start int) int {
	i := start
	for ; i+8 <= cap(text) && i < len(text); i += 8 {
		if low := bytesBelow(load(text[i:i+8]), ' '+1); low != 0 {
			i += bits.TrailingZeros64(low) / 8
			break
		}
	}
	for i < len(text) && !isSpace(text[i]) {
		i++
	}
	return min(i, len(text))
}

func containsFold(text, part []byte) bool {
	for ; len(text) >= len(part); text = text[1:] {
		if lower(text[0]) == lower(part[0]) && bytes.EqualFold(text[:len(part)], part) {
			return true
		}
	}
	return false
}

func isASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf })
}
