package extract

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// An xpathExpr is a pool of one compiled expression, which keeps state while it
// is evaluated and so cannot be shared.
type xpathExpr struct{ pool sync.Pool }

func compileXPath(text string) (*xpathExpr, error) {
	if _, err := xpath.Compile(text); err != nil {
		return nil, fmt.Errorf("XPath %q: %w; check its brackets, quotes and function names", text, err)
	}
	if !balanced(text) { // the library ignores whatever follows a whole expression
		return nil, fmt.Errorf("XPath %q has a bracket too many; remove it", text)
	}
	return &xpathExpr{sync.Pool{New: func() any { return xpath.MustCompile(text) }}}, nil
}

func balanced(text string) bool {
	depth, quote := 0, rune(0)
	for _, r := range text {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		}
	}
	return depth == 0
}

// evaluate returns the nodes, or the one computed value, that the expression
// gives at root, which is also where "/" and "//" start.
func (x *xpathExpr) evaluate(root *html.Node, isXML bool) (found []match, err error) {
	defer func() { // the library panics on an argument of the wrong type
		if cause := recover(); cause != nil {
			found, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	expr := x.pool.Get().(*xpath.Expr)
	var start xpath.NodeNavigator = htmlquery.CreateXPathNavigator(root)
	if isXML {
		start = xmlNavigator{htmlquery.CreateXPathNavigator(root)}
	}
	switch result := expr.Evaluate(start).(type) {
	case *xpath.NodeIterator:
		found = selected(result)
	case string:
		if strings.TrimSpace(result) != "" {
			found = []match{{text: result, form: plainText}}
		}
	case float64:
		if !math.IsNaN(result) && !math.IsInf(result, 0) {
			// Fifteen digits hide what binary arithmetic adds to a decimal.
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(result, 'g', 15, 64), 64)
			found = []match{{text: strconv.FormatFloat(rounded, 'f', -1, 64), form: literal}}
		}
	case bool:
		found = []match{{text: strconv.FormatBool(result), form: literal}}
	}
	x.pool.Put(expr)
	return found, nil
}

func selected(nodes *xpath.NodeIterator) []match {
	var found []match
	for nodes.MoveNext() {
		at := nodes.Current()
		n := at.(interface{ Current() *html.Node }).Current()
		switch at.NodeType() {
		case xpath.AttributeNode:
			found = append(found, match{node: n, text: at.Value(), form: attributeForm(at.LocalName())})
		case xpath.CommentNode:
			found = append(found, match{node: n.Parent, text: n.Data, form: plainText})
		default:
			found = append(found, match{node: n})
		}
	}
	return found
}
