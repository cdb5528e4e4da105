package store

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/gatecrawl/gatecrawl/extract"
)

func TestMain(m *testing.M) {
	// The same cases every time, unless the command line asks for others.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

// tester is what the helpers need of a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Fatal(args ...any)
	Fatalf(format string, args ...any)
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func day(n int) time.Time { return time.Date(2026, 3, n, 12, 0, 0, 0, time.UTC) }

// items makes the dataset "item" from fields such as "name", "*sku" (part of
// the key), "price:price" and "~views" (volatile).
func items(fields ...string) Dataset {
	table := &extract.Table{Kind: "item"}
	for i, field := range fields {
		name, typ, typed := strings.Cut(strings.TrimLeft(field, "*~"), ":")
		if !typed {
			typ = string(extract.Text)
		}
		if field[0] == '*' {
			table.Key = append(table.Key, i)
		}
		table.Columns = append(table.Columns, extract.Column{Field: extract.Field{Name: name, Type: extract.Type(typ), Volatile: field[0] == '~'}})
	}
	return Dataset{Table: table}
}

// rowOf makes a row from values separated by ";". One that starts with "~" is a relative date.
func rowOf(values string) *extract.Row {
	row := &extract.Row{URL: "https://shop.example/list", FetchedAt: day(1)}
	for text := range strings.SplitSeq(values, ";") {
		if strings.HasPrefix(text, "https:") {
			row.URL = text
			continue
		}
		value := extract.Value{Text: strings.TrimPrefix(text, "~"), Volatile: strings.HasPrefix(text, "~")}
		if text != "" {
			value.State = extract.Found
		}
		row.Values = append(row.Values, value)
	}
	return row
}

func open(t *testing.T, dir, run string, d Dataset) *Store {
	t.Helper()
	s, err := Open(dir, []Dataset{d}, Options{})
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	s.Begin(run)
	return s
}

// add adds rows and returns the first letter of each outcome.
func add(t tester, s *Store, rows ...string) string {
	t.Helper()
	var outcomes []byte
	for _, values := range rows {
		outcome, err := s.Add("item", rowOf(values))
		check(t, err)
		outcomes = append(outcomes, "?WUD"[outcome])
	}
	return string(outcomes)
}

// wholeRun opens, adds, commits and closes. It returns the outcomes and the notices.
func wholeRun(t *testing.T, dir, run string, d Dataset, rows ...string) (outcomes, notices string) {
	t.Helper()
	s := open(t, dir, run, d)
	outcomes = add(t, s, rows...)
	check(t, errors.Join(s.Commit(), s.Close()))
	return outcomes, strings.Join(s.Notices(), "\n")
}

// kill ends a Store as kill -9 does between writing the files and the state.
func kill(t tester, s *Store) {
	t.Helper()
	for _, f := range s.files {
		check(t, f.flush())
	}
	check(t, s.Close())
}

func readFile(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	return string(data)
}

// column returns one member of each line, which must all be JSON.
func column(t tester, lines, name string) []string {
	t.Helper()
	var values []string
	for line := range strings.Lines(lines) {
		var members map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &members); err != nil || !strings.HasSuffix(line, "\n") {
			t.Fatalf("line %q is not whole JSON: %v", line, err)
		}
		values = append(values, strings.Trim(string(members[name]), `"`))
	}
	return values
}

func wantList(t tester, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %q, want %q", what, got, want)
	}
}

func versions(t tester, s *Store) []*Version {
	t.Helper()
	var all []*Version
	check(t, s.Versions("item", func(v *Version) error {
		all = append(all, v)
		return nil
	}))
	return all
}
