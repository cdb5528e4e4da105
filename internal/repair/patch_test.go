package repair_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
	"github.com/gatecrawl/gatecrawl/internal/repair"
	"github.com/gatecrawl/gatecrawl/sites"
)

var offline = sites.Options{Offline: true}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return name
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// patch gives the field p.a of a site a new source and, if any, one more fallback.
func patch(t *testing.T, file string, to extract.Source, or ...extract.Source) error {
	t.Helper()
	plan, err := sites.Open(file, offline)
	if err != nil {
		t.Fatal(err)
	}
	f := plan.Site.Pages[0].Fields[0]
	p, err := repair.NewPatch(plan.Site, offline, []repair.Finding{{
		Name: "p.a", Path: []string{"pages", "p", "fields", "a"}, State: repair.Repaired, Old: f.Source, OldOr: f.Or,
		Result: learn.Result{Best: &learn.Candidate{Source: to, Or: append(f.Or, or...)}},
	}})
	if err != nil {
		return err
	}
	return p.Write()
}

func TestPatchChangesOnlyTheRule(t *testing.T) {
	css, meta := extract.Source{CSS: ".new"}, extract.Source{CSS: `meta[name="a"]`, Attr: "content"}
	same, other := extract.Source{CSS: ".old"}, []extract.Source{{CSS: "#b"}}
	for _, tc := range []struct {
		name, from, want string
		to               extract.Source
		or               []extract.Source
	}{
		{"a bare selector", "a: .old   # why", "a: .new   # why", css, nil},
		{"its quotes", `a: '.old'`, `a: '.new'`, css, nil},
		{"a selector that needs quotes", "a: .old", `a: "#new"`, extract.Source{CSS: "#new"}, nil},
		{"a bare selector that gains a key", "a: .old # why", `a: {css: 'meta[name="a"]', attr: content} # why`, meta, nil},
		{"a bare selector that becomes a path", "a: .old", `a: {structured: Product.name}`, extract.Source{Structured: "Product.name"}, nil},
		{"flow style after escapes", `a: {default: "é\"\u00e9", css: ".old",  optional: true}`, `a: {default: "é\"\u00e9", css: ".new",  optional: true}`, css, nil},
		{"flow style that loses its last key", "a: {css: .old, attr: x }", "a: {css: .new }", css, nil},
		{"flow style that loses its first key", "a: {attr: x, xpath: //b}", "a: {css: .new}", css, nil},
		{"block style that gains a key", "a:\n  css: .old # why\n  # more\n  optional: true", "a:\n  css: 'meta[name=\"a\"]' # why\n  attr: content\n  # more\n  optional: true", meta, nil},
		{"block style that loses a key", "a:\n  css: .old\n  attr: x\n  optional: true", "a:\n  css: .new\n  optional: true", css, nil},
		{"the comment on a lost key", "a:\n  css: .old\n  attr: x # why", "a:\n  css: .new\n  # why", css, nil},
		{"a folded selector", "a:\n  css: >-\n    .old\n    b\n  optional: true", "a:\n  css: .new\n  optional: true", css, nil},
		{"a merge", "a: {<<: {optional: true}, css: .old}", "a: {<<: {optional: true}, css: .new}", css, nil},
		{"a first fallback", "a: .old", `a: {css: .old, or: ["#b"]}`, same, other},
		{"one more in flow style", "a: {css: .old, or: [.c]}", `a: {css: .old, or: [.c, "#b"]}`, same, other},
		{"one more beside a lone one", "a: {css: .old, or: .c}", `a: {css: .old, or: [.c, "#b"]}`, same, other},
		{"one more in block style", "a:\n  css: .old\n  or:\n    - .c # why", "a:\n  css: .old\n  or:\n    - .c # why\n    - \"#b\"", same, other},
	} {
		for ending, save := range map[string]func(string) string{
			"LF":           func(s string) string { return s },
			"CRLF and BOM": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
			"UTF-16": func(s string) string {
				wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
				return wide
			},
		} {
			t.Run(tc.name+"/"+ending, func(t *testing.T) {
				whole := func(rule string) string {
					return save("---\n# Über uns\npages:\n  p:\n    fields:\n      " + strings.ReplaceAll(rule, "\n", "\n      ") + "\n\n      b: .old # stays")
				}
				file := writeFile(t, filepath.Join(t.TempDir(), "s.yaml"), whole(tc.from))
				if err := patch(t, file, tc.to, tc.or...); err != nil {
					t.Fatal(err)
				}
				if got := readFile(t, file); got != whole(tc.want) {
					t.Errorf("got:\n%s\nwant:\n%s", got, whole(tc.want))
				}
			})
		}
	}
}

func TestPatchKeepsJSONAsJSON(t *testing.T) {
	meta := extract.Source{CSS: `meta[name="a"]`, Attr: "content"}
	for _, tc := range []struct {
		from, want string
		to         extract.Source
	}{
		{`".old"`, `{"css": "meta[name=\"a\"]", "attr": "content"}`, meta},
		{"{\n\t\"css\": \".old\"\n}", "{\n\t\"css\": \"meta[name=\\\"a\\\"]\",\n\t\"attr\": \"content\"\n}", meta},
		{"{\n \"xpath\": \"//b\",\n \"attr\": \"x\"\n}", "{\n \"css\": \"h1\"\n}", extract.Source{CSS: "h1"}},
		{"{\n \"css\": \"b\",\n \"attr\": \"x\",\n \"list\": true\n}", "{\n \"css\": \"h1\",\n \"list\": true\n}", extract.Source{CSS: "h1"}},
	} {
		whole := func(rule string) string { return `{"pages":{"p":{"fields":{"a":` + rule + "}}}}\n" }
		file := writeFile(t, filepath.Join(t.TempDir(), "s.json"), whole(tc.from))
		if err := patch(t, file, tc.to); err != nil {
			t.Fatal(err)
		}
		if got := readFile(t, file); got != whole(tc.want) {
			t.Errorf("got:\n%s\nwant:\n%s", got, whole(tc.want))
		}
	}
}

func TestPatchEditsTheFileThatHasTheRule(t *testing.T) {
	dir := t.TempDir()
	const own = "extends: link.yaml\npages: {p: {fields: {a: {optional: true}}}}\n"
	shared := writeFile(t, filepath.Join(dir, "shared.yaml"), "pages: {p: {fields: {a: .old}}}\n")
	if err := os.Symlink("shared.yaml", filepath.Join(dir, "link.yaml")); err != nil {
		t.Skip(err)
	}
	file := writeFile(t, filepath.Join(dir, "s.yaml"), own)
	if err := patch(t, file, extract.Source{CSS: ".new"}); err != nil {
		t.Fatal(err)
	}
	if got := readFile(t, shared); got != "pages: {p: {fields: {a: .new}}}\n" || readFile(t, file) != own {
		t.Errorf("got %s and %s", got, readFile(t, file))
	}
	if info, err := os.Stat(shared); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("the file's mode is now %v (%v)", info.Mode(), err)
	}
}

func TestPatchRefusesToChangeAnotherRule(t *testing.T) {
	const text = "pages: {p: {fields: {a: &both .old, b: *both}}}\n"
	file := writeFile(t, filepath.Join(t.TempDir(), "s.yaml"), text)
	if err := patch(t, file, extract.Source{CSS: ".new"}); err == nil || !strings.Contains(err.Error(), "alias") || readFile(t, file) != text {
		t.Errorf("got %v, and the file is %s", err, readFile(t, file))
	}
}

func TestPatchWritesAllFilesOrNone(t *testing.T) {
	dir := t.TempDir()
	const first = "pages: {p: {fields: {a: {css: .old}}}}\n"
	shared := writeFile(t, filepath.Join(dir, "a.yaml"), first)
	file := writeFile(t, filepath.Join(dir, "b.yaml"), "extends: a.yaml\npages: {p: {fields: {a: {attr: x}}}}\n")
	if err := os.Chmod(file, 0o444); err != nil {
		t.Fatal(err)
	}
	if err := patch(t, file, extract.Source{CSS: ".new", Attr: "y"}); err == nil || !strings.Contains(err.Error(), "read-only") || readFile(t, shared) != first {
		t.Errorf("got %v, and the first file is %s", err, readFile(t, shared))
	}
}
