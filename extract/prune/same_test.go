package prune_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/dom"
	"github.com/gatecrawl/gatecrawl/extract/prune"
)

var seeds = flag.Uint64("seeds", 6000, "how many pages to generate")

func compile(t testing.TB, selectors ...string) (compiled []*dom.Selector) {
	t.Helper()
	for _, css := range selectors {
		s, err := dom.Compile(css)
		if err != nil {
			t.Fatal(err)
		}
		compiled = append(compiled, s)
	}
	return compiled
}

func (s *soup) wanted(t testing.TB) prune.Wanted {
	switch s.IntN(9) {
	case 0:
		return prune.Wanted{XPaths: []string{s.xpath()}}
	case 1:
		return prune.Wanted{Selectors: compile(t, s.compound()), InnerSelectors: compile(t, s.selector(), s.selector())}
	case 2:
		return prune.Wanted{Shallow: compile(t, s.selector(), s.selector())}
	case 3:
		inner := s.pick("//span", ".//*[@id]/following-sibling::*", "*[2]", "../*", "following-sibling::*", "*[../@id]", "span/preceding-sibling::*")
		return prune.Wanted{Selectors: compile(t, s.compound()), InnerXPaths: []string{inner}}
	case 4:
		return prune.Wanted{Selectors: compile(t, s.selector()), Unlabelled: compile(t, s.selector())}
	}
	return prune.Wanted{Selectors: compile(t, s.selector())}
}

// observe writes down all that the package promises to keep.
func observe(w prune.Wanted, root *html.Node) (seen []string) {
	note := func(n *html.Node) {
		seen = append(seen, describe(n)+" label "+label(n))
		for _, x := range w.InnerXPaths {
			for _, m := range htmlquery.Find(n, x) {
				seen = append(seen, "inner "+describe(m))
			}
		}
		for _, inner := range w.InnerSelectors {
			for _, m := range inner.All(n) {
				seen = append(seen, "inner "+describe(m))
			}
		}
	}
	for _, s := range w.Selectors {
		for _, n := range s.All(root) {
			note(n)
		}
	}
	for _, s := range w.Shallow {
		for _, n := range s.All(root) {
			seen = append(seen, describe(&html.Node{Parent: n})+" label "+label(n))
		}
	}
	for _, s := range w.Unlabelled {
		for _, n := range s.All(root) {
			seen = append(seen, describe(n))
		}
	}
	for _, x := range w.XPaths {
		result := xpath.MustCompile(x).Evaluate(htmlquery.CreateXPathNavigator(root))
		nodes, isSet := result.(*xpath.NodeIterator)
		if !isSet {
			seen = append(seen, fmt.Sprint(result))
		}
		for isSet && nodes.MoveNext() {
			note(nodes.Current().(*htmlquery.NodeNavigator).Current())
		}
	}
	return seen
}

func describe(n *html.Node) string {
	var out strings.Builder
	var subtree func(*html.Node)
	subtree = func(n *html.Node) {
		fmt.Fprintf(&out, "(%d %s%q%v", n.Type, n.Namespace, n.Data, n.Attr)
		for child := range n.ChildNodes() {
			subtree(child)
		}
		out.WriteString(")")
	}
	subtree(n)
	for up := range n.Ancestors() {
		fmt.Fprintf(&out, " in %s%v", up.Data, up.Attr)
	}
	return out.String()
}

func label(n *html.Node) string {
	for n = n.PrevSibling; n != nil; n = n.PrevSibling {
		if n.Type != html.TextNode && n.Type != html.ElementNode {
			continue
		}
		if n.DataAtom == atom.Script || n.DataAtom == atom.Style {
			return ""
		}
		text, err := clean.Text(clean.NodeText(n))
		if err != nil || utf8.RuneCountInString(text) > 40 {
			return ""
		}
		if text != "" || n.Type == html.ElementNode {
			return text
		}
	}
	return ""
}

// checkSame fails unless page gives the same pruned as whole. It returns the pruned page, or nil.
func checkSame(t testing.TB, w prune.Wanted, page []byte) []byte {
	t.Helper()
	pruned, ok := prune.New(w).Apply([]byte{}, page)
	if !ok {
		return nil
	}
	whole, err := dom.Parse(page)
	if err != nil {
		t.Fatalf("pruned a page that cannot be parsed: %v\n%q", err, page)
	}
	part, err := dom.Parse(pruned)
	if err != nil {
		t.Fatalf("%v\npage   %q\npruned %q", err, page, pruned)
	}
	if want, got := observe(w, whole), observe(w, part); !slices.Equal(got, want) {
		for len(got) > 0 && len(want) > 0 && got[0] == want[0] {
			got, want = got[1:], want[1:]
		}
		t.Fatalf("rules %v\npage   %q\npruned %q\ngot  %s\nwant %s", w, page, pruned, got[:min(1, len(got))], want[:min(1, len(want))])
	}
	return pruned
}

func TestGeneratedPagesReadTheSame(t *testing.T) {
	var pruned, before, after int
	for seed := range *seeds {
		s := newSoup(seed)
		page := s.document()
		if out := checkSame(t, s.wanted(t), page); out != nil {
			pruned, before, after = pruned+1, before+len(page), after+len(out)
		}
	}
	// A Plan that declined or kept everything would pass the comparison.
	if pruned < int(*seeds)*7/10 || after > before*8/10 {
		t.Errorf("pruned %d of %d pages, from %d bytes to %d", pruned, *seeds, before, after)
	}
}

func FuzzApply(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed, newSoup(seed).document())
	}
	f.Fuzz(func(t *testing.T, seed uint64, page []byte) {
		if len(page) > 4000 {
			t.Skip("long pages add time, not cases")
		}
		checkSame(t, newSoup(seed).wanted(t), page)
	})
}
