package dom

import (
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// A Set matches many selectors in one walk. Each is filed under a class, id,
// tag or attribute that its matches must have, and tried only on the elements
// that have it. A Set is safe for concurrent use.
type Set struct {
	size                         int
	byClass, byID, byTag, byAttr index
	unfiled                      []entry
}

// An entry is one selector of a list, and the place of that list in the Set.
type entry struct {
	matcher cascadia.Matcher
	place   int
}

// An index files entries by name. It turns most names away by their length
// and first byte, without hashing them.
type index struct {
	entries map[string][]entry
	lengths [32]uint32
}

func (x *index) add(name string, e entry) {
	if x.entries == nil {
		x.entries = map[string][]entry{}
	}
	x.entries[name] = append(x.entries[name], e)
	x.lengths[name[0]%32] |= 1 << (len(name) % 32)
}

func (x *index) find(name string) []entry {
	if name == "" || x.lengths[name[0]%32]&(1<<(len(name)%32)) == 0 {
		return nil
	}
	return x.entries[name]
}

// NewSet returns a Set of the selectors, which may repeat.
func NewSet(selectors ...*Selector) *Set {
	s := &Set{size: len(selectors)}
	for place, selector := range selectors {
		if selector.chains == nil {
			s.unfiled = append(s.unfiled, entry{selector.group, place})
		}
		for i, chain := range selector.chains {
			s.file(chain[len(chain)-1], entry{selector.group[i], place})
		}
	}
	return s
}

func (s *Set) file(last Step, e entry) {
	for _, test := range last.Tests {
		switch {
		case test.Attr == "class" && test.Op == HasWord:
			s.byClass.add(test.Value, e)
			return
		case test.Attr == "id" && test.Op == Equals:
			s.byID.add(test.Value, e)
			return
		}
	}
	switch {
	case last.Tag != "":
		s.byTag.add(last.Tag, e)
	case len(last.Tests) > 0 && last.Tests[0].Op != Absent:
		s.byAttr.add(last.Tests[0].Attr, e)
	default:
		s.unfiled = append(s.unfiled, e)
	}
}

// Match returns, for each selector in the order given to NewSet, its matches
// among root's descendants in document order. As in a browser, the earlier
// steps of a selector may match root or elements outside it.
func (s *Set) Match(root *html.Node) [][]*html.Node {
	found := make(matches, s.size)
	// Most selectors match once, so their first matches share one array.
	firsts := make([]*html.Node, s.size)
	for i := range found {
		found[i] = firsts[i : i : i+1]
	}
	s.walk(root, found)
	return found
}

func (s *Set) walk(parent *html.Node, found matches) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type != html.ElementNode {
			continue
		}
		found.try(n, s.unfiled)
		found.try(n, s.byTag.find(n.Data))
		for i := range n.Attr {
			attr := &n.Attr[i]
			found.try(n, s.byAttr.find(attr.Key))
			switch {
			case attr.Key == "id":
				found.try(n, s.byID.find(attr.Val))
			case attr.Key == "class" && s.byClass.entries != nil:
				s.tryClasses(n, attr.Val, found)
			}
		}
		s.walk(n, found)
	}
}

func (s *Set) tryClasses(n *html.Node, classes string, found matches) {
	start := 0
	for i := range len(classes) {
		if c := classes[i]; c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f') {
			found.try(n, s.byClass.find(classes[start:i]))
			start = i + 1
		}
	}
	found.try(n, s.byClass.find(classes[start:]))
}

type matches [][]*html.Node

func (m matches) try(n *html.Node, entries []entry) {
	for _, e := range entries {
		list := m[e.place]
		if (len(list) == 0 || list[len(list)-1] != n) && e.matcher.Match(n) {
			m[e.place] = append(list, n)
		}
	}
}
