package extract

import (
	"slices"
	"strings"
)

// Same reports whether v and w are equal as data: the numbers "19.9" and
// "19.90" are. Where they came from, and Volatile, play no part.
func (v *Value) Same(w *Value) bool {
	if v.Null() || w.Null() {
		return v.Null() == w.Null()
	}
	same := func(a, b string) bool {
		return a == b || !v.Literal && !w.Literal && shortest(a) == shortest(b)
	}
	return v.Currency == w.Currency && same(v.Text, w.Text) && slices.EqualFunc(v.Items, w.Items, same)
}

// shortest drops the zeros that end a decimal's fraction.
func shortest(s string) string {
	if !strings.Contains(s, ".") || !isDecimal(s) {
		return s
	}
	return strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
}

// Same reports whether two readings of one document agree in every value, link
// and Origin.
func (p *Page) Same(q *Page) bool {
	return p.Each == q.Each && slices.Equal(p.Follow, q.Follow) &&
		slices.EqualFunc(p.Links, q.Links, slices.Equal) &&
		slices.EqualFunc(p.Rows, q.Rows, func(a, b Row) bool {
			return a.Detail == b.Detail && slices.EqualFunc(a.Values, b.Values, func(v, w Value) bool {
				return v.State == w.State && v.Origin == w.Origin && v.Same(&w)
			})
		})
}
