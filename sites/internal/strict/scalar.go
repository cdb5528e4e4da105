package strict

import (
	"encoding"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (d *decoder) scalar(s slot, shape Shape) {
	name, text := s.key.Name, s.node.text
	switch {
	case s.node.kind != scalar && s.key.JSON:
		s.to.SetString(string(appendJSON(nil, s.node)))
		return
	case s.node.kind != scalar && s.node.flow && shape == Text:
		d.fail(s, "%s takes one value; if that starts with [ or {, put it in quotes", name)
		return
	case s.node.kind != scalar && shape == Bool:
		d.fail(s, "%s is true or false, and takes no list or keys of its own", name)
		return
	case s.node.kind != scalar:
		d.fail(s, "%s takes one value; check the indentation of the lines under it", name)
		return
	case s.node.plain && strings.IndexAny(text, "“”‘’„") == 0:
		d.fail(s, `%s starts with a curly quote; use straight quotes: " or '`, name)
		return
	}
	switch shape {
	case Custom:
		if err := s.to.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
			d.fail(s, "%s: %v", name, err)
		}
	case Duration:
		d.duration(s)
	case Bool:
		on := slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(text))
		if !on && !slices.Contains([]string{"false", "no", "off"}, strings.ToLower(text)) {
			d.fail(s, "%s is true or false, not %q", name, text)
		}
		s.to.SetBool(on)
	case Int:
		n, err := strconv.ParseInt(strings.TrimSuffix(strings.ReplaceAll(text, "_", ""), ".0"), 10, s.to.Type().Bits())
		if err != nil {
			d.fail(s, "%s is a whole number in plain digits, not %q", name, text)
			return
		}
		s.to.SetInt(n)
	case Number:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			d.fail(s, "%s is a plain number such as 0.5, not %q", name, text)
			return
		}
		s.to.SetFloat(n)
	default:
		d.text(s)
	}
}

var quotedOrNoBreak = regexp.MustCompile(`"[^"]*"|'[^']*'|\x{a0}`)

func (d *decoder) text(s slot) {
	text := s.node.text
	if s.key.usesHash && s.node.plain {
		// `.product #price` would quietly select all of .product.
		if lost := d.lostToComment(s.node.at, text); lost != "" {
			d.fail(s, "%s is cut short before %s, because # starts a comment; put the whole value in quotes (or, for a comment, a space after #)", s.key.Name, lost)
		}
	}
	if s.key.Short {
		// To CSS a pasted no-break space is a letter, so the selector would match nothing.
		text = quotedOrNoBreak.ReplaceAllStringFunc(text, func(match string) string {
			if match == "\u00a0" {
				return " "
			}
			return match
		})
	}
	if len(s.key.Enum) > 0 && !slices.Contains(s.key.Enum, text) {
		i := slices.IndexFunc(s.key.Enum, func(allowed string) bool { return strings.EqualFold(allowed, text) })
		if i < 0 {
			d.fail(s, "%s cannot be %q; use one of %s", s.key.Name, text, strings.Join(s.key.Enum, ", "))
			return
		}
		text = s.key.Enum[i]
	}
	s.to.SetString(text)
}

func (d *decoder) duration(s slot) {
	text := strings.ReplaceAll(s.node.text, " ", "")
	length, err := time.ParseDuration(text)
	if err == nil {
		s.to.SetInt(int64(length))
	} else if _, err := strconv.ParseFloat(text, 64); err == nil {
		d.fail(s, "%s needs a unit: write %sms or %ss", s.key.Name, text, text)
	} else {
		d.fail(s, "%s is a length of time such as 500ms, 1.5s or 2m, not %q", s.key.Name, s.node.text)
	}
}

// jsonWord is what JSON leaves unquoted, and numberRange a bare {1..50}, which
// YAML takes for a mapping.
var (
	jsonWord    = regexp.MustCompile(`^(true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)$`)
	numberRange = regexp.MustCompile(`^\d+(\.\.\d+)+$`)
)

// appendJSON keeps the order of keys and the digits of numbers.
func appendJSON(dst []byte, n *node) []byte {
	switch {
	case n.kind == null:
		return append(dst, "null"...)
	case n.kind == scalar && n.plain && jsonWord.MatchString(n.text):
		return append(dst, n.text...)
	case n.kind == scalar:
		quoted, _ := json.Marshal(n.text) // a string always marshals
		return append(dst, quoted...)
	case n.kind == list:
		dst = append(dst, '[')
		for i, item := range n.items {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = appendJSON(dst, item)
		}
		return append(dst, ']')
	case len(n.entries) == 1 && n.entries[0].value.kind == null && numberRange.MatchString(n.entries[0].key):
		return append(dst, "{"+n.entries[0].key+"}"...)
	}
	dst = append(dst, '{')
	for i, e := range n.entries {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(appendJSON(dst, &node{kind: scalar, text: e.key}), ':')
		dst = appendJSON(dst, e.value)
	}
	return append(dst, '}')
}
