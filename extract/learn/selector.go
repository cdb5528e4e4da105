package learn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// What each way of naming an element costs: the lower, the sturdier.
const (
	costRole       = 12 // an id, itemprop or test id; h1
	costClass      = 20
	costLabel      = 22 // the text beside it
	costMarker     = 26 // the presence of a data attribute; rel; a tag with a meaning
	costStem       = 32 // the lasting part of a generated class
	costMetadata   = 40 // a meta tag or structured data
	costTag        = 50 // a tag alone
	costLooks      = 55 // a class that says how it looks
	costGenerated  = 85
	costPosition   = 35 // each count of siblings
	costWithin     = 8  // a tag, under something that is named
	costAmbiguous  = 40 // it matches more than the value
	costAside      = 45 // it sits among other things
	costTooFragile = 220

	hintBonus = 9 // it has the field's name in it
)

// A selector may start from one of so many named ancestors, at most so many levels up.
const (
	maxAnchors = 6
	maxClimb   = 24
)

// A selector is CSS and what it costs.
type selector struct {
	css  string
	cost int
	bare bool // only a tag
}

// A namer writes selectors for the elements of one region.
type namer struct {
	Region
	hints    vocab.Set
	oldLabel string // the label that the value had before
}

// roleAttrs are attributes whose value says what an element is.
var roleAttrs = map[string]int{
	"itemprop": costRole, "data-testid": costRole + 2, "data-test": costRole + 2, "data-test-id": costRole + 2,
	"data-qa": costRole + 2, "data-cy": costRole + 2, "data-automation-id": costRole + 2,
	"data-field": costRole + 2, "data-role": costClass, "data-hook": costClass, "data-component": costClass,
	"data-th": costLabel, "data-label": costLabel, "data-name": costMarker, "data-type": costMarker,
	"property": costRole + 2, "name": costClass - 4, "rel": costClass - 4, "role": costStem, "aria-label": costStem,
	"itemtype": costMarker, "type": costTag,
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_-]*$`)

// steps gives the simple selectors that match n.
func (m *namer) steps(n *html.Node) []selector {
	if !plainName.MatchString(n.Data) {
		return []selector{{"*", costGenerated, true}}
	}
	var steps []selector
	add := func(css, name string, cost int) {
		steps = append(steps, selector{css: css, cost: cost - m.bonus(name)})
	}
	for _, a := range n.Attr {
		cost, isRole := roleAttrs[a.Key]
		switch {
		case a.Key == "id" && plainName.MatchString(a.Val) && !generated(a.Val) && !hasDigit(a.Val):
			add("#"+a.Val, a.Val, costRole+2)
		case isRole && a.Val != "" && len(a.Val) <= 50 && !slices.ContainsFunc(strings.Fields(a.Val), generated):
			tag := ""
			if !strings.HasPrefix(a.Key, "data-") && !strings.HasPrefix(a.Key, "item") {
				tag = n.Data
			}
			add(fmt.Sprintf("%s[%s=%s]", tag, a.Key, quoteCSS(a.Val)), a.Val, cost)
		case strings.HasPrefix(a.Key, "data-") && plainName.MatchString(a.Key) && !generated(a.Key):
			add("["+a.Key+"]", a.Key, costStem+4)
		}
	}
	var named []string
	for class := range strings.FieldsSeq(attr(n, "class")) {
		cost := costClass
		switch {
		case !plainName.MatchString(class):
			continue
		case generated(class):
			cost = costGenerated
			if s := stem(class); s != "" {
				add("[class*="+quoteCSS(s)+"]", s, costStem)
			}
		case presentational(class) && !m.hints.AnyIn(class):
			cost = costLooks
		case hasDigit(class):
			cost = costStem + 4
		}
		add("."+class, class, cost)
		add(n.Data+"."+class, class, cost+2)
		if cost < costGenerated && len(named) < 4 {
			for _, other := range named {
				add("."+other+"."+class, other+" "+class, cost+10)
			}
			named = append(named, class)
		}
	}
	steps = append(steps, selector{n.Data, m.tagCost(n.Data), true})
	return append(steps, m.labelled(n)...)
}

// bonus is what a name's likeness to the field's takes off its cost.
func (m *namer) bonus(name string) int {
	shared := 0
	for word := range vocab.Of(name) {
		if m.hints[word] {
			shared++
		}
	}
	switch {
	case slices.ContainsFunc(vocab.Words(name), func(word string) bool { return variants[word] && !m.hints[word] }):
		return -hintBonus / 2
	case shared == 0:
		return 0
	}
	return hintBonus + min(shared-1, 3)
}

func (m *namer) tagCost(tag string) int {
	switch {
	case tag == "h1":
		return costRole - 2
	case m.isItem():
		return costMarker - 2 // the item is its anchor
	case slices.Contains([]string{"time", "address", "article", "main", "nav", "header", "h2", "blockquote", "table"}, tag):
		return costStem
	}
	return costTag
}

// labelled gives the selectors that find n by the words before it.
func (m *namer) labelled(n *html.Node) []selector {
	var found []selector
	if before := previousElement(n); before != nil && plainName.MatchString(before.Data) {
		if label, cost := m.label(before); label != "" {
			found = append(found,
				selector{css: fmt.Sprintf("%s:contains(%s) + %s", before.Data, quoteCSS(label), n.Data), cost: cost},
				// For a label that is part of another: "Price" and "Price with tax".
				selector{css: fmt.Sprintf(`%s:matches(^\s*%s\s*:?\s*$) + %s`, before.Data, regexp.QuoteMeta(label), n.Data), cost: cost + 10})
		}
	}
	if text := n.PrevSibling; text != nil && text.Type == html.TextNode && plainName.MatchString(n.Parent.Data) {
		if label := m.labelText(text.Data); label != "" {
			cost := costLabel + 14 - m.bonus(label)
			found = append(found, selector{css: fmt.Sprintf("%s:containsOwn(%s) > %s", n.Parent.Data, quoteCSS(label), n.Data), cost: cost})
		}
	}
	return found
}

// label gives n's text if it can serve as a label, and the cost of relying on it.
func (m *namer) label(n *html.Node) (string, int) {
	text := m.page.text(n)
	label := m.labelText(text)
	cost := costLooks + 10 // it may well be another value
	switch {
	case n.Data == "th" || n.Data == "dt" || n.Data == "label" || strings.HasSuffix(text, ":") ||
		!m.isItem() && isFirstOfTwoCells(n) || slices.Contains(vocab.Words(names(n)), "label") || m.hints[strings.ToLower(label)]:
		cost = costLabel
	case slices.Contains([]string{"b", "strong", "td", "h2", "h3", "h4", "h5"}, n.Data):
		cost = costMetadata + 2
	}
	if cost < costLooks && label != "" && letters(label) == letters(m.oldLabel) {
		return label, costLabel - hintBonus - 3
	}
	return label, cost - m.bonus(label)
}

func isFirstOfTwoCells(n *html.Node) bool {
	return n.Data == "td" && previousElement(n) == nil && nextElement(n) != nil && nextElement(nextElement(n)) == nil
}

// labelText trims text to a label, or gives "" if it reads like data.
func (m *namer) labelText(text string) string {
	label := strings.Trim(strings.Join(strings.Fields(text), " "), " :：#|·•,-–")
	length := utf8.RuneCountInString(label)
	if length < 2 || length > 32 || !strings.ContainsFunc(label, unicode.IsLetter) ||
		slices.ContainsFunc(strings.Fields(label), func(w string) bool { return hasDigit(w) && !unicode.IsLetter([]rune(w)[0]) }) ||
		textKey(label) == m.page.heading {
		return ""
	}
	return label
}

// selectors gives the ways to reach n from the top of the region.
func (m *namer) selectors(n *html.Node) []selector {
	own := m.steps(n)
	found := slices.Clone(own)
	own = append(sturdiest(own, 3), selector{n.Data, costWithin, true})
	if before := previousElement(n); before != nil {
		for _, s := range sturdiest(m.steps(before), 2) {
			found = append(found, selector{css: s.css + " + " + n.Data, cost: s.cost + costPosition - 10})
		}
	}

	path, pathCost := position(n)
	found = append(found, selector{css: path, cost: m.tagCost(n.Data) + pathCost})
	anchors := 0
	for up, depth := n.Parent, 0; up != nil && up != m.node && anchors < maxAnchors && depth < maxClimb; up, depth = up.Parent, depth+1 {
		steps := sturdiest(m.steps(up), 3)
		if depth < 3 {
			steps = append(steps, selector{up.Data, m.tagCost(up.Data), true})
		}
		for _, anchor := range steps {
			for _, s := range own {
				css := anchor.css + " " + s.css
				cost := anchor.cost + s.cost + min(depth, 6)
				found = append(found, selector{css: css, cost: cost})
				if depth == 0 {
					found = append(found, selector{css: anchor.css + " > " + s.css, cost: cost + 3})
				}
			}
			found = append(found, selector{css: anchor.css + " > " + path, cost: anchor.cost + pathCost + 4})
		}
		if len(steps) > 0 && steps[0].cost < costTag {
			anchors++
		}
		step, cost := position(up)
		path, pathCost = step+" > "+path, pathCost+cost
	}
	return found
}

// sturdiest gives up to n of the cheapest selectors that are more than a mere tag.
func sturdiest(all []selector, n int) []selector {
	all = slices.DeleteFunc(slices.Clone(all), func(s selector) bool { return s.bare && s.cost > costStem })
	slices.SortStableFunc(all, func(a, b selector) int { return a.cost - b.cost })
	return all[:min(n, len(all))]
}

// position names n among its siblings.
func position(n *html.Node) (string, int) {
	index, count := 0, 0
	for sibling := range n.Parent.ChildNodes() {
		if sibling.Type == html.ElementNode && sibling.Data == n.Data {
			count++
		}
		if sibling == n {
			index = count
		}
	}
	if count == 1 {
		return n.Data, costWithin
	}
	return fmt.Sprintf("%s:nth-of-type(%d)", n.Data, index), costPosition
}

func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

// quoteCSS writes text as a CSS string.
func quoteCSS(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\%x `, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
