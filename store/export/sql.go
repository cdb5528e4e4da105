package export

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/store"
)

// A database is an open transaction. Names reach it quoted, and values never as SQL.
type database interface {
	exec(ctx context.Context, statement string) error

	// typeOf is the lower-case type that holds the column exactly.
	typeOf(c *column) string

	// types gives those of a table's columns, by name.
	types(ctx context.Context, table string) (map[string]string, error)

	// widen changes a column from one type to one that holds both, and keeps its values.
	widen(ctx context.Context, table, column, from, to string) error

	load(ctx context.Context, t *sqlTable) error
}

// An sqlTable is a sheet with the columns that make an export repeatable:
// _site, _hash (of the row's line) and the primary key, _id.
type sqlTable struct {
	*sheet
	all []column
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func writeTables(ctx context.Context, db database, sheets []*sheet) error {
	for _, h := range sheets {
		if err := h.survey(ctx); err != nil {
			return err
		}
		t := &sqlTable{h, slices.Clone(h.columns)}
		for _, name := range []string{"_site", "_hash", "_id"} {
			t.all = append(t.all, column{name: name, typ: extract.Text})
		}
		err := t.prepare(ctx, db)
		if err == nil {
			err = db.load(ctx, t)
		}
		if err != nil {
			return fmt.Errorf("table %s: %w", quote(h.Name), err)
		}
	}
	return nil
}

// prepare creates the table, or brings it up to date with the site file. It drops nothing.
func (t *sqlTable) prepare(ctx context.Context, db database) error {
	have, err := db.types(ctx, t.Name)
	if err != nil {
		return err
	}
	if len(have) == 0 {
		return db.exec(ctx, fmt.Sprintf(`CREATE TABLE %s (%s, PRIMARY KEY ("_id"))`,
			quote(t.Name), t.list(func(c *column) string { return quote(c.name) + " " + db.typeOf(c) })))
	}
	if have["_id"] == "" || have["_hash"] == "" {
		return fmt.Errorf("it exists and was not made by an export; rename it, or export to another database")
	}
	for _, c := range t.all {
		switch from, to := have[c.name], db.typeOf(&c); from {
		case "":
			err = db.exec(ctx, fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", quote(t.Name), quote(c.name), to))
		case to, "text":
		default:
			err = db.widen(ctx, t.Name, c.name, from, to)
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", quote(c.name), err)
		}
	}
	return nil
}

func (t *sqlTable) list(describe func(*column) string) string {
	parts := make([]string, len(t.all))
	for i := range t.all {
		parts[i] = describe(&t.all[i])
	}
	return strings.Join(parts, ", ")
}

func (t *sqlTable) names(prefix string) string {
	return t.list(func(c *column) string { return prefix + quote(c.name) })
}

// upsert is the statement that inserts rows, and touches an existing one only if it differs.
func (t *sqlTable) upsert(rows string) string {
	return fmt.Sprintf(`INSERT INTO %s AS stored (%s) %s ON CONFLICT ("_id") DO UPDATE SET (%[2]s) = (%[4]s) WHERE (%[5]s) IS DISTINCT FROM (%[4]s)`,
		quote(t.Name), t.names(""), rows, t.names("excluded."), t.names("stored."))
}

// id is a hash, since a key may be too long for an index.
func (t *sqlTable) id(parts ...string) string {
	sum := xxh3.HashString128(t.choice.Site + "\x00" + strings.Join(parts, "\x00")).Bytes()
	return hex.EncodeToString(sum[:])
}

// rows gives put each row's values, with "" for null. It tells retire of the
// _id and _hash under which a line was exported before the key was changed.
func (t *sqlTable) rows(ctx context.Context, put func(values []string) error, retire func(id, hash string) error) error {
	if t.choice.Mode == Latest {
		t.passed = func(v *store.Version) error {
			if v.WrittenKey == v.Key {
				return nil
			}
			return retire(t.id(v.WrittenKey), strconv.FormatUint(v.Hash, 16))
		}
	}
	var values []string
	return t.each(ctx, func(v *store.Version, cells []cell) error {
		values = values[:0]
		for i, c := range cells {
			values = append(values, t.columns[i].flat(c))
		}
		hash := strconv.FormatUint(v.Hash, 16)
		identity := []string{v.Key}
		switch t.choice.Mode {
		case History:
			identity = []string{hash}
		case Changes:
			identity = []string{hash, t.choice.last.Name}
		}
		values = append(values, t.choice.Site, hash, t.id(identity...))
		return put(values)
	})
}
