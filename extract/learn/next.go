package learn

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// onward are the words of a link to the next page, in the web's most common languages.
var onward = vocab.Of(`next older forward weiter nächste naechste suivant suivante siguiente próxima próximo seguinte
	successiva successivo avanti volgende nästa neste næste seuraava następna dalej další sonraki далее следующая вперед вперёд
	次へ 次のページ 下一页 下一頁 다음 التالي`)

// NextLink gives the URL of the page after p in a series, or "".
func NextLink(p *Page) string {
	best, bestScore, here := "", 0, identity(p.URL)
	series, number := pageNumber(here)
	for _, at := range p.Whole().links() {
		score := 0
		if its, n := pageNumber(at.url); its == series && n == number+1 {
			score = 3
		}
		if at.url != here && (at.attr == "href" || at.visible(p)) && hostOf(at.url) == hostOf(here) {
			score += onwardScore(p, at)
		}
		if score > bestScore {
			best, bestScore = p.resolve(at.text), score
		}
	}
	return best
}

// MorePages gives the rule for a JSON reply that has no link to its next page,
// but says that there is one, as "has_more": true and "next_page": 2 do.
func MorePages(p *Page) (rule extract.Link, found bool) {
	_, number := pageNumber(p.URL)
	for _, at := range p.spots {
		says := onward.AnyIn(at.node.Data) || slices.Contains(vocab.Words(at.node.Data), "more")
		if p.IsJSON() && says && (at.text == "true" || at.text == strconv.Itoa(number+1)) {
			return extract.Link{Source: extract.Source{JSON: jsonPaths(p.root, at.node, false)[0].css}, Param: "page", Step: 1}, true
		}
	}
	return rule, false
}

// Follow gives the first link that a rule finds on a page, or "".
func (l Learner) Follow(p *Page, rule extract.Link) string {
	if links := l.links([]*Page{p}, []extract.Link{rule})[0]; len(links[0]) > 0 {
		return links[0][0]
	}
	return ""
}

var pageMark = regexp.MustCompile(`(?i)([?&](?:p|pg|paged?|page_?n\w*|seite|pagina)=|[/_-](?:page|seite|pagina)[/_-]?)(\d{1,6})(?:/|\.html?)?`)

// pageNumber splits a URL into what all pages of its listing share, and its place among them.
func pageNumber(target string) (series string, number int) {
	number = 1
	if at := pageMark.FindStringSubmatchIndex(target); at != nil {
		number, _ = strconv.Atoi(target[at[4]:at[5]])
		target = target[:at[0]] + target[at[1]:]
	}
	return strings.NewReplacer("?", "&", "/index.html", "", "/", "").Replace(target), number
}

func onwardScore(p *Page, at link) int {
	n := at.node
	text := p.text(n)
	if isJSON(n) {
		if onward.AnyIn(n.Data) || onward.AnyIn(n.Parent.Data) {
			return 1
		}
		return 0
	}
	score := 0
	for _, sign := range []struct {
		holds  bool
		weight int
	}{
		{slices.Contains(strings.Fields(strings.ToLower(attr(n, "rel"))), "next"), 8},
		{len(vocab.Words(text)) <= 2 && onward.AnyIn(text), 4},
		{onward.AnyIn(names(n)) || onlyLink(n) && onward.AnyIn(names(n.Parent)), 4},
		{len(vocab.Words(label(n))) <= 4 && onward.AnyIn(label(n)), 3},
		{slices.Contains([]string{"›", ">", "→", "❯"}, text), 2},
		{text == "»", 1}, // which as often leads to the last page
		{currentBefore(p, n) != nil, 3},
	} {
		if sign.holds {
			score += sign.weight
		}
	}
	return score
}

func label(n *html.Node) string { return attr(n, "aria-label") + " " + attr(n, "title") }

func onlyLink(n *html.Node) bool { return previousElement(n) == nil && nextElement(n) == nil }

// currentBefore gives the page number that a pager shows as current, if n is the one after it.
func currentBefore(p *Page, n *html.Node) *html.Node {
	number, err := strconv.Atoi(p.text(n))
	if err != nil {
		return nil
	}
	if onlyLink(n) {
		n = n.Parent
	}
	before := previousElement(n)
	if p.text(before) != strconv.Itoa(number-1) {
		return nil
	}
	links := Region{page: p, node: before}.links()
	if len(links) == 0 || links[0].url == identity(p.URL) || attr(before, "aria-current") != "" ||
		vocab.Of("current active selected").AnyIn(names(before)) {
		return before
	}
	return nil
}

func hostOf(target string) string {
	if u, err := url.Parse(target); err == nil {
		return strings.TrimPrefix(u.Host, "www.")
	}
	return ""
}
