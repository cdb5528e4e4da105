package store

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2"
)

const crawlPages = 12

// tinyCache has tables settle, and Pebble rotate its log, flush and compact, all the time.
func tinyCache() *Cache { return &Cache{pebble.NewCache(1 << 20), 16 << 10, 256} }

// crawl does what a crawler does, resuming from whatever is on the disk. Page n
// links to 2n and 2n+1, and has a row, a duplicate of it and a reject.
func crawl(d disk, dataset Dataset) (err error) {
	cache := tinyCache()
	defer cache.Close()
	s, err := Open("/out/shop", []Dataset{dataset}, Options{Cache: cache, disk: d})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	s.Begin("run")
	push := func(n int) error {
		_, err := s.Push("host", strconv.Itoa(n), []byte(strconv.Itoa(n)))
		return err
	}
	counts, err := s.Get("counts")
	if err := errors.Join(err, push(1)); err != nil {
		return err
	}
	for {
		task, ok, err := s.Next("host")
		if err != nil || !ok {
			return errors.Join(err, s.Commit(), s.WriteFile("counts", counts))
		}
		n, _ := strconv.Atoi(string(task.Data))
		for link := 2 * n; link <= min(2*n+1, crawlPages); link++ {
			err = errors.Join(err, push(link))
		}
		for price := range 2 {
			outcome, addErr := s.Add("item", rowOf(fmt.Sprintf("item %d;%d", n, price)))
			counts, err = append(counts, "?WUD"[outcome]), errors.Join(err, addErr)
		}
		err = errors.Join(err, s.Log(Rejected, string(task.Data), fmt.Appendf(nil, `{"name":"item %d"}`, n)),
			s.Put("counts", counts), s.Put("ballast", make([]byte, 5000)), s.Done(task))
		if n%2 == 0 {
			err = errors.Join(err, s.Commit())
		}
		if err != nil {
			return err
		}
	}
}

func wantWholeCrawl(t tester, d *memDisk, when string) {
	t.Helper()
	var want []string
	for n := 1; n <= crawlPages; n++ {
		want = append(want, fmt.Sprint("item ", n))
	}
	for _, name := range []string{"item.jsonl", "rejected.jsonl", "duplicates.jsonl"} {
		lines, err := d.read("/out/shop/" + name)
		check(t, err)
		wantList(t, when+": "+name, column(t, lines, "name"), want...)
	}
	counts, err := d.read("/out/shop/counts")
	check(t, err)
	wantList(t, when+": outcomes", []string{counts}, strings.Repeat("WD", crawlPages))
}

// failEach fails each change to the disk in turn, and resumes.
func failEach(t *testing.T, start *memDisk, dataset Dataset, forGood bool, survives int) {
	failures := 0
	for at := int64(1); ; at++ {
		d := start.crash(100, 0)
		d.failAt, d.forGood = at, forGood
		err := crawl(d, dataset)
		if d.changes.Load() < at {
			check(t, err)
			break
		}
		// Housekeeping may fail after the last commit, which harms nothing.
		if err != nil {
			failures++
			if !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("change %d: the error hides its cause: %v", at, err)
			}
		}
		d = d.crash(survives, uint64(at))
		seen, err := d.read("/out/shop/item.jsonl")
		check(t, err)
		if err := crawl(d, dataset); err != nil {
			t.Fatalf("resuming after change %d: %v", at, err)
		}
		d = d.crash(0, 0)
		wantWholeCrawl(t, d, fmt.Sprint("change ", at))
		if now, _ := d.read("/out/shop/item.jsonl"); !strings.HasPrefix(now, seen[:strings.LastIndex(seen, "\n")+1]) {
			t.Fatalf("change %d: a whole line was taken back", at)
		}
	}
	if failures < 30 {
		t.Errorf("only %d failures were reported", failures)
	}
}

func TestEveryWriteAndSyncFails(t *testing.T) {
	for _, tc := range []struct {
		name     string
		forGood  bool
		survives int
	}{
		{"the disk fills up", true, 100},
		{"one fails, then the power", false, 0},
		{"some unsynced blocks survive", true, 50},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			failEach(t, newMemDisk(), near(items("*name", "price:price")), tc.forGood, tc.survives)
		})
	}
}

func TestEveryWriteAndSyncOfARecoveryFails(t *testing.T) {
	var d *memDisk
	for at := int64(1); ; at++ { // stop a crawl half way through a line
		d = newMemDisk()
		d.failAt, d.forGood = at, true
		if crawl(d, items("*name", "price:price")) == nil {
			t.Fatal("no failure tore a line")
		}
		if lines, _ := d.read("/out/shop/item.jsonl"); strings.Count(lines, "\n") > 4 && !strings.HasSuffix(lines, "\n") {
			break
		}
	}
	// Adding near_duplicates has the index rebuilt as well.
	failEach(t, d, near(items("*name", "price:price")), true, 0)
}

func TestAFailedStoreRefusesWorkButNotAReport(t *testing.T) {
	d := newMemDisk()
	s, err := Open("/out", []Dataset{items("*name")}, Options{disk: failingLog{d}})
	check(t, err)
	add(t, s, "a")
	first := s.Commit()
	_, addErr := s.Add("item", rowOf("b"))
	_, pushErr := s.Push("host", "1", nil)
	errs := []error{first, addErr, pushErr, s.Put("x", nil), s.Log(Failed, "", []byte("{}")), s.Commit()}
	if slices.ContainsFunc(errs, func(err error) bool { return err == nil || !strings.Contains(err.Error(), "free some space") }) {
		t.Errorf("got %v", errs)
	}
	check(t, errors.Join(s.WriteFile("report.json", []byte("{}")), s.Close()))
}
