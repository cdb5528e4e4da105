package repair

import (
	"slices"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
	"github.com/gatecrawl/gatecrawl/gate"
)

// A column is a rule that gives one value a row: a field, a price's currency, or the detail link.
type column struct {
	Finding
	field extract.Field
	index int // in the kind's Table, or -1
}

// A knownRow is a row that a page once gave, and where it is now.
type knownRow struct {
	page   *knownPage
	values []extract.Value // one for each column
	before *learn.Region   // nil for a row of the dataset
	now    *learn.Region   // nil if it has left the page
}

func (k *kindJob) columns() []column {
	table := k.Plan.Rules.Table(k.Name)
	var columns []column
	for _, f := range k.Fields {
		if f.Currency != nil && f.Currency.Value == "" {
			currency := extract.Field{Name: f.Name + " currency", Source: *f.Currency}
			columns = append(columns, column{k.finding(currency.Name, currency.Source, "fields", f.Name, "currency"), currency, -1})
		}
		if f.Source != (extract.Source{}) && f.Value == "" {
			c := column{k.finding(f.Name, f.Source, "fields", f.Name), f,
				slices.IndexFunc(table.Columns, func(c extract.Column) bool { return c.Name == f.Name })}
			c.OldOr = f.Or
			columns = append(columns, c)
		}
	}
	if d := k.Detail; d != nil {
		link := extract.Field{Name: gate.DetailRule, Source: d.Source, Type: extract.URL}
		if d.Template != "" || d.Param != "" {
			link.Type = extract.Text // the URL is built from it
		}
		columns = append(columns, column{k.finding("detail", d.Source, "detail"), link, -1})
	}
	return columns
}

// knownRows gives the rows of the saved pages under the present rules, and then those of the dataset.
func (k *kindJob) knownRows(columns []column) (saved, stored [][]knownRow) {
	fields := make([]extract.Field, len(columns))
	for i, c := range columns {
		fields[i] = c.field
	}
	for _, c := range k.cases {
		var rows []knownRow
		if c.before != nil {
			regions := c.before.Rows(k.Each)
			for i, row := range k.learner.Values(c.before, k.Each, fields) {
				rows = append(rows, knownRow{page: c, values: row.Values})
				if i < len(regions) {
					rows[i].before = &regions[i]
				}
			}
		}
		saved, rows = append(saved, rows), nil
		for _, row := range c.stored {
			values := make([]extract.Value, len(columns))
			for i, column := range columns {
				values[i].State = extract.Invalid // not known
				if column.index >= 0 {
					values[i] = row.Values[column.index]
				}
			}
			rows = append(rows, knownRow{page: c, values: values})
		}
		stored = append(stored, rows)
	}
	return saved, stored
}

// mendRows repairs the each rule, and then the rules that are read within it.
func (k *kindJob) mendRows() {
	columns := k.columns()
	saved, stored := k.knownRows(columns)
	each := k.Each
	if each != nil {
		k.poolMoved(columns, saved)
		k.poolMoved(columns, stored)
		switch f := k.mendEach(columns, saved, stored); f.State {
		case Repaired:
			each = &f.Result.Best.Source
		case Broken:
			return // its fields cannot be told from it
		}
	}
	for _, rows := range slices.Concat(saved, stored) {
		k.align(rows, each, columns)
	}
	var currency *extract.Source // repaired, for the price that comes next
	for i, c := range columns {
		if currency != nil {
			c.field.Currency, currency = currency, nil
		}
		isCurrency := len(c.Path) > 4
		task := k.fieldTask(i, c, each, saved, stored)
		if isCurrency && len(task.Examples) == 0 {
			continue // a code, not a selector
		}
		if f := k.mendField(c, task); isCurrency && f.State == Repaired {
			currency = &f.Result.Best.Source
		}
	}
}

// poolMoved gives a page whose known rows have all moved on those of other pages that it shows now.
func (k *kindJob) poolMoved(columns []column, known [][]knownRow) {
	held := func(page *knownPage, rows []knownRow) []bool {
		fields, values := inRow(columns, rows)
		return k.learner.Holds(fields, learn.RowsExample{Page: page.now, Want: values})
	}
	all := slices.Concat(known...)
	for i, page := range k.cases {
		if len(known[i]) == 0 || slices.Contains(held(page, known[i]), true) {
			continue
		}
		var arrived []knownRow
		for n, here := range held(page, all) {
			if here {
				arrived = append(arrived, knownRow{page: page, values: all[n].values, before: all[n].before})
			}
		}
		if len(arrived) > 0 {
			known[i] = arrived
		}
	}
}

// inRow gives the columns that are read within the each element, and their values in some rows.
func inRow(columns []column, rows []knownRow) (fields []extract.Field, values [][]extract.Value) {
	values = make([][]extract.Value, len(rows))
	for i, c := range columns {
		if c.field.Page || c.field.URL {
			continue
		}
		fields = append(fields, c.field)
		for r, row := range rows {
			values[r] = append(values[r], row.values[i])
		}
	}
	return fields, values
}

func (k *kindJob) mendEach(columns []column, saved, stored [][]knownRow) Finding {
	task := learn.EachTask{Each: *k.Each}
	vouched := k.vouched(func(i int) bool { return len(saved[i]) > 0 })
	var used []*knownPage
	for i, c := range k.cases {
		example, rows := learn.RowsExample{Page: c.now, Before: c.before}, saved[i]
		if !slices.Contains(vouched, c) {
			if example.Before, rows = nil, stored[i]; len(rows) == 0 {
				continue
			}
		}
		task.Fields, example.Want = inRow(columns, rows)
		task.Examples, used = append(task.Examples, example), append(used, c)
	}
	task.Others = k.rest(used)
	s := subject{
		Finding: k.finding("each", *k.Each, "each"),
		blamed:  k.blamed(gate.EachRule),
		search:  func() learn.Result { return k.learner.Each(task) },
		failing: k.failing(func(p extract.Page) bool { return len(p.Rows) == 0 }),
	}
	s.Evidence = k.learner.CheckEach(task)
	return k.decide(s)
}

// align finds where one page's known rows are now.
func (k *kindJob) align(rows []knownRow, each *extract.Source, columns []column) {
	if len(rows) == 0 {
		return
	}
	page := rows[0].page.now
	if each == nil {
		rows[0].now = new(page.Whole())
		return
	}
	fields, values := inRow(columns, rows)
	for i, region := range k.learner.Align(*each, fields, learn.RowsExample{Page: page, Want: values}) {
		rows[i].now = region
	}
}

// maxRowsPerPage bounds the examples that one listing gives.
const maxRowsPerPage = 24

func (k *kindJob) fieldTask(index int, c column, each *extract.Source, saved, stored [][]knownRow) learn.FieldTask {
	task := learn.FieldTask{Field: c.field, Each: each}
	if c.field.Page {
		task.Each, task.Field.Page = nil, false
	}
	vouched := k.vouched(func(i int) bool {
		return slices.ContainsFunc(saved[i], func(row knownRow) bool { return row.values[index].State == extract.Found })
	})
	var used []*knownPage
	for i, page := range k.cases {
		rows := stored[i]
		if slices.Contains(vouched, page) {
			rows = saved[i]
		}
		count := 0
		for _, row := range rows {
			example := learn.Example{Want: row.values[index], Old: true, Before: row.before}
			switch {
			case example.Want.State == extract.Invalid, count == maxRowsPerPage, c.field.Page && count > 0:
				continue
			case c.field.Page:
				example.Region, example.Before = page.now.Whole(), nil
			case row.now == nil:
				continue
			default:
				example.Region = *row.now
			}
			task.Examples, count = append(task.Examples, example), count+1
		}
		if count > 0 {
			used = append(used, page)
		}
	}
	task.Others = k.rest(used)
	return task
}

func (k *kindJob) mendField(c column, task learn.FieldTask) Finding {
	s := subject{
		Finding: c.Finding,
		blamed:  k.blamed(c.field.Name),
		numeric: c.field.Volatile || slices.Contains([]extract.Type{extract.Price, extract.Int, extract.Number, extract.Bool}, c.field.Type),
		search: func() learn.Result {
			result := k.learner.Field(task)
			if best := result.Best; best != nil && c.field.Page {
				best.Source.Page = true
				for i := len(c.OldOr); i < len(best.Or); i++ {
					best.Or[i].Page = true
				}
			}
			return result
		},
		failing: func() bool {
			// Under the each rule as it now is, which may be a repaired one.
			fails := 0
			for _, p := range k.halted {
				rows := k.learner.Values(p, task.Each, []extract.Field{task.Field})
				if !slices.ContainsFunc(rows, func(row extract.Row) bool { return row.Values[0].State == extract.Found }) {
					fails++
				}
			}
			return fails*2 > len(k.halted) && (!c.field.Optional || fails == len(k.halted))
		},
	}
	if task.Each != nil {
		s.Unit = "rows"
	}
	s.Evidence = k.learner.CheckField(task)
	return k.decide(s)
}
