package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestUsersChangeTheDataset(t *testing.T) {
	lines := func(text string) []string { return strings.SplitAfter(text, "\n") }
	for _, tc := range []struct {
		name   string
		edit   func(text string) string
		want   string // the outcomes of the same three rows
		notice string
		cut    int // bytes that may be lost from the end
	}{
		{"saved as it was", func(s string) string { return s }, "UUU", "", 0},
		{"emptied", func(string) string { return "" }, "WWW", "starts afresh", 0},
		{"a line deleted", func(s string) string { return lines(s)[0] + lines(s)[2] }, "UWU", "afresh (rows: 2)", 0},
		{"a value edited, at the same length", func(s string) string { return strings.Replace(s, `"price":"2"`, `"price":"7"`, 1) }, "UWU", "was changed", 0},
		{"lines in another order", func(s string) string { return lines(s)[2] + lines(s)[0] + lines(s)[1] }, "UUU", "was changed", 0},
		{"replaced by a longer file", func(s string) string { return strings.ReplaceAll(s, `"name":"`, `"name":"other `) }, "WWW", "was changed", 0},
		{"a BOM and CRLF", func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }, "UUU", "rows: 3", 0},
		{"no newline at the end", strings.TrimSpace, "UUU", "added the newline", 0},
		{"blank lines", func(s string) string { return strings.ReplaceAll(s, "\n", "\n\n") }, "UUU", "rows: 3", 0},
		{"a note above", func(s string) string { return "checked on Monday\n" + s }, "UUU", `"checked on Monday"`, 0},
		{"a note below, without a newline", func(s string) string { return s + "# end" }, "UUU", `"# end"`, 0},
		{"a row added by hand", func(s string) string { return s + `{"name":"d","price":"4"}` }, "UUU", "added the newline", 0},
		{"a torn last line", func(s string) string { return s + `{"name":"d","pri` }, "UUU", "cut off", 16},
		{"a line torn inside a character", func(s string) string { return s + "{\"name\":\"caf\xc3" }, "UUU", "cut off", 13},
		{"zeros after a power cut", func(s string) string { return s + "\x00\x00\x00\x00e\":1}\n" }, "UUU", "cut off", 10},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			dir, d, rows := t.TempDir(), items("*name", "price:price"), []string{"a;1", "b;2", "c;3"}
			wholeRun(t, dir, "one", d, rows...)
			edited := tc.edit(readFile(t, dir, "item.jsonl"))
			check(t, os.WriteFile(filepath.Join(dir, "item.jsonl"), []byte(edited), 0o666))

			got, notices := wholeRun(t, dir, "two", d, rows...)
			if got != tc.want || !strings.Contains(notices, tc.notice) || tc.notice == "" && notices != "" {
				t.Errorf("got %s and %q; want %s and %q", got, notices, tc.want, tc.notice)
			}
			added, kept := strings.CutPrefix(readFile(t, dir, "item.jsonl"), edited[:len(edited)-tc.cut])
			if !kept || len(column(t, strings.TrimPrefix(added, "\n"), "name")) != strings.Count(tc.want, "W") {
				t.Errorf("the user's bytes were kept: %t; then came %q", kept, added)
			}
			if got, notices := wholeRun(t, dir, "three", d, append(rows, "e;5")...); got != "UUUW" || notices != "" {
				t.Errorf("the run after got %s and %q", got, notices)
			}
		})
	}
}

func TestDatasetChangesDuringARun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be moved")
	}
	for name, change := range map[string]func(path string) error{
		"moved":     func(path string) error { return os.Rename(path, path+".1") },
		"truncated": func(path string) error { return os.Truncate(path, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			dir, d := t.TempDir(), items("*name")
			s := open(t, dir, "one", d)
			add(t, s, "a")
			check(t, errors.Join(s.Commit(), change(filepath.Join(dir, "item.jsonl"))))
			add(t, s, "b")
			if err := s.Commit(); err == nil || !strings.Contains(err.Error(), "item.jsonl was moved or changed") {
				t.Fatalf("got %v", err)
			}
			check(t, s.Close())
			wholeRun(t, dir, "one", d, "b")
			wantList(t, "rows", column(t, readFile(t, dir, "item.jsonl"), "name"), "b")
		})
	}
}

func TestALargeFileIsIndexedInSteps(t *testing.T) {
	dir, d := t.TempDir(), items("*name", "about")
	var rows []string
	for i := range 9000 {
		rows = append(rows, fmt.Sprint(i, ";x"))
	}
	rows = append(rows, "long;"+strings.Repeat("x", 3*flushAt))
	wholeRun(t, dir, "one", d, rows...)
	got, notices := wholeRun(t, dir, "two", items("*name", "*about"), rows...)
	if strings.Count(got, "U") != len(rows) || !strings.Contains(notices, "rows: 9001") {
		t.Errorf("%d of %d unchanged; %q", strings.Count(got, "U"), len(rows), notices)
	}
}

func TestResumeAfterAKill(t *testing.T) {
	dir, d := t.TempDir(), items("*name", "price:price")
	work := func(s *Store, rows ...string) string {
		check(t, errors.Join(s.Log(Failed, "/x", []byte(`{"_url":"/x"}`)), s.Log(Rejected, "/y", []byte("{}\n")), s.Log(Rejected, "/y", []byte("{ }"))))
		return add(t, s, rows...)
	}
	for range 2 {
		s := open(t, dir, "one", d)
		work(s, "a;1", "a;2", "b;1")
		kill(t, s)
	}
	s := open(t, dir, "one", d)
	wantList(t, "in another order", []string{work(s, "b;1", "a;2", "a;1", "b;1")}, "WWDD")
	check(t, s.Commit())
	count := func(name string) string { return fmt.Sprint(len(column(t, readFile(t, dir, name), "_id"))) }
	wantList(t, "lines", []string{count("item.jsonl"), count("duplicates.jsonl"), count("failed.jsonl"), count("rejected.jsonl")}, "2", "1", "1", "2")

	add(t, s, "c;1")
	kill(t, s)
	s = open(t, dir, "two", d)
	wantList(t, "a new run instead", []string{work(s, "c;1")}, "U")
	check(t, s.Commit())
	wantList(t, "a new run logs anew", []string{count("failed.jsonl")}, "2")
}

func TestFolderIsGuarded(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, "one", items("name"))
	if _, err := Open(dir+"/.", nil, Options{}); !errors.Is(err, ErrInUse) {
		t.Errorf("a second Open gave %v", err)
	}
	if info, err := os.Stat(filepath.Join(dir, "state")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("state/ is %v, %v", info.Mode(), err)
	}
	check(t, s.Close())
	if err := s.Commit(); err == nil {
		t.Error("a closed Store committed")
	}

	refused := func(file, content, want string) {
		t.Helper()
		check(t, os.WriteFile(file, []byte(content), 0o666))
		if _, err := Open(dir, nil, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	manifests, err := filepath.Glob(filepath.Join(dir, "state", "db", "MANIFEST-*"))
	check(t, err)
	refused(manifests[len(manifests)-1], "nonsense", "delete it")
	refused(filepath.Join(dir, "state", "format"), "2\n", "newer Gatecrawl")
}

func TestWholeFiles(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, "one", items("name"))
	check(t, errors.Join(s.WriteFile("runs/1.json", []byte("old")), s.WriteFile("runs/1.json", []byte("new"))))
	wantList(t, "written", []string{readFile(t, dir, "runs/1.json")}, "new")
	check(t, errors.Join(s.RemoveFile("runs/1.json"), s.RemoveFile("runs/1.json")))
	if left, err := os.ReadDir(filepath.Join(dir, "runs")); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}
