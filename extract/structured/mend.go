package structured

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
)

// MaxNesting is the deepest that JSON may nest.
const MaxNesting = 512

// TooDeep reports whether the JSON nests deeper than MaxNesting. It is to be
// asked before gjson.Valid, which recurses without a limit.
func TooDeep(text string) bool {
	if strings.Count(text, "[")+strings.Count(text, "{") <= MaxNesting {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > MaxNesting {
				return true
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return false
}

// Mend returns the JSON in a script as valid JSON, if it can. It mends what
// templates get wrong: line breaks, stray quotes and backslashes in strings,
// comments, trailing commas, and text around the value. Several values in a
// row become an array.
func Mend(text string) (string, bool) {
	text = strings.TrimSpace(text)
	if valid(text) {
		return text, true
	}
	if !strings.Contains(text, `"`) {
		text = html.UnescapeString(text)
	}
	if _, inner, ok := strings.Cut(text, "<![CDATA["); ok && !strings.Contains(text[:len(text)-len(inner)], "{") {
		text = inner
	}
	var values []string
	for {
		start := strings.IndexAny(text, "{[")
		if start < 0 || len(values) > 0 && strings.Trim(text[:start], ",; \t\r\n") != "" {
			break
		}
		var value string
		if value, text = mendValue(text[start:]); !valid(value) {
			break
		}
		values = append(values, value)
	}
	if len(values) > 1 {
		return "[" + strings.Join(values, ",") + "]", true
	}
	return strings.Join(values, ""), len(values) == 1
}

func valid(text string) bool { return !TooDeep(text) && gjson.Valid(text) }

// mendValue rewrites the object or array that text starts with.
func mendValue(text string) (value, rest string) {
	var out []byte
	depth := 0
	for text != "" {
		switch c := text[0]; {
		case c == '"':
			out, text = mendString(out, text[1:])
			continue
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
			continue
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
			continue
		case c == '{' || c == '[':
			depth++
			out = append(out, c)
		case c == '}' || c == ']' || c == ',':
			switch out[len(out)-1] {
			case ',':
				out = out[:len(out)-1]
			case ':': // the template had no value to put in
				out = append(out, "null"...)
			}
			out = append(out, c)
			if c != ',' {
				depth--
			}
		case c > ' ' || c == ' ' && out[len(out)-1]-'0' < 10: // "1 299" must not become a number
			out = append(out, c)
		}
		if text = text[1:]; depth == 0 {
			break
		}
	}
	return string(out), text
}

// mendString copies a string whose opening quote has been read.
func mendString(out []byte, text string) ([]byte, string) {
	out = append(out, '"')
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' && endsString(text[i+1:]):
			return append(out, '"'), text[i+1:]
		case c == '"':
			out = append(out, `\"`...)
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		case c != '\\':
			out = append(out, c)
		case i+1 < len(text) && strings.IndexByte(`"\/bfnrtu`, text[i+1]) >= 0:
			i++
			out = append(out, c, text[i])
		case strings.HasPrefix(text[i+1:], "'"):
		default:
			out = append(out, `\\`...)
		}
	}
	return out, ""
}

// endsString reports whether a quote that is followed by rest closes a string,
// unlike that of `24" monitor`. Before another line's quote it does: a comma is
// missing, and the two members must not be read as one.
func endsString(rest string) bool {
	const space = " \t\r\n"
	next := strings.TrimLeft(rest, space)
	if after, ok := strings.CutPrefix(next, ","); ok {
		after = strings.TrimLeft(after, space)
		return after == "" || strings.IndexByte(`"{[]},/-0123456789`, after[0]) >= 0 ||
			strings.HasPrefix(after, "null") || strings.HasPrefix(after, "true") || strings.HasPrefix(after, "false")
	}
	return next == "" || strings.IndexByte(":}]", next[0]) >= 0 || next[0] == '"' && len(next) < len(rest) ||
		strings.HasPrefix(next, "//") || strings.HasPrefix(next, "/*")
}
