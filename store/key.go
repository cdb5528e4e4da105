package store

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// A rowKey identifies a row.
type rowKey struct {
	text   string // as _key shows it
	folded digest // the same for keys that differ only in letter case
	exact  uint64 // tells those apart
	hashed bool   // made of all the row's values, so the row has no other versions
}

func textKey(text string) rowKey {
	return rowKey{text: text, folded: digestOf(clean.Fold(text)), exact: xxh3.HashString(text)}
}

// A shape derives keys from the rows of one table, and compares them.
type shape struct {
	table  *extract.Table
	byName []int // the columns in name order, so that moving a field changes no key
	a, b   []byte
}

func newShape(t *extract.Table) *shape {
	s := &shape{table: t}
	for i := range t.Columns {
		s.byName = append(s.byName, i)
	}
	slices.SortFunc(s.byName, func(i, j int) int { return cmp.Compare(t.Columns[i].Name, t.Columns[j].Name) })
	return s
}

// scheme describes all that decides the keys. When it changes, the index is rebuilt.
func (s *shape) scheme() string {
	columns, scheme := s.table.Key, "key"
	if len(columns) == 0 {
		columns = slices.DeleteFunc(slices.Clone(s.byName), func(i int) bool { return s.table.Columns[i].Volatile })
		scheme = "values"
		if s.table.RowPerPage {
			scheme = "url or values"
		}
	}
	for _, i := range columns {
		c := &s.table.Columns[i]
		scheme += fmt.Sprintf(" %q:%s:%t", c.Name, c.Type, c.List)
	}
	return scheme
}

// key is the row's key fields, else its page, else its values. A row whose key
// fields are all null falls through, or all such rows would be taken for one.
func (s *shape) key(row *extract.Row) rowKey {
	if slices.ContainsFunc(s.table.Key, func(i int) bool { return !row.Values[i].Null() }) {
		return textKey(s.keyFields(row))
	}
	if s.table.RowPerPage && row.URL != "" {
		if url, err := clean.CanonicalURL(row.URL); err == nil {
			return textKey(url)
		}
	}
	if s.a = s.appendContent(s.a[:0], row, row); len(s.a) == 0 {
		s.a = s.appendContent(s.a, row, nil) // every value is volatile
	}
	content := string(s.a)
	key, sum := textKey(content), digestOf(content)
	key.text, key.hashed = hex.EncodeToString(sum[:]), true
	return key
}

// storedKey is the key of a line. A line does not say which of its dates were
// relative and so left out of a hashed key, but its _key gives them away.
func (s *shape) storedKey(line *extract.Line) rowKey {
	key := s.key(&line.Row)
	if !key.hashed || key.text == line.Key {
		return key
	}
	const mostDates = 6
	var dates []int
	for i, c := range s.table.Columns {
		if (c.Type == extract.Date || c.Type == extract.DateTime) && len(dates) < mostDates {
			dates = append(dates, i)
		}
	}
	trial := line.Row
	trial.Values = slices.Clone(trial.Values)
	for relative := 1; relative < 1<<len(dates); relative++ {
		for bit, i := range dates {
			trial.Values[i].Volatile = relative>>bit&1 == 1
		}
		if other := s.key(&trial); other.text == line.Key {
			return other
		}
	}
	return key
}

// keyFields joins the key's values with "|", and a list's items with ",".
func (s *shape) keyFields(row *extract.Row) string {
	if i := s.table.Key[0]; len(s.table.Key) == 1 && !s.table.Columns[i].List && row.Values[i].Currency == "" {
		return canonical(&s.table.Columns[i], row.Values[i].Text)
	}
	s.a = s.a[:0]
	for n, i := range s.table.Key {
		if n > 0 {
			s.a = append(s.a, '|')
		}
		column, v := &s.table.Columns[i], &row.Values[i]
		s.a = appendEscaped(s.a, canonical(column, v.Text), `\|`)
		for n, item := range v.Items {
			if n > 0 {
				s.a = append(s.a, ',')
			}
			s.a = appendEscaped(s.a, canonical(column, item), `\|,`)
		}
		if v.Currency != "" {
			s.a = append(append(s.a, ' '), v.Currency...)
		}
	}
	return string(s.a)
}

func appendEscaped(dst []byte, text, special string) []byte {
	for i := range len(text) {
		if strings.IndexByte(special, text[i]) >= 0 {
			dst = append(dst, '\\')
		}
		dst = append(dst, text[i])
	}
	return dst
}

// canonical spells equal amounts alike. Text is left alone: version 1.10 is not 1.1.
func canonical(c *extract.Column, text string) string {
	if (c.Type == extract.Number || c.Type == extract.Price) && strings.Contains(text, ".") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// appendContent appends the row's values, apart from those that are volatile
// in fresh. Nulls add nothing, so a new field that is empty changes nothing.
func (s *shape) appendContent(dst []byte, row, fresh *extract.Row) []byte {
	for _, i := range s.byName {
		column, v := &s.table.Columns[i], &row.Values[i]
		if v.Null() || fresh != nil && (column.Volatile || fresh.Values[i].Volatile) {
			continue
		}
		dst = append(dst, column.Name...)
		if v.Text != "" {
			dst = append(append(dst, 1), canonical(column, v.Text)...)
		}
		for _, item := range v.Items {
			dst = append(append(dst, 1), canonical(column, item)...)
		}
		dst = append(append(append(dst, 2), v.Currency...), 0)
	}
	return dst
}

// same reports whether a fresh row says what a stored one does.
func (s *shape) same(fresh, stored *extract.Row) bool {
	s.a, s.b = s.appendContent(s.a[:0], fresh, fresh), s.appendContent(s.b[:0], stored, fresh)
	return bytes.Equal(s.a, s.b)
}

// sameButForCase is same, apart from letter case.
func (s *shape) sameButForCase(fresh, stored *extract.Row) bool {
	return s.same(fresh, stored) || clean.Fold(string(s.a)) == clean.Fold(string(s.b))
}
