package prune_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract/prune"
)

func TestApplyCuts(t *testing.T) {
	const long = "0123456789012345678901234567890123456789"
	for _, tc := range []struct{ name, css, page, want string }{
		{"what is beside a match's ancestors", "h1",
			`<body><nav><a>x</a></nav><main id=m> <div><h1>T<b>x</b></h1><p>y</p></div></main><script>z</script>`,
			`<body><main id=m><div><h1>T<b>x</b></h1></div></main>`},
		{"elements that fit only the last step", ".crumbs a",
			`<body><div><a>1</a></div><div class="x crumbs"><a>2</a></div>`, `<body><div class="x crumbs"><a>2</a></div>`},
		{"all siblings but the label", "b", `<body><i>far</i><i>near</i> <b>1</b><i>after</i>`, `<body><i>near</i><b>1</b>`},
		{"a long label, past what shows it to be long", "b",
			`<body><div><img><p>` + long + long + `</p><p>more</p></div><b>1</b>`, `<body><div><p>` + long + `0</p></div><b>1</b>`},
		{"the content of siblings that are only counted", "li:nth-child(3) b",
			`<body><ul><li><b>1</b></li><li><b>2</b></li><li><b>3</b></li></ul>`, `<body><ul><li></li><li></li><li><b>3</b></li></ul>`},
		{"rows with another heading", `th:contains("upc") + td`,
			`<body><table><tbody><tr><th>Tax</th><td>0</td></tr><tr><th>UPC</th><td>7</td></tr></table>`,
			`<body><table><tbody><tr><th>UPC</th><td>7</td></tr></table>`},
		{"the content of elements that cannot go", "b", `<body><ul><li>one<li>two<li><b>3</b></ul>`, `<body><ul><li><li><li><b>3</b></ul>`},
		{"nothing inside an element where nodes move", "h1",
			`<body><div><b><p>x</b>y</p></div><div>z</div>`, `<body><div><b><p>x</b>y</p></div>`},
		{"around a form that is closed too early", "h1",
			`<body><div><form><div></form></div></div><div><h1>T</h1></div>`, `<body><div><h1>T</h1></div>`},
		{"around a body tag that comes late", "body.shop h1",
			`<noscript><img></noscript><div><h1>T</h1></div><body class=shop><p>x</p>`, `<noscript><img></noscript><div><h1>T</h1></div><body class=shop>`},
		{"markup in scripts and comments", "h1", `<body><script>"<h1>"</script><!-- <h1> --><svg><path/></svg>`, `<body>`},
		{"microdata scopes down to their tags", "[itemprop]:not([itemscope])",
			`<body><div itemprop=offers itemscope><b itemprop=price>1</b><p>x</p></div>`, `<body><div itemprop=offers itemscope><b itemprop=price>1</b></div>`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := checkSame(t, prune.Wanted{Selectors: compile(t, tc.css)}, []byte(tc.page)); string(got) != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestApplyDeclines(t *testing.T) {
	plan := prune.New(prune.Wanted{Selectors: compile(t, "h1")})
	for name, page := range map[string]string{
		"a frameset":             "<frameset><frame></frameset>",
		"bare table rows":        " <tr><td>1</td></tr>",
		"a page cut in a tag":    `<h1>T</h1><a href="x`,
		"a page cut in a script": "<h1>T</h1><script>x",
		"nesting past the limit": strings.Repeat("<div>", 600),
		"a template in SVG":      "<svg><desc><template></template></desc></svg><h1>T</h1>",
	} {
		if got, ok := plan.Apply(nil, []byte(page)); ok {
			t.Errorf("%s: pruned to %q", name, got)
		}
	}
}

func TestWhichRulesHaveAPlan(t *testing.T) {
	for x, want := range map[string]bool{
		`//th[text()="UPC"]/following-sibling::td[1]`: true,
		`normalize-space((//h1)[1])`:                  true,
		`/html/body/div[2]//a/@href | //link/@href`:   true,
		`//th[.="UPC"]/../td`:                         false,
		`//a[@href=//link/@href]`:                     false,
		`//b/ancestor::div`:                           false,
		`//b/following-sibling::text()`:               false,
		`//b/text() = //i`:                            false,
		`//b/text() and //i`:                          false,
		`//li[@id][last()]`:                           false,
		`//text()`:                                    false,
		`string()`:                                    false,
	} {
		if got := prune.New(prune.Wanted{XPaths: []string{x}}) != nil; got != want {
			t.Errorf("%s: has a plan: %t", x, got)
		}
	}
	for _, css := range []string{"a:not(h1 + a)", "a:not(li:first-child *)", "input:disabled", "a:matches(x)"} {
		if prune.New(prune.Wanted{Selectors: compile(t, css)}) != nil {
			t.Errorf("%s has a plan", css)
		}
	}
}

func TestPositionAfterAPredicate(t *testing.T) {
	page := []byte(`<div><p id=a></p></div><div><p id=b><b>1</b></p><p id=c><b>2</b></p></div>`)
	for _, x := range []string{"//p[1][2]/b", "//p[@id][2]/b"} {
		if checkSame(t, prune.Wanted{XPaths: []string{x}}, page) == nil {
			t.Errorf("%s: not pruned", x)
		}
	}
}

func TestMoreSelectorsThanBits(t *testing.T) {
	var w prune.Wanted
	page := "<body>"
	for i := range 150 {
		w.Selectors = append(w.Selectors, compile(t, fmt.Sprintf("div.c%d > b.t%[1]d:not([a%[1]d])", i))...)
		page += fmt.Sprintf("<div class=c%d><b class=t%[1]d a%d>%[1]d</b><p>cut</p></div>", i, i+32)
	}
	if got := checkSame(t, w, []byte(page)); got == nil || strings.Contains(string(got), "cut") {
		t.Errorf("pruned to %q", got)
	}
}
