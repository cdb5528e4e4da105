package repair

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/gatecrawl/gatecrawl/internal/ruletext"
)

var errLayout = errors.New("it is laid out in a way that cannot be edited in place")

// A span is a range of bytes.
type span struct{ start, end int }

// A document is a site file's text, and where each of its values is in it.
type document struct {
	text    string
	root    ast.Node
	spans   map[*token.Token]span
	anchors map[string]ast.Node
	json    bool
}

const byteOrderMark = "\uFEFF"

func parseDocument(text string) (*document, error) {
	body := strings.TrimPrefix(text, byteOrderMark)
	tokens := lexer.Tokenize(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(body))
	d := &document{text: text, spans: map[*token.Token]span{}, anchors: map[string]ast.Node{}, json: json.Valid([]byte(body))}
	// The lexer's own positions are in a text with other line endings, and
	// drift after escapes, so each token is found again here.
	at := len(text) - len(body)
	for _, t := range tokens {
		start := len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsSpace))
		length, ok := tokenLength(text[start:], t)
		if !ok {
			return nil, errLayout
		}
		if length > 0 {
			at = start + length
			d.spans[t] = span{start, at}
		}
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, err
	}
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); !directive && doc.Body != nil {
			d.root = doc.Body
		}
	}
	for _, n := range ast.Filter(ast.AnchorType, d.root) {
		if anchor, ok := n.(*ast.AnchorNode); ok {
			d.anchors[anchor.Name.GetToken().Value] = anchor.Value
		}
	}
	return d, nil
}

// tokenLength measures the token with which text starts.
func tokenLength(text string, t *token.Token) (int, bool) {
	switch t.Type {
	case token.CommentType:
		return strings.IndexAny(text+"\n", "\r\n"), strings.HasPrefix(text, "#")
	case token.SingleQuoteType, token.DoubleQuoteType:
		for i := 1; i < len(text); i++ {
			switch {
			case text[0] == '"' && text[i] == '\\', text[0] == '\'' && strings.HasPrefix(text[i:], "''"):
				i++
			case text[i] == text[0]:
				return i + 1, true
			}
		}
		return 0, false
	}
	rest := text
	for word := range strings.FieldsSeq(t.Value) {
		var found bool
		if rest, found = strings.CutPrefix(strings.TrimLeftFunc(rest, unicode.IsSpace), word); !found {
			return 0, false
		}
	}
	return len(text) - len(rest), true
}

// resolve looks through anchors, aliases and tags to a value.
func (d *document) resolve(n ast.Node) ast.Node {
	for range len(d.anchors) + 3 {
		switch node := n.(type) {
		case *ast.AnchorNode:
			n = node.Value
		case *ast.TagNode:
			n = node.Value
		case *ast.AliasNode:
			n = d.anchors[node.Value.GetToken().Value]
		}
	}
	return n
}

func entries(n ast.Node) []*ast.MappingValueNode {
	switch n := n.(type) {
	case *ast.MappingNode:
		return n.Values
	case *ast.MappingValueNode:
		return []*ast.MappingValueNode{n}
	}
	return nil
}

// entry finds a key and the mapping that spells it out, which a merge may have brought in.
func (d *document) entry(n ast.Node, key string) (*ast.MappingValueNode, ast.Node) {
	var merged []ast.Node
	for _, e := range entries(n) {
		switch value := d.resolve(e.Value); {
		case !e.Key.IsMergeKey() && e.Key.GetToken().Value == key:
			return e, n
		case e.Key.IsMergeKey() && value != n:
			merged = append(merged, d.items(value)...)
		}
	}
	for _, source := range merged {
		if e, holder := d.entry(d.resolve(source), key); e != nil {
			return e, holder
		}
	}
	return nil, nil
}

// items gives a list's items. A lone value is a list of one, as in a site file.
func (d *document) items(n ast.Node) []ast.Node {
	if list, ok := n.(*ast.SequenceNode); ok {
		return list.Values
	}
	return []ast.Node{n}
}

// find gives the value at a path, or nil.
func (d *document) find(path []string) ast.Node {
	n := d.resolve(d.root)
	for _, step := range path {
		if e, _ := d.entry(n, step); e != nil {
			n = d.resolve(e.Value)
			continue
		}
		index, err := strconv.Atoi(step)
		if err != nil || index >= len(d.items(n)) {
			return nil
		}
		n = d.resolve(d.items(n)[index])
	}
	return n
}

// extent gives all the text of a value.
func (d *document) extent(n ast.Node) span {
	switch n := n.(type) {
	case *ast.MappingNode:
		if n.IsFlowStyle {
			return span{d.spans[n.Start].start, d.spans[n.End].end}
		}
		return span{d.extent(n.Values[0]).start, d.extent(n.Values[len(n.Values)-1]).end}
	case *ast.MappingValueNode:
		return span{d.extent(n.Key).start, max(d.spans[n.Start].end, d.extent(n.Value).end)}
	case *ast.SequenceNode:
		if n.IsFlowStyle {
			return span{d.spans[n.Start].start, d.spans[n.End].end}
		}
		return span{d.spans[n.Start].start, d.extent(n.Values[len(n.Values)-1]).end}
	case *ast.LiteralNode:
		return span{d.spans[n.Start].start, d.extent(n.Value).end}
	case *ast.AnchorNode:
		return span{d.spans[n.Start].start, d.extent(n.Value).end}
	case *ast.AliasNode:
		return span{d.spans[n.Start].start, d.extent(n.Value).end}
	case *ast.TagNode:
		return span{d.spans[n.Start].start, d.extent(n.Value).end}
	}
	return d.spans[n.GetToken()]
}

// styleOf gives the style in which a value is written.
func (d *document) styleOf(n ast.Node) ruletext.Style {
	switch kind := n.GetToken().Type; {
	case d.json:
		return ruletext.JSON
	case kind == token.SingleQuoteType:
		return ruletext.Single
	case kind == token.DoubleQuoteType:
		return ruletext.Double
	}
	return ruletext.Plain
}

func (d *document) lineStart(at int) int { return strings.LastIndexAny(d.text[:at], "\r\n") + 1 }

func (d *document) lineEnd(at int) int { return at + strings.IndexAny(d.text[at:]+"\n", "\r\n") }

// newline is the line ending that the file uses before a place.
func (d *document) newline(at int) string {
	switch before := d.text[:d.lineStart(at)]; {
	case strings.HasSuffix(before, "\r\n"):
		return "\r\n"
	case strings.HasSuffix(before, "\r"):
		return "\r"
	}
	return "\n"
}
