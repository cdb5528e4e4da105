package prune

import (
	"unicode"
	"unicode/utf8"
)

// A label is read after cleaning, which can shorten it. So text is weighed by
// what is sure to survive: a visible ASCII character counts in full, a letter
// beyond Latin a quarter (mending mojibake can make one of four), and the rest,
// character references included, nothing.
const (
	fullWeight = 4
	tooLong    = 40*fullWeight + 1
)

// keepLabel keeps the siblings before node i, back to one that is surely not blank.
func (s *scanner) keepLabel(i int32) {
	parent := s.nodes[i].parent
	inText, sure := false, false
	for i--; i > parent; i-- {
		for s.nodes[i].parent != parent {
			i = s.nodes[i].parent
		}
		switch n := &s.nodes[i]; {
		case n.kind == tokenNode: // the texts on either side of it are one
		case n.kind == textNode:
			weight, blank := s.weigh(n)
			if inText = inText || !blank; inText {
				n.marks |= stays
			}
			sure = sure || weight > 0
		case sure:
			return
		case n.kind >= element:
			n.marks |= stays
			s.keepText(i)
			return
		}
	}
}

// keepText keeps the text of an element, or enough to show that it is too long.
func (s *scanner) keepText(root int32) {
	if n := &s.nodes[root]; n.kind == silentElement || n.marks&(wanted|whole) == wanted|whole {
		return
	}
	var first, last, unsureUntil int32
	total := 0
	if s.nodes[root].kind == unsureElement {
		unsureUntil = s.nodes[root].next
	}
	for i := root + 1; i < s.nodes[root].next; i++ {
		n, found := &s.nodes[i], i
		switch {
		case n.kind == silentElement:
			i = n.next - 1
			continue
		case n.kind >= element && n.marks&(wanted|whole) == wanted|whole: // it may be tangled
			i = n.next - 1
		case n.kind == unsureElement:
			unsureUntil = max(unsureUntil, n.next)
			continue
		case n.kind != textNode:
			continue
		default:
			weight, blank := s.weigh(n)
			if blank {
				continue
			}
			if i >= unsureUntil {
				total += weight
			}
		}
		for up := found; up != root; up = s.nodes[up].parent {
			s.nodes[up].marks |= stays
		}
		if total >= tooLong {
			return
		}
		if last = found; first == 0 {
			first = found
		}
	}
	// The label may be short, and all between its words may part them.
	for i := first; i < last; i++ {
		if n := &s.nodes[i]; n.kind != commentNode {
			n.marks |= stays
			if n.kind == silentElement {
				i = n.next - 1
			}
		}
	}
}

// weigh returns the weight of a text node, and whether it is only spaces.
// If the text alone is too long for a label, it shortens the node.
func (s *scanner) weigh(n *node) (weight int, blank bool) {
	text := s.page[n.start:n.end]
	i := skipSpaces(text, 0)
	blank = i == len(text)
	for inReference := false; i < len(text) && weight < tooLong; {
		r, size := utf8.DecodeRune(text[i:])
		i += size
		switch {
		case r == '&':
			inReference = true
		case inReference && r < utf8.RuneSelf && (isLetter(byte(r)) || '0' <= r && r <= '9' || r == '#'):
		case inReference && r == ';':
			inReference = false
		case ' ' < r && r < 0x7f:
			weight, inReference = weight+fullWeight, false
		case r >= 0x370 && unicode.IsLetter(r):
			weight, inReference = weight+1, false
		default:
			inReference = false
		}
	}
	if weight >= tooLong {
		n.end = n.start + int32(i)
	}
	return weight, blank
}
