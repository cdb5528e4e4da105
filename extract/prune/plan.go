// Package prune cuts from a page what no rule can reach, before it is parsed.
package prune

import "github.com/gatecrawl/gatecrawl/extract/dom"

// Wanted is what a kind's rules read from a page.
type Wanted struct {
	// Each match of these keeps its subtree, its ancestors and its label.
	Selectors []*dom.Selector
	XPaths    []string

	// These are only evaluated inside a match of those above.
	InnerSelectors []*dom.Selector
	InnerXPaths    []string

	// Each match of these keeps its subtree and its ancestors.
	Unlabelled []*dom.Selector
}

// A Plan prunes pages for one Wanted. It is safe for concurrent use.
type Plan struct{}

// New returns a Plan, or nil if some rule needs the whole page.
func New(Wanted) *Plan { return nil }

// Apply appends the pruned page to dst. If ok is false, the page must be
// parsed whole. A nil Plan prunes nothing.
func (p *Plan) Apply(dst, _ []byte) (pruned []byte, ok bool) { return dst, false }
