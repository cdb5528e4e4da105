package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/store"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, what, got, want string) {
	t.Helper()
	if got = strings.TrimSpace(got); got != strings.TrimSpace(want) {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func day(n int) time.Time { return time.Date(2026, 3, n, 12, 0, 0, 0, time.UTC) }

// A site is a folder, and the runs that filled it.
type site struct {
	t     *testing.T
	dir   string
	table *extract.Table
	runs  []Run
}

// newSite takes fields such as "sku", "price:price" and "tags:text[]". The first is the key.
func newSite(t *testing.T, fields ...string) *site {
	s := &site{t: t, dir: t.TempDir()}
	s.setFields(fields...)
	return s
}

func (s *site) setFields(fields ...string) {
	s.table = &extract.Table{Kind: "item", Key: []int{0}}
	for _, field := range fields {
		name, typ, typed := strings.Cut(field, ":")
		if !typed {
			typ = "text"
		}
		typ, list := strings.CutSuffix(typ, "[]")
		s.table.Columns = append(s.table.Columns, extract.Column{Field: extract.Field{Name: name, Type: extract.Type(typ), List: list}})
	}
}

func (s *site) with(do func(*store.Store) error) error {
	folder, err := store.Open(s.dir, []store.Dataset{{Table: s.table}}, store.Options{})
	check(s.t, err)
	return errors.Join(do(folder), folder.Close())
}

// run stores rows of values separated by "|", a list's by "+", on the next
// day. One that starts with "!" is rejected.
func (s *site) run(whole bool, rows ...string) {
	s.runs = append(s.runs, Run{fmt.Sprint("r", len(s.runs)+1), whole})
	check(s.t, s.with(func(folder *store.Store) error {
		folder.Begin(s.runs[len(s.runs)-1].Name)
		for _, text := range rows {
			text, rejected := strings.CutPrefix(text, "!")
			row := &extract.Row{URL: "https://shop.example/", FetchedAt: day(len(s.runs))}
			for i, text := range strings.Split(text, "|") {
				value := extract.Value{Text: text}
				if column := s.table.Columns[i]; column.List && text != "" {
					value = extract.Value{Items: strings.Split(text, "+")}
				} else if column.Type == extract.Price {
					value.Currency = "EUR"
				}
				row.Values = append(row.Values, value)
			}
			if rejected {
				check(s.t, folder.Sight("item", row))
				continue
			}
			_, err := folder.Add("item", row)
			check(s.t, err)
		}
		return folder.Commit()
	}))
}

func (s *site) write(ctx context.Context, to Target, o Options) error {
	o.Runs = s.runs
	return s.with(func(folder *store.Store) error {
		_, err := Write(ctx, folder, []*extract.Table{s.table}, to, o)
		return err
	})
}

func (s *site) export(target string, o Options) {
	s.t.Helper()
	to, err := ParseTarget(target)
	check(s.t, err)
	check(s.t, s.write(s.t.Context(), to, o))
}

func (s *site) exportFile(ending string) string {
	path := filepath.Join(s.t.TempDir(), "rows"+ending)
	s.export(path, Options{})
	return path
}

// members exports JSONL, and returns some members of each line.
func (s *site) members(o Options, names string) string {
	var out bytes.Buffer
	err := s.write(s.t.Context(), Stream("memory", &out), o)
	check(s.t, err)
	return strings.ReplaceAll(gjson.Get(out.String(), "..#.["+names+"]").Raw, `"`, "")
}

// sample has a value of every type, the awkward ones among them.
func sample(t *testing.T) *site {
	s := newSite(t, "id", "name", "price:price", "stock:int", "rating:number", "sale:bool", "added:date", "at:datetime", "tags:text[]", "sizes:int[]")
	s.run(true,
		`0001234567890|café|1299.00|9007199254740993|4.5|true|2026-03-03|2026-03-03T07:30:00Z|a "b"+<c>|1+2`,
		`2|=1+1|-0.125|-3||false|1850-01-01|||`,
		"3|x'); DROP TABLE item; --\t\\N\n_x0041_||||||||")
	return s
}

func TestModes(t *testing.T) {
	s := newSite(t, "id", "price:price")
	s.run(true, "a|1", "b|1", "c|1")
	s.run(true, "a|1", "b|2")
	s.run(true, "a|1", "b|1")
	want(t, "latest", s.members(Options{}, "id,price,_first_seen_at,_last_seen_at"),
		"[[a,1,2026-03-01T12:00:00Z,2026-03-03T12:00:00Z],[c,1,2026-03-01T12:00:00Z,2026-03-01T12:00:00Z],[b,1,2026-03-01T12:00:00Z,2026-03-03T12:00:00Z]]")
	want(t, "history", s.members(Options{Mode: History}, "id,price,_latest"), "[[a,1,true],[b,1,false],[c,1,true],[b,2,false],[b,1,true]]")
	want(t, "since", s.members(Options{Since: day(2)}, "id,_run"), "[[b,r3]]")
	want(t, "history since", s.members(Options{Mode: History, Since: day(2)}, "id,_run"), "[[b,r2],[b,r3]]")
}

func TestChanges(t *testing.T) {
	s := newSite(t, "id", "price:price")
	for _, step := range []struct {
		name  string
		whole bool
		rows  string
		want  string
	}{
		{"at first all is new", true, "a|1 b|1 c|1", "[[a,new],[b,new],[c,new]]"},
		{"new, changed and gone", true, "a|1 b|2 d|1", "[[c,gone],[b,changed],[d,new]]"},
		{"gone is said once", true, "a|1 b|2 d|1", "[]"},
		{"a partial run loses nothing", false, "a|2", "[[a,changed]]"},
		{"and the next whole one sees what went", true, "a|2 b|2", "[[d,gone]]"},
		{"a row that comes back is new", true, "a|2 b|2 c|1", "[[c,new]]"},
		{"a rejected row is not gone", true, "a|2 b|2 !c|", "[]"},
		{"nor new once it passes again", true, "a|2 b|2 c|1", "[]"},
	} {
		s.run(step.whole, strings.Fields(step.rows)...)
		want(t, step.name, s.members(Options{Mode: Changes}, "id,_change"), step.want)
	}
	check(t, os.RemoveAll(filepath.Join(s.dir, "state")))
	want(t, "lost state invents no change", s.members(Options{Mode: Changes}, "id,_change"), "[]")
	s.run(true, "a|3", "b|2", "c|1", "d|1")
	want(t, "nor does it in the next run", s.members(Options{Mode: Changes}, "id,_change"), "[[a,changed]]")
}

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func TestCSV(t *testing.T) {
	const end = ",https://shop.example/,2026-03-01T12:00:00Z,r1,%s,2026-03-01T12:00:00Z,2026-03-01T12:00:00Z\r\n"
	want(t, "file", readFile(t, sample(t).exportFile(".CSV")),
		"\ufeffid,name,price,price_currency,stock,rating,sale,added,at,tags,sizes,_url,_fetched_at,_run,_key,_first_seen_at,_last_seen_at\r\n"+
			`0001234567890,café,1299.00,EUR,9007199254740993,4.5,true,2026-03-03,2026-03-03T07:30:00Z,"[""a \""b\"""",""<c>""]","[1,2]"`+fmt.Sprintf(end, "0001234567890")+
			"2,'=1+1,-0.125,EUR,-3,,false,1850-01-01,,,"+fmt.Sprintf(end, "2")+
			"3,\"x'); DROP TABLE item; --\t\\N\n_x0041_\",,,,,,,,,"+fmt.Sprintf(end, "3"))

	s := newSite(t, "@id", "size")
	s.run(true, "+1|-2+3", " =1|a;=1")
	s.setFields("@id", "size:int")
	got := readFile(t, s.exportFile(".csv"))
	for _, defused := range []string{"'@id,", "\n'+1,'-2+3,", "\n' =1,\"a;=1\","} {
		if !strings.Contains(got, defused) {
			t.Errorf("%q is not in %q", defused, got)
		}
	}
}

func TestJSON(t *testing.T) {
	got := readFile(t, sample(t).exportFile(".json"))
	if !gjson.Valid(got) {
		t.Fatalf("not JSON: %s", got)
	}
	want(t, "first row", gjson.Get(got, "0.[id,name,price,stock,sale,sizes]").Raw, `["0001234567890","café","1299.00",9007199254740993,true,[1,2]]`)
	want(t, "no rows", readFile(t, newSite(t, "id").exportFile(".json")), "[\n]")
}

func TestAFailedExportLeavesTheOldFile(t *testing.T) {
	s, dir := sample(t), t.TempDir()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	old := filepath.Join(dir, "old.csv")
	check(t, os.WriteFile(old, []byte("old"), 0o600))
	for _, name := range []string{"old.csv", "new.json", "new.xlsx", "new.parquet", "new.sqlite"} {
		to, err := ParseTarget(filepath.Join(dir, name))
		check(t, err)
		if err := s.write(cancelled, to, Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	files, err := os.ReadDir(dir)
	if err != nil || len(files) != 1 || readFile(t, old) != "old" {
		t.Errorf("left %v, %v", files, err)
	}
	closed, pipe := io.Pipe()
	check(t, closed.Close())
	if err := s.write(t.Context(), Stream("a pipe", pipe), Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed write gave %v", err)
	}
}

func TestBadTargets(t *testing.T) {
	s := sample(t)
	for _, target := range []string{
		"rows.txt", "mysql://me:hunter2@127.0.0.1/rows.db", "host=127.0.0.1 password=hunter2", filepath.Join(s.dir, "item.jsonl"),
		"postgres://me:hunter2@127.0.0.1:port/shop", "postgres://me:12/hunter2@127.0.0.1/shop", "postgres://me:a@hunter2@127.0.0.1/shop",
		"postgres://127.0.0.1/shop?password=hunter2&sslmode=maybe",
	} {
		if _, err := ParseTarget(target); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", target, err)
		}
	}
}
