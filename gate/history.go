package gate

import "github.com/gatecrawl/gatecrawl/extract"

// lastVersion returns a field's value in the row's last stored version, or nil.
func (r *rule) lastVersion(p *Page, row int) *extract.Value {
	if r.sort != fieldRule || !r.record.Trusted || row >= len(p.Last) || p.Last[row] == nil {
		return nil
	}
	// Another page with the same key may well show less.
	if last, now := p.Last[row], &p.Found.Rows[row]; last.URL == now.URL && len(last.Values) == len(now.Values) {
		return &last.Values[r.index]
	}
	return nil
}

// recall compares a field with its last version, and reports whether it had none there.
func (k *kind) recall(r *rule, lastRow, row *extract.Row, seat seat) (gained bool) {
	v, last := &row.Values[r.index], &lastRow.Values[r.index]
	switch {
	case last.Null():
		if gained = v.State == extract.Found; gained {
			r.record.note(false)
		}
		return gained
	case v.Same(last): // as a default, too
		r.note(history, isKept, noExcuse)
		r.record.note(true)
		seat.count(true)
	case stateOf(v) != extract.Found:
		before := sightOf(last)
		if !k.soldOut(row) && (!k.repriced(lastRow, row) || !r.isSaleDetail(&before)) && !v.Volatile && !r.column.Volatile {
			r.note(history, isLost, noExcuse)
		}
	case !v.Volatile && r.column.Default == nil:
		before, now := sightOf(last), sightOf(v)
		before.markup, before.Raw = r.usualMarkup()
		r.record.note(false)
		seat.count(false)
		key := uint64(isKept)
		if !r.restless() && (r.unreasonable(&before, &now) != "" || seat.strange() && !r.isNews(&before, &now)) {
			key = isOdd
		}
		r.note(history, key, noExcuse)
	}
	return false
}

// usualMarkup stands in for that of a stored value, which has none.
func (r *rule) usualMarkup() (m markup, raw string) {
	for _, w := range r.pool {
		for _, s := range w.readings[r.slot].Sights {
			if s.Found {
				return s.markup, s.Raw
			}
		}
	}
	return markup{}, ""
}

func (s seat) count(kept bool) {
	for _, t := range [...]*trait{s.place, s.label} {
		switch {
		case t == nil:
		case kept:
			t.kept++
		default:
			t.changed++
		}
	}
}

// strange reports whether values did not sit here in the released pages, and
// hardly any that sit here now are what they were.
func (s seat) strange() bool {
	for _, t := range [...]*trait{s.place, s.label} {
		if t != nil && !t.established() && 4*t.kept < t.changed && t.rule.facets[t.facet].orderly() {
			return true
		}
	}
	return false
}

// established reports whether vouched pages have had the trait.
func (t *trait) established() bool {
	return t != nil && t.settled > 0 && t.settled >= min(3, t.rule.facets[t.facet].total.settled/4)
}

// orderly reports whether a few traits describe nearly all values.
func (f *facet) orderly() bool {
	rare := f.find(isRare)
	return rare == nil || rare.settled <= 4+0.1*f.total.settled
}
