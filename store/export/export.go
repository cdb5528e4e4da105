// Package export copies a site's datasets to files and databases.
//
// Rows stream through, so memory does not grow with them. A target gets all
// of an export or none of it, and a database is unchanged by a repeat. Values
// are exact: one that does not fit its field's type, as after the field was
// retyped, makes its column text rather than being changed or dropped.
// Scraped text never becomes a formula or SQL, and no error holds a password.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/store"
)

// A Mode says which rows are exported.
type Mode uint8

// The Modes.
const (
	Latest  Mode = iota // the latest version of each row
	History             // every version
	Changes             // what the last of Options.Runs found new, changed or gone
)

// A Run is one run of the site.
type Run struct {
	Name  string
	Whole bool // it was healthy and saw all of the site
}

// Options says what to export. The zero value is the latest version of each row.
type Options struct {
	Site  string // tells sites apart in a database that they share
	Mode  Mode
	Since time.Time // leaves out the versions fetched before
	Runs  []Run     // for Changes, oldest first
}

// A Result counts the rows exported of one kind.
type Result struct {
	Kind  string
	Name  string // of its table or sheet
	Rows  int
	Notes []string // what the reader should know
}

// A Target is where an export goes. Its String holds no password.
type Target struct {
	name    string
	several bool // it has room for more than one kind
	write   func(context.Context, []*sheet) error
}

func (t Target) String() string { return t.name }

// HoldsSeveral reports whether the target has a table or a sheet for each kind.
func (t Target) HoldsSeveral() bool { return t.several }

// Stream is the Target that writes JSONL to w.
func Stream(name string, w io.Writer) Target {
	return Target{name: name, write: func(ctx context.Context, sheets []*sheet) error { return buffered(ctx, w, sheets, writeJSONL) }}
}

// ParseTarget reads a file name, whose ending gives the format, or a PostgreSQL URL.
func ParseTarget(target string) (Target, error) {
	if strings.HasPrefix(target, "postgres://") || strings.HasPrefix(target, "postgresql://") {
		return postgresTarget(target)
	}
	// Errors do not quote the target, which may be a mistyped URL with its password.
	unknown := errors.New("the target must be a file ending in .csv, .json, .jsonl, .xlsx, .parquet, .sqlite or .db, or a postgres:// URL")
	if strings.Contains(target, "://") {
		return Target{}, unknown
	}
	if store.Owns(target) {
		return Target{}, fmt.Errorf("%s is among a site's own files, which an export must not replace; choose another folder", target)
	}
	switch strings.ToLower(filepath.Ext(target)) {
	case ".jsonl", ".ndjson":
		return fileTarget(target, false, writeJSONL), nil
	case ".json":
		return fileTarget(target, false, writeJSON), nil
	case ".csv":
		return fileTarget(target, false, writeCSV), nil
	case ".parquet":
		return fileTarget(target, false, writeParquet), nil
	case ".xlsx":
		return fileTarget(target, true, writeExcel), nil
	case ".sqlite", ".sqlite3", ".db":
		return sqliteTarget(target), nil
	}
	return Target{}, unknown
}

// Write exports the datasets of tables, with which s must have been opened.
func Write(ctx context.Context, s *store.Store, tables []*extract.Table, to Target, o Options) ([]Result, error) {
	if len(tables) == 0 || len(tables) > 1 && !to.several {
		return nil, fmt.Errorf("%s takes one kind of row, not %d", to, len(tables))
	}
	choice, err := newSelection(s, o)
	if err != nil {
		return nil, err
	}
	var sheets []*sheet
	for _, table := range tables {
		sheets = append(sheets, newSheet(s, table, choice))
	}
	if err := to.write(ctx, sheets); err != nil {
		return nil, fmt.Errorf("export to %s: %w", to, cmp.Or(ctx.Err(), err))
	}
	var results []Result
	for _, sheet := range sheets {
		results = append(results, sheet.Result)
	}
	return results, nil
}
