package extract

import (
	"slices"
	"strings"
)

// joinDetails gives each kind the columns of the kinds whose detail rule leads
// to it, and then checks what depends on the whole list of columns.
func (c *compiler) joinDetails(kinds []Kind) {
	joined := map[string]bool{}
	var join func(rules *Kind, chain []string)
	join = func(rules *Kind, chain []string) {
		if slices.Contains(chain, rules.Name) {
			slices.Reverse(chain)
			c.problem(path{"pages", rules.Name, "detail", "to"}, "the detail rules go round in a circle (%s, %s), so no row is ever complete; use follow for one of these links",
				rules.Name, strings.Join(chain, ", "))
			return
		}
		if joined[rules.Name] {
			return
		}
		joined[rules.Name] = true
		var listings []*Table
		for i := range kinds {
			if listing := &kinds[i]; listing.Detail != nil && listing.Detail.To == rules.Name {
				join(listing, append(slices.Clone(chain), rules.Name))
				listings = append(listings, c.rules.Table(listing.Name))
			}
		}
		k := c.rules.kinds[rules.Name]
		c.carry(k, listings)
		c.key(k.table, rules, listings)
		c.checkColumns(k.table, rules)
	}
	for i := range kinds {
		join(&kinds[i], nil)
	}
}

// carry puts the listings' columns before the kind's own. An own field with a
// listing's name takes that column's place.
func (c *compiler) carry(k *kind, listings []*Table) {
	joined := Table{Kind: k.table.Kind}
	var fields, readers []*field
	place := func(column Column, f, reader *field) {
		i := -1
		if len(listings) > 0 {
			i = joined.find(column.Name, 0)
		}
		if i < 0 {
			joined.Columns, k.shared = append(joined.Columns, column), append(k.shared, f == nil)
			fields, readers = append(fields, f), append(readers, reader)
			return
		}
		if other := &joined.Columns[i]; other.Type != column.Type || other.List != column.List {
			c.problem(path{"pages", joined.Kind, "fields", column.Name}, "field %q is %s in one kind and %s in another, which detail joins into one row; give both the same type, or rename one",
				column.Name, other.typeName(), column.typeName())
		}
		if f != nil {
			joined.Columns[i], fields[i], readers[i] = column, f, f
		}
	}
	for _, listing := range listings {
		for i, column := range listing.Columns {
			lacking := slices.ContainsFunc(listings, func(t *Table) bool { return t.find(column.Name, 0) < 0 })
			column.Carried, column.Optional = true, column.Optional || lacking
			place(column, nil, c.rules.kinds[listing.Kind].readers[i])
		}
	}
	for i, f := range k.fields {
		place(k.table.Columns[i], f, f)
	}
	k.table.Columns, k.fields, k.readers = joined.Columns, fields, readers
}

func (f *Field) typeName() string {
	if f.List {
		return "a list of " + string(f.Type)
	}
	return string(f.Type)
}

func (t *Table) names(indexes []int) []string {
	names := make([]string, len(indexes))
	for i, index := range indexes {
		names[i] = t.Columns[index].Name
	}
	return names
}

func (c *compiler) key(t *Table, rules *Kind, listings []*Table) {
	key := rules.Key
	// With each, one listing row becomes many, which its key cannot tell apart.
	if len(key) == 0 && len(listings) > 0 && rules.Each == nil {
		key = listings[0].names(listings[0].Key)
		if slices.ContainsFunc(listings, func(other *Table) bool { return !slices.Equal(key, other.names(other.Key)) }) {
			c.problem(path{"pages", t.Kind}, "the kinds whose detail leads here have different keys; give %q a key of its own", t.Kind)
			return
		}
	}
	at := path{"pages", t.Kind, "key"}
	for _, name := range key {
		switch i := t.find(name, 0); {
		case i < 0:
			var names []string
			for j := range t.Columns {
				names = append(names, t.Columns[j].Name)
			}
			c.problem(at, "the key names %q, which is not a field%s", name, hint(name, names))
		case t.Columns[i].Volatile:
			c.problem(at, "field %q is volatile, so it cannot identify a row; take it out of the key", name)
		case !slices.Contains(t.Key, i):
			t.Key = append(t.Key, i)
		}
	}
}

func (c *compiler) checkColumns(t *Table, rules *Kind) {
	at := path{"pages", t.Kind}
	switch {
	case len(t.Columns) > 0:
	case rules.Detail != nil:
		c.problem(at.to("detail"), "detail completes a row, but the kind has no fields; add fields, or use follow for the links")
	case rules.Each != nil:
		c.problem(at.to("each"), "each gives rows, but the kind has no fields; add fields, or remove each")
	case len(rules.Follow) == 0:
		c.problem(at, "kind %q does nothing; give it fields or follow", t.Kind)
	}
	for i := range t.Columns {
		name := t.Columns[i].Name
		if price, ok := strings.CutSuffix(name, CurrencySuffix); ok {
			if j := t.find(price, 0); j >= 0 && t.Columns[j].Type == Price {
				c.problem(at.to("fields", name), "field %q is written by the price %q itself; to say where its currency is, use currency: in that field", name, price)
			}
		}
	}
}
