package learn

import (
	"bytes"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/dom"
)

// maxText bounds the text of an element that may be a value, so that indexing
// a page does not copy all of it once for each level of nesting.
const maxText = 64 << 10

// A Page is a document, indexed by the texts it holds. It is not safe for concurrent use.
type Page struct {
	extract.Document

	root    *html.Node // a JSON reply is a tree too; see json.go
	base    clean.Base
	heading string // the key of the first h1, which is no label
	spots   []spot // in document order
	texts   map[*html.Node]string
	extent  map[*html.Node][2]int     // where in spots an element's own and its descendants' are
	data    map[*html.Node]*html.Node // the JSON in a script

	// What Shows, mainClass and chrome have worked out.
	finders     map[[2]string]*finder
	mainClasses map[string]string
	chromes     map[*html.Node]bool
}

// A spot is a place that a rule can read.
type spot struct {
	node *html.Node
	attr string // read from this attribute
	own  int    // or from the nth text node of an element that holds other things too
	text string
	key  string // textKey(text)

	capture string // what leaves only the value, if the text has more
	loose   bool   // the value is all of an element within this one, but not all of this one
}

// whole reports whether the spot is all of an element's text.
func (s spot) whole() bool { return s.attr == "" && s.own == 0 }

// visible reports whether the spot is content, not a copy of it kept for machines.
func (s spot) visible(p *Page) bool {
	if isJSON(s.node) {
		return p.IsJSON()
	}
	return s.attr == "" && s.node.Data != "title"
}

// Read parses an HTML or JSON document.
func (l Learner) Read(d extract.Document) (*Page, error) {
	body, err := clean.Decode(d.Body, d.ContentType, l.Options.Encoding)
	if err != nil {
		return nil, err
	}
	d.FullParse = true
	p := &Page{Document: d, texts: map[*html.Node]string{}, extent: map[*html.Node][2]int{}, data: map[*html.Node]*html.Node{},
		finders: map[[2]string]*finder{}, mainClasses: map[string]string{}, chromes: map[*html.Node]bool{}}
	if p.base, err = clean.NewBase(d.URL); err != nil {
		return nil, err
	}
	if p.root = parseJSON(string(bytes.TrimSpace(body))); p.root == nil {
		if p.root, err = dom.Parse(body); err != nil {
			return nil, err
		}
	}
	p.index(p.root)
	if base := p.first("base"); base != nil {
		if rebased, err := clean.NewBase(p.resolve(attr(base, "href"))); err == nil {
			p.base = rebased
		}
	}
	if h1 := p.first("h1"); h1 != nil {
		p.heading = textKey(p.text(h1))
	}
	return p, nil
}

// IsJSON reports whether the page is a JSON reply.
func (p *Page) IsJSON() bool { return isJSON(p.root) }

func (p *Page) first(tag string) *html.Node {
	for n := range p.root.Descendants() {
		if n.Type == html.ElementNode && n.Data == tag && !isJSON(n) {
			return n
		}
	}
	return nil
}

// index adds the spots of n and its descendants, and returns the size of its text.
func (p *Page) index(n *html.Node) int {
	start, size := len(p.spots), 0
	defer func() { p.extent[n] = [2]int{start, len(p.spots)} }()
	if isJSON(n) {
		if value := jsonValue(n); !value.IsObject() && !value.IsArray() {
			p.add(spot{node: n}, clean.Markup(value.String()))
		}
		for child := range n.ChildNodes() {
			p.index(child)
		}
		return 0
	}
	switch n.Data {
	case "script":
		if strings.Contains(attr(n, "type"), "json") && n.FirstChild != nil {
			if data := parseJSON(strings.TrimSpace(n.FirstChild.Data)); data != nil {
				data.Parent, p.data[n] = n, data
				p.index(data)
			}
		}
		return 0
	case "style", "template", "svg":
		return 0
	}
	for _, a := range n.Attr {
		if a.Key != "class" && a.Key != "style" && a.Key != "id" && len(a.Val) <= maxText {
			p.add(spot{node: n, attr: a.Key}, a.Val)
		}
	}
	own := 0
	var loose []spot
	for child := range n.ChildNodes() {
		switch child.Type {
		case html.ElementNode:
			size += p.index(child)
		case html.TextNode:
			own++
			size += len(strings.TrimSpace(child.Data))
			loose = append(loose, spot{node: n, own: own, text: child.Data})
		}
	}
	if n.Type == html.ElementNode && n.Data != "head" && n.Data != "html" && size > 0 && size <= maxText {
		p.texts[n] = p.add(spot{node: n}, clean.NodeText(n))
	}
	for _, s := range loose {
		if len(strings.TrimSpace(s.text)) < size {
			p.add(s, s.text)
		}
	}
	return size
}

func (p *Page) add(s spot, text string) string {
	text, err := clean.Text(text)
	if err != nil || text == "" {
		return ""
	}
	s.text, s.key = text, textKey(text)
	p.spots = append(p.spots, s)
	return text
}

// text is an element's clean text, or "" if that is too long to be a value.
func (p *Page) text(n *html.Node) string { return p.texts[n] }

// resolve makes a link absolute, or gives "" if it is none.
func (p *Page) resolve(ref string) string {
	if ref = strings.TrimSpace(ref); ref == "" || ref[0] == '#' {
		return ""
	}
	url, _ := p.base.Resolve(ref)
	return url
}

// A Region is the part of a page that gives one row: all of it, or one match of an each rule.
type Region struct {
	page *Page
	node *html.Node
	row  int
}

// Whole is the region of a page that is one row.
func (p *Page) Whole() Region { return Region{page: p, node: p.root} }

// Rows gives the regions that each matches. With no rule, that is the whole page.
func (p *Page) Rows(each *extract.Source) []Region {
	if each == nil {
		return []Region{p.Whole()}
	}
	var nodes []*html.Node
	switch {
	case each.CSS != "":
		if selector, err := dom.Compile(each.CSS); err == nil {
			nodes = selector.All(p.root)
		}
	case each.XPath != "":
		nodes, _ = htmlquery.QueryAll(p.root, each.XPath)
	}
	if each.JSON != "" {
		roots := []*html.Node{p.root}
		if !p.IsJSON() {
			roots = nil
			for _, script := range nodes {
				if data := p.data[script]; data != nil {
					roots = append(roots, data)
				}
			}
		}
		nodes = nil
		for _, root := range roots {
			nodes = append(nodes, jsonNodes(root, gjson.Get(jsonValue(root).Raw, each.JSON))...)
		}
	}
	return regionsOf(p, nodes)
}

// Page is the page that the region is on.
func (r Region) Page() *Page { return r.page }

func (r Region) isItem() bool { return r.node != r.page.root }

func (r Region) spots() []spot {
	extent := r.page.extent[r.node]
	return r.page.spots[extent[0]:extent[1]]
}

// holds reports whether n is outer or within it.
func holds(outer, n *html.Node) bool {
	for ; n != nil; n = n.Parent {
		if n == outer {
			return true
		}
	}
	return false
}
