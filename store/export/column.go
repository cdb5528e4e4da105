package export

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
)

const (
	// decimalDigits is the most that Parquet readers take in a decimal.
	decimalDigits = 38

	// floatDigits is the most that survive a float64, which is all that Excel and SQLite have.
	floatDigits = 15
)

// A column has one of the types Text, Int, Number, Price, Bool, Date and DateTime.
type column struct {
	name string
	typ  extract.Type
	list bool

	// A survey finds these.
	whole, scale int    // the most digits before and after the point
	inexact      bool   // some number does not survive a float64
	misfit       string // the value that made the column text
}

func newColumn(field *extract.Column) column {
	c := column{name: field.Name, typ: extract.Text, list: field.List}
	switch field.Type {
	case extract.Int, extract.Number, extract.Bool, extract.Date, extract.DateTime:
		c.typ = field.Type
	case extract.Price:
		c.typ, c.scale = field.Type, 2
	}
	return c
}

// accepts reports whether text is a value of the column's type.
func (c *column) accepts(text string) bool {
	var err error
	switch c.typ {
	case extract.Int:
		_, err = strconv.ParseInt(text, 10, 64)
		return err == nil && text[0] != '+'
	case extract.Number, extract.Price:
		whole, fraction := splitDecimal(text)
		return isDigits(whole) && (isDigits(fraction) || !strings.Contains(text, "."))
	case extract.Bool:
		return text == "true" || text == "false"
	case extract.Date, extract.DateTime:
		_, err = c.time(text)
	}
	return err == nil
}

func (c *column) time(text string) (time.Time, error) {
	if c.typ == extract.Date {
		return time.Parse(time.DateOnly, text)
	}
	return time.Parse(time.RFC3339, text)
}

func splitDecimal(text string) (whole, fraction string) {
	whole, fraction, _ = strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return whole, fraction
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

func survivesFloat(decimal string) bool {
	whole, fraction := splitDecimal(decimal)
	return len(whole)+len(strings.TrimRight(fraction, "0")) <= floatDigits
}

// fit widens the column until it can hold v.
func (c *column) fit(v cell) {
	if v.text != "" {
		c.fitText(v.text)
	}
	for _, item := range v.items {
		c.fitText(item)
	}
}

func (c *column) fitText(text string) {
	if c.typ == extract.Text {
		return
	}
	fits := c.accepts(text)
	if fits && (c.typ == extract.Number || c.typ == extract.Price) {
		whole, fraction := splitDecimal(text)
		c.whole, c.scale = max(c.whole, len(whole)), max(c.scale, len(fraction))
		c.inexact = c.inexact || !survivesFloat(text)
		fits = c.whole+c.scale <= decimalDigits
	}
	if !fits {
		c.typ, c.misfit = extract.Text, text
	}
}

// flat is the cell as one text: a list is a JSON array.
func (c *column) flat(v cell) string {
	if len(v.items) == 0 {
		return v.text
	}
	unquoted := c.typ == extract.Int || c.typ == extract.Number || c.typ == extract.Bool
	if unquoted && !slices.ContainsFunc(v.items, func(item string) bool { return !c.accepts(item) }) {
		if array := "[" + strings.Join(v.items, ",") + "]"; json.Valid([]byte(array)) {
			return array
		}
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v.items) // strings always encode
	return strings.TrimSuffix(b.String(), "\n")
}

// isText reports whether a format that types each cell by itself must write v as text.
func (c *column) isText(v cell) bool { return c.list || c.typ == extract.Text || !c.accepts(v.text) }
