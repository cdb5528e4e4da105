package prune_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A soup makes untidy pages, and rules for them, from a seed.
type soup struct {
	*rand.Rand
	page strings.Builder
	tags []string // a few for each page, so that they meet often
	mess int      // how many steps in a hundred are mistakes
}

func newSoup(seed uint64) *soup {
	s := &soup{Rand: rand.New(rand.NewPCG(seed, 0))}
	families := []string{
		"div span p a",
		"div p b i a font nobr em",
		"b b b a p div",
		"ul ol li dl dt dd div address",
		"table tbody tr td th",
		"table caption colgroup col thead tfoot tr td",
		"form input button select option optgroup textarea hr",
		"svg path title desc foreignObject style a math mi",
		"template noscript script style meta link title iframe",
		"h1 h2 pre br img image section dialog x-card x-other-card",
		"html head body noscript object marquee xmp noembed noframes",
		"ruby rt rp rb rtc search listing param frame basefont",
	}
	s.tags = []string{"div", "span"}
	for range 1 + s.IntN(4) {
		s.tags = append(s.tags, strings.Fields(s.pick(families...))...)
	}
	s.mess = []int{0, 3, 10, 30, 60}[s.IntN(5)]
	return s
}

func (s *soup) pick(from ...string) string { return from[s.IntN(len(from))] }

func (s *soup) chance(percent int) bool { return s.IntN(100) < percent }

func (s *soup) document() []byte {
	s.page.Reset()
	s.page.WriteString(s.pick("", "<!DOCTYPE html>", "<!doctype html>\n<html class=a>", `<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">`))
	s.page.WriteString(s.pick("", "", "<head class=b><title>T</title>", "<head><meta class=a></head> <body id=x>", "<body>",
		"<head><noscript><img></noscript><link class=b></head><body class=c>", "</head><script>1</script>"))
	for range 1 + s.IntN(6) {
		s.content(0)
	}
	s.page.WriteString(s.pick("", "</body></html>", "</body>\n<p class=a>late</p>"))
	return []byte(s.page.String())
}

func (s *soup) content(depth int) {
	switch {
	case s.chance(s.mess):
		s.page.WriteString(s.pick(s.startTag(s.pick(s.tags...)), "</"+s.pick(s.tags...)+">", "</"+s.pick(s.tags...)+s.pick(">", " class='>'>")))
	case depth > 4 || s.chance(35):
		s.page.WriteString(s.text())
	default:
		s.element(s.pick(s.tags...), depth)
	}
}

func (s *soup) element(name string, depth int) {
	s.page.WriteString(s.startTag(name))
	child := map[string]string{"table": "tr", "tr": "td", "ul": "li", "select": "option", "svg": "path"}[name]
	for range s.IntN(5) {
		if child != "" && !s.chance(s.mess) {
			s.element(child, depth+1)
		} else {
			s.content(depth + 1)
		}
	}
	if !s.chance(s.mess) || slices.Contains(strings.Fields("script style title textarea iframe xmp noembed noframes"), name) {
		s.page.WriteString("</" + name + ">")
	}
}

func (s *soup) startTag(name string) string {
	if s.chance(5) {
		name = strings.ToUpper(name)
	}
	for s.chance(40) {
		name += s.pick(` class=a`, ` class="b"`, ` class='c a'`, " CLASS = \"long-name\tb\"", ` id=x`, ` id="y"`, ` hidden`, ` type=hidden`,
			` class="&#97;"`, ` class="x&amp;y&#32;c"`, ` data-k="1>2"`, ` data-k=Up`, `/class=b`, ` xlink:href="/p/1"`, ` href="/p/2?a&copy=1"`, ` =x`, ` a"b`)
	}
	return "<" + name + s.pick(">", ">", ">", ">", ">", " >", " />", "/>")
}

func (s *soup) text() string {
	if s.chance(70) {
		return s.pick(" ", "\n", "one", "two ", "Price:", fmt.Sprint(s.IntN(1000)))
	}
	return s.pick("&nbsp;", "&#32;", "&eacute;", "&am", "p;", "a <", "< b", "\u200b", "Цена", "<!-- c -->", "<!-->", "<!-- > --!>", "<?php ?>", "</>",
		"<![CDATA[x>y]]>", "<!doctype x>", "<script><!-- <script> </script> --></script>", "<script>a<b; '</div>'</script>",
		strings.Repeat("x", 38+s.IntN(5)), strings.Repeat("word ", 12), strings.Repeat("語", 30+s.IntN(150)))
}

func (s *soup) compound() string {
	if s.chance(30) {
		return s.pick(".a", ".b", ".c", "#x", "#y")
	}
	return s.pick(s.pick(s.tags...), s.pick(s.tags...), s.pick(s.tags...), "*") + s.pick("", "", "", "", ".a", ".b", "[id]", "[hidden]",
		":first-child", ":last-child", ":nth-child(2)", ":nth-last-of-type(odd)", ":only-child", ":empty", `:contains("one")`,
		`:containsOwn(two)`, ":not(.a)", ":not([id])", ":not(:first-child)", ":not(div > *)", ":has(span)", ":haschild(.b:last-child)",
		`[href^="/p/"]`, `[href$="copy=1"]`, `[data-k=up i]`, `[class~="c"]`, `[class!=a]`)
}

func (s *soup) selector() string {
	css := s.compound()
	for s.chance(45) {
		css += s.pick(" ", " ", " > ", " + ", " ~ ", ", ") + s.compound()
	}
	return css
}

func (s *soup) xpath() string {
	path := ""
	for slash := "//"; path == "" || s.chance(45); slash = s.pick("/", "/", "//", "/following-sibling::") {
		path += slash + s.pick(s.pick(s.tags...), s.pick(s.tags...), "*")
		for s.chance(35) {
			path += s.pick("[1]", "[2]", "[last()]", "[position()>1]", "[@id]", `[@class='a']`, `[contains(@class, "b")]`, `[@id and @class="b"]`,
				`[contains(concat(' ', normalize-space(@class), ' '), ' c ')]`, `[text()="one"]`, `[contains(., 'two')]`, "[span]", "[not(@id)]",
				`[normalize-space()="one"]`, "[.//*[@id]]", `[@id or @class]`)
		}
	}
	path += s.pick("", "", "", "/text()", "//text()", "/@class")
	return fmt.Sprintf(s.pick("%s", "%s", "%s", ".%s", "(%s)[1]", "normalize-space(%s)", "count(%s)", "%s | //*[@id='y']"), path)
}
