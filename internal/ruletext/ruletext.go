// Package ruletext writes rules as a person would in a site file, in YAML or
// JSON. Whatever a text holds, it is read back as that text and nothing else.
package ruletext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A Style is how text is quoted.
type Style int

// The Styles. Each falls back to the next where it cannot hold a text.
const (
	Plain Style = iota
	Single
	Double // but single quotes for a text with double quotes or backslashes
	JSON
)

var plainText = regexp.MustCompile(`^(\pL|\.\pL)([\pL\pN_. >+/-]*[\pL\pN_])?$`)

// Quote writes text as a scalar that is safe in block and flow style.
func (s Style) Quote(text string) string {
	reserved := slices.Contains([]string{"null", "true", "false", "yes", "no", "on", "off", "y", "n", ".inf", ".nan"}, strings.ToLower(text))
	printable := !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
	escaped := strings.ContainsAny(text, `"\`)
	switch {
	case s == Plain && plainText.MatchString(text) && !reserved:
		return text
	case s != JSON && printable && (s == Single || escaped):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case !unicode.IsPrint(r) && r <= 0xFFFF:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// Key writes a mapping's key.
func (s Style) Key(name string) string {
	if s == JSON {
		return JSON.Quote(name)
	}
	return Plain.Quote(name)
}

// A Pair is one key of a rule.
type Pair struct {
	Key, Value string
	Literal    bool // true, or a number: not to be quoted
}

// Value writes a pair's value.
func (s Style) Value(p Pair) string {
	if p.Literal {
		return p.Value
	}
	return s.Quote(p.Value)
}

// Pairs gives the keys that a source sets.
func Pairs(s extract.Source) []Pair {
	flag := func(key string, set bool) Pair {
		if set {
			return Pair{key, "true", true}
		}
		return Pair{}
	}
	return slices.DeleteFunc([]Pair{
		{Key: "css", Value: s.CSS}, {Key: "xpath", Value: s.XPath}, {Key: "json", Value: s.JSON},
		{Key: "structured", Value: s.Structured}, flag("url", s.URL), flag("self", s.Self), {Key: "value", Value: s.Value},
		flag("page", s.Page), {Key: "attr", Value: s.Attr}, {Key: "capture", Value: s.Capture},
	}, func(p Pair) bool { return p.Value == "" })
}

// Rule writes pairs on one line: as a bare selector if that is all there is, else in braces.
func (s Style) Rule(pairs []Pair) string {
	if len(pairs) == 1 && pairs[0].Key == "css" {
		return s.Quote(pairs[0].Value)
	}
	entries := make([]string, len(pairs))
	for i, p := range pairs {
		style := s
		if s != JSON && p.Key == "attr" {
			style = Plain
		}
		entries[i] = s.Key(p.Key) + ": " + style.Value(p)
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
