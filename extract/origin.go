package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

const maxLabel = 40 // characters

// describe says where a match sat. It reads only what a pruned page keeps: the
// match, its ancestors' tags and the sibling before it.
func (s *source) describe(n *html.Node, count int) Origin {
	origin := Origin{Matches: count}
	if n == nil {
		return origin
	}
	if s.shallow {
		origin.Struck = inStruck(n)
	} else {
		origin.Struck, origin.Inner = struck(n), elementsIn(n)
	}
	if s.Structured == "" { // its property names it, and pruning keeps no label for it
		origin.Label = label(n)
	}
	if n.Type == html.TextNode {
		n = n.Parent
	}
	var buffer [256]byte
	own := appendOutline(buffer[:0], n)
	both := string(appendOutline(own, n.Parent))
	origin.Element, origin.Parent = both[:len(own)], both[len(own):]
	for ; n != nil && !origin.Hidden; n = n.Parent {
		origin.Hidden = hidden(n)
	}
	return origin
}

func elementsIn(n *html.Node) (count int) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.ElementNode {
			count += 1 + elementsIn(child)
		}
	}
	return count
}

// appendOutline writes an element as in span#now.price[itemprop=price].
func appendOutline(dst []byte, n *html.Node) []byte {
	if n == nil || n.Type != html.ElementNode {
		return dst
	}
	var id, classes, itemprop, testID string
	for i := range n.Attr {
		switch a := &n.Attr[i]; a.Key {
		case "id":
			id = a.Val
		case "class":
			classes = a.Val
		case "itemprop":
			itemprop = a.Val
		case "data-testid":
			testID = a.Val
		}
	}
	dst = append(dst, n.Data...)
	if id != "" {
		dst = append(append(dst, '#'), id...)
	}
	for class := range strings.FieldsSeq(classes) {
		dst = append(append(dst, '.'), class...)
	}
	if itemprop != "" {
		dst = append(append(append(dst, "[itemprop="...), itemprop...), ']')
	}
	if testID != "" {
		dst = append(append(append(dst, "[data-testid="...), testID...), ']')
	}
	return dst
}

func label(n *html.Node) string {
	before := n.PrevSibling
	for before != nil && (before.Type == html.CommentNode || before.Type == html.TextNode && strings.Trim(before.Data, " \t\r\n\f") == "") {
		before = before.PrevSibling
	}
	if before == nil || before.Type == html.DoctypeNode || isCode(before) || spare(before, maxLabel) < 0 {
		return ""
	}
	text, err := clean.Text(clean.NodeText(before))
	if err != nil || utf8.RuneCountInString(text) > maxLabel {
		return ""
	}
	return text
}

// spare takes the visible characters in n from limit, and stops below zero, so
// that a long text is not read just to learn that it is no label.
func spare(n *html.Node, limit int) int {
	if n.Type == html.TextNode {
		for _, r := range n.Data {
			if r > ' ' && (r < utf8.RuneSelf || unicode.IsLetter(r)) {
				if limit--; limit < 0 {
					break
				}
			}
		}
	}
	for child := n.FirstChild; child != nil && limit >= 0; child = child.NextSibling {
		if !isCode(child) {
			limit = spare(child, limit)
		}
	}
	return limit
}

func isCode(n *html.Node) bool { return n.DataAtom == atom.Script || n.DataAtom == atom.Style }

// struck reports whether n is in a struck-through element, or is only a wrapper around one.
func struck(n *html.Node) bool {
	for inner := onlyChild(n); inner != nil; inner = onlyChild(inner) {
		n = inner
	}
	return inStruck(n)
}

func inStruck(n *html.Node) bool {
	for ; n != nil; n = n.Parent {
		if clean.Struck(n) {
			return true
		}
	}
	return false
}

// onlyChild returns the one element that is all of n's content, or nil.
func onlyChild(n *html.Node) (only *html.Node) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.ElementNode && only == nil:
			only = child
		case child.Type == html.ElementNode, child.Type == html.TextNode && strings.TrimSpace(child.Data) != "":
			return nil
		}
	}
	return only
}

func hidden(n *html.Node) bool {
	for i := range n.Attr {
		switch a := &n.Attr[i]; a.Key {
		case "hidden":
			return true
		case "style":
			style := strings.ReplaceAll(strings.ToLower(a.Val), " ", "")
			if strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden") {
				return true
			}
		}
	}
	return false
}
