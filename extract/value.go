package extract

import (
	"cmp"
	"errors"
	"strings"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

// maxRaw is the longest text, such as a whole script, that Raw keeps around a capture.
const maxRaw = 1000

// value reads one field into v, from the first of its sources that finds anything.
func (rd *reading) value(f *field, in *scope, v *Value) {
	currency := ""
	if s := f.currencySource; s != nil {
		found := rd.find(s, in)
		for i := 0; i < found.len() && currency == ""; i++ {
			currency = s.captured(strings.TrimSpace(rd.take(s, found.at(i), Text).text))
		}
	}
	for n, s := range f.sources {
		found := rd.find(s, in)
		if found.len() == 0 {
			continue
		}
		used := rd.read(f, s, found, currency, v)
		if v.State != Missing || v.Origin.Matches == 0 {
			v.Origin = s.describe(found.at(used).node, f.rivals(found, used))
			v.Origin.Source = n
		}
		if v.State != Missing {
			break
		}
	}
	f.finish(v)
}

// rivals counts the matches but for the old prices beside the one that was
// used, so that a sale does not look like a second price taking its place.
func (f *field) rivals(found matches, used int) int {
	const nearby = 8 // any further ones are other products'
	count := found.len()
	for i := 0; f.Type == Price && !f.List && i < min(found.len(), nearby); i++ {
		if n := found.at(i).node; i != used && n != nil && (inStruck(n) || vocab.NamesOldPrice(string(appendOutline(nil, n)))) {
			count--
		}
	}
	return count
}

// read fills v from the first match, or for a list from all of them, and returns
// that match's index. A price that is struck through loses, and so does a match
// that capture or map leaves empty.
func (rd *reading) read(f *field, s *source, found matches, currency string, v *Value) (used int) {
	var raws []string
	for _, avoidStruck := range [...]bool{f.Type == Price && !f.List && found.len() > 1, false} {
		for i := range found.len() {
			m := found.at(i)
			if avoidStruck && m.node != nil && struck(m.node) {
				continue
			}
			isElement := m.form == element && m.node.Type == html.ElementNode
			m = rd.take(s, m, f.Type)
			offered := rd.offer(f, s, m, currency, v)
			if s.capture != nil && len(m.text) > maxRaw {
				m.text = cmp.Or(s.captured(m.text), truncate(m.text, maxRaw))
			}
			if !offered {
				v.Raw = cmp.Or(v.Raw, strings.TrimSpace(m.text))
				if isElement && !f.List && s.capture == nil && len(f.mapping) == 0 {
					break // the match after a blank price is some other product's
				}
				continue
			}
			if !f.List {
				v.Raw = m.text
				return i
			}
			if raws = append(raws, m.text); len(raws) == 1 {
				used = i
			}
		}
		if !avoidStruck {
			break
		}
	}
	if len(raws) > 0 {
		v.Raw = strings.Join(raws, "\n")
	}
	return used
}

// offer cleans a match's text and adds it to v. It reports false if there is no
// value in it.
func (rd *reading) offer(f *field, s *source, m match, currency string, v *Value) bool {
	text, err := clean.Text(m.text)
	if err != nil {
		// The damage may lie outside the part that capture keeps.
		if s.capture != nil {
			if text, err = clean.Text(s.captured(m.text)); err == nil && text == "" {
				return false
			}
		}
		if err != nil {
			v.refuse(err)
			return true
		}
	} else {
		if f.Type == HTML && strings.Contains(text, "<pre") {
			text = strings.TrimSpace(m.text)
		}
		text = s.captured(text)
	}
	if len(f.mapping) > 0 {
		if to, ok := f.mapping[clean.Fold(text)]; ok {
			text, m.form = to, machineText
		}
	}
	if text == "" || f.Type == URL && text == "#" {
		return false
	}
	rd.add(f, v, m, text, currency)
	return true
}

// add types a cleaned text, and makes it the value or one more of its items.
func (rd *reading) add(f *field, v *Value, m match, text, currency string) {
	if v.State == Invalid {
		return
	}
	var err error
	if f.Type == Price {
		text, currency, err = f.price(text, m.form, cmp.Or(m.currency, currency))
		if err == nil && v.State == Found && currency != v.Currency {
			err = errors.New("the prices of the list are not all in one currency")
		}
		v.Currency = currency
	} else {
		text, err = rd.typed(f, text, m.form, v)
	}
	if err == nil && f.Type.numeric() {
		text, err = f.shapeNumber(clean.Amount(text), v)
	}
	switch {
	case err != nil:
		v.refuse(err)
	case text == "":
	case f.List:
		v.State, v.Items = Found, append(v.Items, text)
	default:
		v.State, v.Text = Found, text
	}
}

func (v *Value) refuse(err error) {
	rule := "type"
	if errors.Is(err, clean.ErrEncoding) {
		rule = "encoding"
	}
	v.State, v.Text, v.Items, v.Currency, v.Fault = Invalid, "", nil, "", &Fault{Rule: rule, Message: err.Error()}
}

func (f *field) finish(v *Value) {
	v.Literal, v.Volatile = !f.Type.numeric(), v.Volatile || f.Volatile
	if v.State == Missing {
		v.Text, v.Items, v.Currency = f.preset.Text, f.preset.Items, f.preset.Currency
	}
}
