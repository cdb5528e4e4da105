package gate

import (
	"math"
	"slices"

	"github.com/gatecrawl/gatecrawl/extract"
)

const (
	toConvict = 3  // broken controls, unless the site has no more witnesses
	maxVotes  = 40 // in one trial
	maxBatch  = 6  // controls in flight for one trial
)

// A trial decides, by controls, whether one rule still works.
type trial struct {
	onset     moment // witnesses are older than this, and controls newer
	notBefore int    // a control asked earlier does not count
	urgent    bool   // the crawl waits for it
	closing   bool
	alarmed   bool // a streak has been past the alarm level, if only for a while

	votes    []*vote
	heard    map[string]bool // the witnesses that have voted, by URL
	unusable int

	// A value that differs may simply differ on every visit. So before it
	// convicts, its page is fetched once more.
	retest             *vote
	retested, restless bool
}

func (g *Gate) newTrial(onset moment, urgent bool) *trial {
	return &trial{onset: onset, notBefore: g.now.seq - lagPages/2, urgent: urgent, heard: map[string]bool{}}
}

func (t *trial) take(v *vote) {
	if t.retest != nil && t.retest.witness.url == v.witness.url {
		t.restless = v.now.Found && v.now.Digest != t.retest.now.Digest
		t.retest, t.retested = nil, true
		return
	}
	if t.heard[v.witness.url] || !v.broken() && !t.admits(v.witness, v.seq) {
		return
	}
	t.heard[v.witness.url] = true
	cached := v.page.Age > 0 && v.page.At.Add(-v.page.Age).Before(t.onset.at)
	if v.finding == unusable || cached && !v.broken() {
		t.unusable++
		return
	}
	t.votes = append(t.votes, v)
}

// admits reports whether a control of the witness, asked at seq, can clear the rule.
func (t *trial) admits(w *witness, seq int) bool {
	return seq >= max(t.notBefore, t.onset.seq) && (w.predates(t.onset) || t.closing)
}

// A charge is what the streaks say against a rule.
type charge struct {
	alarmed bool    // a new streak is past the alarm level
	share   float64 // of the pages that it has reached
	need    int     // the sound controls that clear it

	// stillFound says that a sparse field is about as common as ever, so that
	// where it has gone, it has only moved to other items.
	stillFound bool
}

// charge weighs the rule's streaks. A change to a third of the pages leaves
// most witnesses as they were, so it takes many more to rule one out.
func (g *Gate) charge(k *kind, r *rule) charge {
	c := charge{share: 1, need: 1, stillFound: r.hasFound && r.optional() && r.usuallyAbsent() > 0.1 && !r.record.Accused}
	if r.record.Accused {
		c.alarmed, c.need = true, toConvict
	}
	for _, t := range k.alerts {
		s := &t.streak
		if t.rule != r || !t.worrying() {
			continue
		}
		alarming := s.alarming() || r.trial.alarmed && t.isNovel() && s.rawRows >= 3
		c.alarmed, c.stillFound = c.alarmed || alarming, c.stillFound && t.facet != presence
		if s.clears > 0 || !alarming {
			continue
		}
		share := min(s.share(), 0.93)
		if share < 0.93 { // a short streak may overstate it
			share = max(share-math.Sqrt(max(share, 0)*(1-share)/float64(max(s.pages, s.rawRows))), t.leastShare())
		}
		need := min(int(math.Ceil(math.Log(0.005)/math.Log(1-share))), max(13, g.budget()+len(r.trial.heard)))
		switch {
		case 4*s.rows < s.rawRows, r.is(extract.Bool) && t.facet != presence: // a sold-out section, by its own account
			need = min(need, 2)
		case t.facet.faint() || g.budget()+len(r.trial.heard) <= 0:
			need = min(need, toConvict)
		}
		c.share, c.need = min(c.share, share), max(c.need, need)
	}
	return c
}

// A tallied trial has its votes sorted into those for and against the rule.
type tallied struct {
	broken, sound []*vote
	doubtful      int // sound, but so alike that more are needed
}

func (t *trial) tally(r *rule, c charge) tallied {
	alike, moves := t.alike(r)
	var result tallied
	for _, v := range t.votes {
		broken := v.broken()
		switch {
		case t.restless && v.finding != lost, v.why == fromOtherMarkup && t.vouchesFor(r, &v.now), v.finding == lost && !v.recent && c.stillFound:
			broken = false
		case alike && moves >= 4 && v.finding != unchanged && !broken:
			broken, v.why = true, "now has the same value on every page"
		case alike && v.finding == unchanged && (moves >= 4 || r.is(extract.Bool)):
			continue
		case v.finding == rewritten && (r.record.Accused || v.recent && (c.alarmed || !r.perRow())):
			broken = true
		}
		if broken {
			result.broken = append(result.broken, v)
		} else {
			result.sound = append(result.sound, v)
		}
	}
	if alike && moves < 4 && !t.restless && (c.alarmed || moves > 1) {
		result.doubtful = 4 - moves
	}
	differs := func(v *vote) bool { return v.now.Digest != t.votes[0].now.Digest }
	if r.is(extract.Bool) && c.alarmed && len(t.votes) < 4 && !slices.ContainsFunc(t.votes, differs) {
		result.doubtful = max(result.doubtful, 1) // the rule has yet to give the other answer
	}
	return result
}

// vouchesFor reports whether new markup has given several controls their old,
// and different, values. Then it is a restyling, and another value in it is news.
func (t *trial) vouchesFor(r *rule, s *sight) bool {
	kept := map[uint64]bool{}
	for _, v := range t.votes {
		if v.finding == unchanged && r.placeKey(v.now.origin()) == r.placeKey(s.origin()) && r.sightLabel(&v.now) == r.sightLabel(s) {
			kept[v.now.Digest] = true
		}
	}
	return len(kept) >= 2 && 3*len(kept) >= len(t.votes) && !r.is(extract.Bool)
}

// alike reports whether all controls show one value, and how many of them had
// another before. Everything may sell out overnight, but not within the hour.
func (t *trial) alike(r *rule) (alike bool, moves int) {
	if r.sort != fieldRule || len(t.votes) == 0 {
		return false, 0
	}
	earlier := map[uint64]bool{}
	isStock := r.isFlag(&t.votes[0].before, &t.votes[0].now)
	for _, v := range t.votes {
		if !v.now.Found || v.now.Volatile || v.now.Agrees || v.now.Digest != t.votes[0].now.Digest || isStock && !v.recent {
			return false, 0
		}
		if v.finding != unchanged {
			earlier[v.before.Digest] = true
			moves++
		}
	}
	// A value that all pages shared before, such as today's date, may change on all.
	return moves > 0 && (isStock || moves == 1 || len(earlier) > 1), moves
}

type verdict uint8

const (
	undecided verdict = iota
	cleared
	convicted
	unproven // no control was usable
)

// weigh returns the verdict so far and, if there is none, how many more votes to ask for.
func (t *trial) weigh(k *kind, r *rule, c charge, votes tallied) (verdict, int) {
	broken, sound := len(votes.broken), len(votes.sound)
	enough := t.enough(r, votes)
	need := c.need + broken*max(2, c.need*2/3)
	// A control that broke as scattered pages have is not outvoted by a few.
	corroborated := broken > 0 && votes.broken[0].recent && c.alarmed && c.share < 0.6 && r.sort != reachRule
	switch {
	case enough > toConvict && sound > 0:
		return cleared, 0
	case broken >= enough && t.outweighs(r, c, votes), r.record.Accused && broken > 0 && votes.broken[0].witness.pinned:
		return convicted, 0
	case sound >= need && votes.doubtful == 0 && !corroborated:
		return cleared, 0
	case len(t.votes) >= maxVotes || t.unusable >= t.patience(c):
		return t.settle(k, r, c, votes), 0
	case broken > 0 && sound == 0:
		return undecided, enough - broken
	}
	return undecided, max(need-sound, votes.doubtful, 1+2*broken)
}

// patience is how many unusable controls a trial puts up with.
func (t *trial) patience(c charge) int {
	if c.alarmed || len(t.votes) > 0 {
		return 6 + len(t.votes)
	}
	return 2
}

// enough is how many broken controls convict. A sparse field may be one that
// comes and goes from visit to visit, and a server may be flaky, so those take
// as many in a row as chance cannot give.
func (t *trial) enough(r *rule, votes tallied) int {
	if len(votes.broken) > 0 && votes.broken[0].page.Outcome == Down {
		return 2 * toConvict
	}
	absent := r.usuallyAbsent()
	if !r.optional() || absent < 0.1 || r.steady() || r.record.Accused ||
		len(votes.broken) == 0 || slices.ContainsFunc(votes.broken, func(v *vote) bool { return v.finding != lost }) {
		return toConvict
	}
	return max(toConvict, int(min(math.Ceil(math.Log(0.001)/math.Log(min(absent, 0.9))), 12)))
}

// usuallyAbsent is the share of rows that lack the rule's value, streaks apart.
func (r *rule) usuallyAbsent() float64 {
	f := &r.facets[presence]
	if missing := f.find(isMissing); missing != nil && missing.streak.open() {
		if missing.streak.unseen {
			return 0
		}
		return missing.streak.expected
	}
	return f.share(isMissing)
}

// outweighs reports whether as many controls broke as the streak would have
// it. Old witnesses break by themselves now and then, and so do servers.
func (t *trial) outweighs(r *rule, c charge, votes tallied) bool {
	share := c.share
	if slices.ContainsFunc(votes.broken, func(v *vote) bool {
		return !v.recent && !r.record.Accused || r.sort == reachRule && v.page.Outcome != Refused
	}) {
		share = 1
	}
	return float64(len(votes.broken)) >= float64(len(votes.broken)+len(votes.sound))*share/2
}

// settle gives the verdict when no more controls are to be had.
func (t *trial) settle(k *kind, r *rule, c charge, votes tallied) verdict {
	broken, sound := len(votes.broken), len(votes.sound)
	switch {
	case broken == 0 && sound == 0:
		return unproven
	case broken == 0, broken < toConvict && k.mayHaveEmptied(r) && !votes.broken[0].recent:
		return cleared
	case broken == 1 && sound == 0 && votes.broken[0].finding == lost && r.optional() &&
		(r.usuallyAbsent() > 0.1 && !c.alarmed || r.record.Moved > 0 && votes.broken[0].recent):
		return cleared
	case broken > sound:
		return convicted
	case r.sort == reachRule, broken == 1 && sound >= lagPages/2 && votes.broken[0].finding == lost:
		return cleared // servers fail, and items lose values, by themselves that often
	case c.alarmed && c.share < 0.6 && votes.broken[0].recent && t.enough(r, votes) == toConvict:
		return convicted
	}
	return cleared
}

// needsRetest returns a control to repeat before the rule is convicted, or nil.
func (t *trial) needsRetest(r *rule, votes tallied) *vote {
	if t.retested || r.sort != fieldRule || r.is(extract.Price) || r.steady() {
		return nil
	}
	for _, v := range votes.broken {
		if v.finding == lost || v.now.Matches > v.before.Matches {
			return nil
		}
	}
	return votes.broken[0]
}
