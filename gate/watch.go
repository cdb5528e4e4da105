package gate

import "github.com/gatecrawl/gatecrawl/extract"

// watch describes what each rule found on a page, and steps the streaks.
func (k *kind) watch(page *heldPage) {
	k.pages++
	reach := k.rules[0]
	if page.Outcome == Read {
		reach.note(presence, isFound, noExcuse)
		reach.provenTo = max(reach.provenTo, page.newerThan())
	} else {
		reach.note(presence, isFailed+uint64(page.Outcome), noExcuse)
	}
	k.closePage(reach, page)

	allowedEmpty := k.table.MayBeEmpty && isEmptyPage(page.Page)
	var scratch extract.Value
	for _, r := range k.rules[1:] {
		values, found, gains := r.values(page.Page), false, 0
		for row := 0; row < values && !allowedEmpty; row++ {
			v := r.value(page.Page, row, &scratch)
			found = found || stateOf(v) == extract.Found
			last := r.lastVersion(page.Page, row)
			seat := k.describe(r, page.Page, row, v, last)
			if last != nil && k.recall(r, page.Last[row], &page.Found.Rows[row], seat) {
				gains++
			}
		}
		k.closePage(r, page)
		r.gains += gains
		if found {
			r.hasFound, r.provenTo = true, max(r.provenTo, page.newerThan())
		} else if values > 0 {
			page.absent = append(page.absent, r)
		}
	}
}

// A seat is where a value sat. A trait is nil if its facet had no room for it.
type seat struct{ place, label *trait }

// describe notes one value's traits. last is its key's last version, if that is of use.
func (k *kind) describe(r *rule, p *Page, row int, v, last *extract.Value) seat {
	soldOut := func() excuse {
		if r.perRow() && k.soldOut(&p.Found.Rows[row]) {
			return isSoldOut
		}
		return noExcuse
	}
	usual := noExcuse
	if last != nil && v.Same(last) && r.column.Default == nil {
		usual = asLastTime
	}
	switch stateOf(v) {
	case extract.Missing:
		r.note(presence, isMissing, max(usual, soldOut()))
		return seat{}
	case extract.Invalid:
		r.note(presence, isInvalid, max(usual, soldOut()))
		return seat{}
	}
	r.note(presence, isFound, noExcuse)
	if r.sort == detailRule {
		return seat{}
	}
	k.noticeStock(r, v)
	shown := noExcuse
	if v.Origin.Struck || v.Origin.Structured == extract.Differs {
		shown = soldOut()
	}
	s := seat{place: r.note(place, r.placeKey(&v.Origin), shown)}
	if s.place != nil && s.place.page.rows == 1 && s.place.all() < 0.5 {
		s.place.discredited = r.numeric() && isOldPrice(markupOf(&v.Origin))
	}
	r.note(size, r.sizeKey(v), usual)
	if r.sort == eachRule {
		return s
	}
	r.note(form, r.formKey(v), usual)
	if r.sort == followRule {
		return s
	}
	s.label = r.note(label, r.labelKey(v.Origin.Label, v.Raw), usual)
	if !r.is(extract.Bool) {
		r.note(recurrence, r.recent.see(digest(v), len(v.Text), r.is(extract.Text)), usual)
	}
	if v.Origin.Structured != extract.NoStructured {
		r.note(structured, uint64(v.Origin.Structured), shown)
	}
	return s
}
