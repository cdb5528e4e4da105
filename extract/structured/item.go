package structured

import (
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
)

// A Value is a text or an Item.
type Value struct {
	Text string
	Form Form
	Node *html.Node // the element that holds it, outside JSON-LD
	Item *Item

	// Currency is the priceCurrency that stands beside the value or above it.
	Currency string
}

// A Form says how a Value's text was written.
type Form uint8

// The Forms.
const (
	Attribute Form = iota // for machines, and free of markup
	Shown                 // for people: it is the text of Node, and Text is empty
	String                // a JSON string, which may hold markup
	Literal               // a JSON number or boolean
)

// An Item is a thing with properties, in any of the syntaxes.
type Item struct {
	types []string
	props []property
	node  *html.Node // microdata: the element with itemscope
	json  string     // JSON-LD: the object, which props is filled from on first use
	graph *graph     // set until then
}

type property struct {
	name string
	Value
}

// JSON returns the item's JSON-LD, or "" if it is in another syntax.
func (it *Item) JSON() string { return it.json }

func (it *Item) properties() []property {
	if g := it.graph; g != nil {
		it.graph = nil
		gjson.Parse(it.json).ForEach(func(key, value gjson.Result) bool {
			g.add(it, localName(key.Str), value, 0)
			return true
		})
	}
	return it.props
}

// get returns a property's values. Sites do not keep to schema.org's letter case.
func (it *Item) get(name string) []Value {
	var values []Value
	props := it.properties()
	for i := range props {
		if p := &props[i]; len(p.name) == len(name) && strings.EqualFold(p.name, name) {
			values = append(values, p.Value)
		}
	}
	return values
}

// text returns a property's first text, or "".
func (it *Item) text(name string) string {
	for _, v := range it.get(name) {
		if text := v.Plain(); text != "" {
			return text
		}
	}
	return ""
}

// is reports whether the item has the type, or a subtype of it. Most subtypes
// end in their parent's name, as NewsArticle and MusicEvent do.
func (it *Item) is(want string) bool {
	it.properties()
	for _, have := range it.types {
		if len(have) >= len(want) && strings.EqualFold(have[len(have)-len(want):], want) || parentType(have) == want {
			return true
		}
	}
	return false
}

func parentType(name string) string {
	switch name {
	case "ProductGroup", "ProductModel", "SomeProducts", "Vehicle", "Car", "Motorcycle":
		return "Product"
	case "BlogPosting", "LiveBlogPosting", "SocialMediaPosting", "DiscussionForumPosting", "Report":
		return "Article"
	case "Restaurant", "Store", "Hotel":
		return "LocalBusiness"
	case "Corporation", "LocalBusiness", "OnlineStore":
		return "Organization"
	}
	return ""
}

// localName turns "https://schema.org/Product" and "schema:Product" into "Product".
func localName(name string) string {
	name = strings.TrimRight(name, "/ ")
	return name[strings.LastIndexAny(name, "/:#")+1:]
}
