package store

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

var writeFixture = flag.Bool("write-fixture", false, "write testdata/formatN for the present format; never replace an old one")

func fixtureDataset() Dataset { return near(items("*name", "price:price")) }

// makeFixture leaves settled and recent keys, an unfinished pass, and lines past the last commit.
func makeFixture(t *testing.T, dir string) {
	cache := tinyCache()
	defer cache.Close()
	s, err := Open(dir, []Dataset{fixtureDataset()}, Options{Cache: cache})
	check(t, err)
	s.Begin("one")
	add(t, s, "Copper Kettle 2L;19.90", "Café Chair;5", "Oak Table;80", "Lamp;3")
	check(t, errors.Join(s.Commit(), s.db.pebble.Flush()))
	s.Begin("two")
	add(t, s, "Café Chair;5")
	for _, id := range []string{"/done", "/waiting"} {
		_, err := s.Push("shop.example", id, []byte(id))
		check(t, err)
	}
	task, _, err := s.Next("shop.example")
	check(t, errors.Join(err, s.Done(task), s.Put("gate", []byte("baseline")), s.Commit()))
	add(t, s, "Oak Table;75")
	check(t, s.Log(Failed, "/x", []byte(`{"_url":"/x"}`)))
	kill(t, s)
}

func TestEveryFormatStillOpens(t *testing.T) {
	if *writeFixture {
		dir := filepath.Join("testdata", fmt.Sprint("format", formatVersion))
		check(t, os.Mkdir(dir, 0o777))
		makeFixture(t, dir)
	}
	for version := 1; version <= formatVersion; version++ {
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", fmt.Sprint("format", version)))))
		s := open(t, dir, "two", fixtureDataset())
		wantList(t, "notices", s.Notices(), "item.jsonl: kept the rows written after the last commit (rows: 1)")

		blob, err := s.Get("gate")
		added, pushErr := s.Push("shop.example", "/done", nil)
		task, _, nextErr := s.Next("shop.example")
		check(t, errors.Join(err, pushErr, nextErr, s.Log(Failed, "/x", []byte("{}")), s.Commit()))
		wantList(t, "state", []string{string(blob), fmt.Sprint(added), string(task.Data)}, "baseline", "false", "/waiting")
		wantList(t, "failed pages", column(t, readFile(t, dir, "failed.jsonl"), "_url"), "/x")
		wantList(t, "outcomes", []string{add(t, s, "Café Chair;5", "Oak Table;75", "Coper Kettle 2L;1", "LAMP;3", "Lamp;4")}, "DWDUW")
	}
}
