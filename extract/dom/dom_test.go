package dom

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"
)

func mustCompile(t *testing.T, css string) *Selector {
	t.Helper()
	s, err := Compile(css)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mustParse(t *testing.T, page string) *html.Node {
	t.Helper()
	root, err := Parse([]byte(page))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestParse(t *testing.T) {
	for _, tc := range []struct {
		name, page, css string
		matches         int
	}{
		{"noscript holds elements", "<body><noscript><img></noscript>", "img", 1},
		{"a template holds nothing", "<template><b>{{x}}</b></template><b>1</b>", "b", 1},
		{"bare rows keep their tags", "\n<!-- more --> <TR class=r><td>1</td></TR><tr><td>2</td></tr>", "tr > td", 2},
		{"bare cells keep their tags", "<td>1<td>2", "td", 2},
		{"a tag that only starts like a row", "<track><p>x", "table", 0},
		{"an empty page has a body", "", "body", 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := len(mustCompile(t, tc.css).All(mustParse(t, tc.page))); got != tc.matches {
				t.Errorf("%d matches, want %d", got, tc.matches)
			}
		})
	}
}

func TestParseRefusesDeepNesting(t *testing.T) {
	if _, err := Parse([]byte(strings.Repeat("<div>", 600))); !errors.Is(err, ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}

func TestSlowChunksUseUpTheTimeButStallsDoNot(t *testing.T) {
	read := func(stallEvery int) (err error) {
		r := &timedReader{rest: make([]byte, 8<<20), left: baseTime, last: time.Now()}
		for chunk := 0; err == nil; chunk++ {
			if chunk%stallEvery == 0 {
				r.last = r.last.Add(-time.Hour)
			}
			_, err = r.Read(make([]byte, chunkSize))
		}
		return err
	}
	if err := read(50); !errors.Is(err, io.EOF) {
		t.Errorf("on a starved machine: %v", err)
	}
	if err := read(1); !errors.Is(err, ErrTooSlow) {
		t.Errorf("with every chunk slow: %v", err)
	}
}

func TestCompileNamesTheFix(t *testing.T) {
	for css, fix := range map[string]string{
		" ":                          "is empty",
		"p[class":                    "add ]",
		`a:not([href="x`:             `add "])`,
		"//div[@id='a']":             "xpath",
		"h1::text":                   "remove it",
		"a::attr(href)":              `"attr: href"`,
		":is(h1, h2) a":              "with commas",
		"> a":                        "self: true",
		"li:has(> a)":                ":haschild(x)",
		"li:first":                   ":first-child",
		"li:eq(2)":                   ":nth-child()",
		"[data-id=12]":               `[data-id="12"]`,
		"a[href^=/p/]":               `[href^="/p/"]`,
		"meta[property=og:image]":    `[property="og:image"]`,
		"div.md:flex":                `[class~="md:flex"]`,
		"div.w-1/2":                  `[class~="w-1/2"]`,
		".2col":                      `[class~="2col"]`,
		"a:hover":                    "no fetched page has",
		"a[title=“x”]":               "straight",
		"h1,":                        `ends with ","`,
		strings.Repeat("div ", 1000): "fewer steps",
	} {
		if _, err := Compile(css); err == nil || !strings.Contains(err.Error(), fix) {
			t.Errorf("%.40s: got %v, want mention of %s", css, err, fix)
		}
	}
}

func TestChains(t *testing.T) {
	for css, want := range map[string][]Chain{
		`UL.a > li:nth-child( 3 )`: {{{Tag: "ul", Tests: []Test{{"class", HasWord, "a"}}}, {Relation: Child, Tag: "li", Reads: Position, Nth: 3}}},
		`th:contains("a, b")+*`:    {{{Tag: "th", Reads: Content, Text: "a, b"}, {Relation: NextSibling}}},
		`#\31 a, .md\:flex`:        {{{Tests: []Test{{"id", Equals, "1a"}}}}, {{Tests: []Test{{"class", HasWord, "md:flex"}}}}},
		`[a^='x']:not([b])[c!=d]`:  {{{Tests: []Test{{"a", Contains, "x"}, {"b", Absent, ""}}}}},
		`a:not([b=c], :empty)`:     {{{Tag: "a", Reads: Content}}},
		`a[title=":hover"]`:        {{{Tag: "a", Tests: []Test{{"title", Equals, ":hover"}}}}},
		`a:not(b + a)`:             nil,
		`a /* note */ b`:           nil,
	} {
		if got := mustCompile(t, css).Chains(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", css, got, want)
		}
	}
}

const samplePage = `<div id=main class="a  b
c"><p class="a a" lang=en>one<!-- two --></p><p data-k="">two</p><a href=/x class=md:flex>three</a><svg><a xlink:href=y /></svg></div>`

func checkSet(t *testing.T, selectors ...*Selector) {
	t.Helper()
	root := mustParse(t, samplePage)
	for i, got := range NewSet(selectors...).Match(root) {
		if want := selectors[i].All(root); !slices.Equal(got, want) {
			t.Errorf("%s: %d matches in a Set, %d alone", selectors[i], len(got), len(want))
		}
	}
}

func sampleSelectors() []string {
	return []string{
		"p", "p", ".a", ".c", "#main", "p.a, .a, #main", "*", "[href]", `[data-k=""]`, `.md\:flex`, `[class~=A i]`, ":not([class])",
		":contains(two)", "p + p", "div > :last-child", ":lang(en)", `[href#=(x|y)]`, "p:matches(^t)", `[class~=""]`, "[id!=main]",
	}
}

func TestSetFindsWhatEachSelectorFinds(t *testing.T) {
	var selectors []*Selector
	for _, css := range sampleSelectors() {
		s := mustCompile(t, css)
		if len(s.All(mustParse(t, samplePage))) == 0 {
			t.Errorf("%s matches nothing, so it tests nothing", css)
		}
		selectors = append(selectors, s)
	}
	checkSet(t, selectors...)
}

func FuzzCompile(f *testing.F) {
	for _, css := range sampleSelectors() {
		f.Add(css)
	}
	f.Fuzz(func(t *testing.T, css string) {
		if s, err := Compile(css); err == nil {
			checkSet(t, s)
		}
	})
}

func ExampleSet() {
	root, _ := Parse([]byte(`<h1>Lamp</h1><b class=tag>brass</b><b class=tag>new</b>`))
	title, _ := Compile("h1")
	tags, _ := Compile(".tag")
	found := NewSet(title, tags).Match(root)
	fmt.Println(found[0][0].FirstChild.Data, len(found[1]))
	// Output: Lamp 2
}
