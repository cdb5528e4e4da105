package gate

import (
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
)

const (
	poolSize    = 24 // witnesses kept for each rule,
	savedPool   = 8  // and how many of them go on to the next run
	witnessRows = 3  // rows kept of a page, and one more for each field that those lack
	maxTask     = 8 << 10
)

// A witness is a page whose right values are known.
type witness struct {
	url  string
	task []byte
	at   time.Time
	pass int
	seq  int // 0 if it was restored

	rows     int       // on the page
	readings []reading // by rule.slot
	vouched  bool      // it is in a pool
	pinned   bool      // it showed the change that halted a run
	askedAt  int       // the seq of its latest control
}

// A reading is what one rule found on a witness.
type reading struct {
	Found  int     `json:"found"`  // in how many rows
	Sights []sight `json:"sights"` // of the page, or of each row that was kept
}

// predates reports whether the witness shows the site as it was before a change at the onset.
func (w *witness) predates(onset moment) bool { return w.vouched || w.seq < onset.seq }

// rank orders pages in a way that is random but the same in every run. So a
// pool is spread over the site, and each run renews the witnesses in it.
func rank(url string) uint64 { return xxh3.HashString(url) }

func (p *heldPage) canWitness() bool {
	return p.Outcome == Read && p.Task != nil && len(p.Task) <= maxTask
}

func (k *kind) witnessOf(page *heldPage, pass int) *witness {
	if page.witness != nil {
		return page.witness
	}
	w := &witness{url: page.URL, task: page.Task, at: page.At, pass: pass, seq: page.seq, rows: len(page.Found.Rows)}
	kept := k.rowsToKeep(page.Page)
	for _, r := range k.rules {
		read := reading{Found: r.finds(page.Page)}
		switch {
		case read.Found == 0:
		case !r.perRow():
			read.Sights = []sight{r.sight(page.Page, 0)}
		default:
			for _, row := range kept {
				read.Sights = append(read.Sights, r.sight(page.Page, row))
			}
		}
		w.readings = append(w.readings, read)
	}
	page.witness = w
	return w
}

func (k *kind) rowsToKeep(p *Page) []int {
	var kept []int
	n := len(p.Found.Rows)
	for i := range min(n, witnessRows) {
		kept = append(kept, i*n/min(n, witnessRows))
	}
	for _, r := range k.rules {
		has := func(row int) bool { return p.Found.Rows[row].Values[r.index].State == extract.Found }
		for row := 0; r.sort == fieldRule && row < n && !slices.ContainsFunc(kept, has); row++ {
			if has(row) {
				kept = append(kept, row)
			}
		}
	}
	return kept
}

// enrol offers a vouched page to the pool of each rule that worked on it.
func (k *kind) enrol(page *heldPage, pass int) {
	if !page.canWitness() {
		return
	}
	own := rank(page.URL)
	for _, r := range k.rules {
		if len(r.pool) == poolSize && own > r.lastRank && !r.lacksAnswer(page.Page) {
			continue
		}
		if r.finds(page.Page) > 0 && k.witnessOf(page, pass).readings[r.slot].Found > 0 {
			r.enrol(k.witnessOf(page, pass))
		} else {
			r.dismiss(page.URL)
		}
	}
}

func (r *rule) enrol(w *witness) {
	r.dismiss(w.url)
	w.vouched = true
	r.pool = append(r.pool, w)
	slices.SortFunc(r.pool, func(a, b *witness) int {
		if a.pinned != b.pinned {
			return order(a.pinned)
		}
		return order(rank(a.url) < rank(b.url))
	})
	if r.is(extract.Bool) {
		r.balance()
	}
	r.pool = r.pool[:min(len(r.pool), poolSize)]
	r.lastRank = rank(r.pool[len(r.pool)-1].url)
}

// A witness that says "in stock" cannot show that every page now does. So half
// of a bool's lasting witnesses have each answer, however rare one is.
func (r *rule) balance() {
	seen := map[string]int{}
	var first, rest []*witness
	for _, w := range r.pool {
		if seen[r.answer(w)]++; w.pinned || seen[r.answer(w)] <= savedPool/2 {
			first = append(first, w)
		} else {
			rest = append(rest, w)
		}
	}
	r.pool = slices.Concat(first, rest)
}

func (r *rule) answer(w *witness) string {
	if sights := w.readings[r.slot].Sights; len(sights) > 0 {
		return sights[0].Text
	}
	return ""
}

// lacksAnswer reports whether the pool of a bool is short of the page's answer.
func (r *rule) lacksAnswer(p *Page) bool {
	if !r.is(extract.Bool) || len(p.Found.Rows) == 0 {
		return false
	}
	have, answer := 0, p.Found.Rows[0].Values[r.index].Text
	for _, w := range r.lasting() {
		if r.answer(w) == answer {
			have++
		}
	}
	return answer != "" && have < savedPool/2
}

// order is a comparison's result, given whether its first operand goes first.
func order(first bool) int {
	if first {
		return -1
	}
	return 1
}

func (r *rule) dismiss(url string) {
	r.pool = slices.DeleteFunc(r.pool, func(w *witness) bool { return w.url == url })
}

func (r *rule) lasting() []*witness { return r.pool[:min(len(r.pool), savedPool)] }

// witnesses returns each of the kind's lasting witnesses once.
func (k *kind) witnesses() []*witness {
	var all []*witness
	for _, r := range k.rules {
		for _, w := range r.lasting() {
			if !slices.Contains(all, w) {
				all = append(all, w)
			}
		}
	}
	return all
}

// pair finds, for each kept row of a witness, the same item on the page as it
// is now, or -1. On a listing, rows come, go and change places.
func (k *kind) pair(w *witness, p *Page) []int {
	kept := 0
	for _, r := range k.rules {
		if r.perRow() {
			kept = max(kept, len(w.readings[r.slot].Sights))
		}
	}
	pairs := slices.Repeat([]int{-1}, kept)
	for i := range pairs {
		if w.rows == 1 && len(p.Found.Rows) == 1 && k.table.Each == (extract.Rule{}) {
			pairs[i] = 0
			continue
		}
		votes := map[int]int{}
		for _, r := range k.rules {
			if sights := w.readings[r.slot].Sights; r.perRow() && i < len(sights) {
				if row := r.locate(&sights[i], p); row >= 0 {
					votes[row] += k.identifies(r)
					if votes[row] >= 2 && votes[row] > votes[pairs[i]] {
						pairs[i] = row
					}
				}
			}
		}
	}
	return pairs
}

// identifies says how well a rule's value tells one row from another. It takes 2 to be sure.
func (k *kind) identifies(r *rule) int {
	switch {
	case r.sort == detailRule || r.is(extract.URL) || slices.Equal(k.table.Key, []int{r.index}):
		return 4
	case r.is(extract.Text) && r.facets[recurrence].share(isFamiliar)+r.facets[recurrence].share(isRepeat) < 0.2:
		return 2
	}
	return 1
}

// locate returns the only row that has the value, or -1.
func (r *rule) locate(s *sight, p *Page) int {
	var scratch extract.Value
	at := -1
	for row := 0; s.Found && row < len(p.Found.Rows); row++ {
		if v := r.value(p, row, &scratch); v.State == extract.Found && digest(v) == s.Digest {
			if at >= 0 {
				return -1
			}
			at = row
		}
	}
	return at
}
