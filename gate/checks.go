package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/gatecrawl/gatecrawl/extract"
)

// checks are one column's compiled extract.Checks.
type checks struct {
	column  *extract.Column
	bounds  []bound
	pattern *regexp.Regexp
}

// A bound is one of min, max, gt and lt.
type bound struct {
	rule, text string
	limit      decimal.Decimal
	wholeDay   bool // a date that bounds a datetime stands for all of that day
	lower      bool
	inclusive  bool
	breach     string
}

func isNumeric(t extract.Type) bool {
	return t == extract.Int || t == extract.Number || t == extract.Price
}

func isTime(t extract.Type) bool { return t == extract.Date || t == extract.DateTime }

func compileChecks(column *extract.Column, report func(key, message string)) checks {
	c := checks{column: column, bounds: compileBounds(column, report)}
	if column.Pattern != "" {
		var err error
		if c.pattern, err = regexp.Compile(column.Pattern); err != nil {
			report("pattern", fmt.Sprintf("%v; patterns use RE2 syntax, which has no lookaround or backreferences", err))
		}
	}
	switch {
	case column.MinLength < 0:
		report("min_length", "min_length cannot be negative")
	case column.MaxLength < 0:
		report("max_length", "max_length cannot be negative")
	case column.MaxLength > 0 && column.MinLength > column.MaxLength:
		report("max_length", "max_length is less than min_length, so no value can pass")
	}
	if !(column.MinCoverage >= 0 && column.MinCoverage <= 1) {
		report("min_coverage", "min_coverage is a share from 0 to 1; for 90% write 0.9")
	}
	return c
}

func compileBounds(column *extract.Column, report func(key, message string)) []bound {
	var bounds []bound
	for _, b := range []bound{
		{rule: "min", text: column.Min, lower: true, inclusive: true, breach: "is less than"},
		{rule: "gt", text: column.GT, lower: true, breach: "is not greater than"},
		{rule: "max", text: column.Max, inclusive: true, breach: "is greater than"},
		{rule: "lt", text: column.LT, breach: "is not less than"},
	} {
		if b.text == "" {
			continue
		}
		var ok bool
		b.limit, ok = ordinal(column.Type, b.text)
		b.wholeDay = column.Type == extract.DateTime && len(b.text) == len(time.DateOnly)
		switch {
		case slices.Contains([]extract.Type{extract.Text, extract.HTML, extract.Bool, extract.URL}, column.Type):
			report(b.rule, fmt.Sprintf("%s needs a number or a date, and the field's type is %s; set type, or use min_length and max_length", b.rule, column.Type))
		case !ok && isTime(column.Type):
			report(b.rule, fmt.Sprintf("%q is not a date; write it as 2026-03-03 or 2026-03-03T07:30:00Z", b.text))
		case !ok:
			report(b.rule, fmt.Sprintf("%q is not a number; write it as 1299.5, without separators or a currency", b.text))
		default:
			for _, low := range bounds {
				if low.lower && !b.lower && !b.wholeDay && (!low.admits(b.limit) || !b.admits(low.limit)) {
					report(b.rule, fmt.Sprintf("no value can pass both %s: %s and %s: %s", low.rule, low.text, b.rule, b.text))
				}
			}
			bounds = append(bounds, b)
		}
	}
	return bounds
}

// ordinal puts a number, or a time as Unix seconds, on one scale.
func ordinal(t extract.Type, text string) (decimal.Decimal, bool) {
	if !isTime(t) {
		number, err := decimal.NewFromString(text)
		return number, err == nil
	}
	layout := time.RFC3339
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	at, err := time.Parse(layout, text)
	return decimal.NewFromInt(at.Unix()), err == nil
}

func (b *bound) admits(value decimal.Decimal) bool {
	order := value.Cmp(b.limit)
	if order == 0 {
		return b.inclusive
	}
	return order > 0 == b.lower
}

// apply returns the first check that a found value breaks.
func (c *checks) apply(value *extract.Value) *extract.Fault {
	if !c.column.List {
		if c.column.MinLength > 0 || c.column.MaxLength > 0 {
			if fault := c.length(utf8.RuneCountInString(value.Text), "character"); fault != nil {
				return fault
			}
		}
		return c.item(value.Text)
	}
	for _, item := range value.Items {
		if fault := c.item(item); fault != nil {
			return fault
		}
	}
	return c.length(len(value.Items), "item")
}

func (c *checks) length(n int, unit string) *extract.Fault {
	switch {
	case n < c.column.MinLength:
		return &extract.Fault{Rule: "min_length", Message: fmt.Sprintf("has %s, fewer than %d", count(n, unit), c.column.MinLength)}
	case c.column.MaxLength > 0 && n > c.column.MaxLength:
		return &extract.Fault{Rule: "max_length", Message: fmt.Sprintf("has %s, more than %d", count(n, unit), c.column.MaxLength)}
	}
	return nil
}

func (c *checks) item(text string) *extract.Fault {
	for i := range c.bounds {
		b, compared := &c.bounds[i], text
		if b.wholeDay {
			compared, _, _ = strings.Cut(text, "T")
		}
		value, ok := ordinal(c.column.Type, compared)
		if !ok {
			return &extract.Fault{Rule: b.rule, Message: fmt.Sprintf("%s cannot be compared with %s", quote(text), b.text)}
		}
		if !b.admits(value) {
			return &extract.Fault{Rule: b.rule, Message: fmt.Sprintf("%s %s %s", text, b.breach, b.text)}
		}
	}
	if c.pattern != nil && !c.pattern.MatchString(text) {
		return &extract.Fault{Rule: "pattern", Message: fmt.Sprintf("%s does not match %s", quote(text), c.pattern)}
	}
	if len(c.column.OneOf) > 0 && !c.allows(text) {
		return &extract.Fault{Rule: "one_of", Message: fmt.Sprintf("%s is not one of %s", quote(text), quote(strings.Join(c.column.OneOf, ", ")))}
	}
	return nil
}

func (c *checks) allows(text string) bool {
	value := extract.Value{Text: text, Literal: !isNumeric(c.column.Type)}
	return slices.ContainsFunc(c.column.OneOf, func(allowed string) bool {
		return value.Same(&extract.Value{Text: allowed, Literal: value.Literal})
	})
}
