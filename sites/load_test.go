package sites_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gatecrawl/gatecrawl/sites"
)

const shop = `name: shop
start: ["https://shop.example/?page=1"]
locale: en-GB
fetch:
  delay: 1s
pages:
  listing:
    follow:
      - {css: a.next, to: listing}
      - {css: .card a, to: product}
  product:
    key: [sku]
    fields:
      sku: {css: .sku, min_length: 5}
      title: h1
      price: {css: ".café", type: price, gt: 0.10}
`

func noEnv(string) (string, bool) { return "", false }

// inFolder moves the test to a new folder that holds the files, given as name, text, name, text.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if err := errors.Join(os.MkdirAll(filepath.Dir(files[i]), 0o755), os.WriteFile(files[i], []byte(files[i+1]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func open(t *testing.T, text string, o sites.Options) (*sites.Plan, error) {
	t.Helper()
	o.ReadFile = func(string) ([]byte, error) { return []byte(text), nil }
	if o.Env == nil {
		o.Env = noEnv
	}
	return sites.Open("s.yaml", o)
}

func mustOpen(t *testing.T, text string, o sites.Options) *sites.Plan {
	t.Helper()
	plan, err := open(t, text, o)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func edited(t *testing.T, old, replacement string) string {
	t.Helper()
	if !strings.Contains(shop, old) {
		t.Fatalf("the site file has no %q", old)
	}
	return strings.Replace(shop, old, replacement, 1)
}

// contents is a site without its positions.
func contents(s *sites.Site) []any {
	return []any{s.Name, s.Start, s.Sitemaps, s.Hosts, s.Locale, s.Fetch, s.Pages, s.Gate}
}

func TestWaysToWriteOneSite(t *testing.T) {
	want := mustOpen(t, shop, sites.Options{}).Site
	if got := want.Pages[1].Fields[2].GT; got != "0.10" {
		t.Errorf("a bound lost its digits: %q", got)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(shop)
	json := `{"$schema":"x.json","name":"shop","start":["https:\/\/shop.example\/?page=1"],"locale":"en-GB","fetch":{"delay":"1s"},
	"pages":{"listing":{"follow":[{"css":"a.next","to":"listing"},{"css":".card a","to":"product"}]},
		"product":{"key":["sku"],"fields":{"sku":{"css":".sku","min_length":5},"title":"h1",
			"price":{"css":".caf\u00e9","type":"price","gt":0.10}}}}}`
	for name, text := range map[string]string{
		"BOM":                         "\ufeff" + shop,
		"CRLF":                        strings.ReplaceAll(shop, "\n", "\r\n"),
		"UTF-16":                      utf16,
		"no last newline":             strings.TrimSpace(shop),
		"trailing blanks":             strings.ReplaceAll(shop, "\n", " \t\n"),
		"blank line of tabs":          edited(t, "pages:", "\t\npages:"),
		"document marks":              "# a shop\n---\n" + shop + "...\n",
		"closing dashes":              shop + "---\n",
		"JSON with tabs":              json,
		"JSON on one line":            strings.NewReplacer("\n", "", "\t", "").Replace(json),
		"a list of one":               edited(t, "[sku]", "sku"),
		"a lone start":                edited(t, `["https://shop.example/?page=1"]`, "https://shop.example/?page=1"),
		"a start with keys":           edited(t, `["https://shop.example/?page=1"]`, "{url: 'https://shop.example/?page=1'}"),
		"a spaced duration":           edited(t, "1s", "1000 ms"),
		"a quoted number":             edited(t, "min_length: 5", `min_length: "5"`),
		"a count with a point":        edited(t, "min_length: 5", "min_length: 5.0"),
		"a no-break space":            edited(t, ".card a", ".card\u00a0a"),
		"a tight comment after a URL": edited(t, `["https://shop.example/?page=1"]`, "https://shop.example/?page=1 #first"),
		"a comment":                   edited(t, "title: h1", "title: h1 # the heading"),
		"a tab after a colon":         edited(t, "title: h1", "title:\th1"),
		"no space in braces":          edited(t, "css: .sku", "css:.sku"),
		"a block scalar":              edited(t, "title: h1", "title: |\n        h1"),
		"an empty section":            shop + "gate:\n",
		"an anchor":                   "x-h: &h h1\n" + edited(t, "title: h1", "title: *h"),
		"a merge, overridden":         "x-p: &p {type: price, gt: 5}\n" + edited(t, "type: price, gt: 0.10", "gt: 0.10, <<: *p"),
		"a merge that leads":          "x-p: &p {type: price, gt: 5}\n" + edited(t, "type: price, gt: 0.10", "<<: *p, gt: 0.10"),
	} {
		if plan, err := open(t, text, sites.Options{}); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !reflect.DeepEqual(contents(plan.Site), contents(want)) {
			t.Errorf("%s: got %+v", name, plan.Site)
		}
	}
}

func TestEachMistakeGivesOneMessage(t *testing.T) {
	const start = `["https://shop.example/?page=1"]`
	for _, tc := range []struct{ name, old, new, place, says string }{
		{"misspelt key", "min_length", "min_lenght", "14:24", `did you mean "min_length"?`},
		{"misspelt section", "pages:", "Pages:", "6:1", `did you mean "pages"?`},
		{"another scraper's word", "css: .sku", "selector: .sku", "14:13", `did you mean "css"?`},
		{"key in the wrong place", "  delay", "delay", "5:1", "belongs under fetch"},
		{"unknown key", "locale: en-GB", "colour: red", "3:1", "the keys here are name,"},
		{"required", "min_length: 5", "required: true", "14:24", "unless it has optional: true"},
		{"bounds given to clamp", "gt: 0.10", "clamp: [0, 5]", "16:42", "true or false"},
		{"repeated key", "title: h1", "title: h1\n      title: h2", "16:7", "already given on line 15"},
		{"id selector", "title: h1", "title: #name", "15:7", `write "#name" in quotes`},
		{"id after a space", "title: h1", "title: .main #name", "15:14", "cut short before #name"},
		{"hash in a pattern", "title: h1", "title:\n        css: h1\n        capture: (No.) #\\d+", "17:18", "cut short"},
		{"id in braces", "css: .sku", "css: #sku", "14:", "# starts a comment"},
		{"attribute selector", "title: h1", "title: [itemprop=name]", "15:7", "put it in quotes"},
		{"brackets in braces", "css: .sku", "css: b[x]", "14:", "put quotes around"},
		{"comma in braces", "css: .sku", "css: b, i", "14:21", "quotes around a value that has a comma"},
		{"no space", "title: h1", "title:h1", "15:", "a colon, a space"},
		{"child selector", "title: h1", "title: > h1", "15:", "in quotes"},
		{"blanks before a comment", "1s", "200    # slow", "5:10", "needs a unit"},
		{"curly quotes", "title: h1", "title: “h1”", "15:14", "straight quotes"},
		{"backslash", "min_length: 5", `pattern: "\d+"`, "14:", "single quotes"},
		{"tab", "  delay", "\tdelay", "5:", "indent with spaces"},
		{"no-break space", "  delay", "\u00a0\u00a0delay", "5:1", "U+00A0"},
		{"no-break space after a key", "delay: 1s", "delay:\u00a01s", "5:1", "U+00A0"},
		{"Markdown fence", "name:", "```yaml\nname:", "1:1", "remove the ```"},
		{"Latin-1", "café", "caf\xe9", "16:1", "save the file as UTF-8"},
		{"second document", "pages:", "---\npages:", "7:", "second document"},
		{"duration without a unit", "1s", "200", "5:10", "write 200ms or 200s"},
		{"negative duration", "1s", "-1s", "5:10", "negative"},
		{"fraction for a count", "min_length: 5", "min_length: 5.5", "14:36", "whole number"},
		{"decimal comma", "locale: en-GB", "gate:\n  max_reject_rate: 0,5", "4:20", "such as 0.5"},
		{"not a boolean", "min_length: 5", "optional: maybe", "14:34", "true or false"},
		{"not in the enum", "min_length: 5", "on_invalid: skip", "14:36", "reject, warn"},
		{"broken selector", "title: h1", `title: "h1["`, "15:14", "h1["},
		{"unknown kind in a link", "to: product", "to: prodcut", "10:28", `did you mean "product"?`},
		{"unknown kind in a start", start, "{url: https://shop.example/, to: lsting}", "2:41", `did you mean "listing"?`},
		{"two possible start kinds", "  product:", "  other: {fields: {a: b}}\n  product:", "2:9", "to: KIND"},
		{"field with no source", "title: h1", "title:", "15:7", "where to look"},
		{"unset variable", "delay: 1s", `headers: {X-Token: "${NO_SUCH}"}`, "5:22", "NO_SUCH"},
		{"unset variable in a URL", "page=1", "key=${NO_SUCH}", "2:9", "NO_SUCH"},
		{"unset webhook", "locale: en-GB", "alerts:\n  webhook: ${NO_SUCH}", "4:12", "NO_SUCH"},
		{"no scheme", "https://", "", "2:9", "begin it with https://"},
		{"two URLs in one", start, "https://a.example/, https://b.example/", "2:8", "more than one URL"},
		{"no start", "start: " + start + "\n", "", "1:1", "nowhere to begin"},
		{"misspelt range", "page=1", "page={1-50}", "2:9", "like {1..50}"},
		{"huge ranges", "page=1", "a={1..9999}&b={1..9999}", "2:9", "10 million"},
		{"range with no step", "page=1", "a={1..9..0}", "2:9", "step of 0"},
		{"GET with a body", start, "{url: https://shop.example/, method: get, body: a=1}", "2:56", "no body"},
		{"sitemap without a kind", "locale: en-GB", "sitemaps: https://shop.example/s.xml", "3:11", "to: KIND"},
		{"host with a path", "locale: en-GB", "hosts: [shop.example/en]", "3:9", "url_pattern"},
		{"a whole top-level domain", "locale: en-GB", `hosts: ["*.co.uk"]`, "3:9", "every site under .co.uk"},
		{"name that leaves its folder", "name: shop", "name: ../shop", "1:7", `as in "shop"`},
		{"share for a percentage", "key: [sku]", "near_duplicates: {field: title, threshold: 0.9}", "12:48", "such as 90"},
		{"unknown field to compare", "key: [sku]", "near_duplicates: titel", "12:22", `did you mean "title"?`},
		{"ambiguous zone", "locale: en-GB", "timezone: EST", "3:11", "America/New_York"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := open(t, edited(t, tc.old, tc.new), sites.Options{})
			found, ok := errors.AsType[*sites.Error](err)
			if !ok || len(found.Problems) != 1 || !strings.HasPrefix(err.Error(), "s.yaml:"+tc.place) || !strings.Contains(err.Error(), tc.says) {
				t.Errorf("want one problem at %s that says %q, got:\n%v", tc.place, tc.says, err)
			}
		})
	}
}

func TestTabInsideASelectorIsKept(t *testing.T) {
	if got := mustOpen(t, edited(t, "title: h1", "title: div\th1"), sites.Options{}).Site.Pages[1].Fields[1].CSS; got != "div\th1" {
		t.Errorf("got %q", got)
	}
}

func TestMistakesComeTogetherInOrder(t *testing.T) {
	text := strings.NewReplacer("en-GB", "english please", "1s", "5", "a.next", "'a['", "min_length", "minlength", "0.10", "low").Replace(shop)
	_, err := open(t, text, sites.Options{})
	var lines []int
	if found, ok := errors.AsType[*sites.Error](err); ok {
		for _, p := range found.Problems {
			lines = append(lines, p.Line)
		}
	}
	if want := []int{3, 5, 9, 14, 16}; !reflect.DeepEqual(lines, want) {
		t.Errorf("want problems on lines %v, got:\n%v", want, err)
	}
}

func TestMessagesQuoteNoSecret(t *testing.T) {
	for _, text := range []string{
		edited(t, "https://shop.example/", "ftp://me:hunter2@shop.example/"),
		edited(t, "delay: 1s", "headers: {X-Token: a,hunter2}"),
		edited(t, "delay: 1s", `headers: {X-Token: "hunter2}`),
		edited(t, "delay: 1s", "login: {bearer: *hunter2}"),
		edited(t, "delay: 1s", "login: {bearer: !hunter2 }"),
	} {
		if _, err := open(t, text, sites.Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}

func TestLimits(t *testing.T) {
	laughs := "x-0: &a0 [ha, ha]\n"
	for i := 1; i < 60; i++ {
		laughs += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		"":                                 "empty",
		"# nothing\n":                      "empty",
		"just words":                       "takes keys",
		shop + strings.Repeat("#", 1<<20):  "over 1 MB",
		laughs + "hosts: *a59":             "aliases",
		"hosts: &a [*a]":                   "anchor",
		"a: " + strings.Repeat("[", 50000): "nested",
		strings.Repeat("k: v\n", 5000):     "over 4000 keys",
		strings.Repeat("k", 5000) + ": v":  "over 1024 bytes",
		strings.Repeat("- ", 50000):        "nested",
	} {
		if _, err := open(t, text, sites.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %.200v, want %q", text, err, want)
		}
	}
}

func TestFieldsForImportNeedNoSourceOrStart(t *testing.T) {
	plan := mustOpen(t, "pages:\n  row:\n    fields:\n      a: {}\n      b:\n      c: {type: price, currency: EUR}\n", sites.Options{Offline: true})
	if sets := plan.Datasets(); plan.Site.Name != "s" || len(sets) != 1 || len(sets[0].Table.Columns) != 3 {
		t.Errorf("got site %q with datasets %+v", plan.Site.Name, sets)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(shop)
	f.Add("x-a: &a {css: b}\nstart: {url: 'http://a/{1..3}', body: {a: [1, {2..3}]}}\npages: {p: {fields: {a: {<<: *a, or: [*a]}, b: !!str c}}}")
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := open(t, text, sites.Options{})
		if _, located := errors.AsType[*sites.Error](err); (plan == nil) != located {
			t.Errorf("got plan %v and error %v", plan, err)
		}
	})
}
