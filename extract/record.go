package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gatecrawl/gatecrawl/extract/structured"
)

// A Cell is what a file has for one column of a row. The zero Cell is absent.
type Cell struct {
	Text string

	// JSON says that Text is a JSON value as it was written: a string with its
	// quotes, a number or boolean, which no locale touches, or an array of them.
	JSON bool

	// Currency is the row's currency for a price that names none.
	Currency string
}

// Record makes a row of cells from a file, one for each column of the kind's
// Table, as Extract does of a page: the fields' capture, shaping and types
// apply, and their sources do not. The kind must exist.
func (r *Rules) Record(kind string, cells []Cell, url string, at time.Time) Row {
	k := r.kinds[kind]
	rd := reading{url: url, now: at}
	row := Row{Values: make([]Value, len(k.readers)), URL: url, FetchedAt: at}
	var room [1]match // for the one value that most cells have
	for i, f := range k.readers {
		v := &row.Values[i]
		if found := cells[i].matches(room[:0], f.List); found.len() > 0 {
			rd.read(f, f.cells, found, cells[i].Currency, v)
			v.Origin.Matches = found.len()
			if !f.List && v.State == Found {
				rd.refuseGuess(f, found.other, cells[i].Currency, v)
			}
		}
		f.finish(v)
	}
	return row
}

// refuseGuess makes v invalid if it is only a part of what its cell says: a
// number out of an object, or one of an array's different values.
func (rd *reading) refuseGuess(f *field, items []match, currency string, v *Value) {
	if items[0].form == composite && f.Type.numeric() && f.cells.capture == nil {
		v.refuse(errors.New("the value is a JSON object, not a number; pick the number with `capture:`"))
		return
	}
	for i := 1; i < len(items); i++ {
		var other Value
		if rd.read(f, f.cells, matches{other: items[i : i+1]}, currency, &other); other.State == Found && other.Text != v.Text {
			v.refuse(fmt.Errorf("the array has both %.40q and %.40q; set `list: true`, or pick one with `capture:`", v.Text, other.Text))
			return
		}
	}
}

func (c Cell) matches(room []match, list bool) matches {
	// A CSV file holds a list as a JSON array.
	isArray := list && len(c.Text) > 1 && c.Text[0] == '[' && !structured.TooDeep(c.Text) && gjson.Valid(c.Text)
	switch {
	case c.Text == "":
		return matches{}
	case !c.JSON && !isArray:
		return matches{other: append(room, match{text: c.Text, form: cell})}
	}
	return matches{other: appendValues(room, gjson.Parse(c.Text), nil, maxArrayDepth)}
}

// WrittenTable returns the table of a kind that writes rows. The kind may be ""
// if there is only one such.
func (r *Rules) WrittenTable(kind string) (*Table, error) {
	var names []string
	for _, table := range r.Tables() {
		if table.Written() {
			names = append(names, table.Kind)
		}
	}
	switch {
	case len(names) == 0:
		return nil, errors.New("no page kind of the site writes rows; give one some fields")
	case kind == "" && len(names) == 1:
		return r.Table(names[0]), nil
	case kind == "":
		return nil, fmt.Errorf("several page kinds write rows; choose one with --kind: %s", strings.Join(names, ", "))
	case !slices.Contains(names, kind):
		return nil, fmt.Errorf("%q is not a page kind that writes rows; choose from: %s", kind, strings.Join(names, ", "))
	}
	return r.Table(kind), nil
}
