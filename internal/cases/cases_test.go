package cases_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/internal/cases"
	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/sites/bundled"
)

const site = `locale: en-GB
pages:
  item:
    follow: {css: a, to: item}
    fields:
      id: {css: i, type: int}
      price: {css: b, type: price}
      added: {css: time, type: date}
`

const page = `<i>9007199254740993</i><b>£5.10</b><u>£7</u><time>3 days ago</time><a href="/next">next</a>`

func suiteOf(t *testing.T, text string) *cases.Suite {
	t.Helper()
	plan, err := sites.Open("shop.yaml", sites.Options{Offline: true, ReadFile: func(string) ([]byte, error) { return []byte(text), nil }})
	if err != nil {
		t.Fatal(err)
	}
	return cases.Of(plan, "shop.yaml")
}

func save(t *testing.T, url, body string) string {
	t.Helper()
	file, err := suiteOf(t, site).Save("item", extract.Document{URL: url, Body: []byte(body), FetchedAt: time.Date(2020, 5, 10, 12, 0, 0, 0, time.UTC)})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSaveCheckUpdate(t *testing.T) {
	t.Chdir(t.TempDir())
	saved := read(t, save(t, "https://shop.example/p/Lamp.html", page))
	for _, want := range []string{`"added": "2020-05-07"`, `"id": 9007199254740993`, `"https://shop.example/next"`} {
		if !strings.Contains(saved, want) {
			t.Errorf("the case lacks %s:\n%s", want, saved)
		}
	}
	if diff, err := suiteOf(t, site).Check("item-lamp", false); diff != "" || err != nil {
		t.Errorf("years later, with the same rules: %s, %v", diff, err)
	}
	changed := suiteOf(t, strings.Replace(site, "css: b", "css: u", 1))
	for _, update := range []bool{false, true} {
		if diff, err := changed.Check("item-lamp", update); err != nil || !strings.Contains(diff, `-      "price": "5.10"`) || !strings.Contains(diff, `+      "price": "7`) {
			t.Errorf("with another selector: %s, %v", diff, err)
		}
	}
	if diff, err := changed.Check("item-lamp", false); diff != "" || err != nil {
		t.Errorf("after the update: %s, %v", diff, err)
	}
}

func TestAChangedVerdictOrLinkIsADifference(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "https://shop.example/", page)
	for want, edit := range map[string][2]string{"price: max": {"type: price", "type: price, max: 1"}, "/next": {"css: a", "css: a.next"}} {
		if diff, _ := suiteOf(t, strings.Replace(site, edit[0], edit[1], 1)).Check("item-home", false); !strings.Contains(diff, want) {
			t.Errorf("want %q in %q", want, diff)
		}
	}
}

func TestOnlyTheSamePageIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	first, second, again := save(t, "https://shop.example/p?id=1", page), save(t, "https://shop.example/p?id=2", page), save(t, "https://shop.example/p?id=2", page)
	if names, _ := suiteOf(t, site).Names(); first == second || second != again || len(names) != 2 {
		t.Errorf("got %s, %s, %s and %v", first, second, again, names)
	}
}

func TestSessionTokensAreNotSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "https://shop.example/", page+`<meta content="s3cret" name="csrf-token"><input type=hidden name="_token" value='s3cret'>
<script>var s = {"accessToken": "s3cret-0123456789"}</script><a href="/x?PHPSESSID=s3cret0123456789">x</a><input name="quantity" value="12">`)
	all := read(t, filepath.Join("shop.cases", "item-home.html")) + read(t, filepath.Join("shop.cases", "item-home.case.json"))
	if strings.Contains(all, "s3cret") || !strings.Contains(all, `value="12"`) {
		t.Error(all)
	}
}

func TestEditedCaseFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	file := save(t, "https://shop.example/", page)
	saved := read(t, file)
	for _, tc := range []struct{ name, text, err string }{
		{"saved on Windows", "\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n"), ""},
		{"on one line", strings.ReplaceAll(saved, "\n", ""), ""},
		{"a misspelt key", strings.Replace(saved, `"rows"`, `"row"`, 1), `unknown field "row"`},
		{"a newer format", strings.Replace(saved, `"format": 1`, `"format": 2, "new": 1`, 1), "upgrade"},
		{"a page outside the folder", strings.Replace(saved, "item-home.html", "../shop.yaml", 1), "its page"},
		{"a kind that is gone", strings.Replace(saved, `"kind": "item"`, `"kind": "old"`, 1), `no page kind "old"`},
	} {
		if err := os.WriteFile(file, []byte(tc.text), 0o644); err != nil {
			t.Fatal(err)
		}
		diff, err := suiteOf(t, site).Check("item-home", false)
		if diff != "" || (err == nil) != (tc.err == "") || err != nil && !strings.Contains(err.Error(), tc.err) {
			t.Errorf("%s: got %q, %v", tc.name, diff, err)
		}
	}
}

func TestBundledSitesPassTheirCases(t *testing.T) {
	for _, name := range bundled.Names() {
		plan, err := sites.Open(name, sites.Options{StartOptional: true})
		if err != nil {
			t.Fatal(err)
		}
		suite := cases.Of(plan, name)
		names, err := suite.Names()
		if len(names) == 0 {
			t.Errorf("%s has no cases: %v", name, err)
		}
		for _, c := range names {
			if diff, err := suite.Check(c, false); diff != "" || err != nil {
				t.Errorf("%s %s: %v\n%s", name, c, err, diff)
			}
		}
		if _, err := suite.Save(plan.StartKind, extract.Document{}); !errors.Is(err, cases.ErrBundled) {
			t.Errorf("saving to %s: %v", name, err)
		}
	}
}
