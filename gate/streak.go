package gate

import "math"

// Levels of evidence, as the logarithm of a likelihood ratio.
const (
	noteLevel  = 2.5 // enough to hold a page that few of its kind have followed
	worryLevel = 4.6 // enough to hold pages past the usual lag
	alarmLevel = 9   // enough to ask for controls at once
	topLevel   = 13  // a score stops here, so that it soon falls when a burst ends
)

// usual is the frequency above which a surge of a trait cannot be told quickly.
// The proof that an absent value needs covers the fields that are this sparse.
const usual = 0.75

// A cusum is Page's sequential test: the evidence, since it last was none,
// that a change has given a trait to some part of the rows that lacked it.
type cusum struct{ score, hit, miss, ceiling float64 }

// aim sets the test against a baseline of probability p, which rests on so many
// rows. No streak can differ from it more than it differs from the streak: that
// keeps the chance run of a young crawl's first pages from passing for a law.
func (c *cusum) aim(p, part, rows, rowsWith float64) {
	c.hit, c.miss = math.Log(1+part*(1-p)/p), math.Log(1-part)
	c.ceiling = min(max(-rowsWith*c.hit-(rows-rowsWith)*c.miss, 0), topLevel)
}

func (c *cusum) add(worth, share float64) {
	c.score = min(max(c.score+worth*(share*c.hit+(1-share)*c.miss), 0), c.ceiling)
}

// A streak is a stretch of pages on which a trait is more frequent than the
// baseline says. One test looks for a change to all pages, and one for a
// change to some.
type streak struct {
	all, some cusum
	expected  float64 // the trait's probability before the streak
	baseline  float64 // the weight of the rows that tell it
	unseen    bool    // it was not on any page before
	onset     moment
	gains     int // rule.gains at the onset

	pages    int
	hits     float64 // pages with the trait, or their parts
	rows     int     // rows with the trait, sold-out ones apart
	run      int     // those of them since all.score last was zero
	rawRows  int     // rows with the trait
	unbroken int     // the latest pages, that all had it
	lastHit  int
	full     bool // a page that was not pruned had the trait

	heldFrom  int // its pages before this one are cleared
	checkedTo int // a trial has looked at its pages before this one
	clears    int
	blind     bool // its last trial had no usable control
}

func (s *streak) open() bool { return s.pages > 0 }

func (s *streak) score() float64 { return max(s.all.score, s.some.score) }

func (s *streak) notable() bool { return s.score() >= noteLevel }

// alarming asks for three rows, since no single oddity is worth a control.
func (s *streak) alarming() bool { return s.score() >= alarmLevel && s.rawRows >= 3 }

// share is the part of the pages that the suspected change has reached.
func (s *streak) share() float64 {
	if s.unbroken >= 7 && s.expected < 0.2 || s.unbroken >= 16 {
		return 1 // whatever came before them was chance
	}
	return (s.hits/float64(s.pages) - s.expected) / (1 - s.expected)
}

// worrying reports whether the trait's uncleared pages must stay held.
func (t *trait) worrying() bool {
	s := &t.streak
	switch {
	case !s.open() || s.lastHit < s.heldFrom:
		return false
	case t.facet.faint() && t.rule.perRow():
		return s.alarming() || s.clears > 0 && s.all.score >= worryLevel
	}
	return s.score() >= worryLevel || s.all.score >= noteLevel && s.pages < 4
}

func (t *trait) aim() {
	s := &t.streak
	s.expected = min(t.expected(), 0.99)
	s.baseline = t.rule.facets[t.facet].total.all()
	rows := s.baseline
	if t.facet == history || t.rule.sort == reachRule {
		rows += 100 // that pages load and keep their values needs no baseline
	}
	s.all.aim(s.expected, 0.95, rows, t.all())
	s.some.aim(s.expected, t.leastShare(), rows, t.all())
}

// isNovel reports whether a long baseline never had the trait, so that it is
// no chance now, however scattered.
func (t *trait) isNovel() bool {
	s := &t.streak
	return s.unseen && s.clears == 0 && s.baseline >= 100 && !t.facet.faint() && t.key != isRare && t.rule.sort != reachRule
}

// leastShare is the smallest part of the pages that a change is looked for in.
func (t *trait) leastShare() float64 {
	if t.isNovel() {
		return 0.12
	}
	return 0.3
}

// step takes a page on which that share of the rows had the trait.
func (t *trait) step(page *heldPage, worth, share float64) {
	s := &t.streak
	if !s.open() {
		if !t.watched() || t.expected() > usual {
			return
		}
		*s = streak{onset: page.moment, heldFrom: page.seq, checkedTo: page.seq, gains: t.rule.gains, unseen: t.all() < 0.5}
		if t.facet == recurrence && t.key == isRepeat {
			s.heldFrom = page.previous // it had the value first
		}
		t.aim()
	}
	s.all.add(worth, share)
	s.some.add(worth, share)
	s.pages++
	s.hits += share
	if c := t.page; c.telling > 0 {
		s.rows, s.run, s.rawRows = s.rows+c.plain, s.run+c.plain, s.rawRows+c.telling
		s.lastHit = page.seq
		s.full = s.full || !page.Found.Pruned
	}
	if s.all.score == 0 {
		s.run = 0
	}
	if s.unbroken++; share < 0.9 {
		s.unbroken = 0
	}
	burstIsOver := s.all.score == 0 && s.clears > 0 && s.share() > 0.6 && !t.firm()
	outgrown := s.score() < worryLevel && t.facet != history && t.rule.facets[t.facet].total.all() > 2*s.baseline+4*pageWeight
	if s.score() == 0 || burstIsOver || outgrown {
		*s = streak{}
	}
}
