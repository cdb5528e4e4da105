package repair

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/gatecrawl/gatecrawl/internal/ruletext"
)

// Each edit here changes one key of the rule at a path, and gives the file's
// new text, in which all else is as it was.

func (d *document) replace(s span, text string) string {
	return d.text[:s.start] + text + d.text[s.end:]
}

// setKey replaces the key old, and its value, by a pair.
func (d *document) setKey(path []string, old string, to ruletext.Pair) (string, error) {
	rule := d.find(path)
	if rule == nil {
		return "", errLayout
	}
	if entries(rule) == nil { // a bare selector
		return d.replace(d.extent(rule), d.styleOf(rule).Rule([]ruletext.Pair{to})), nil
	}
	e, _ := d.entry(rule, old)
	if e == nil {
		return "", errLayout
	}
	value := d.resolve(e.Value)
	text := d.replace(d.extent(value), d.styleOf(value).Value(to))
	if old == to.Key {
		return text, nil
	}
	if _, aliased := e.Value.(*ast.AliasNode); aliased {
		text = d.replace(d.extent(e.Value), d.styleOf(value).Value(to))
	}
	key := d.extent(e.Key)
	return text[:key.start] + d.styleOf(e.Key).Key(to.Key) + text[key.end:], nil
}

// addKey puts a key after the one named beside.
func (d *document) addKey(path []string, beside, key string, value func(ruletext.Style) string) (string, error) {
	rule := d.find(path)
	if rule == nil {
		return "", errLayout
	}
	style := ruletext.Plain
	if d.json {
		style = ruletext.JSON
	}
	entry := style.Key(key) + ": " + value(style)
	if entries(rule) == nil {
		return d.replace(d.extent(rule), "{"+style.Key("css")+": "+d.styleOf(rule).Quote(scalarText(rule))+", "+entry+"}"), nil
	}
	e, holder := d.entry(rule, beside)
	if e == nil {
		return "", errLayout
	}
	mapping, ok := holder.(*ast.MappingNode)
	return d.insertAfter(d.extent(e), ok && mapping.IsFlowStyle, "", entry), nil
}

func scalarText(n ast.Node) string {
	if block, ok := n.(*ast.LiteralNode); ok {
		return strings.TrimSuffix(block.Value.Value, "\n")
	}
	return n.GetToken().Value
}

// insertAfter adds a member to a collection after the one at s, laid out as that is.
func (d *document) insertAfter(s span, flow bool, dash, member string) string {
	indent := d.text[d.lineStart(s.start):s.start]
	switch {
	case !flow:
		if dash == "" {
			indent = strings.ReplaceAll(indent, "-", " ") // the first key of a list's item
		}
		end := d.lineEnd(s.end)
		return d.replace(span{end, end}, d.newline(s.start)+indent[:len(indent)-len(strings.TrimLeft(indent, " "))]+dash+member)
	case strings.TrimSpace(indent) == "":
		return d.replace(span{s.end, s.end}, ","+d.newline(s.start)+indent+member)
	}
	return d.replace(span{s.end, s.end}, ", "+member)
}

// addItem appends to the list at a path.
func (d *document) addItem(path []string, value func(ruletext.Style) string) (string, error) {
	n := d.find(path)
	if n == nil {
		return "", errLayout
	}
	items := d.items(n)
	last := d.extent(items[len(items)-1])
	item := value(d.styleOf(items[len(items)-1]))
	if list, ok := n.(*ast.SequenceNode); ok {
		return d.insertAfter(last, list.IsFlowStyle, "- ", item), nil
	}
	return d.replace(last, "["+d.text[last.start:last.end]+", "+item+"]"), nil
}

// removeKey deletes a key, but not the comments around it.
func (d *document) removeKey(path []string, key string) (string, error) {
	e, holder := d.entry(d.find(path), key)
	all := entries(holder)
	if len(all) < 2 {
		return "", errLayout
	}
	s, index := d.extent(e), slices.Index(all, e)
	if mapping, ok := holder.(*ast.MappingNode); ok && mapping.IsFlowStyle {
		if index == len(all)-1 {
			before := d.extent(all[index-1]).end
			if !strings.Contains(d.text[before:s.start], "#") {
				s.start = before
			}
			return d.replace(s, ""), nil
		}
		s.end += strings.Index(d.text[s.end:], ",") + 1
	}
	start, end := d.lineStart(s.start), d.lineEnd(s.end)
	rest := strings.TrimSpace(d.text[s.end:end])
	switch {
	case rest != "":
		s.end += strings.Index(d.text[s.end:], rest)
	case strings.TrimSpace(d.text[start:s.start]) == "":
		s = span{start - len(d.newline(s.start)), end}
	}
	return d.replace(s, ""), nil
}
