package cluster

import (
	"encoding/binary"

	"github.com/gatecrawl/gatecrawl/extract"
)

// Rows' values are most of an answer, and reading them as CBOR took a quarter
// of a coordinator's time. So they travel as a tape: numbers as varints, and
// all the texts as one string, which the values then share.
type tape struct {
	_       struct{} `cbor:",toarray"`
	Numbers []byte
	Texts   []byte
}

// A head moves along a tape. The same calls record it and play it back.
type head struct {
	tape
	playing bool
	texts   string // what is left to play
	torn    bool
}

// takeValues moves the values out of rows.
func takeValues(rows []extract.Row) tape {
	var h head
	for i := range rows {
		list(&h, &rows[i].Values, h.value)
		rows[i].Values = nil
	}
	return h.tape
}

// giveValues puts them back, and is false if the tape does not fit the rows.
func giveValues(t tape, rows []extract.Row) bool {
	h := head{tape: t, playing: true, texts: string(t.Texts)}
	for i := range rows {
		list(&h, &rows[i].Values, h.value)
	}
	return !h.torn && len(h.Numbers)+len(h.texts) == 0
}

func (h *head) value(v *extract.Value) {
	o := &v.Origin
	number(h, &v.State)
	number(h, &o.Matches)
	number(h, &o.Source)
	number(h, &o.Inner)
	number(h, &o.Structured)
	for _, s := range [...]*string{&v.Raw, &v.Text, &v.Currency, &o.Element, &o.Parent, &o.Label} {
		h.text(s)
	}
	list(h, &v.Items, h.text)
	faulty := v.Fault != nil
	for _, b := range [...]*bool{&v.Literal, &v.Volatile, &v.Clamped, &o.Struck, &o.Hidden, &faulty} {
		h.flag(b)
	}
	if faulty {
		if h.playing {
			v.Fault = &extract.Fault{}
		}
		h.text(&v.Fault.Rule)
		h.text(&v.Fault.Message)
	}
}

func number[N ~int | ~uint8](h *head, n *N) {
	if !h.playing {
		h.Numbers = binary.AppendUvarint(h.Numbers, uint64(*n))
	} else if read, size := binary.Uvarint(h.Numbers); size > 0 {
		*n, h.Numbers = N(read), h.Numbers[size:]
	} else {
		h.torn = true
	}
}

// length plays back as 0 if it is over limit.
func (h *head) length(n, limit int) int {
	if number(h, &n); h.playing && (n < 0 || n > limit) {
		h.torn = true
		return 0
	}
	return n
}

func (h *head) flag(b *bool) {
	var n uint8
	if *b {
		n = 1
	}
	number(h, &n)
	*b = n == 1
}

func (h *head) text(s *string) {
	if n := h.length(len(*s), len(h.texts)); h.playing {
		*s, h.texts = h.texts[:n], h.texts[n:]
	} else {
		h.Texts = append(h.Texts, *s...)
	}
}

func list[T any](h *head, items *[]T, each func(*T)) {
	if n := h.length(len(*items), len(h.Numbers)); h.playing && n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		each(&(*items)[i])
	}
}
