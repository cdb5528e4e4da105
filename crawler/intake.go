package crawler

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/rowfile"
	"github.com/gatecrawl/gatecrawl/sites"
)

const (
	urlColumn       = "_url"
	fetchedAtColumn = "_fetched_at"

	// ruleLine is broken by a line that is not a row at all.
	ruleLine      = "line"
	maxLineQuoted = 2000

	// A batch is handed over at this many rows, or before the file is read further.
	batchRows = 256
)

// A rowSource reads files, and cleans and validates their rows.
type rowSource struct {
	plan  *sites.Plan
	table *extract.Table
	in    ImportOptions
	now   time.Time
	dates clean.Dates

	// columns are the table's, then _url, _fetched_at and the currencies.
	columns  []string
	currency []int // for each of the table's columns, its currency's, or 0
	cells    []extract.Cell

	pending batch
}

// A batch is the next rows. The last one has an error, which is io.EOF if all went well.
type batch struct {
	entries  []*entry
	warnings []string
	files    []FileAudit // those that have ended
	err      error
}

func newRowSource(plan *sites.Plan, in ImportOptions) (*rowSource, error) {
	table, err := plan.Rules.WrittenTable(in.Kind)
	if err != nil {
		return nil, err
	}
	s := &rowSource{plan: plan, table: table, in: in, now: time.Now().UTC(), cells: make([]extract.Cell, len(table.Columns))}
	s.dates.Locale, _ = clean.ParseLocale(plan.Site.Locale) // both were checked with the site
	s.dates.Zone, _ = time.LoadLocation(plan.Site.Timezone)
	for _, column := range table.Columns {
		s.columns = append(s.columns, column.Name)
	}
	s.columns = append(s.columns, urlColumn, fetchedAtColumn)
	s.currency = make([]int, len(table.Columns))
	for i, column := range table.Columns {
		if column.Type == extract.Price {
			s.currency[i], s.columns = len(s.columns), append(s.columns, column.Name+"_currency")
		}
	}
	return s, nil
}

// start reads in a goroutine of its own, since a pipe may keep it waiting past
// a commit or an interruption. That ends with ctx, once its read returns.
func (s *rowSource) start(ctx context.Context) <-chan batch {
	batches := make(chan batch, 2)
	send := func() error {
		select {
		case batches <- s.pending:
			s.pending = batch{}
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	go func() {
		err := io.EOF
		for i := 0; i < len(s.in.Files) && errors.Is(err, io.EOF); i++ {
			if err = s.readFile(s.in.Files[i], send); !errors.Is(err, io.EOF) {
				err = fmt.Errorf("%s: %w", s.in.Files[i].Name, err)
			}
		}
		if s.pending.err = err; ctx.Err() == nil {
			_ = send() // fails only if nobody listens
		}
	}()
	return batches
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// readFile returns io.EOF at the file's end.
func (s *rowSource) readFile(file File, send func() error) error {
	encoding := s.in.Encoding
	if !rowfile.IsJSON(file.Name) {
		encoding = cmp.Or(encoding, s.plan.Site.Encoding)
	}
	sendFirst := readerFunc(func(p []byte) (int, error) {
		if len(s.pending.entries) > 0 {
			if err := send(); err != nil {
				return 0, err
			}
		}
		return file.Read(p)
	})
	rows, err := rowfile.Open(file.Name, bufio.NewReaderSize(sendFirst, 64<<10), rowfile.Options{Columns: s.columns, Encoding: encoding})
	if err != nil {
		return err
	}
	for count := 0; ; count++ {
		row, err := rows.Read()
		// The gate may halt on the first rows, so a missing column is named before it sees them.
		if count == 0 && err == nil && row.Problem == "" || count > 0 && err != nil {
			s.warnOfMissing(file.Name, rows, err != nil || !row.JSON)
		}
		if err != nil {
			s.pending.files = append(s.pending.files, FileAudit{file.Name, s.missing(rows, true), rows.Others()})
			return err
		}
		if s.pending.entries = append(s.pending.entries, s.entry(file.Name, row)); len(s.pending.entries) == batchRows {
			if err := send(); err != nil {
				return err
			}
		}
	}
}

// missing lists the fields that need a column and have had none.
func (s *rowSource) missing(rows *rowfile.Reader, optionalToo bool) (names []string) {
	for i, column := range s.table.Columns {
		if !rows.Has(i) && column.Value == "" && !column.URL && (optionalToo || !column.Optional && column.Default == nil) {
			names = append(names, column.Name)
		}
	}
	return names
}

func (s *rowSource) warnOfMissing(name string, rows *rowfile.Reader, certain bool) {
	missing := s.missing(rows, certain)
	if len(missing) == 0 || !certain && len(rows.Others()) == 0 {
		return
	}
	warning := fmt.Sprintf("%s has no column for %s", name, strings.Join(missing, ", "))
	if !certain {
		warning = fmt.Sprintf("the first row of %s has no key for %s", name, strings.Join(missing, ", "))
	}
	if others := rows.Others(); len(others) > 0 {
		warning += fmt.Sprintf("; if one of %.40q is meant, rename it", others)
	}
	s.pending.warnings = append(s.pending.warnings, warning)
}

// entry makes a row ready for the gate.
func (s *rowSource) entry(file string, from rowfile.Row) *entry {
	line := file + ":" + strconv.Itoa(from.Line)
	row := extract.Row{FetchedAt: s.now}
	var errs []gate.Error
	if from.Problem != "" {
		row.Values = make([]extract.Value, len(s.table.Columns))
		errs = []gate.Error{{Rule: ruleLine, Value: fmt.Sprintf("%.*s", maxLineQuoted, from.Text), Message: from.Problem}}
	} else {
		errs = s.provenance(from, &row)
		for i := range s.cells {
			s.cells[i] = s.cell(from, i, row.URL)
		}
		row = s.plan.Rules.Record(s.table.Kind, s.cells, row.URL, row.FetchedAt)
		errs = append(errs, s.plan.Validator.Check(s.table.Kind, &row)...)
	}
	result := &Result{URL: line, FetchedAt: s.now, Found: extract.Page{Rows: []extract.Row{row}}, Errors: [][]gate.Error{errs}}
	return &entry{kind: s.table.Kind, url: line, line: line, result: result}
}

// provenance reads a row's _url and _fetched_at.
func (s *rowSource) provenance(from rowfile.Row, row *extract.Row) (errs []gate.Error) {
	if text := plainCell(from, len(s.cells)); text != "" {
		var err error
		if row.URL, err = (clean.Base{}).Resolve(text); err != nil {
			errs = append(errs, gate.Error{Field: urlColumn, Rule: "type", Value: text, Message: "not an absolute http or https URL"})
		}
	}
	if text := plainCell(from, len(s.cells)+1); text != "" {
		at, err := s.dates.Parse(text, s.now)
		if err != nil {
			return append(errs, gate.Error{Field: fetchedAtColumn, Rule: "type", Value: text, Message: err.Error()})
		}
		row.FetchedAt = at.Time
	}
	return errs
}

func plainCell(row rowfile.Row, column int) string {
	text := row.Cells[column]
	if row.JSON && text != "" {
		text = gjson.Parse(text).String()
	} else if isNullMark(text) {
		return ""
	}
	return strings.TrimSpace(text)
}

// isNullMark matches what databases and data frames write for a missing value.
func isNullMark(text string) bool {
	return slices.Contains([]string{"NULL", "null", `\N`, "NaN", "nan", "None", "NA", "#N/A"}, text)
}

func (s *rowSource) cell(from rowfile.Row, i int, url string) extract.Cell {
	column := &s.table.Columns[i]
	cell := extract.Cell{Text: from.Cells[i], JSON: from.JSON}
	isText := column.Type == extract.Text || column.Type == extract.HTML
	switch {
	case cell.Text == "" && column.URL:
		cell = extract.Cell{Text: url}
	case cell.Text == "" && column.Value != "":
		_, notNumber := clean.MachineNumber(column.Value)
		cell = extract.Cell{Text: column.Value, JSON: notNumber == nil && gjson.Valid(column.Value)}
	case !cell.JSON && !isText && len(column.Map) == 0 && isNullMark(cell.Text): // as a text, NA may be Namibia
		cell.Text = ""
	}
	if at := s.currency[i]; at > 0 {
		cell.Currency = plainCell(from, at)
	}
	return cell
}
