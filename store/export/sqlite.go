package export

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/gatecrawl/gatecrawl/extract"
)

func sqliteTarget(path string) Target {
	return Target{name: path, several: true, write: func(ctx context.Context, sheets []*sheet) error {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return replace(path, func(f *os.File) error { return writeSQLite(ctx, f.Name(), sheets) })
		}
		return writeSQLite(ctx, path, sheets)
	}}
}

func writeSQLite(ctx context.Context, path string, sheets []*sheet) (err error) {
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=cache_size(-12000)"}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// The rows check ctx. A statement that did would cost a goroutine each.
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	if err := writeTables(ctx, sqlite{tx}, sheets); err != nil {
		_ = tx.Rollback() // SQLite has done so itself after some errors
		return err
	}
	return tx.Commit()
}

type sqlite struct{ tx *sql.Tx }

func (s sqlite) exec(ctx context.Context, statement string) error {
	_, err := s.tx.ExecContext(ctx, statement)
	return err
}

// typeOf makes a price text, as SQLite has no exact decimal.
func (sqlite) typeOf(c *column) string {
	switch {
	case c.list:
	case c.typ == extract.Int:
		return "integer"
	case c.typ == extract.Bool:
		return "boolean"
	case c.typ == extract.Number && !c.inexact:
		return "numeric"
	}
	return "text"
}

func (s sqlite) types(ctx context.Context, table string) (map[string]string, error) {
	rows, err := s.tx.QueryContext(ctx, "SELECT name, lower(type) FROM pragma_table_info(?)", table)
	if err != nil {
		return nil, err
	}
	types := map[string]string{}
	for err == nil && rows.Next() {
		var name, typ string
		err = rows.Scan(&name, &typ)
		types[name] = typ
	}
	return types, errors.Join(err, rows.Err(), rows.Close())
}

// widen has work only where a column of numbers would turn the text 0012 into 12.
func (s sqlite) widen(ctx context.Context, table, column, _, to string) error {
	if to != "text" {
		return nil
	}
	return s.exec(ctx, fmt.Sprintf(`ALTER TABLE %[1]s ADD COLUMN "_widened" text; UPDATE %[1]s SET "_widened" = %[2]s;
		ALTER TABLE %[1]s DROP COLUMN %[2]s; ALTER TABLE %[1]s RENAME COLUMN "_widened" TO %[2]s`, quote(table), quote(column)))
}

func (s sqlite) load(ctx context.Context, t *sqlTable) error {
	// The transaction closes the statement.
	upsert, err := s.tx.Prepare(t.upsert("VALUES (?" + strings.Repeat(", ?", len(t.all)-1) + ")"))
	if err != nil {
		return err
	}
	args := make([]any, len(t.all))
	put := func(values []string) error {
		for i, text := range values {
			switch c := &t.all[i]; {
			case text == "":
				args[i] = nil
			case c.typ == extract.Bool && !c.list:
				args[i] = text == "true"
			default:
				args[i] = text // the column's type converts it
			}
		}
		_, err := upsert.Exec(args...)
		return err
	}
	return t.rows(ctx, put, func(id, hash string) error {
		_, err := s.tx.Exec(fmt.Sprintf(`DELETE FROM %s WHERE "_id" = ? AND "_hash" = ?`, quote(t.Name)), id, hash)
		return err
	})
}
