package store

import (
	"math/bits"
	"unicode/utf8"
)

// A sketch counts the characters of a text roughly, whatever their order: bit
// c of tier n says that more than n of them fall in class c.
type sketch struct {
	length int
	tiers  [6]uint64
}

func sketchOf(text string) (s sketch) {
	var counts [64]int
	for _, r := range text {
		class := r & 63
		if r < 'a' { // spaces and digits would share the classes of letters
			class = r & 31
		}
		if n := counts[class]; n < len(s.tiers) {
			s.tiers[n] |= 1 << class
		}
		counts[class]++
		s.length++
	}
	return s
}

// mayReach is false only if the similarity of the two texts is below threshold.
func (s *sketch) mayReach(other *sketch, threshold float64) bool {
	unmatched := 0
	for n := range s.tiers {
		unmatched += bits.OnesCount64(s.tiers[n] ^ other.tiers[n])
	}
	total := s.length + other.length
	unmatched = max(unmatched, s.length-other.length, other.length-s.length)
	return float64(100*(total-unmatched)) >= threshold*float64(total)
}

// A pattern is a text prepared for bit-parallel comparison: for each character,
// the positions that it is at.
type pattern struct {
	length, width int // in characters, and in words of 64
	ascii         []uint64
	other         map[rune][]uint64
	row           []uint64
}

func newPattern(text string) *pattern {
	p := &pattern{length: utf8.RuneCountInString(text)}
	p.width = (p.length + 63) / 64
	p.ascii, p.row = make([]uint64, utf8.RuneSelf*p.width), make([]uint64, p.width)
	at := 0
	for _, r := range text {
		if p.positions(r) == nil {
			if p.other == nil {
				p.other = map[rune][]uint64{}
			}
			p.other[r] = make([]uint64, p.width)
		}
		p.positions(r)[at/64] |= 1 << (at % 64)
		at++
	}
	return p
}

func (p *pattern) positions(r rune) []uint64 {
	if r < utf8.RuneSelf {
		return p.ascii[int(r)*p.width:][:p.width]
	}
	return p.other[r]
}

// ratio is the share of both texts, 0 to 100, that is in their longest common
// subsequence. The row of the usual table is kept as bits, with a zero
// wherever the subsequence grows (Allison and Dix; Hyyrö).
func (p *pattern) ratio(text string) float64 {
	for i := range p.row {
		p.row[i] = ^uint64(0)
	}
	total := p.length
	for _, r := range text {
		total++
		var sum, carry uint64
		for i, positions := range p.positions(r) {
			matched := p.row[i] & positions
			sum, carry = bits.Add64(p.row[i], matched, carry)
			p.row[i] = sum | (p.row[i] - matched)
		}
	}
	common := 0
	for _, word := range p.row {
		common += bits.OnesCount64(^word)
	}
	return float64(200*common) / float64(total)
}
