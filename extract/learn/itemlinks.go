package learn

import (
	"slices"

	"golang.org/x/net/html"
)

// mainLinks gives the page that each item leads to: of the links that items
// have in one place, those that differ most from item to item.
func mainLinks(items []Region) []string {
	type place struct {
		urls   []string
		weight int
	}
	var order []string
	places := map[string]*place{}
	for i, item := range items {
		for _, at := range item.links() {
			if at.attr != "href" && !at.visible(item.page) || hostOf(at.url) != hostOf(identity(item.page.URL)) ||
				at.url == identity(item.page.URL) || isJSON(at.node) && hintsFor("image").AnyIn(at.node.Data) {
				continue
			}
			name := ""
			for n := at.node; n != item.node; n = n.Parent {
				name += n.Data + "<"
			}
			if name += item.page.mainClass(at.node); places[name] == nil {
				order, places[name] = append(order, name), &place{urls: make([]string, len(items))}
			}
			if p := places[name]; p.urls[i] == "" {
				p.urls[i] = item.page.resolve(at.text)
				p.weight += min(len(item.page.text(at.node)), 40)
				if isHeading(at.node.Parent) || hintsFor("title").AnyIn(names(at.node)) {
					p.weight += 40
				}
			}
		}
	}
	best, bestScore := make([]string, len(items)), 0
	for _, name := range order {
		distinct := setOf(places[name].urls)
		delete(distinct, "")
		if score := len(distinct)*100 + places[name].weight; len(distinct)*2 > len(items) && score > bestScore {
			best, bestScore = places[name].urls, score
		}
	}
	// An item that is built a little differently, such as a featured one, has a link like the others.
	like := slices.IndexFunc(best, func(url string) bool { return url != "" })
	for i, item := range items {
		for _, at := range item.links() {
			if like >= 0 && best[i] == "" && at.attr == "href" && at.url != identity(item.page.URL) && shape(at.url) == shape(identity(best[like])) {
				best[i] = item.page.resolve(at.text)
			}
		}
	}
	return best
}

func isHeading(n *html.Node) bool {
	return n != nil && !isJSON(n) && len(n.Data) == 2 && n.Data[0] == 'h' && '1' <= n.Data[1] && n.Data[1] <= '6'
}
