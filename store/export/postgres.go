package export

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gatecrawl/gatecrawl/extract"
)

// longestName is where PostgreSQL cuts a name short without an error.
const longestName = 63

func postgresTarget(url string) (Target, error) {
	// A password with a bare / ? or # would be taken for the host or the database, which errors show.
	_, rest, _ := strings.Cut(url, "://")
	end := strings.IndexAny(rest, "/?#")
	config, err := pgconn.ParseConfig(url)
	if err != nil || strings.Count(rest, "@") > 1 || end >= 0 && strings.Contains(rest[end:], "@") {
		return Target{}, errors.New("the PostgreSQL URL is not valid; write postgres://user@host:5432/database, check its options and the files they name, " +
			"and percent-encode a password or give it in PGPASSWORD")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 30*time.Second)
	config.RuntimeParams["client_encoding"] = "UTF8"
	name := fmt.Sprintf("the PostgreSQL database %q on %s", cmp.Or(config.Database, config.User), config.Host)
	return Target{name: name, several: true, write: func(ctx context.Context, sheets []*sheet) error {
		connecting, connected := context.WithTimeout(ctx, config.ConnectTimeout)
		conn, err := pgconn.ConnectConfig(connecting, config)
		if connected(); err != nil {
			return err
		}
		defer conn.Close(ctx) //nolint:errcheck // closing rolls back what was not committed
		db := postgres{conn}
		// Sites that share a table take turns, so that two never create or alter it at once.
		if err := db.exec(ctx, "BEGIN; SELECT pg_advisory_xact_lock(hashtext('gatecrawl export'))"); err != nil {
			return err
		}
		if err := writeTables(ctx, db, sheets); err != nil {
			return err
		}
		return db.exec(ctx, "COMMIT")
	}}, nil
}

type postgres struct{ conn *pgconn.PgConn }

func (p postgres) exec(ctx context.Context, statement string) error {
	return p.conn.Exec(ctx, statement).Close()
}

func (postgres) typeOf(c *column) string {
	if c.list {
		return "jsonb"
	}
	switch c.typ {
	case extract.Int:
		return "bigint"
	case extract.Number, extract.Price:
		return "numeric"
	case extract.Bool:
		return "boolean"
	case extract.Date:
		return "date"
	case extract.DateTime:
		return "timestamp with time zone"
	}
	return "text"
}

func (p postgres) types(ctx context.Context, table string) (map[string]string, error) {
	const query = "SELECT attname, format_type(atttypid, NULL) FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped"
	result := p.conn.ExecParams(ctx, query, [][]byte{[]byte(quote(table))}, nil, nil, nil).Read()
	types := map[string]string{}
	for _, row := range result.Rows {
		types[string(row[0])] = string(row[1])
	}
	return types, result.Err
}

func (p postgres) widen(ctx context.Context, table, column, from, to string) error {
	if from == "numeric" && to == "bigint" {
		return nil
	}
	if from != "bigint" || to != "numeric" {
		to = "text"
	}
	return p.exec(ctx, fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s TYPE %s", quote(table), quote(column), to))
}

// load copies the rows to a temporary table, and upserts them in one statement.
func (p postgres) load(ctx context.Context, t *sqlTable) error {
	for _, c := range append([]column{{name: t.Name}}, t.all...) {
		if len(c.name) > longestName {
			return fmt.Errorf("the name %q is longer than PostgreSQL's %d bytes; shorten it in the site file", c.name, longestName)
		}
	}
	err := p.exec(ctx, fmt.Sprintf(`CREATE TEMPORARY TABLE "_rows" AS SELECT %s FROM %s WITH NO DATA;
		CREATE TEMPORARY TABLE "_retired" ("_id" text, "_hash" text)`, t.names(""), quote(t.Name)))
	if err != nil {
		return err
	}
	rows, retired := copier{conn: p.conn, table: "_rows"}, copier{conn: p.conn, table: "_retired"}
	err = t.rows(ctx,
		func(values []string) error { return rows.add(ctx, values...) },
		func(id, hash string) error { return retired.add(ctx, id, hash) })
	if err != nil {
		return err
	}
	if err := cmp.Or(rows.flush(ctx), retired.flush(ctx)); err != nil {
		return err
	}
	return p.exec(ctx, fmt.Sprintf(`DELETE FROM %s WHERE ("_id", "_hash") IN (SELECT * FROM "_retired"); %s; DROP TABLE "_rows", "_retired"`,
		quote(t.Name), t.upsert(`SELECT DISTINCT ON ("_id") * FROM "_rows"`))) // a user may have doubled a line
}

// A copier sends rows in the text format of COPY.
type copier struct {
	conn  *pgconn.PgConn
	table string
	data  bytes.Buffer
}

// PostgreSQL's text cannot hold a NUL.
var copyEscaper = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\x00", "\ufffd")

func (c *copier) add(ctx context.Context, values ...string) error {
	for i, text := range values {
		if i > 0 {
			c.data.WriteByte('\t')
		}
		if text == "" {
			c.data.WriteString(`\N`)
		}
		c.data.WriteString(copyEscaper.Replace(text))
	}
	if c.data.WriteByte('\n'); c.data.Len() < 1<<20 {
		return nil
	}
	return c.flush(ctx)
}

func (c *copier) flush(ctx context.Context) error {
	_, err := c.conn.CopyFrom(ctx, &c.data, fmt.Sprintf("COPY %s FROM STDIN", quote(c.table)))
	return err
}
