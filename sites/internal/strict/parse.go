package strict

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// maxValues bounds a file with its aliases written out, so that a few lines
// cannot stand for billions of values. maxText does the same for their text.
const (
	maxValues = 500_000
	maxText   = 16 << 20
)

type nodeKind int

const (
	null nodeKind = iota
	scalar
	list
	mapping
)

// A node is a YAML value with its aliases and merges resolved.
type node struct {
	kind    nodeKind
	at      Position
	text    string // of a scalar, as written: 1.10 stays "1.10"
	plain   bool   // a scalar without quotes
	flow    bool   // written in [] or {}
	shared  bool   // reached through an alias
	items   []*node
	entries []entry

	values, bytes int // its size with aliases written out
}

type entry struct {
	key    string
	at     Position
	value  *node
	merged bool // it came through <<
}

// A Document is a parsed file.
type Document struct {
	file     string
	lines    []string
	root     *node
	anchors  map[string]*node
	problems []Problem
}

// Parse reads one YAML document. The Document is nil if the mistakes leave
// nothing to decode.
func Parse(file string, data []byte) (*Document, []Problem) {
	d := &Document{file: file, anchors: map[string]*node{}}
	tokens, ok := d.scan(data)
	if !ok {
		return nil, d.problems
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		d.syntaxError(err)
		return nil, d.problems
	}
	for _, doc := range parsed.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); directive || doc.Body == nil {
			continue
		}
		if d.root != nil {
			d.problem(d.position(doc.Body.GetToken()), "a second document starts here; remove the --- above, or give it a file of its own")
			return nil, d.problems
		}
		d.root = d.convert(doc.Body)
	}
	switch top := (Position{file, 1, 1}); {
	case d.root == nil:
		d.problem(top, "the file is empty")
	case d.root.tooLarge():
		d.problem(top, "the file is too large once its aliases are written out; use fewer aliases within aliases")
	default:
		return d, d.problems
	}
	return nil, d.problems
}

// Text returns the scalar under a top-level key, and where it is.
func (d *Document) Text(key string) (string, Position) {
	for _, e := range d.root.entries {
		if e.key == key {
			return e.value.text, e.value.at
		}
	}
	return "", Position{}
}

func (d *Document) problem(at Position, format string, args ...any) {
	d.problems = append(d.problems, Problem{at, fmt.Sprintf(format, args...)})
}

func (d *Document) position(t *token.Token) Position {
	if t == nil || t.Position == nil {
		return Position{d.file, 1, 1}
	}
	return Position{d.file, t.Position.Line, max(t.Position.Column, 1)}
}

func (n *node) tooLarge() bool { return n.values > maxValues || n.bytes > maxText }

func (n *node) grow(by *node) {
	n.values = min(n.values+by.values+1, maxValues+1)
	n.bytes = min(n.bytes+by.bytes+len(by.text), maxText+1)
}

func (d *Document) convert(from ast.Node) *node {
	if from == nil {
		return &node{}
	}
	n := &node{at: d.position(from.GetToken())}
	switch from := from.(type) {
	case *ast.NullNode:
		if t := from.GetToken(); t.Type == token.NullType {
			n.text = t.Value // spelt out, not left out
		}
	case *ast.MappingNode:
		n.flow = from.IsFlowStyle
		d.fillMapping(n, from.Values)
	case *ast.MappingValueNode:
		d.fillMapping(n, []*ast.MappingValueNode{from})
	case *ast.MappingKeyNode:
		return d.convert(from.Value)
	case *ast.SequenceNode:
		n.kind, n.flow = list, from.IsFlowStyle
		for _, value := range from.Values {
			item := d.convert(value)
			n.items = append(n.items, item)
			n.grow(item)
		}
	case *ast.AnchorNode:
		n = d.convert(from.Value)
		d.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if anchored := d.anchors[name]; anchored != nil {
			*n = *anchored
			n.shared = true
		} else {
			d.problem(n.at, "no anchor of this name comes before this alias; if it is text that starts with *, put it in quotes")
		}
	case *ast.TagNode:
		if from.Start.Value != "!!str" {
			d.problem(n.at, "YAML reads a value that starts with ! as a tag; put it in quotes")
		}
		n = d.convert(from.Value)
		n.plain = false
	case *ast.LiteralNode:
		n.kind, n.text = scalar, strings.TrimSuffix(from.Value.Value, "\n")
		if n.text == "" {
			d.problem(n.at, "no indented text follows this > or |; if the value starts with it, put the value in quotes")
		}
	default:
		t := from.GetToken()
		n.kind, n.text = scalar, t.Value
		if n.plain = t.Type != token.SingleQuoteType && t.Type != token.DoubleQuoteType; n.plain {
			d.plainScalar(n, t)
		}
	}
	return n
}

func (d *Document) fillMapping(n *node, pairs []*ast.MappingValueNode) {
	n.kind = mapping
	index := map[string]int{}
	for i, pair := range pairs {
		key, value := d.convert(pair.Key), d.convert(pair.Value)
		if i == 0 && !n.flow {
			n.at = key.at
		}
		if n.grow(value); n.tooLarge() {
			return
		}
		if pair.Key.IsMergeKey() {
			d.merge(n, index, value)
			continue
		}
		e := entry{key: key.text, at: key.at, value: value}
		switch at, seen := index[e.key]; {
		case !seen:
			index[e.key] = len(n.entries)
			n.entries = append(n.entries, e)
		case n.entries[at].merged:
			n.entries[at] = e
		default:
			d.problem(e.at, "%q is already given on line %d; keep one of them", e.key, n.entries[at].at.Line)
		}
	}
}

// merge adds the keys of a << value that the mapping does not have yet.
func (d *Document) merge(n *node, index map[string]int, value *node) {
	sources := []*node{value}
	if value.kind == list {
		sources = value.items
	}
	for _, source := range sources {
		if source.kind != mapping && source.kind != null {
			d.problem(source.at, "<< takes the alias of a mapping, as in <<: *common")
		}
		for _, e := range source.entries {
			if _, seen := index[e.key]; !seen {
				copied := *e.value
				copied.shared = true
				index[e.key] = len(n.entries)
				n.entries = append(n.entries, entry{e.key, e.at, &copied, true})
			}
		}
	}
}
