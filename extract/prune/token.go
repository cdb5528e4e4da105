package prune

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// This file finds where tokens end, exactly as x/net/html's tokenizer does.
// Each function that returns an offset returns -1 if the page ends first.

// A token is the tag or text that the scan is at.
type token struct {
	start, nameEnd, end int
	tag                 *tag
	facts               facts
	selfClosing         bool
	slashInValue        bool // it ends in "/>", but the slash belongs to an unquoted value
}

const (
	spaceBytes   = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\f' | 1<<'\r'
	nameEnders   = spaceBytes | 1<<'/' | 1<<'>'
	keyEnders    = nameEnders | 1<<'='
	valueEnders  = spaceBytes | 1<<'>'
	everyByte    = 0x0101010101010101
	everyHighBit = 0x8080808080808080
)

// in reports whether c is in a set of bytes below 64.
func in(set uint64, c byte) bool { return c < 64 && set>>(c%64)&1 != 0 }

func isSpace(c byte) bool { return in(spaceBytes, c) }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func load(eight []byte) uint64 { return binary.LittleEndian.Uint64(eight) }

// bytesBelow tests eight bytes at once. The lowest bit of its result is in the first byte below limit.
func bytesBelow(eight uint64, limit byte) uint64 {
	return (eight - everyByte*uint64(limit)) &^ eight & everyHighBit
}

func skipSpaces(page []byte, i int) int {
	for i < len(page) && isSpace(page[i]) {
		i++
	}
	return i
}

func indexFrom(page []byte, i int, c byte) int {
	if n := bytes.IndexByte(page[i:], c); n >= 0 {
		return i + n
	}
	return -1
}

// after returns the offset past the next c.
func after(page []byte, i int, c byte) int {
	if i = indexFrom(page, i, c); i < 0 {
		return -1
	}
	return i + 1
}

// readTag reads into s.token the start or end tag whose name is at i.
func (s *scanner) readTag(i int) int {
	page, name := s.page, i
	var key uint64
	for ; i < len(page) && page[i]-'a' < 26; i++ { // nearly always the whole name
		key = key<<8 | uint64(page[i])
	}
	for ; i < len(page) && !in(nameEnders, page[i]); i++ {
		if page[i]-1 >= 0x7f { // the parser rewrites NUL, and folds the case of more than ASCII
			return -1
		}
		key = key<<8 | uint64(lower(page[i]))
	}
	t := &s.token
	t.tag = s.plan.tags.find(key, page[name:i])
	t.nameEnd, t.facts, t.selfClosing, t.slashInValue = i, t.tag.facts, false, false
	if i < len(page) && page[i] == '>' {
		return i + 1
	}
	return s.readAttributes(i)
}

func (s *scanner) readAttributes(i int) int {
	page, attrs, t := s.page, &s.plan.attrs, &s.token
	for {
		for i < len(page) && in(spaceBytes|1<<'/', page[i]) {
			i++
		}
		if i >= len(page) {
			return -1
		}
		if page[i] == '>' {
			t.selfClosing = page[i-1] == '/'
			return i + 1
		}
		key := i
		for i++; i < len(page) && !in(keyEnders, page[i]); {
			i++
		}
		keyEnd, value, valueEnd := i, i, i
		if i = skipSpaces(page, i); i < len(page) && page[i] == '=' {
			if i = skipSpaces(page, i+1); i >= len(page) {
				return -1
			}
			if quote := page[i]; quote == '"' || quote == '\'' {
				value = i + 1
				if valueEnd = value + bytes.IndexByte(page[value:], quote); valueEnd < value {
					return -1
				}
				i = valueEnd + 1
			} else {
				for value = i; i < len(page) && !in(valueEnders, page[i]); {
					i++
				}
				valueEnd = i
				t.slashInValue = page[i-1] == '/' && i < len(page) && page[i] == '>'
			}
		}
		if attrs.sieve.passes(page[key], keyEnd-key) {
			t.facts |= attrs.factsOf(page[key:keyEnd], page[value:valueEnd])
		}
	}
}

// commentEnd returns the end of a comment whose text starts at start.
func commentEnd(page []byte, start int) int {
	for i := after(page, start, '>'); i >= 0; i = after(page, i, '>') {
		text := page[start : i-1]
		if len(text) == 0 || string(text) == "-" || bytes.HasSuffix(text, []byte("--")) || bytes.HasSuffix(text, []byte("--!")) {
			return i
		}
	}
	return -1
}

// nameAt reports whether a whole tag name, in any case, stands at i.
func nameAt(page []byte, i int, name string) bool {
	return i+len(name) < len(page) && isName(page[i:i+len(name)], name) && in(nameEnders, page[i+len(name)])
}

// rawTextEnd returns the offset of the end tag of an element that holds only text.
func rawTextEnd(page []byte, i int, name string) int {
	for {
		if i = after(page, i, '<'); i < 0 || i == len(page) {
			return -1
		}
		switch {
		case page[i] == '/' && nameAt(page, i+1, name):
			return i - 1
		case page[i] == '!' && name == "script" && bytes.HasPrefix(page[i:], []byte("!--")):
			i = escapedScriptEnd(page, i+1)
		}
	}
}

// escapedScriptEnd reads what follows "<!" in a script, where <script> hides
// the next </script>. It returns the offset at which the plain rules apply again.
func escapedScriptEnd(page []byte, i int) int {
	nested := false
	for ; i+2 < len(page); i++ {
		switch {
		case page[i] == '-' && page[i+1] == '-' && page[i+2] == '>':
			return i
		case page[i] != '<':
		case page[i+1] == '/' && nameAt(page, i+2, "script"):
			if !nested {
				return i
			}
			nested = false
		case nameAt(page, i+1, "script"):
			nested = true
		case !nested && page[i+1] != '/' && !isLetter(page[i+1]):
			return i + 1 // x/net/html leaves the escaped state here, unlike the standard
		}
	}
	return len(page)
}

// attributesOf returns a start tag's attributes, sorted, as the parser sees
// them. It is slow, and serves the few rules that depend on their values.
func attributesOf(startTag []byte) []html.Attribute {
	z := html.NewTokenizer(bytes.NewReader(startTag))
	z.Next()
	attrs := z.Token().Attr
	slices.SortFunc(attrs, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
	return attrs
}
