package prune

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Past these limits the scan gives up, and leaves the page to the parser's own.
const (
	maxDepth       = 500
	maxFormats     = 100
	maxNodes       = 1 << 20
	maxPooledNodes = 1 << 17
)

// A node is a stretch of the page. Nodes are listed in the page's order, each
// followed by those inside it. Node 0 is the html element, and the whole page.
type node struct {
	start, end  int32
	open, close int32 // of an element: where its start tag ends, and where its end tag starts; either may be empty
	parent      int32
	next        int32 // the first node that is not inside it; 0 while it is open
	facts       facts
	kind        kind
	marks       marks
}

type kind uint8

const (
	textNode kind = iota
	commentNode
	tokenNode // a tag that makes no node, such as a stray end tag

	element
	silentElement // its text is no part of a label
	unsureElement // its text may be no part of a label
)

// A mode is the parser's insertion mode.
type mode uint8

const (
	inBody mode = iota
	inCell
	inCaption // up to here, text and most tags follow the rules of the body
	afterBody
	inTemplate
	inTable
	inSection
	inRow
	inColumnGroup
	initial // from here on, the body has not begun
	beforeHead
	inHead
	inHeadNoscript
	afterHead
)

// A state tells apart any two states of the parser that a page passes through.
type state struct {
	top     int32 // the innermost open element
	form    int32 // the form that is in force, or 0
	formats int32 // the version of the list of formatting elements
	mode    mode
}

// A scanner holds one page's nodes and the parser's state. It is reused.
type scanner struct {
	plan  *Plan
	page  []byte
	nodes []node

	state
	stack      []openElement
	formatList []format
	versions   int32
	body       int32
	headClosed bool

	doctype               []byte
	quirksKnown, inQuirks bool

	token  token
	before state // as the token found it
	placed bool  // the token belongs to some node
	failed bool
}

// scan lists the nodes of page, and reports whether it was sure of them all.
func (s *scanner) scan(page []byte) bool {
	*s = scanner{plan: s.plan, page: page, nodes: s.nodes[:0], stack: s.stack[:0], formatList: s.formatList[:0]}
	s.mode = initial
	s.imply("html")
	for i := 0; i < len(page); {
		if page[i] == '<' && startsMarkup(page, i) {
			i = s.markup(i)
		} else {
			i = s.text(i)
		}
		if i < 0 || s.failed || len(s.nodes) > maxNodes {
			return false
		}
	}
	s.token.start = len(page)
	s.popTo(0)
	return s.body != 0
}

// startsMarkup reports whether the "<" at i is more than text.
func startsMarkup(page []byte, i int) bool {
	if i+1 == len(page) {
		return false
	}
	c := page[i+1]
	return isLetter(c) || c == '/' || c == '!' || c == '?'
}

func (s *scanner) markup(start int) (end int) {
	page := s.page
	s.token.start, s.before, s.placed = start, s.state, false
	switch {
	case isLetter(page[start+1]):
		if s.token.end = s.readTag(start + 1); s.token.end >= 0 {
			s.startTag()
		}
	case page[start+1] == '/' && start+2 < len(page) && isLetter(page[start+2]):
		if s.token.end = s.readTag(start + 2); s.token.end >= 0 {
			s.endTag()
		}
	default:
		s.declaration()
	}
	if !s.placed {
		s.addLeaf(tokenNode, start, s.token.end, stays)
	}
	return s.token.end
}

// declaration reads a comment, a doctype, or what passes for a comment.
func (s *scanner) declaration() {
	start, rest := s.token.start, s.page[s.token.start:]
	s.token.end = after(s.page, start+2, '>')
	switch {
	case bytes.HasPrefix(rest, []byte("<!--")):
		s.token.end = commentEnd(s.page, start+len("<!--"))
	case isName(rest[:min(len(rest), len("<!doctype"))], "<!doctype"):
		if s.mode == initial && s.token.end >= 0 {
			s.doctype, s.mode = s.page[start:s.token.end], beforeHead
		}
		s.failed = s.mode == afterBody // ignored, but what mode follows depends on more than is tracked
		return
	case s.current().traits&foreign != 0 && bytes.HasPrefix(rest, []byte("<![CDATA[")):
		s.cdata(rest)
		return
	}
	if s.mode != afterBody { // there, a comment goes elsewhere, and parts no text
		s.addLeaf(commentNode, start, s.token.end, 0)
		s.placed = true
	}
}

// cdata reads text in another notation. No label is worked out from it: its element is kept whole.
func (s *scanner) cdata(rest []byte) {
	length := bytes.Index(rest, []byte("]]>"))
	s.failed = length < 0 || s.current().traits&htmlHost != 0
	s.token.end = s.token.start + length + len("]]>")
	if s.nodes[s.top].kind != silentElement {
		s.nodes[s.top].marks |= wanted | whole
	}
}

func (s *scanner) text(start int) (end int) {
	page := s.page
	for end = start; ; {
		if end = indexFrom(page, end+1, '<'); end < 0 {
			end = len(page)
			break
		}
		if startsMarkup(page, end) {
			break
		}
	}
	var m marks
	if s.mode > inCaption || s.mustReopen() {
		s.token.start, s.before = start, s.state
		if s.current().traits&(foreign|htmlHost) != foreign {
			s.textEffects(page[start:end])
		}
		if s.state != s.before {
			m = stays
		}
	}
	s.addLeaf(textNode, start, end, m)
	return end
}

// textEffects opens and closes what text does.
func (s *scanner) textEffects(text []byte) {
	rest := text[skipSpaces(text, 0):]
	if len(rest) > 0 && rest[0] == '&' {
		rest = []byte(html.UnescapeString(string(rest)))
		rest = rest[skipSpaces(rest, 0):]
	}
	blank := len(rest) == 0
	if !blank && rest[0] == 0 { // dropped in some modes, and text in others
		s.failed = true
		return
	}
	switch {
	case blank && (s.mode >= inColumnGroup || s.mode >= inTable && s.current().holdsNoText()):
		return
	case s.mode >= initial:
		s.beginBody()
	case s.mode == afterBody && !blank:
		s.mode = inBody
	case s.mode == inColumnGroup:
		s.failed = true
	case s.mode >= inTable:
		s.fosterParent()
	}
	if name := s.current().atom; s.mustReopen() && (name == atom.Pre || name == atom.Listing) {
		s.failed = true // a first newline is no text there
	}
	s.reopenFormats()
}

// addNode adds a node to the innermost open element. Filling it in place is
// faster than appending a finished one.
func (s *scanner) addNode(k kind, start int, m marks) *node {
	s.nodes = append(s.nodes, node{})
	n := &s.nodes[len(s.nodes)-1]
	n.kind, n.start, n.parent, n.marks = k, int32(start), s.top, m
	return n
}

func (s *scanner) addLeaf(k kind, start, end int, m marks) {
	n := s.addNode(k, start, m)
	n.end, n.next = int32(end), int32(len(s.nodes))
}
