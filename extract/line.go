package extract

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// CurrencySuffix follows a price field's name in the name of its currency.
const CurrencySuffix = "_currency"

// A Line is one line of a dataset.
type Line struct {
	Row
	Run, Key string
}

// AppendLine appends the row to dst as a dataset line, with its newline.
func (t *Table) AppendLine(dst []byte, row *Row, run, key string) []byte {
	dst = appendValue(t.AppendFields(dst, row), &Value{Text: row.URL}, URL)
	dst = row.FetchedAt.UTC().AppendFormat(append(dst, `,"_fetched_at":"`...), time.RFC3339)
	dst = appendString(append(dst, `","_run":`...), run)
	dst = appendString(append(dst, `,"_key":`...), key)
	return append(dst, "}\n"...)
}

// AppendFields appends how every line with the row's values begins, up to the value of _url.
func (t *Table) AppendFields(dst []byte, row *Row) []byte {
	dst = append(dst, '{')
	for i := range t.Columns {
		column, value := &t.Columns[i], &row.Values[i]
		dst = append(appendString(dst, column.Name), ':')
		dst = append(appendValue(dst, value, column.Type), ',')
		if column.Type != Price {
			continue
		}
		dst = appendEscaped(append(dst, '"'), column.Name)
		dst = append(dst, CurrencySuffix+`":`...)
		if value.Null() || value.Currency == "" {
			dst = append(dst, "null,"...)
		} else {
			dst = append(appendString(dst, value.Currency), ',')
		}
	}
	return append(dst, `"_url":`...)
}

func appendValue(dst []byte, v *Value, t Type) []byte {
	switch {
	case v.Null():
		return append(dst, "null"...)
	case len(v.Items) == 0:
		return appendScalar(dst, v.Text, t)
	}
	dst = append(dst, '[')
	for _, item := range v.Items {
		dst = append(appendScalar(dst, item, t), ',')
	}
	dst[len(dst)-1] = ']'
	return dst
}

// appendScalar quotes text that is not of its type, as a value stored before
// its field was retyped may not be.
func appendScalar(dst []byte, text string, t Type) []byte {
	if (t == Int || t == Number) && isDecimal(text) || t == Bool && (text == "true" || text == "false") {
		return append(dst, text...)
	}
	return appendString(dst, text)
}

// isDecimal reports whether s is a JSON number without an exponent.
func isDecimal(s string) bool {
	whole, fraction, dotted := strings.Cut(strings.TrimPrefix(s, "-"), ".")
	return isDigits(whole) && (whole[0] != '0' || len(whole) == 1) && (!dotted || isDigits(fraction))
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

func appendString(dst []byte, s string) []byte {
	return append(appendEscaped(append(dst, '"'), s), '"')
}

// appendEscaped escapes only what JSON requires, and what some readers take
// for the end of a line.
func appendEscaped(dst []byte, s string) []byte {
	start := 0
	for i := 0; i < len(s); {
		if c := s[i]; c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if r >= utf8.RuneSelf && size > 1 && r != '\u0085' && r != '\u2028' && r != '\u2029' {
			i += size
			continue
		}
		dst = append(dst, s[start:i]...)
		switch r {
		case '"', '\\':
			dst = append(dst, '\\', byte(r))
		case '\n':
			dst = append(dst, `\n`...)
		default:
			dst = fmt.Appendf(dst, `\u%04x`, r)
		}
		i += size
		start = i
	}
	return append(dst, s[start:]...)
}

// ParseLine is the reverse of AppendLine. The line may be older than the rules:
// a field that it lacks is Missing, one that the Table lacks is left out, and
// one of another type keeps its text.
func (t *Table) ParseLine(line []byte) (Line, error) {
	text := string(line)
	object := gjson.Parse(text)
	if !object.IsObject() || !gjson.Valid(text) {
		return Line{}, errors.New("the line is not a JSON object")
	}
	parsed := Line{Row: Row{Values: make([]Value, len(t.Columns))}}
	var err error
	next := 0 // the fields are nearly always in the Table's order
	object.ForEach(func(name, value gjson.Result) bool {
		switch name.Str {
		case "_url":
			parsed.URL = value.Str
		case "_run":
			parsed.Run = value.Str
		case "_key":
			parsed.Key = value.Str
		case "_fetched_at":
			if parsed.FetchedAt, err = time.Parse(time.RFC3339, value.Str); err != nil {
				err = fmt.Errorf("_fetched_at: %w", err)
			}
		default:
			if price, ok := strings.CutSuffix(name.Str, CurrencySuffix); ok {
				if i := t.find(price, max(next-1, 0)); i >= 0 && t.Columns[i].Type == Price {
					parsed.Values[i].Currency = value.Str
					break
				}
			}
			if i := t.find(name.Str, next); i >= 0 {
				parsed.Values[i].load(value, &t.Columns[i])
				next = i + 1
			}
		}
		return err == nil
	})
	return parsed, err
}

// find returns the index of the named column, or -1. It looks at from first.
func (t *Table) find(name string, from int) int {
	for n := range t.Columns {
		if i := (from + n) % len(t.Columns); t.Columns[i].Name == name {
			return i
		}
	}
	return -1
}

func (v *Value) load(stored gjson.Result, column *Column) {
	if stored.IsArray() {
		stored.ForEach(func(_, item gjson.Result) bool {
			v.Items = append(v.Items, storedText(item))
			return true
		})
	} else {
		v.Text = storedText(stored)
	}
	if !v.Null() {
		v.State = Found
	}
	v.Literal, v.Volatile = !column.Type.numeric(), column.Volatile
}

func storedText(r gjson.Result) string {
	if r.Type == gjson.String || r.Type == gjson.Null {
		return r.Str
	}
	return r.Raw
}
