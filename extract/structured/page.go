package structured

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// Selectors returns the CSS selectors for all that a Page reads: the elements
// that they match, with their content and their ancestors. Naming the only
// properties that paths will ask for makes that much less of the page.
func Selectors(only ...string) []string {
	const leaf = "]:not([itemscope])"
	microdata := "[itemprop" + leaf
	if len(only) > 0 {
		microdata = "[itemprop=" + strings.Join(only, leaf+", [itemprop=") + leaf
	}
	return []string{`script[type*="ld+json" i]`, microdata, `meta[property], meta[name^="og:"], meta[name^="product:"]`, "h1"}
}

// The syntaxes, in the order in which they are believed.
const (
	jsonLD = iota
	microdataSyntax
	openGraphSyntax
	syntaxes
)

// A Page is the structured data of one page. It is not safe for concurrent use.
type Page struct {
	url      string
	nodes    [syntaxes][]*html.Node
	headings []*html.Node
	read     [syntaxes]bool
	roots    [syntaxes][]*Item
	mains    map[mainKey]mainItem
}

type mainKey struct {
	syntax int
	typ    string
}

// A mainItem is one or more descriptions of one thing.
type mainItem struct {
	items []*Item
	sure  bool // it was the only candidate, or the page singles it out
}

// NewPage takes the matches of each of the Selectors. It parses nothing yet,
// and returns nil if there is nothing to parse.
func NewPage(url string, matches [][]*html.Node) *Page {
	if len(matches[jsonLD])+len(matches[microdataSyntax])+len(matches[openGraphSyntax]) == 0 {
		return nil
	}
	p := &Page{url: url, headings: matches[syntaxes]}
	copy(p.nodes[:], matches)
	return p
}

func (p *Page) items(syntax int) []*Item {
	if p.read[syntax] {
		return p.roots[syntax]
	}
	p.read[syntax] = true
	nodes := p.nodes[syntax]
	switch syntax {
	case jsonLD:
		p.roots[syntax] = readJSONLD(nodes)
	case microdataSyntax:
		p.roots[syntax] = readMicrodata(nodes)
	default:
		p.roots[syntax] = readOpenGraph(nodes)
	}
	return p.roots[syntax]
}

// Get returns the values at the path, from the first syntax that has any. Sure
// is false if the main item is merely the first of two.
func (p *Page) Get(path Path) (values []Value, sure bool) {
	var first *Item
	for syntax := range syntaxes {
		main := p.main(syntax, path.Type)
		if len(main.items) == 0 {
			continue
		}
		if first == nil {
			first = main.items[0]
		} else if !sameThing(first, main.items[0]) {
			continue
		}
		for _, item := range main.items {
			values = slices.DeleteFunc(item.Follow(path.Props, p.url), func(v Value) bool {
				return v.Form == Shown && v.Plain() == ""
			})
			if len(values) > 0 {
				return values, main.sure
			}
		}
	}
	return nil, false
}

// sameThing reports whether items of two syntaxes may describe one thing: they
// have one name, apart from additions such as the shop's.
func sameThing(a, b *Item) bool {
	fewer, more := words(a.text("name")), words(b.text("name"))
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	all := strings.Join(more, "")
	return !slices.ContainsFunc(fewer[:min(len(fewer), maxWords)], func(word string) bool { return !strings.Contains(all, word) })
}

// maxWords is the most words that a name has. A longer text is not compared.
const maxWords = 60

// All returns every item of a type, main or not, from the first syntax that has any.
func (p *Page) All(typ string) []Value {
	var values []Value
	for syntax := 0; syntax < syntaxes && len(values) == 0; syntax++ {
		for _, item := range search(p.items(syntax), typ, func(string) bool { return true }) {
			values = append(values, Value{Item: item, Node: item.node})
		}
	}
	return values
}

// search returns the outermost items of a type, looking into the properties that enter allows.
func search(roots []*Item, typ string, enter func(property string) bool) []*Item {
	var found []*Item
	seen := map[*Item]bool{}
	var visit func(item *Item, depth int)
	visit = func(item *Item, depth int) {
		if item == nil || depth > maxDepth || seen[item] {
			return
		}
		seen[item] = true
		if item.is(typ) {
			found = append(found, item)
			return
		}
		for _, p := range item.properties() {
			if p.Item != nil && enter(p.name) {
				visit(p.Item, depth+1)
			}
		}
	}
	for _, root := range roots {
		visit(root, 0)
	}
	return found
}

// leadsToMain reports whether a property can hold what its page is about.
func leadsToMain(property string) bool {
	switch property {
	case "mainEntity", "mainContentOfPage", "about", "itemReviewed", "itemOffered", "object", "breadcrumb":
		return true
	}
	return false
}

func (p *Page) main(syntax int, typ string) mainItem {
	if len(p.nodes[syntax]) == 0 {
		return mainItem{}
	}
	key := mainKey{syntax, typ}
	main, ok := p.mains[key]
	if !ok {
		main = p.choose(search(p.items(syntax), typ, leadsToMain))
		if p.mains == nil {
			p.mains = map[mainKey]mainItem{}
		}
		p.mains[key] = main
	}
	return main
}

// choose picks the main item. Candidates of one name are one thing, described
// twice: by the shop, say, and by its review widget.
func (p *Page) choose(candidates []*Item) mainItem {
	if len(candidates) < 2 {
		return mainItem{candidates, true}
	}
	clues := p.clues()
	var things [][]*Item
	byName := map[string]int{}
	best, bestScore, tied := 0, -1, 0
	for _, item := range candidates {
		name := strings.Join(words(item.text("name")), " ")
		i, known := byName[name]
		if !known || name == "" {
			i, byName[name], things = len(things), len(things), append(things, nil)
		}
		things[i] = append(things[i], item)
		switch score := clues.score(item, name); {
		case score > bestScore:
			best, bestScore, tied = i, score, 1
		case score == bestScore && i != best:
			tied++
		}
	}
	if tied > 2 {
		return mainItem{}
	}
	return mainItem{things[best], tied == 1}
}

// clues are what a page shows of its subject.
type clues struct {
	url    string
	titles []string            // the words of the first headings and of og:title, with a space around each
	around map[*html.Node]bool // the elements that hold such a heading
}

func (p *Page) clues() clues {
	c := clues{url: p.url, around: map[*html.Node]bool{}}
	add := func(title string) { c.titles = append(c.titles, " "+strings.Join(words(title), " ")+" ") }
	for _, heading := range p.headings[:min(len(p.headings), 3)] {
		add(clean.NodeText(heading))
		for n := heading; n != nil && n.DataAtom != atom.Html; n = n.Parent {
			c.around[n] = true
		}
	}
	for _, item := range p.items(openGraphSyntax) {
		add(item.text("name"))
	}
	return c
}

func (c *clues) score(item *Item, name string) int {
	score := 0
	if c.around[item.node] || slices.Contains(c.titles, " "+name+" ") && name != "" {
		score += 4
	} else if name != "" && slices.ContainsFunc(c.titles, func(title string) bool { return strings.Contains(title, " "+name+" ") }) {
		score += 2
	}
	bare, _, _ := strings.Cut(c.url, "?")
	switch url, id := item.text("url"), item.text("@id"); {
	case sameAddress(url, c.url) || sameAddress(id, c.url):
		score += 3
	case sameAddress(url, bare) || sameAddress(id, bare):
		score++
	}
	if name == "" { // a review widget's stub loses a tie
		return 2 * score
	}
	return 2*score + 1
}

// Unrelated reports whether two names have nothing in common: no word, and no
// run of three letters, for the scripts that do not space their words.
func Unrelated(a, b string) bool {
	if a == b {
		return false
	}
	wordsA, wordsB := words(a), words(b)
	if len(wordsA) == 0 || len(wordsB) == 0 || len(wordsA) > maxWords || len(wordsB) > maxWords {
		return false
	}
	for _, x := range wordsA {
		for _, y := range wordsB {
			if x == y || shareRun(x, y) {
				return false
			}
		}
	}
	return true
}

func shareRun(a, b string) bool {
	letters := []rune(a)
	if len(letters) == len(a) {
		return false
	}
	for i := range min(len(letters)-2, 100) {
		if strings.Contains(b, string(letters[i:i+3])) {
			return true
		}
	}
	return false
}

func words(name string) []string {
	return strings.FieldsFunc(clean.Fold(name), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
}
