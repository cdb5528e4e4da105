package learn

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract"
)

// JSON is held as a tree of html.Nodes, so that one piece of code finds values
// and rows in both. A node's Data is its key or index. The root of a script's
// JSON has the script as its Parent, but is not among its children.
const (
	jsonNamespace = "json"
	jsonText      = "json" // the attribute that holds a node's source text
	maxJSONDepth  = 64
)

func isJSON(n *html.Node) bool { return n != nil && n.Namespace == jsonNamespace }

func jsonValue(n *html.Node) gjson.Result { return gjson.Parse(attr(n, jsonText)) }

// parseJSON gives the tree of an object or array, or nil for any other text.
func parseJSON(text string) *html.Node {
	if text == "" || text[0] != '{' && text[0] != '[' || !gjson.Valid(text) {
		return nil
	}
	return jsonTree("", gjson.Parse(text), 0)
}

func jsonTree(key string, value gjson.Result, depth int) *html.Node {
	n := &html.Node{Type: html.ElementNode, Namespace: jsonNamespace, Data: key, Attr: []html.Attribute{{Key: jsonText, Val: value.Raw}}}
	if (value.IsObject() || value.IsArray()) && depth < maxJSONDepth {
		value.ForEach(func(key, child gjson.Result) bool {
			n.AppendChild(jsonTree(key.String(), child, depth+1))
			return true
		})
	}
	return n
}

// jsonNodes finds the nodes of the values that a path gave.
func jsonNodes(root *html.Node, result gjson.Result) []*html.Node {
	byText := map[string][]*html.Node{attr(root, jsonText): {root}}
	for n := range root.Descendants() {
		byText[attr(n, jsonText)] = append(byText[attr(n, jsonText)], n)
	}
	var nodes []*html.Node
	for _, value := range result.Array() {
		if same := byText[value.Raw]; len(same) > 0 {
			nodes, byText[value.Raw] = append(nodes, same[0]), same[1:]
		}
	}
	return nodes
}

func inArray(n *html.Node) bool { return isJSON(n.Parent) && jsonValue(n.Parent).IsArray() }

// jsonRoot is the top of the JSON that n is in, and the script that holds it, if any.
func jsonRoot(n *html.Node) (root, script *html.Node) {
	for isJSON(n.Parent) {
		n = n.Parent
	}
	return n, n.Parent
}

// jsonSources gives the ways to read the JSON value n.
func (m *namer) jsonSources(n *html.Node, list bool, add func(extract.Source, int)) {
	root, script := jsonRoot(n)
	if isJSON(m.node) {
		root, script = m.node, nil
	}
	bonus := m.bonus(n.Data)
	switch {
	case n == m.node:
		add(extract.Source{Self: true}, costRole)
	case script == nil:
		for _, path := range jsonPaths(root, n, list) {
			add(extract.Source{JSON: path.css}, costRole+path.cost-bonus)
		}
	case strings.Contains(attr(script, "type"), "ld+json"):
		for _, path := range structuredPaths(n) {
			add(extract.Source{Structured: path}, costMetadata-bonus/2+2*strings.Count(path, "."))
		}
	default:
		for _, holder := range sturdiest(m.steps(script), 2) {
			for _, path := range jsonPaths(root, n, list) {
				add(extract.Source{CSS: holder.css, JSON: path.css}, costMetadata+holder.cost+path.cost-bonus)
			}
		}
	}
}

// jsonPaths gives the gjson paths from top to n. For a list, an array on the
// way is taken whole.
func jsonPaths(top, n *html.Node, list bool) []selector {
	const most = 24
	paths := []selector{{}}
	for leaf := n; n != top && isJSON(n); n = n.Parent {
		steps := []selector{{css: gjson.Escape(n.Data), cost: 2}}
		if generated(n.Data) {
			steps[0].cost = costGenerated
		}
		if inArray(n) {
			steps[0].cost = costPosition
			if n.Data == "0" {
				steps[0].cost = costRole
			}
			switch {
			case list && n == leaf:
				steps = []selector{{}}
			case list:
				steps = append(steps, selector{css: "#", cost: 2})
			}
			steps = append(steps, jsonLabels(n, leaf)...)
		}
		var longer []selector
		for _, step := range steps {
			for _, rest := range paths {
				longer = append(longer, selector{css: joinPath(step.css, rest.css), cost: step.cost + rest.cost})
			}
		}
		paths = sturdiest(longer, most)
	}
	if paths[0].css == "" {
		paths[0].css = "@this"
	}
	return paths
}

func joinPath(head, rest string) string {
	if head == "" || rest == "" {
		return head + rest
	}
	return head + "." + rest
}

// jsonLabels picks an array's item by the name that it carries beside its value.
func jsonLabels(item, leaf *html.Node) []selector {
	var found []selector
	for member := range item.ChildNodes() {
		value := jsonValue(member)
		if member != leaf && value.Type == gjson.String && len(value.Str) <= 32 && !hasDigit(value.Str) &&
			slices.Contains([]string{"name", "label", "key", "type", "rel", "code"}, member.Data) {
			found = append(found, selector{css: "#(" + member.Data + "==" + strconv.Quote(value.Str) + ")", cost: costClass})
		}
	}
	return found
}

// structuredPaths gives the schema.org paths of a JSON-LD value, from its outermost typed item.
func structuredPaths(n *html.Node) []string {
	var paths []string
	path := ""
	for ; isJSON(n.Parent); n = n.Parent {
		if inArray(n) {
			continue
		}
		if strings.HasPrefix(n.Data, "@") {
			break
		}
		path = joinPath(n.Data, path)
		if types := schemaTypes(n.Parent); len(types) > 0 {
			paths = paths[:0]
			for _, name := range types {
				paths = append(paths, name+"."+path)
			}
		}
	}
	return paths
}

func schemaTypes(object *html.Node) []string {
	var types []string
	for _, name := range jsonValue(object).Get(`\@type`).Array() {
		types = append(types, name.Str[strings.LastIndexAny(name.Str, "/:")+1:])
	}
	return types
}
