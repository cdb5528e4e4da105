package clean

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// NodeText returns the text of a node. Blocks are parted by a space and inline
// elements are not; scripts, styles and templates inside it give nothing. The
// result has yet to go through [Text], and may share memory with the tree.
func NodeText(n *html.Node) string {
	if text, ok := onlyText(n); ok {
		return text
	}
	var w textWalker
	w.children(n)
	return string(w.text)
}

// PriceText is [NodeText] for a price. Struck-through parts are left out if
// the rest has a number, and cents that are set apart by markup alone, as in
// 19<sup>99</sup>, become superscript digits, which [Price] reads as cents.
func PriceText(n *html.Node) string {
	if text, ok := onlyText(n); ok {
		return text
	}
	w := textWalker{price: true, skipStruck: true}
	w.children(n)
	if w.skipped && !bytes.ContainsFunc(w.text, unicode.IsDigit) {
		w = textWalker{price: true}
		w.children(n)
	}
	return string(w.text)
}

// PriceMarkup is [Markup] for a price: it treats the tags as [PriceText] does.
func PriceMarkup(s string) string {
	if !mayHoldTag(s) || len(s) > maxPriceMarkup {
		return Markup(s)
	}
	root := &html.Node{Type: html.ElementNode, Data: "template", DataAtom: atom.Template}
	nodes, err := html.ParseFragment(strings.NewReader(s), root)
	if err != nil {
		return Markup(s)
	}
	for _, n := range nodes {
		root.AppendChild(n)
	}
	return PriceText(root)
}

// maxPriceMarkup bounds what PriceMarkup builds a tree for, as that takes more than linear time.
const maxPriceMarkup = 8 << 10

// Struck reports whether this one element is struck through, by its tag or its inline style.
func Struck(n *html.Node) bool {
	if n.Type != html.ElementNode {
		return false
	}
	if n.DataAtom == atom.S || n.DataAtom == atom.Del || n.DataAtom == atom.Strike {
		return true
	}
	return strings.Contains(strings.ToLower(attribute(n.Attr, "style")), "line-through")
}

func onlyText(n *html.Node) (string, bool) {
	if child := n.FirstChild; child != nil && child == n.LastChild {
		n = child
	}
	return n.Data, n.Type == html.TextNode
}

type textWalker struct {
	text []byte

	price      bool
	skipStruck bool
	skipped    bool // a struck part was left out
}

func (w *textWalker) children(parent *html.Node) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		switch {
		case n.Type == html.TextNode:
			w.text = append(w.text, n.Data...)
		case n.Type != html.ElementNode, isSilent(n.DataAtom):
		case n.Namespace == "svg" && (n.DataAtom == atom.Title || n.DataAtom == atom.Desc):
		case w.skipStruck && Struck(n):
			w.skipped = true
			w.space()
		default:
			w.element(n)
		}
	}
}

func (w *textWalker) element(n *html.Node) {
	block := isBlock(n.DataAtom)
	if block {
		w.space()
	}
	start := len(w.text)
	w.children(n)
	if w.price {
		w.raiseCents(n, start)
	}
	if block {
		w.space()
	}
}

func (w *textWalker) space() {
	if len(w.text) > 0 && w.text[len(w.text)-1] != ' ' {
		w.text = append(w.text, ' ')
	}
}

const superscriptDigits = "⁰¹²³⁴⁵⁶⁷⁸⁹"

// raiseCents rewrites the digits that open element n, whose text starts at
// start, if they follow other digits and the markup sets them apart.
func (w *textWalker) raiseCents(n *html.Node, start int) {
	before := bytes.TrimRightFunc(w.text[:start], unicode.IsSpace)
	own := bytes.TrimLeftFunc(w.text[start:], unicode.IsSpace)
	rest := bytes.TrimLeft(own, "0123456789")
	digits := own[:len(own)-len(rest)]
	if len(digits) == 0 || len(digits) > 3 || len(before) == 0 || !isDigit(before[len(before)-1]) {
		return
	}
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && isDigit(rest[1]) || bytes.HasPrefix(rest, []byte("%")) {
		w.text = slices.Insert(w.text, start, ' ') // a number of its own
		return
	}
	touching := len(before)+len(own) == len(w.text)
	if n.DataAtom != atom.Sup && (len(digits) != 2 || !touching && !namesCents(n)) {
		return
	}
	var raised []byte
	for _, digit := range digits {
		raised = append(raised, string([]rune(superscriptDigits)[digit-'0'])...)
	}
	raised = append(raised, rest...)
	w.text = append(w.text[:len(before)], raised...)
}

func namesCents(n *html.Node) bool {
	class := strings.ToLower(attribute(n.Attr, "class"))
	return n.DataAtom == atom.Small || strings.Contains(class, "cents") ||
		strings.Contains(class, "fraction") || strings.Contains(class, "decimal")
}
