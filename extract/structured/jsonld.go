package structured

import (
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
)

// maxDepth bounds how far items are looked for inside items. Real pages need
// about five levels, and each level reads its JSON once more.
const maxDepth = 10

// maxReferred bounds the work that many references to one large item can make.
const maxReferred = 16 << 20

// A graph is all the JSON-LD of a page.
type graph struct {
	roots    []*Item
	byID     map[string]*Item // the roots, which other items refer to
	referred int              // bytes of JSON that references have stood for
}

func readJSONLD(scripts []*html.Node) []*Item {
	var g graph
	for _, script := range scripts {
		if script.FirstChild == nil {
			continue
		}
		if text, ok := Mend(script.FirstChild.Data); ok {
			g.addRoots(gjson.Parse(text), 0)
		}
	}
	return g.roots
}

func (g *graph) addRoots(r gjson.Result, depth int) {
	switch {
	case depth > maxDepth:
	case r.IsArray():
		r.ForEach(func(_, element gjson.Result) bool {
			g.addRoots(element, depth+1)
			return true
		})
	case r.IsObject():
		item := &Item{json: r.Raw, graph: g}
		g.roots = append(g.roots, item)
		if id := r.Get(`\@id`).Str; id != "" && !isReference(r) {
			if g.byID == nil {
				g.byID = map[string]*Item{}
			}
			g.byID[id] = item
		}
		if strings.Contains(r.Raw, `"@graph"`) {
			g.addRoots(r.Get(`\@graph`), depth+1)
		}
	}
}

// add gives the item one property, or several if r is an array.
func (g *graph) add(item *Item, name string, r gjson.Result, depth int) {
	var value Value
	switch {
	case r.Type == gjson.Null, depth > maxDepth, name == "@graph", name == "@context":
		return
	case r.IsArray():
		r.ForEach(func(_, element gjson.Result) bool {
			g.add(item, name, element, depth+1)
			return true
		})
		return
	case name == "@type":
		item.types = append(item.types, localName(r.Str))
		return
	case r.IsObject():
		value.Item = g.item(r)
	case r.Type != gjson.String:
		value = Value{Text: r.Raw, Form: Literal}
	case strings.TrimSpace(r.Str) == "":
		return
	default:
		value = Value{Text: r.Str, Form: String}
	}
	item.props = append(item.props, property{name, value})
}

// item returns the item that the object is, or refers to.
func (g *graph) item(object gjson.Result) *Item {
	if g.byID != nil && g.referred < maxReferred && isReference(object) {
		if target := g.byID[object.Get(`\@id`).Str]; target != nil {
			g.referred += len(target.json)
			return target
		}
	}
	return &Item{json: object.Raw, graph: g}
}

// isReference reports whether the object only points to another.
func isReference(object gjson.Result) bool {
	bare := true
	object.ForEach(func(key, _ gjson.Result) bool {
		bare = key.Str == "@id" || key.Str == "@type"
		return bare
	})
	return bare
}
