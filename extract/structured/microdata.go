package structured

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// microdata builds items upwards from the elements that hold their texts, so it
// reads nothing else of the page, and an item without any text does not exist.
type microdata struct {
	roots []*Item
	items map[*html.Node]*Item
}

func readMicrodata(leaves []*html.Node) []*Item {
	if len(leaves) == 0 {
		return nil
	}
	m := microdata{items: map[*html.Node]*Item{}}
	for _, n := range leaves {
		if value := microdataValue(n); value.Form == Shown || strings.TrimSpace(value.Text) != "" {
			m.give(n, value)
		}
	}
	return m.roots
}

// give adds the value to the item around n, under each of n's property names.
func (m *microdata) give(n *html.Node, value Value) (given bool) {
	names, _ := Attr(n, "itemprop")
	for name := range strings.FieldsSeq(names) {
		if owner := m.around(n); owner != nil {
			owner.props, given = append(owner.props, property{localName(name), value}), true
		}
	}
	return given
}

func (m *microdata) around(n *html.Node) *Item {
	for n = n.Parent; n != nil; n = n.Parent {
		if _, scope := Attr(n, "itemscope"); !scope {
			continue
		}
		item := m.items[n]
		if item == nil {
			item = &Item{node: n}
			types, _ := Attr(n, "itemtype")
			for name := range strings.FieldsSeq(types) {
				item.types = append(item.types, localName(name))
			}
			m.items[n] = item
			if !m.give(n, Value{Item: item, Node: n}) {
				m.roots = append(m.roots, item)
			}
		}
		return item
	}
	return nil
}

func microdataValue(n *html.Node) Value {
	source := "content" // sites put it on any element, not only on meta
	if _, ok := Attr(n, source); !ok {
		switch n.DataAtom {
		case atom.A, atom.Area, atom.Link:
			source = "href"
		case atom.Img, atom.Audio, atom.Video, atom.Source, atom.Embed, atom.Iframe, atom.Track:
			source = "src"
		case atom.Data, atom.Meter, atom.Input:
			source = "value"
		case atom.Object:
			source = "data"
		case atom.Time:
			source = "datetime"
		}
	}
	// A name on a link is meant as the link's text, whatever the standard says.
	name, _ := Attr(n, "itemprop")
	if text, ok := Attr(n, source); ok && (n.DataAtom != atom.A || source == "content" || !namesText(name)) {
		return Value{Text: text, Node: n}
	}
	return Value{Form: Shown, Node: n}
}

func namesText(property string) bool {
	switch property {
	case "name", "headline", "brand", "author", "category":
		return true
	}
	return false
}

// Attr returns an element's attribute, and whether it has it.
func Attr(n *html.Node, name string) (string, bool) {
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			return n.Attr[i].Val, true
		}
	}
	return "", false
}
