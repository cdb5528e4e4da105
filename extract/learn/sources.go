package learn

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// What reading from something other than an element's text costs.
const (
	costValueAttr = 4  // an attribute that is there to hold a value
	costOtherAttr = 30 // alt, title and the like
	costCapture   = 22
	costOwnText   = 18
	costHidden    = 15
	costLoose     = 40 // it holds other things besides the element that has the value
	costEcho      = 30 // the rule has a word of the value in it
)

// sources gives the ways to read one spot.
func (m *namer) sources(s spot, list bool, add func(extract.Source, int)) {
	extra := 0
	if aside(s.node, m.node, m.hints) {
		extra += costAside
	}
	if s.loose {
		extra += costLoose
	}
	if s.capture != "" {
		extra += costCapture
	}
	emit := func(source extract.Source, cost int) {
		source.Attr, source.Capture = s.attr, s.capture
		if cost+extra < costTooFragile {
			add(source, cost+extra)
		}
	}
	if isJSON(s.node) {
		m.jsonSources(s.node, list, emit)
		return
	}
	extra += m.attrCost(s) + placeCost(s)
	if m.hints["title"] && !m.isItem() && s.node.Data != "h1" && s.node.Data != "meta" && s.key == m.page.heading {
		extra += costHidden // a copy of the page's heading
	}
	switch {
	case s.own > 0:
		for _, path := range m.textPaths(s) {
			emit(extract.Source{XPath: path.css}, path.cost+costOwnText)
		}
	case s.node == m.node:
		emit(extract.Source{Self: true}, costClass)
	case s.node.Data == "meta" || s.node.Data == "link" || s.node.Data == "title":
		for _, step := range m.steps(s.node) {
			emit(extract.Source{CSS: step.css}, step.cost)
		}
	default:
		for _, selector := range m.selectors(s.node) {
			emit(extract.Source{CSS: selector.css}, selector.cost)
			if list && strings.HasSuffix(selector.css, "li") && previousElement(s.node) != nil {
				emit(extract.Source{CSS: selector.css + ":not(:first-child)"}, selector.cost+costClass) // a list with a heading
			}
		}
		if label := m.innerLabel(s); label != "" {
			emit(extract.Source{CSS: s.node.Data + ":contains(" + quoteCSS(label) + ")"}, costLabel)
		}
	}
}

func (m *namer) attrCost(s spot) int {
	switch {
	case s.node.Data == "meta" && attr(s.node, "itemprop") == "":
		return costMetadata - costRole
	case s.attr == "":
		return 0
	case slices.Contains([]string{"class", "href", "src", "datetime", "content", "value"}, s.attr), m.hints.AnyIn(s.attr):
		return costValueAttr
	}
	return costOtherAttr
}

// placeCost is for where an element sits: a breadcrumb or a hidden banner
// repeats a value, and a wrapper may come to hold more than it.
func placeCost(s spot) int {
	for n := s.node; n != nil && s.attr != "href"; n = n.Parent {
		if attr(n, "aria-hidden") == "true" || slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" }) ||
			n.Data == "nav" || strings.Contains(strings.ToLower(attr(n, "class")), "breadcrumb") {
			return costHidden
		}
	}
	if s.text != "" && s.whole() && s.node.Data != "h1" && looseText(s.node) == 0 {
		if slices.Contains([]string{"body", "main", "article", "section", "header"}, s.node.Data) {
			return costTooFragile
		}
		return 3
	}
	return 0
}

// innerLabel gives the label with which a text starts, as in "ISBN: 978…", if it is no part of the value.
func (m *namer) innerLabel(s spot) string {
	if label, _, found := strings.Cut(s.text, ":"); found && s.attr == "" && (s.capture != "" || m.hints.AnyIn(label)) {
		return m.labelText(label)
	}
	return ""
}

// textPaths gives the XPaths of one text node among an element's other content, which CSS cannot name.
func (m *namer) textPaths(s spot) []selector {
	from := "//"
	if m.isItem() {
		from = ".//"
	}
	last := fmt.Sprintf("/text()[%d]", s.own)
	counting := 0
	if s.own > 1 {
		counting = costClass
	}
	if s.node == m.node {
		return []selector{{css: "." + last, cost: costClass + counting}}
	}
	var paths []selector
	if before := elementBeforeText(s); before != nil && plainName.MatchString(before.Data) {
		if label, cost := m.label(before); label != "" && !strings.Contains(m.page.text(before), "'") {
			paths = append(paths, selector{cost: min(cost, costLabel) - costOwnText,
				css: fmt.Sprintf("%s%s[normalize-space()='%s']/following-sibling::text()[1]", from, before.Data, m.page.text(before))})
		}
	}
	for n, depth := s.node, 0; n != m.node && depth < 3 && plainName.MatchString(n.Data); n, depth = n.Parent, depth+1 {
		cost := counting + depth*costWithin
		paths = append(paths, selector{css: from + n.Data + last, cost: cost + m.tagCost(n.Data)})
		for _, step := range m.steps(n) {
			switch name := step.css[1:]; {
			case !plainName.MatchString(name):
			case step.css[0] == '#':
				paths = append(paths, selector{css: fmt.Sprintf("%s%s[@id='%s']%s", from, n.Data, name, last), cost: cost + step.cost})
			case step.css[0] == '.':
				paths = append(paths, selector{css: fmt.Sprintf("%s%s[contains(@class,'%s')]%s", from, n.Data, name, last), cost: cost + step.cost})
			}
		}
		last = "/" + n.Data + last
	}
	return paths
}

func elementBeforeText(s spot) *html.Node {
	count := 0
	for child := range s.node.ChildNodes() {
		if child.Type == html.TextNode {
			if count++; count == s.own {
				return previousElement(child)
			}
		}
	}
	return nil
}

// echo says how much of a value a source has in it. A rule that holds the
// whole value finds only that value, and is never proposed.
func echo(source extract.Source, value string, hints vocab.Set) (whole, part bool) {
	rule := vocab.Words(source.CSS + " " + source.XPath + " " + source.JSON + " " + source.Capture)
	said := vocab.Words(value)
	if len(said) == 0 || len(said) > 12 {
		return false, false
	}
	wanted := strings.Join(said, "")
	for i := range rule {
		run := ""
		for _, word := range rule[i:] {
			if run += word; !strings.HasPrefix(wanted, run) {
				break
			}
			// A count of siblings is not the value, nor is a tag.
			if run == wanted && (len(run) > 2 || hasDigit(run) && !strings.Contains(source.CSS+source.XPath, "("+run+")") && !strings.Contains(source.CSS, "h"+run) && source.XPath == "") {
				return true, true
			}
		}
	}
	return false, slices.ContainsFunc(said, func(word string) bool {
		return len(word) >= 4 && !hints[word] && len(said) <= 6 && slices.Contains(rule, word)
	})
}
