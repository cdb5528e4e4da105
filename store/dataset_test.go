package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func perPage(d Dataset) Dataset {
	d.Table.RowPerPage = true
	return d
}

func near(d Dataset) Dataset {
	d.NearDuplicates = &NearDuplicates{Field: "name"}
	return d
}

// Each case is run twice, the second time with state/ deleted between runs,
// since the files alone must lead to the same decisions.
func TestDedupe(t *testing.T) {
	keyed := items("*name", "price:price")
	for _, tc := range []struct {
		name    string
		dataset Dataset
		runs    []string // rows, separated by commas
		want    string   // outcomes, a word for each run
		logged  []string // the keys that duplicates.jsonl says were kept
	}{
		{"a key that this run has had is a duplicate", keyed, []string{"a;1,a;1,a;2"}, "WDD", []string{"a"}},
		{"an earlier key is unchanged or a new version", keyed, []string{"a;1,b;1", "a;1,b;2,a;1"}, "WW UWD", nil},
		{"only the latest version counts", keyed, []string{"a;1", "a;2", "a;1"}, "W W W", nil},
		{"equal amounts are the same", keyed, []string{"a;19.9,b;10", "a;19.90,b;100"}, "WW UW", nil},
		{"text that looks like an amount is not one", items("*name", "version"), []string{"a;1.1", "a;1.10"}, "W W", nil},
		{"case variants with the same content are one row", keyed, []string{"iPhone;1,iphone;1"}, "WD", []string{"iPhone"}},
		{"ids that differ in case stay two", keyed, []string{"aB;1,Ab;2,Ab;3", "Ab;2,aB;1"}, "WWD UU", []string{"Ab"}},
		{"case variants may come in either order", keyed, []string{"iPhone;1", "iphone;1,iPhone;1"}, "W UD", nil},
		{"a variant does not hide a change to the key itself", keyed, []string{"aB;1", "Ab;1,aB;2", "Ab;1,aB;2"}, "W UW WU", nil},
		{"a change of case in a value is a new version", items("*id", "name"), []string{"1;tea", "1;Tea"}, "W W", nil},
		{"parts of a key do not run together", items("*a", "*b"), []string{`x|y;z,x;y|z,x\;|z,x;,;x`}, "WWWWW", nil},
		{"rows without a key value are not one row", items("*sku", "name"), []string{";a,;b,;a", ";b"}, "WWD U", nil},
		{"a page is one row, however its URL is spelt", perPage(items("name")),
			[]string{"a;https://x.example/p?a=1&b=2,a;https://X.example/p?b=2&a=1&utm_source=m", "b;https://x.example/p?a=1&b=2"}, "WD W", nil},
		{"paths that differ in case are two pages", perPage(items("name")), []string{"a;https://x.example/Ab,b;https://x.example/aB"}, "WW", nil},
		{"without a key, all values are the key", items("name", "price:price"), []string{"a;1,a;2,a;1.0", "a;2"}, "WWD U", nil},
		{"a volatile field is not compared", items("*name", "~views:int"), []string{"a;1,a;2", "a;3"}, "WD U", nil},
		{"a volatile field is not hashed", items("name", "~views:int"), []string{"a;1", "a;2"}, "W U", nil},
		{"a relative date is not hashed", items("name", "at:date", "on:date"),
			[]string{"a;~2026-03-01;2026-01-01", "a;~2026-03-02;2026-01-01,a;~2026-03-02;2026-01-02"}, "W UW", nil},
		{"rows that are all volatile stay apart", items("~views:int"), []string{"1,2"}, "WW", nil},

		{"near: a typo, another order or one more word", near(keyed),
			[]string{"Copper Stovetop Kettle 2L;1,Coper Stovetop Kettle 2L;2", "Kettle 2L - Copper Stovetop;1,A Copper Stovetop Kettle 2L;1"},
			"WD DD", []string{"Copper Stovetop Kettle 2L", "Copper Stovetop Kettle 2L", "Copper Stovetop Kettle 2L"}},
		{"near: numbers that differ", near(keyed), []string{"Copper Stovetop Kettle 1.5L;1,Copper Stovetop Kettle 5.1L;1,Copper Stovetop Kettle;1," +
			"Pine Framing Timber 2x4;1,Pine Framing Timber 4x2;1,The Long Voyage Part II;1,The Long Voyage Part III;1,Orbit Phone S9;1,Orbit Phone S9+;1"}, "WWWWWWWWW", nil},
		{"near: never of its own earlier version", near(items("*id", "name")), []string{"1;Copper Stovetop Kettle", "1;Copper Stovetop Kettles"}, "W W", nil},
		{"near: nor without a key", near(items("name", "price:price")), []string{"Copper Kettle;1", "Copper Kettle;2", "Copper Kettle;3"}, "W W W", nil},
		{"near: nor of a title that was replaced", near(items("*id", "name")), []string{"1;Copper Stovetop Kettle", "1;Oak Chair,2;Copper Stovetop Kettles"}, "W WW", nil},
		{"near: a replaced title is matched", near(items("*id", "name")), []string{"1;Oak Chair", "1;Copper Stovetop Kettle,2;Copper Stovetop Kettles"}, "W WD", []string{"1"}},
		{"near: the kept row is still updated", near(keyed), []string{"Copper Kettle;1", "Copper Kettles;1,Copper Kettle;2"}, "W DW", []string{"Copper Kettle"}},
		{"near: empty titles match nothing", near(items("*id", "name")), []string{"1;,2;,3;--,4;!"}, "WWWW", nil},
	} {
		for _, forget := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/forget=%t", tc.name, forget), func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				var got []string
				for i, rows := range tc.runs {
					outcomes, _ := wholeRun(t, dir, fmt.Sprint("run", i), tc.dataset, strings.Split(rows, ",")...)
					got = append(got, outcomes)
					if forget {
						check(t, os.RemoveAll(filepath.Join(dir, "state")))
					}
				}
				wantList(t, "outcomes", got, strings.Fields(tc.want)...)
				wantList(t, "duplicates", column(t, readFile(t, dir, "duplicates.jsonl"), "_duplicate_of"), tc.logged...)
				if lines := column(t, readFile(t, dir, "item.jsonl"), "_key"); len(lines) != strings.Count(tc.want, "W") {
					t.Errorf("the dataset has the keys %q", lines)
				}
			})
		}
	}
}

func TestEditedRules(t *testing.T) {
	for _, tc := range []struct {
		name          string
		before, after Dataset
		old, fresh    string
		want          string
	}{
		{"a new key rebuilds the index", items("*sku", "name"), items("sku", "*name"), "1;a", "1;a", "U"},
		{"a new field with a value is a new version", items("*sku"), items("*sku", "name"), "1", "1;a", "W"},
		{"a new field without one changes nothing", items("*sku"), items("*sku", "name"), "1", "1;", "U"},
		{"nor does it without a key", items("sku"), items("name", "sku"), "1", ";1", "U"},
		{"a removed field changes nothing", items("*sku", "name"), items("*sku"), "1;a", "1", "U"},
		{"nor does it without a key", items("sku", "name"), items("sku"), "1;a", "1", "U"},
		{"moved fields change nothing", items("sku", "name"), items("name", "sku"), "1;a", "a;1", "U"},
		{"a retyped field with the same value", items("*sku", "size"), items("*sku:int", "size:number"), "1;2.50", "1;2.5", "U"},
		{"a retyped field with another value", items("*sku", "size"), items("*sku", "size:int"), "1;2 m", "1;2", "W"},
		{"a field that became volatile", items("sku", "views"), items("sku", "~views"), "1;5", "1;6", "U"},
		{"near_duplicates sees earlier rows", items("*name"), near(items("*name")), "Copper Kettle", "Copper Kettles", "D"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			dir := t.TempDir()
			wholeRun(t, dir, "one", tc.before, tc.old)
			if got, _ := wholeRun(t, dir, "two", tc.after, tc.fresh); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

func TestLast(t *testing.T) {
	dir, d := t.TempDir(), items("*name", "price:price")
	wholeRun(t, dir, "one", d, "a;1")
	s := open(t, dir, "two", d)
	last := func(values string) string {
		row, err := s.Last("item", rowOf(values))
		check(t, err)
		if row == nil {
			return "none"
		}
		return row.Values[1].Text
	}
	got := []string{last("a;2"), last("b;2"), last("A;1"), add(t, s, "a;2", "b;3", "b;3"), last("a;"), last("b;")}
	wantList(t, "versions", got, "1", "none", "none", "WWD", "2", "3")
}

func TestSightingsOutliveARebuild(t *testing.T) {
	dir, d := t.TempDir(), items("*sku", "name")
	for n, rows := range [][]string{{"1;a", "2;b", "3;c"}, {"1;a", "2;B"}, {"1;a"}} {
		s := open(t, dir, fmt.Sprint("run", n+1), d)
		for _, values := range rows {
			row := rowOf(values)
			row.FetchedAt = day(n + 1)
			_, err := s.Add("item", row)
			check(t, err)
		}
		check(t, errors.Join(s.Commit(), s.Close()))
	}
	want := []string{"a true 1-3 run3 run2", "b false 1-2 run2 run1", "c true 1-1 run1 ", "B true 1-2 run2 run1"}
	describe := func(d Dataset) (lines []string) {
		s := open(t, dir, "", d)
		for _, v := range versions(t, s) {
			lines = append(lines, fmt.Sprintf("%s %t %d-%d %s %s", v.Values[1].Text, v.Latest, v.FirstSeen.Day(), v.LastSeen.Day(), v.LastRun, v.RunBefore))
		}
		check(t, s.Close())
		return lines
	}
	wantList(t, "as written", describe(d), want...)
	edited := strings.ReplaceAll(readFile(t, dir, "item.jsonl"), "\n", "\r\n")
	check(t, os.WriteFile(filepath.Join(dir, "item.jsonl"), []byte(edited), 0o666))
	wantList(t, "after an editor", describe(d), want...)
	wantList(t, "with another key", describe(items("sku", "*name"))[:1], want[0])
}

func TestMisuseDoesNotStopTheStore(t *testing.T) {
	s := open(t, t.TempDir(), "one", items("*name"))
	_, unknown := s.Add("other", rowOf("a"))
	_, tooWide := s.Last("item", rowOf("a;b"))
	for i, err := range []error{unknown, tooWide, s.Log(Failed, "", []byte("[]")), s.Log("other.jsonl", "", []byte("{}"))} {
		if err == nil {
			t.Errorf("misuse %d gave no error", i)
		}
	}
	wantList(t, "afterwards", []string{add(t, s, "a")}, "W")
}
