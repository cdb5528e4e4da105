package prune

import (
	"bytes"
	"math/bits"

	"github.com/gatecrawl/gatecrawl/extract/dom"
)

// marks say what of a node is kept. An element is kept as its two tags, unless
// more is asked for.
type marks uint8

const (
	wanted   marks = 1 << iota // it is kept, and so are its ancestors
	stays                      // it is kept if its parent is
	whole                      // if it is kept, then with all that is inside it
	counted                    // if it is kept, then so are its child elements
	labelled                   // its label is kept
)

// steps has a bit for each step of a stepGroup.
type steps uint64

const maxSteps = 64

// A stepGroup follows several chains at once. Each step's bit is next to that
// of the step after it, so one shift advances them all.
type stepGroup struct {
	steps    []step
	first    steps
	related  [dom.LaterSibling + 1]steps // the other steps, by their relation to the one before
	byFact   [64]steps                   // each step, under one fact that it needs
	factless steps
}

type step struct {
	has, lacks facts
	positional bool
	nth        int
	text       []byte // in ASCII
	marks      marks  // for an element that reaches it
}

func (g *stepGroup) add(goal goal, numbers factNumbers) {
	for i, from := range goal.chain {
		bit := steps(1) << len(g.steps)
		to := step{nth: from.Nth, positional: from.Reads&dom.Position != 0}
		if isASCII([]byte(from.Text)) {
			to.text = []byte(from.Text)
		}
		to.has, to.lacks = numbers.of(from)
		if i == 0 {
			g.first |= bit
		} else {
			g.related[from.Relation] |= bit
		}
		if to.has == 0 {
			g.factless |= bit
		} else {
			g.byFact[bits.Len64(uint64(to.has))-1] |= bit
		}
		if from.Reads&dom.Content != 0 {
			to.marks |= whole
		}
		if i == len(goal.chain)-1 {
			to.marks |= goal.keep
		} else if goal.chain[i+1].Relation > dom.Child {
			to.marks |= stays
		}
		g.steps = append(g.steps, to)
	}
}

// candidates returns the steps that are worth trying on an element with these facts.
func (g *stepGroup) candidates(f facts) steps {
	candidates := g.factless
	for rest := uint64(f); rest != 0; rest &= rest - 1 {
		candidates |= g.byFact[bits.TrailingZeros64(rest)]
	}
	return candidates
}

// reach marks node i, the nth element in parent, for the steps that it fits, and returns those.
func (s *scanner) reach(g *stepGroup, candidates steps, parent *node, i int32, nth int) (reached steps) {
	n := &s.nodes[i]
	for rest := uint64(candidates); rest != 0; rest &= rest - 1 {
		number := bits.TrailingZeros64(rest)
		step := &g.steps[number]
		if n.facts&step.has != step.has || n.facts&step.lacks != 0 {
			continue
		}
		if step.positional {
			parent.marks |= counted
		}
		if step.nth > 0 && step.nth != nth || len(step.text) > 0 && s.surelyLacks(i, step.text) {
			continue
		}
		if step.marks&^n.marks&labelled != 0 {
			s.keepLabel(i)
		}
		n.marks |= step.marks
		reached |= 1 << number
	}
	return reached
}

// surelyLacks reports whether element i holds only plain text, without this part.
func (s *scanner) surelyLacks(i int32, part []byte) bool {
	n := &s.nodes[i]
	text := s.page[n.open:n.close]
	return n.next <= i+2 && isASCII(text) && !bytes.ContainsAny(text, "<&\r\x00") && !containsFold(text, part)
}

// mark decides which nodes are kept.
func (s *scanner) mark(groups []*stepGroup) {
	for _, g := range groups {
		s.markChildren(g, &node{next: int32(len(s.nodes))}, 0, g.first, 0)
	}
}

// markChildren follows the chains through the children of parent, of which
// first is the first. The steps in below are open to all its descendants, and
// those in here to its children.
func (s *scanner) markChildren(g *stepGroup, parent *node, first int32, below, here steps) {
	var adjacent steps // open to the next element only
	nth := 0
	for i := first; i < parent.next; i = s.nodes[i].next {
		n := &s.nodes[i]
		if n.kind < element {
			parent.marks |= n.marks & wanted
			continue
		}
		if adjacent != 0 {
			n.marks |= stays // or the element after it would seem adjacent
		}
		nth++
		var then steps
		if candidates := g.candidates(n.facts) & (below | here | adjacent); candidates != 0 {
			then = s.reach(g, candidates, parent, i, nth) << 1
		}
		adjacent = then & g.related[dom.NextSibling]
		here |= then & g.related[dom.LaterSibling]
		if n.next > i+1 && n.marks&(wanted|whole) != wanted|whole {
			s.markChildren(g, n, i+1, below|then&g.related[dom.Descendant], then&g.related[dom.Child])
		}
		parent.marks |= n.marks & wanted
	}
}

// emit appends what is kept of node i to out.
func (s *scanner) emit(out []byte, i int32) []byte {
	n := &s.nodes[i]
	if n.kind < element || n.marks&whole != 0 {
		return append(out, s.page[n.start:n.end]...)
	}
	out = append(out, s.page[n.start:n.open]...)
	inText, cut := false, false
	for i++; i < n.next; i = s.nodes[i].next {
		child := &s.nodes[i]
		if child.marks&(wanted|stays) == 0 && (child.kind < element || n.marks&counted == 0) {
			cut = inText
			continue
		}
		if cut && (child.kind == textNode || child.kind == tokenNode) {
			out, inText = append(out, "<!---->"...), false // two texts must not run together
		}
		inText, cut = child.kind == textNode || child.kind == tokenNode && inText, false
		out = s.emit(out, i)
	}
	return append(out, s.page[n.close:n.end]...)
}
