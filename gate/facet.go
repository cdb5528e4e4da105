package gate

// A facetID names one way to describe a value. Each value has one trait in
// each facet that applies to it, such as "missing", or "in span.price".
type facetID uint8

const (
	presence   facetID = iota // found, missing or invalid; for reach, the Outcome
	place                     // its element, its parent, the number of matches
	label                     // the text before it, and the words around a number
	form                      // letters, digits or a URL; decimals and currency
	size                      // its length or order of magnitude
	recurrence                // whether the rows before it had the same value
	structured                // whether the page's structured data agrees
	history                   // how it compares with its key's last version
	facetCount
)

// facetNames are the facets' names in the saved state.
var facetNames = [facetCount]string{"presence", "place", "label", "form", "size", "recurrence", "structured", "history"}

// The traits of the facets that have only a few. The saved state has these numbers.
const (
	isFound   = 1
	isMissing = 2
	isInvalid = 3
	isFailed  = 8 // plus the Outcome

	isFresh      = 1
	isFamiliar   = 2
	isSameLength = 3
	isRepeat     = 4

	isKept = 1
	isLost = 2
	isOdd  = 3

	// isRare stands for all the uncommon traits of an open-ended facet, so
	// that a flood of them shows even if no two are alike.
	isRare = 0
)

const (
	maxTraits  = 16   // in a facet
	memorySpan = 2000 // weights are halved at this total, so old habits fade
	pageWeight = 4    // the rows of one page are alike, so they count for this many at most
)

// A facet is how often a rule's values had each trait.
type facet struct {
	traits []*trait
	total  weight
	page   rowCount
}

// A weight counts rows, those of released pages apart from those of held ones.
// Only the first are saved, so that a halted run teaches nothing unvouched.
type weight struct{ settled, held float64 }

func (w weight) all() float64 { return w.settled + w.held }

// A trait is one description that a value can fit.
type trait struct {
	rule  *rule
	facet facetID
	key   uint64

	weight
	streak  streak
	alerted bool // it is in kind.alerts

	// discredited marks a place that is struck through, or named as an old price.
	discredited bool
	// kept and changed count the rows in this place by whether their value is still the last one.
	kept, changed int

	page rowCount
}

// A mark is a held page's part of a weight.
type mark struct {
	of   *weight
	part float64
}

func (id facetID) openEnded() bool { return id >= place && id <= size }

// faint facets vary with the products, so their streaks are mostly harmless.
func (id facetID) faint() bool { return id == size || id == recurrence }

func (f *facet) find(key uint64) *trait {
	for _, t := range f.traits {
		if t.key == key {
			return t
		}
	}
	return nil
}

// share is a trait's frequency so far, held pages included.
func (f *facet) share(key uint64) float64 {
	t := f.find(key)
	if t == nil || f.total.all() <= 0 {
		return 0
	}
	return t.all() / f.total.all()
}

// trait returns the trait of that key, or nil if the facet has no room for it.
func (r *rule) trait(id facetID, key uint64) *trait {
	f := &r.facets[id]
	if t := f.find(key); t != nil {
		return t
	}
	slot := len(f.traits)
	if slot >= maxTraits && key != isRare {
		if slot = f.expendable(); slot < 0 {
			return nil
		}
	} else {
		f.traits = append(f.traits, nil)
	}
	f.traits[slot] = &trait{rule: r, facet: id, key: key}
	return f.traits[slot]
}

// expendable returns the index of the lightest trait, if it is rare and idle.
func (f *facet) expendable() int {
	best, least := -1, 1.5+0.02*f.total.all()
	for i, t := range f.traits {
		if t.all() < least && t.key != isRare && t.page.rows == 0 && !t.streak.open() {
			best, least = i, t.all()
		}
	}
	return best
}

// An excuse is a reason why a row may have a trait, with the rule unbroken.
type excuse uint8

const (
	noExcuse   excuse = iota
	isSoldOut         // it counts toward a control, but not toward a halt without one
	asLastTime        // it does not count toward a streak
)

// note counts a row of the page being watched under a trait, which it returns if it is kept.
func (r *rule) note(id facetID, key uint64, e excuse) *trait {
	if id == presence {
		r.facets[id].page.add(e)
	} else {
		r.facets[id].page.add(noExcuse) // or the few rows that did change would look like a surge
	}
	t := r.trait(id, key)
	if t != nil {
		t.page.add(e)
	}
	if id.openEnded() && (t == nil || t.all() < 2) {
		r.trait(id, isRare).page.add(e)
	}
	return t
}

// A rowCount counts rows of the page being watched.
type rowCount struct {
	rows    int
	telling int // those that are not as last time
	plain   int // those without any excuse
}

func (c *rowCount) add(e excuse) {
	c.rows++
	if e != asLastTime {
		c.telling++
	}
	if e == noExcuse {
		c.plain++
	}
}

// expected is the trait's probability by the baseline.
func (t *trait) expected() float64 {
	f := &t.rule.facets[t.facet]
	seen, total := t.all(), f.total.all()
	p := (seen + 1) / (total + 2)
	switch {
	case t.facet == history && t.key != isKept:
		p = (t.settled + 0.2) / (f.total.settled + 10) // unlikely even before any is known
	case t.facet.openEnded() && t.key != isRare:
		p = max(p, f.share(isRare)/4) // where oddities are common, each is less of a surprise
	}
	return max(p, 0.002)
}

// watched reports whether a surge of the trait could mean a broken rule.
func (t *trait) watched() bool {
	f := &t.rule.facets[t.facet]
	switch t.facet {
	case presence, structured, history:
		return t.key != isFound // which is also extract.Agrees and isKept
	case recurrence:
		return t.key != isFamiliar && f.total.all() >= lagPages && (t.key != isSameLength || f.share(isFresh) > 0.5)
	case size:
		return (f.total.all() >= lagPages || f.total.all() >= 5 && !t.rule.perRow()) && !t.rule.restless()
	}
	return f.total.all() >= 1
}

// closePage turns the rows noted on a page into one step of each streak, and
// into marks on the page.
func (k *kind) closePage(r *rule, page *heldPage) {
	for id := range r.facets {
		f := &r.facets[id]
		if f.page.rows == 0 {
			continue
		}
		worth := float64(min(f.page.rows, pageWeight))
		marked := len(page.marks)
		for _, t := range f.traits {
			if t.page.telling > 0 || f.page.telling > 0 && t.streak.open() {
				t.step(page, float64(min(f.page.telling, pageWeight)), float64(t.page.telling)/float64(f.page.telling))
			}
			if t.page.rows > 0 {
				page.marks = append(page.marks, mark{&t.weight, worth * float64(t.page.rows) / float64(f.page.rows)})
				t.page = rowCount{}
			}
			if !t.alerted && t.streak.notable() {
				t.alerted = true
				k.alerts = append(k.alerts, t)
			}
		}
		page.marks = append(page.marks, mark{&f.total, worth})
		for _, m := range page.marks[marked:] {
			m.of.held += m.part
		}
		f.page = rowCount{}
		f.fade()
	}
}

func (f *facet) fade() {
	if f.total.settled > memorySpan {
		f.total.settled /= 2
		for _, t := range f.traits {
			t.settled /= 2
		}
	}
}

// adopt makes a trait the usual one, once controls have proved it harmless.
func (t *trait) adopt() {
	f := &t.rule.facets[t.facet]
	if more := 4*f.total.all() - 5*t.all(); more > 0 {
		t.settled += more
		f.total.settled += more
	}
	t.streak = streak{}
}
