// Package prune cuts from a page what no rule can reach, before it is parsed.
//
// Building a tree costs ten times as much as reading the bytes, and the rules
// of a site look at a hundredth of a page. So Apply reads the page once,
// without building one, and returns a much shorter page on which the rules
// find the same. That page is parsed and matched as any other is.
//
// # What is kept
//
// Each match keeps its subtree, the tags of its ancestors, and its label: the
// nearest sibling before it that is neither a comment nor blank text. A label
// of over 40 characters may be cut short, but stays over 40. Kept too is what
// a selector looks at on its way, such as the siblings that :nth-child counts.
// Nothing else can be relied on.
//
// # Why the result is the same
//
// The scan follows the HTML parser's state from token to token: its open
// elements, formatting elements, form and insertion mode (scan.go to table.go,
// which mirror x/net/html). A stretch of the page is cut only if that state is
// the same after it as before it. So the parser meets each remaining byte in
// the state it would have had, however untidy the page, and nothing has to be
// rewritten or mended.
//
// Whether an element is needed is decided by outlines of the selectors, which
// may keep too much but never too little (facts.go, mark.go).
//
// Where the parser moves nodes, as it does with text astray in a table or with
// <b><p></b>, the element around the move is kept whole. Where the scan cannot
// be sure of the parser's state, Apply declines, and the page is parsed whole.
//
// The tests compare pruned and whole trees on generated pages. After updating
// x/net/html, also run FuzzApply for some minutes.
package prune
