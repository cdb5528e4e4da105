package extract

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// An xpathExpr is a compiled XPath. The library evaluates it, but for two common
// forms on which it takes quadratic time over the rows of a listing.
type xpathExpr struct {
	pool *sync.Pool // an xpath.Expr keeps state while it is evaluated, so it cannot be shared

	union   []*xpathExpr // for a | b
	nearest *nearestSibling
	subject *xpathExpr // for string(path) and the like: the path, which says where the value sat
	most    int        // nodes that are wanted of an expression that is no union; 0 is all
}

// outwards matches a path that finds the nearest node first. From each row of a
// listing it would go on through all the other rows, so a field that takes one
// value stops after nearMatches, enough to pass over blank and struck ones.
var outwards = regexp.MustCompile(`^(\./|\.\./)*(following|preceding)-sibling::`)

const nearMatches = 16

// A nearestSibling is a path such as following-sibling::dd[@class][1]/a.
type nearestSibling struct {
	backwards  bool
	tag        string
	test, rest *xpathExpr // nil without predicates, and without further steps
}

var nearestSiblingPath = regexp.MustCompile(
	`^(?:\./)?(following|preceding)-sibling::([a-z][a-z0-9]*|\*)((?:\[(?:@|not\(|contains\(|starts-with\()[^][/]*\])*)\[1\]((?:/+[\w@*.:()-]+(?:\[[^][/]*\])*)*)$`)

var ofOnePath = regexp.MustCompile(`^(?:(?:string|normalize-space|number|translate|substring(?:-after|-before)?)\(\s*)+`)

func compileXPath(text string) (*xpathExpr, error) {
	if _, err := xpath.Compile(text); errors.As(err, new(runtime.Error)) {
		return nil, fmt.Errorf("XPath %q calls a function with too few arguments; add the missing one", text)
	} else if err != nil {
		return nil, fmt.Errorf("XPath %q: %w; check its brackets, quotes and function names", text, err)
	}
	parts, balanced := splitAt(text, "|")
	if !balanced { // the library ignores whatever follows a whole expression
		return nil, fmt.Errorf("XPath %q has a bracket too many; remove it", text)
	}
	x := pooled(text)
	if _, _, err := x.run(&html.Node{Type: html.DocumentNode}, false); err != nil {
		return nil, fmt.Errorf("XPath %q: %w; check its functions' arguments", text, err)
	}
	if m := nearestSiblingPath.FindStringSubmatch(text); m != nil && !strings.Contains(m[3], "position(") && !strings.Contains(m[3], "last(") {
		x.nearest = &nearestSibling{backwards: m[1] == "preceding", tag: m[2]}
		if m[3] != "" {
			x.nearest.test = pooled("self::*" + m[3])
		}
		if m[4] != "" {
			x.nearest.rest = pooled("." + m[4])
		}
	}
	if functions := ofOnePath.FindString(text); functions != "" {
		if x.subject, _ = compileXPath(firstArgument(text[len(functions):])); x.subject != nil {
			x.subject.most = 1
		}
	}
	if len(parts) > 1 {
		for _, part := range parts {
			side, err := compileXPath(strings.TrimSpace(part))
			if err != nil {
				return nil, err
			}
			if _, isNodes, _ := side.run(&html.Node{Type: html.DocumentNode}, false); !isNodes {
				return pooled(text), nil // the union is an operand, as in a | b = 1
			}
			x.union = append(x.union, side)
		}
	}
	return x, nil
}

func pooled(text string) *xpathExpr {
	text = countAmongSiblings(text)
	return &xpathExpr{pool: &sync.Pool{New: func() any { return xpath.MustCompile(text) }}}
}

func firstArgument(arguments string) string {
	parts, _ := splitAt(arguments, ",)")
	return parts[0]
}

// splitAt cuts an expression at each separator outside brackets and quotes.
func splitAt(text, separators string) (parts []string, balanced bool) {
	depth, start, quote := 0, 0, rune(0)
	for i, r := range text {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case depth == 0 && strings.ContainsRune(separators, r):
			parts, start = append(parts, text[start:i]), i+1
		case r == '"' || r == '\'':
			quote = r
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		}
	}
	return append(parts, text[start:]), depth == 0
}

// evaluate returns the nodes, or the one computed value, that the expression
// gives at root, which is also where "/" and "//" start.
func (x *xpathExpr) evaluate(root *html.Node, isXML bool) (found []match, err error) {
	switch {
	case x.nearest != nil && !isXML:
		return x.nearest.evaluate(root)
	case x.union == nil:
		found, _, err = x.run(root, isXML)
	}
	if x.subject != nil && len(found) == 1 && found[0].node == nil {
		if read, _ := x.subject.evaluate(root, isXML); len(read) > 0 {
			found[0].node = read[0].node
		}
	}
	for _, side := range x.union {
		more, err := side.evaluate(root, isXML)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return inDocumentOrder(found, root), err
}

func (s *nearestSibling) evaluate(n *html.Node) ([]match, error) {
	for {
		if s.backwards {
			n = n.PrevSibling
		} else {
			n = n.NextSibling
		}
		if n == nil {
			return nil, nil
		}
		if n.Type != html.ElementNode || n.Data != s.tag && s.tag != "*" {
			continue
		}
		if s.test != nil {
			passed, err := s.test.evaluate(n, false)
			if err != nil {
				return nil, err
			}
			if len(passed) == 0 {
				continue
			}
		}
		if s.rest == nil {
			return []match{{node: n}}, nil
		}
		return s.rest.evaluate(n, false)
	}
}

// inDocumentOrder sorts the matches and drops repeats, which the library leaves
// to its caller. Those outside root come last, in the order found.
func inDocumentOrder(found []match, root *html.Node) []match {
	if len(found) < 2 {
		return found
	}
	seen := make(map[match]bool, len(found))
	position := make(map[*html.Node]int, len(found))
	found = slices.DeleteFunc(found, func(m match) bool {
		repeat := seen[m]
		seen[m], position[m.node] = true, math.MaxInt
		return repeat
	})
	count := 0
	if _, ok := position[root]; ok {
		position[root], count = 0, 1
	}
	for n := range root.Descendants() {
		if _, ok := position[n]; ok {
			position[n] = count
			if count++; count == len(position) {
				break
			}
		}
	}
	slices.SortStableFunc(found, func(a, b match) int { return position[a.node] - position[b.node] })
	return found
}

func (x *xpathExpr) run(root *html.Node, isXML bool) (found []match, isNodes bool, err error) {
	defer func() { // the library panics on an argument of the wrong type
		if cause := recover(); cause != nil {
			found, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	expr := x.pool.Get().(*xpath.Expr)
	navigator := htmlquery.CreateXPathNavigator(root)
	var start xpath.NodeNavigator = navigator
	if isXML {
		start = xmlNavigator{navigator}
	}
	switch result := expr.Evaluate(start).(type) {
	case *xpath.NodeIterator:
		found, isNodes = selected(result, x.most), true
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
	return found, isNodes, nil
}

func selected(nodes *xpath.NodeIterator, most int) []match {
	var found []match
	for (most == 0 || len(found) < most) && nodes.MoveNext() {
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
