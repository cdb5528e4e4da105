package export

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
)

type testDatabase struct {
	*sql.DB
	t        *testing.T
	target   string
	postgres bool
}

// query returns the rows on separate lines, with "|" between values.
func (db testDatabase) query(statement string) string {
	db.t.Helper()
	rows, err := db.Query(statement)
	check(db.t, err)
	names, err := rows.Columns()
	var lines []string
	for err == nil && rows.Next() {
		values, pointers, texts := make([]sql.NullString, len(names)), make([]any, len(names)), make([]string, len(names))
		for i := range values {
			pointers[i] = &values[i]
		}
		err = rows.Scan(pointers...)
		for i, v := range values {
			texts[i] = v.String
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	check(db.t, errors.Join(err, rows.Err(), rows.Close()))
	return strings.Join(lines, "\n")
}

func onEachDatabase(t *testing.T, test func(t *testing.T, db testDatabase)) {
	open := func(t *testing.T, driver, source string) *sql.DB {
		db, err := sql.Open(driver, source)
		check(t, err)
		t.Cleanup(func() { check(t, db.Close()) })
		return db
	}
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "100% #1.db")
		test(t, testDatabase{open(t, "sqlite", path), t, path, false})
	})
	t.Run("postgres", func(t *testing.T) {
		server, err := url.Parse(os.Getenv("GATECRAWL_TEST_POSTGRES"))
		if check(t, err); server.Scheme == "" {
			t.Skip("set GATECRAWL_TEST_POSTGRES to the URL of a PostgreSQL server to run this")
		}
		schema, options := "test_"+strings.ToLower(rand.Text()), server.Query()
		options.Set("search_path", schema)
		server.RawQuery = options.Encode()
		db := testDatabase{open(t, "pgx", server.String()), t, server.String(), true}
		db.query("CREATE SCHEMA " + schema)
		defer db.query("DROP SCHEMA " + schema + " CASCADE")
		test(t, db)
	})
}

func TestDatabaseValues(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db testDatabase) {
		sample(t).export(db.target, Options{})
		want(t, "values", db.query("SELECT id, name, price, stock, rating FROM item ORDER BY id"),
			"0001234567890|café|1299.00|9007199254740993|4.5\n2|=1+1|-0.125|-3|\n3|x'); DROP TABLE item; --\t\\N\n_x0041_|||")
		want(t, "types", db.query(`SELECT tags ->> 0, sizes ->> 1 FROM item WHERE sale AND stock > 10 AND rating < 10
			AND added = '2026-03-03' AND "at" = '2026-03-03T07:30:00Z'`), `a "b"|2`)
		want(t, "nulls", db.query("SELECT id FROM item WHERE price IS NULL AND tags IS NULL"), "3")
	})
}

func TestUpsert(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db testDatabase) {
		s := newSite(t, "id", "price:price")
		all := func() {
			for _, mode := range []Mode{Latest, History, Changes} {
				s.export(db.target, Options{Site: "one", Mode: mode})
			}
		}
		for _, price := range []string{"1", "2", "1"} {
			s.run(true, "a|"+price, "b|5")
			all()
		}
		stamp := func() string {
			if db.postgres {
				return db.query("SELECT xmin FROM item UNION ALL SELECT xmin FROM item_history UNION ALL SELECT xmin FROM item_changes")
			}
			return readFile(t, db.target)
		}
		before := stamp()
		if all(); stamp() != before {
			t.Error("a repeat wrote to the database")
		}
		want(t, "latest", db.query("SELECT id, price FROM item WHERE _last_seen_at = '2026-03-03T12:00:00Z' ORDER BY id"), "a|1\nb|5")
		want(t, "history", db.query("SELECT price FROM item_history WHERE id = 'a' AND NOT _latest ORDER BY _run"), "1\n2")
		want(t, "changes", db.query("SELECT _change FROM item_changes WHERE id = 'a' ORDER BY _run"), "new\nchanged\nchanged")

		s.export(db.target, Options{Site: "two"})
		want(t, "two sites", db.query("SELECT _site FROM item WHERE id = 'a' ORDER BY 1"), "one\ntwo")
	})
}

func TestTableFollowsTheSiteFile(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db testDatabase) {
		const odd = `x" text); DROP TABLE item; --`
		s := newSite(t, "id", "code:int", "size:int")
		s.run(true, "a|12|1")
		s.export(db.target, Options{})
		s.setFields("id", "code", "size:number", odd)
		s.run(true, "b|0012|1.5|here")
		s.export(db.target, Options{})
		want(t, "added and retyped", db.query("SELECT id, code, size, "+quote(odd)+" FROM item ORDER BY id"), "a|12|1|\nb|0012|1.5|here")

		s.setFields("code", "id")
		s.export(db.target, Options{})
		want(t, "a new key doubles nothing", db.query("SELECT _key FROM item ORDER BY id"), "12\n0012")
	})
}

func TestAFailedExportLeavesTheDatabase(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db testDatabase) {
		s := newSite(t, "id")
		to, err := ParseTarget(db.target)
		check(t, err)
		db.query("CREATE TABLE item (id text CHECK (id <> 'b'))")
		s.run(true, "a", "b")
		if err := s.write(t.Context(), to, Options{}); err == nil || !strings.Contains(err.Error(), "not made by an export") {
			t.Errorf("someone else's table gave %v", err)
		}
		db.query("ALTER TABLE item ADD COLUMN _id text")
		db.query("ALTER TABLE item ADD COLUMN _hash text")
		db.query("CREATE UNIQUE INDEX ids ON item (_id)")
		if err := s.write(t.Context(), to, Options{}); err == nil || !strings.Contains(strings.ToLower(err.Error()), "check constraint") {
			t.Errorf("a refused row gave %v", err)
		}
		want(t, "rows", db.query("SELECT * FROM item"), "")
	})
}

func TestAConnectionErrorHoldsNoPassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { check(t, listener.Close()) }()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	to, err := ParseTarget("postgres://me:hunter2@" + listener.Addr().String() + "/shop?password=hunter2")
	check(t, err)
	if err = sample(t).write(t.Context(), to, Options{}); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), `"shop"`) {
		t.Errorf("got %v", err)
	}
}
