package export

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/store"
)

// A cell is one value as text, or a list of them. With neither, it is null.
type cell struct {
	text  string
	items []string
}

func (c cell) null() bool { return c.text == "" && len(c.items) == 0 }

// A sheet is the rows of one kind, as a format sees them.
type sheet struct {
	Result
	store  *store.Store
	table  *extract.Table
	choice *selection

	// columns are the fields, each price followed by its currency, then those
	// that a dataset line has, then from extras on those that an export adds.
	columns []column
	extras  int

	// passed, if set, hears of every version, exported or not, before it is visited.
	passed func(*store.Version) error
}

func newSheet(s *store.Store, table *extract.Table, choice *selection) *sheet {
	h := &sheet{store: s, table: table, choice: choice, Result: Result{Kind: table.Kind, Name: table.Kind}}
	h.resetColumns()
	switch choice.Mode {
	case History:
		h.Name += "_history"
	case Changes:
		h.Name += "_changes"
	}
	if choice.note != "" {
		h.Notes = append(h.Notes, choice.note)
	}
	return h
}

func (h *sheet) resetColumns() {
	h.columns = nil
	add := func(name string, t extract.Type) { h.columns = append(h.columns, column{name: name, typ: t}) }
	for i := range h.table.Columns {
		field := &h.table.Columns[i]
		h.columns = append(h.columns, newColumn(field))
		if field.Type == extract.Price {
			add(field.Name+extract.CurrencySuffix, extract.Text)
		}
	}
	add("_url", extract.Text)
	add("_fetched_at", extract.DateTime)
	add("_run", extract.Text)
	add("_key", extract.Text)
	h.extras = len(h.columns)
	add("_first_seen_at", extract.DateTime)
	add("_last_seen_at", extract.DateTime)
	switch h.choice.Mode {
	case History:
		add("_latest", extract.Bool)
	case Changes:
		add("_change", extract.Text)
	}
}

func (h *sheet) appendFields(cells []cell, row *extract.Row) []cell {
	for i := range h.table.Columns {
		field, v := &h.table.Columns[i], &row.Values[i]
		c := cell{v.Text, v.Items}
		// The line may be from before the field became a list, or stopped being one.
		if field.List && v.Text != "" {
			c = cell{items: []string{v.Text}}
		} else if !field.List && len(v.Items) > 0 {
			c = cell{text: (&column{list: true}).flat(c)}
		}
		if cells = append(cells, c); field.Type == extract.Price {
			cells = append(cells, cell{text: v.Currency})
		}
	}
	return cells
}

func timeCell(t time.Time) cell {
	if t.IsZero() {
		return cell{}
	}
	return cell{text: t.UTC().Format(time.RFC3339)}
}

// each visits the exported rows, with a cell for each column. The cells are valid only during the call.
func (h *sheet) each(ctx context.Context, visit func(v *store.Version, cells []cell) error) error {
	var cells []cell
	h.Rows = 0
	return h.store.Versions(h.Kind, func(v *store.Version) error {
		if h.passed != nil {
			if err := h.passed(v); err != nil {
				return err
			}
		}
		change, ok := h.choice.pick(v)
		if !ok || ctx.Err() != nil {
			return ctx.Err()
		}
		cells = append(h.appendFields(cells[:0], &v.Row),
			cell{text: v.URL}, timeCell(v.FetchedAt), cell{text: v.Run}, cell{text: v.Key}, timeCell(v.FirstSeen), timeCell(v.LastSeen))
		switch h.choice.Mode {
		case History:
			cells = append(cells, cell{text: strconv.FormatBool(v.Latest)})
		case Changes:
			cells = append(cells, cell{text: change})
		}
		h.Rows++
		return visit(v, cells)
	})
}

// survey settles the columns' types for a format that must declare them. It
// looks at all lines, which is quick and keeps a schema steady from night to
// night, and only if some value does not fit, at just the exported ones.
func (h *sheet) survey(ctx context.Context) error {
	fit := func(cells []cell) {
		for i, c := range cells {
			h.columns[i].fit(c)
		}
	}
	var cells []cell
	err := h.store.Rows(h.Kind, func(row *extract.Row) error {
		cells = h.appendFields(cells[:0], row)
		fit(cells)
		return ctx.Err()
	})
	if err != nil || !slices.ContainsFunc(h.columns, func(c column) bool { return c.misfit != "" }) {
		return err
	}
	h.resetColumns()
	err = h.each(ctx, func(_ *store.Version, cells []cell) error {
		fit(cells)
		return nil
	})
	for _, c := range h.columns {
		if c.misfit != "" {
			h.Notes = append(h.Notes, fmt.Sprintf("column %q is text, as the stored value %.40q does not fit its type", c.name, c.misfit))
		}
	}
	return err
}
