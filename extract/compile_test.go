package extract

import (
	"strings"
	"testing"
)

func TestProblems(t *testing.T) {
	h1 := css("h1")
	title := []Field{{Name: "title", Source: h1}}
	field := func(f Field) []Kind {
		f.Name = "v"
		return []Kind{{Name: "item", Fields: []Field{f}}}
	}
	link := func(l Link) []Kind { return []Kind{{Name: "item", Follow: []Link{l}}} }
	for _, tc := range []struct {
		kinds      []Kind
		path, says string
	}{
		{field(Field{Source: css("p[")}), "item.fields.v.css", "p["},
		{field(Field{Source: Source{XPath: "//p["}}), "item.fields.v.xpath", "brackets"},
		{field(Field{Source: Source{XPath: "//p[1]]"}}), "item.fields.v.xpath", "bracket"},
		{field(Field{Source: Source{JSON: "items[0].id"}}), "item.fields.v.json", "items.0"},
		{field(Field{Source: Source{XPath: "//a[contains(@x)]"}}), "item.fields.v.xpath", "too few arguments"},
		{field(Field{Source: h1, Type: Price, Currency: new(css("dollars"))}), "item.fields.v.currency", "ISO 4217"},
		{field(Field{Source: Source{JSON: "$.id"}}), "item.fields.v.json", "first key"},
		{field(Field{Source: Source{Structured: "offers.price"}}), "item.fields.v.structured", "start with a type"},
		{field(Field{Source: Source{Structured: "Product"}}), "item.fields.v.structured", "no property"},
		{field(Field{Source: Source{CSS: "p", Capture: "(?<=a)b"}}), "item.fields.v.capture", "look-behind"},
		{field(Field{Source: Source{CSS: "p", XPath: "//p"}}), "item.fields.v.xpath", "css and xpath conflict"},
		{field(Field{Source: Source{Self: true}}), "item.fields.v.self", "none here"},
		{field(Field{Source: Source{URL: true, Attr: "href"}}), "item.fields.v.attr", "needs an element"},
		{field(Field{Source: Source{CSS: "a", Attr: "href", Without: "b"}}), "item.fields.v.without", "none is read"},
		{field(Field{Source: h1, Or: []Source{{}}}), "item.fields.v.or.0", "where to look"},
		{field(Field{Source: h1, Type: "pirce"}), "item.fields.v.type", `did you mean "price"`},
		{field(Field{Source: h1, Type: "float"}), "item.fields.v.type", `did you mean "number"`},
		{field(Field{Source: h1, Round: new(2)}), "item.fields.v.round", "this field is text"},
		{field(Field{Source: h1, Type: Int, Truncate: 2}), "item.fields.v.truncate", "this field is int"},
		{field(Field{Source: h1, Type: Int, Clamp: true}), "item.fields.v.clamp", "add min or max"},
		{field(Field{Source: h1, Type: Int, Clamp: true, Checks: Checks{Max: "2.5"}}), "item.fields.v.clamp", "whole"},
		{field(Field{Source: h1, OnInvalid: "warn"}), "item.fields.v.on_invalid", "optional: true"},
		{field(Field{Source: h1, Format: "%Y"}), "item.fields.v.format", "date"},
		{field(Field{Source: h1, Type: Price, Currency: new(css("EUX"))}), "item.fields.v.currency", "ISO 4217"},
		{field(Field{Source: h1, Type: Int, Default: new("none")}), "item.fields.v.default", "not a valid int"},
		{field(Field{Source: h1, Type: Date, Default: new("yesterday")}), "item.fields.v.default", "relative"},
		{field(Field{Source: h1, Type: Bool, Map: map[string]string{"a": "perhaps"}}), "item.fields.v.map.a", "not a valid bool"},
		{link(Link{Source: h1, To: "itme"}), "item.follow.0.to", `did you mean "item"`},
		{link(Link{Source: h1}), "item.follow.0", "add to:"},
		{link(Link{Source: h1, To: "item", URLPattern: "("}), "item.follow.0.url_pattern", "missing closing"},
		{link(Link{Source: h1, To: "item", Step: 1}), "item.follow.0.step", "param"},
		{link(Link{Source: h1, To: "item", Template: "/x"}), "item.follow.0.template", "{}"},
		{[]Kind{{Name: "item"}}, "item", "does nothing"},
		{[]Kind{{Name: "Failed", Fields: title}}, "Failed", "output files"},
		{[]Kind{{Name: "../x", Fields: title}}, "../x", "cannot name a file"},
		{[]Kind{{Name: "a", Fields: title}, {Name: "A", Fields: title}}, "A", "share a file"},
		{[]Kind{{Name: "a", Fields: title, Key: []string{"titel"}}}, "a.key", `did you mean "title"`},
		{[]Kind{{Name: "a", Fields: []Field{{Name: "_url", Source: h1}}}}, "a.fields._url", "rename"},
		{[]Kind{{Name: "a", Fields: []Field{{Name: "p_currency", Source: h1}, {Name: "p", Source: h1, Type: Price}}}}, "a.fields.p_currency", "currency:"},
		{[]Kind{{Name: "a", Each: &Source{JSON: "items"}, Fields: title}}, "a.fields.title.css", "write json:"},
		{[]Kind{{Name: "a", Fields: title, Detail: &Link{Source: h1, To: "b"}}, {Name: "b", Fields: title, Detail: &Link{Source: h1, To: "a"}}},
			"a.detail.to", "circle (a, b, a)"},
		{[]Kind{{Name: "a", Fields: title, Detail: &Link{Source: h1, To: "b"}}, {Name: "b", Fields: []Field{{Name: "title", Source: h1, Type: Int}}}},
			"b.fields.title", "same type"},
	} {
		_, problems := Compile(tc.kinds, Options{})
		if len(problems) != 1 || strings.Join(problems[0].Path, ".") != "pages."+tc.path || !strings.Contains(problems[0].Message, tc.says) {
			t.Errorf("got %q, want one problem at %s that says %q", problems.Error(), tc.path, tc.says)
		}
	}
}

func TestAllProblemsAtOnce(t *testing.T) {
	kinds := []Kind{{Name: "a", Key: []string{"z"}, Fields: []Field{{Name: "v", Source: css("["), Type: "x"}}}}
	if _, problems := Compile(kinds, Options{Locale: "no such", Encoding: "no such"}); len(problems) != 5 {
		t.Errorf("want 5 problems, got:\n%v", problems)
	}
}

func TestVersion(t *testing.T) {
	versionOf := func(locale string, f Field) string {
		f.Name = "v"
		return compile(t, locale, Kind{Name: "k", Fields: []Field{f}}).Table("k").Columns[0].Rule.Version
	}
	plain := versionOf("", Field{Source: css("p")})
	if want := "143e408bf534630c"; plain != want {
		t.Errorf("version %s, want %s: a new version resets every stored baseline", plain, want)
	}
	if versionOf("", Field{Source: css("p"), Type: Text, Optional: true}) != plain {
		t.Error("the version changed, though the rule yields the same")
	}
	for name, edited := range map[string]string{
		"selector": versionOf("", Field{Source: css("b")}),
		"locale":   versionOf("de", Field{Source: css("p")}),
		"default":  versionOf("", Field{Source: css("p"), Default: new("0")}),
		"fallback": versionOf("", Field{Source: css("p"), Or: []Source{css("b")}}),
	} {
		if edited == plain {
			t.Errorf("the version ignores the %s", name)
		}
	}
}
