package clean

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Mojibake is UTF-8 that was read in a one-byte code page, so that each
// character became a sequence of two to four. Clean text can have such
// sequences by chance ("NESTLÉ®"), so one is undone only on evidence: see
// evidence.go.

// codePages are in order of likelihood. The first stands for Latin-1 too.
var codePages = [...]*charmap.Charmap{
	charmap.Windows1252, charmap.Windows1251, charmap.Windows1250, charmap.Windows1253, charmap.Windows1254,
	charmap.Windows1257, charmap.ISO8859_2, charmap.Macintosh, charmap.CodePage437,
}

const (
	western  = 0 // the indexes in codePages that have rules of their own
	macRoman = 7
	dos      = 8

	maxLayers = 5

	apple = '\uf8ff' // the first byte of an emoji, in MacRoman
)

// A role has a bit for each code page in which a character is the first, or a later, byte of UTF-8.
type role struct{ lead, trail uint16 }

// roles covers every character of the code pages but MacRoman's ligatures and apple.
var roles = func() (table [0x2600]role) {
	for r := rune(0x80); r < 0xa0; r++ {
		table[r].trail = 1<<len(codePages) - 1
	}
	for page, characters := range codePages {
		for b := 0x80; b <= 0xf4; b++ {
			switch r := characters.DecodeByte(byte(b)); {
			case int(r) >= len(table):
			case b < 0xc0:
				table[r].trail |= 1 << page
			case b >= 0xc2:
				table[r].lead |= 1 << page
			}
		}
	}
	return table
}()

// byteOf returns the byte that a code page reads as r, or 0. Decoders let the
// bytes that a code page leaves out through as they are.
func byteOf(r rune, page int) byte {
	if r < 0x80 {
		return 0
	}
	if b, ok := codePages[page].EncodeRune(r); ok {
		return b
	}
	if r < 0xa0 || r <= 0xff && codePages[page].DecodeByte(byte(r)) == utf8.RuneError {
		return byte(r)
	}
	return 0
}

// mend undoes mojibake, layer by layer. whole is false if some of it had lost bytes.
func mend(s string) (mended string, whole bool) {
	for range maxLayers {
		suspects, hasControls := screen(s)
		best := bestReading(s, suspects)
		switch {
		case best != nil && best.lost > 0:
			return s, false
		case best != nil:
			s = best.apply()
		case hasControls:
			return strings.Map(controlToWindows, s), true
		default:
			return s, true
		}
	}
	return s, true
}

// bestReading returns the convincing reading that explains the most, or nil.
func bestReading(s string, suspects uint16) (best *reading) {
	if suspects == 0 {
		return nil
	}
	text := []rune(s)
	tolerated := len(text) // strays
	for page := 0; page < len(codePages) && tolerated >= 0; page++ {
		if suspects&(1<<page) == 0 {
			continue
		}
		switch r := read(text, page); {
		case r.beyondRepair():
			tolerated = 0
		case r.strays <= tolerated && r.convinces():
			best, tolerated = r, r.strays-1
		}
	}
	return best
}

// screen is the quick test that clean text passes. It returns a bit for each
// code page in which s has a lead before a trail.
func screen(s string) (suspects uint16, hasControls bool) {
	var lead uint16
	var previous rune
	for _, r := range s {
		var now role
		switch {
		case r >= 0x80 && int(r) < len(roles):
			now = roles[r]
			hasControls = hasControls || r < 0xa0 && r != 0x85 // which is a true line break too
		case r == ' ' && (previous == 'Ã' || previous == 'Â'), r == '\ufffd':
			now.trail = 1 << western
		case r == apple:
			now.lead = 1 << macRoman
		}
		suspects |= lead & now.trail
		lead, previous = now.lead, r
	}
	if previous == 'Ã' || previous == 'Â' {
		suspects |= 1 << western
	}
	return suspects, hasControls
}

// controlToWindows mends windows-1252 that was read as Latin-1, where its
// quotes and dashes are control characters.
func controlToWindows(r rune) rune {
	if r >= 0x80 && r < 0xa0 {
		if meant := charmap.Windows1252.DecodeByte(byte(r)); meant != utf8.RuneError {
			return meant
		}
	}
	return r
}

// A sequence is a stretch of text whose bytes, in some code page, are one UTF-8 character.
type sequence struct {
	start, end int
	meant      rune
	spaced     bool // a space, or the end of the text, stands for a no-break space
	evident    bool
}

// A reading is a text as mojibake of one code page.
type reading struct {
	text      []rune
	page      int
	sequences []sequence

	strays int // characters beyond ASCII that are in no sequence
	stumps int // sequences that break off
	lost   int // and those that break off at a mark for an undecodable byte
}

func read(text []rune, page int) *reading {
	r := &reading{text: text, page: page}
	for at := 0; at < len(text); {
		if text[at] < 0x80 {
			at++
		} else if seq, ok := r.sequenceAt(at); ok {
			r.add(seq)
			at = seq.end
		} else {
			r.strays++
			at++
		}
	}
	return r
}

// at returns the character at an index, or 0 beyond either end.
func (r *reading) at(i int) rune {
	if i < 0 || i >= len(r.text) {
		return 0
	}
	return r.text[i]
}

func (r *reading) sequenceAt(start int) (sequence, bool) {
	lead := byteOf(r.text[start], r.page)
	if lead < 0xc2 || lead > 0xf4 {
		return sequence{}, false
	}
	size, least := 2, rune(0x80)
	if lead >= 0xf0 {
		size, least = 4, 0x10000
	} else if lead >= 0xe0 {
		size, least = 3, 0x800
	}
	seq := sequence{start: start, end: min(start+size, len(r.text)), meant: rune(lead) & (0x7f >> size)}
	for i := 1; i < size; i++ {
		c := r.at(start + i)
		b := byteOf(c, r.page)
		switch {
		case b >= 0x80 && b < 0xc0:
		case i == 2 && r.page == western && r.text[start] == 'â' && r.text[start+1] == '€':
			// Of the bytes that windows-1252 loses, only that of a closing quote is common after "â€".
			if seq.meant = '”'; c != '?' && c != '\ufffd' {
				seq.end = start + i
			}
			return seq, true
		case (c == ' ' || c == 0) && r.page < macRoman && !seq.spaced && (size == 2 || i > 1 || r.at(start+2) >= 0x80):
			b, seq.spaced = 0xa0, true
		default:
			r.brokeOff(i, lead, c)
			return sequence{}, false
		}
		seq.meant = seq.meant<<6 | rune(b&0x3f)
	}
	return seq, seq.meant >= least && seq.meant <= unicode.MaxRune
}

func (r *reading) brokeOff(after int, lead byte, at rune) {
	if after > 1 {
		r.stumps++
	}
	if at == '?' && (after > 1 || r.page == western && (lead <= 0xc5 || lead == 0xd0 || lead == 0xd1)) {
		r.lost++
	}
}

// add joins surrogate pairs, which Java and MySQL encode one by one.
func (r *reading) add(seq sequence) {
	if n := len(r.sequences); n > 0 && r.sequences[n-1].end == seq.start {
		last := &r.sequences[n-1]
		if joined := utf16.DecodeRune(last.meant, seq.meant); joined != utf8.RuneError {
			last.end, last.meant = seq.end, joined
			return
		}
	}
	r.sequences = append(r.sequences, seq)
}

// apply undoes every sequence of a text that is all mojibake. In a text that is
// partly sound, it spares those that may be sound too.
func (r *reading) apply() string {
	var out strings.Builder
	done := 0
	for _, seq := range r.sequences {
		if !seq.evident && (r.strays > 0 && !r.likely(seq) || seq.spaced && !isCommon(seq.meant)) {
			continue
		}
		out.WriteString(string(r.text[done:seq.start]))
		out.WriteRune(seq.meant)
		done = seq.end
		if seq.spaced && seq.meant == 'à' && r.endsWord(seq) {
			out.WriteByte(' ')
		}
	}
	out.WriteString(string(r.text[done:]))
	return out.String()
}

// endsWord guesses whether the one space in "Ã " was a no-break space and a
// space, since collapsed. Only Portuguese often goes on after à: às, àquele.
func (r *reading) endsWord(seq sequence) bool {
	next := firstWord(string(r.text[seq.end:min(seq.end+8, len(r.text))]))
	plural := next == "s" && r.at(seq.end+1) != '\'' && r.at(seq.end+1) < 0x80
	return next != "" && !plural && !strings.HasPrefix(next, "quel") && next != "quilo" || unicode.IsDigit(r.at(seq.end))
}
