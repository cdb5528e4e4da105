package clean

import (
	"slices"
	"strings"
	"unicode"
)

// A sequence is evident mojibake when it stands for a character that people
// really use, and nobody would have written it as it is.

const (
	// closers can follow the last letter of a word in clean text.
	closers = "’”“‘»«›‹…–—•·´®™°²³¹†‡±\u00a0\u00ad"
	// joiners can stand between two letters.
	joiners = "’…–—•·´\u00a0\u00ad"
)

// beyondRepair reports mojibake that was mangled again, as by a change of case.
// Mending parts of it would only add to the damage.
func (r *reading) beyondRepair() bool {
	return r.page == western && r.stumps >= 3 && 2*r.stumps >= len(r.sequences) && r.lost == 0
}

// convinces marks the evident sequences, and reports whether to undo them.
func (r *reading) convinces() bool {
	for i := range r.sequences {
		seq := &r.sequences[i]
		seq.evident = isCommon(seq.meant) && r.unnatural(*seq)
	}
	r.markRuns()
	return slices.ContainsFunc(r.sequences, func(seq sequence) bool { return seq.evident }) && !r.readsTwoWays()
}

// readsTwoWays reports a lone pair in otherwise sound text that may be a letter
// before a real currency sign, and that MacRoman would explain differently.
func (r *reading) readsTwoWays() bool {
	if r.page != western || r.strays == 0 || len(r.sequences) > 1 {
		return false
	}
	seq := r.sequences[0]
	return unicode.IsLetter(seq.meant) && unicode.Is(unicode.Sc, r.at(seq.start+1)) && seq.end-seq.start == 2 &&
		!slices.ContainsFunc(r.text, func(c rune) bool { return c >= 0x80 && byteOf(c, macRoman) == 0 })
}

// markRuns marks the words of scripts other than Latin, which give unbroken runs of sequences.
func (r *reading) markRuns() {
	need := 2
	if r.page >= macRoman || r.page != western && r.strays > 0 {
		need = 3 // their trails are everyday letters
	}
	run := 0
	for i, seq := range r.sequences {
		switch {
		case seq.meant < 0x370, seq.spaced && seq.meant < 0x800:
			run = 0
		case !isCommon(seq.meant) && (r.strays > 0 || seq.meant < 0x800 || !unicode.IsGraphic(seq.meant)):
			run = 0
		case run > 0 && r.sequences[i-1].end == seq.start && sameScript(r.sequences[i-1].meant, seq.meant):
			run++
		default:
			run = 1
		}
		for back := 0; run >= need && back < need; back++ {
			r.sequences[i-back].evident = true
		}
	}
}

func sameScript(a, b rune) bool { return a>>8 == b>>8 || a >= 0x3000 && b >= 0x3000 }

// likely says whether to undo a sequence that is not evident, in a text that has evident ones and sound characters too.
func (r *reading) likely(seq sequence) bool {
	if seq.spaced {
		return r.page == western && (seq.meant == 'à' || seq.meant == '\u00a0') && !unicode.IsUpper(r.at(seq.start-1))
	}
	return r.page == western && (seq.meant < 0x180 || isCommon(seq.meant) && !isASCIILetter(r.at(seq.start-1)))
}

func (r *reading) unnatural(seq sequence) bool {
	lead, trails := r.text[seq.start], r.text[seq.start+1:seq.end]
	before, after := r.at(seq.start-1), r.at(seq.end)
	closes := !slices.ContainsFunc(trails, func(c rune) bool { return !strings.ContainsRune(closers, c) })
	switch {
	case slices.ContainsFunc(trails, func(c rune) bool { return c >= 0x80 && c < 0xa0 && c != 0x85 }):
		return true
	case seq.spaced:
		return r.lostItsSpace(seq)
	case len(trails) == 2 && trails[0] == '\u00a0':
		return false
	case r.page != western && r.strays > 0 && (seq.meant < 0x2000 || seq.meant > 0x2122):
		return false // where the code page's letters are at home, only punctuation is proof
	case len(trails) > 1 && !unicode.IsLetter(seq.meant) && seq.meant >= 0x2000: // punctuation, symbols, emoji
		return !closes || r.page == western && lead == 'â' && (!unicode.IsLetter(before) || !strings.ContainsRune("…’”»", trails[0]))
	case r.page == western && lead == 'Â':
		return true
	case r.page == western && lead == 'Ã':
		endsCapitals := unicode.IsUpper(before) && !unicode.IsLetter(after) && strings.ContainsRune("’”“»…—®\u00a0", trails[0])
		possessive := trails[0] == '’' && after == 's' && !unicode.IsLetter(r.at(seq.end+1))
		return !endsCapitals && !possessive
	case r.page == western && seq.meant == 'Œ' && !unicode.IsLetter(before) && (after == 'u' || after == 'i'): // Œuf, Œil
		return true
	case !unicode.IsLetter(lead) || lead == 'ƒ':
		return r.symbolInWord(seq)
	case isASCIILetter(before) && seq.meant >= 0x400 && seq.meant < 0x1e00:
		return false // a letter of another script would be as odd there
	case unicode.IsLower(before) && unicode.IsUpper(lead), isASCIILetter(before) && lead >= 0x370:
		return true
	case lead == 'Г' && !closes, unicode.IsUpper(before) && unicode.IsUpper(lead) && unicode.IsLower(trails[0]) && isASCIILetter(after):
		return true
	}
	return r.oddTrails(lead, trails, after)
}

// oddTrails reports whether what follows a letter could not follow it in clean text.
func (r *reading) oddTrails(lead rune, trails []rune, after rune) bool {
	for _, c := range trails {
		isLetter := unicode.IsLetter(c) && !strings.ContainsRune("ƒªºµˆˇ", c)
		if !isLetter && !strings.ContainsRune(closers, c) || isLetter && lead == 'Å' && r.page == western {
			return true
		}
	}
	last := trails[len(trails)-1]
	if unicode.IsLetter(last) {
		return unicode.IsUpper(last) && unicode.IsLower(after) || last >= 0x370 && isASCIILetter(after)
	}
	return unicode.IsLetter(after) && !strings.ContainsRune(joiners, last)
}

// symbolInWord judges the sequences of MacRoman and DOS, which lead with mathematics and box drawing.
func (r *reading) symbolInWord(seq sequence) bool {
	lead, trail := r.text[seq.start], r.text[seq.start+1]
	before, after := r.at(seq.start-1), r.at(seq.end)
	if seq.meant >= 0x1ea0 && seq.meant <= 0x1ef9 { // Vietnamese
		return unicode.IsLetter(before) || unicode.IsLetter(after)
	}
	if (lead == '√' || lead == '¬') && (unicode.Is(unicode.Latin, trail) || strings.ContainsRune("†®©™", trail)) {
		return true // no formula takes the root or the negation of these
	}
	if seq.meant >= 0x250 || unicode.IsPunct(lead) && lead != '»' || unicode.IsSpace(lead) {
		return false
	}
	if unicode.IsLetter(before) && unicode.IsLetter(after) {
		return true
	}
	if lead == '»' || r.page == dos && trail >= '─' && lead != '├' && seq.meant != '¿' {
		return false
	}
	if !unicode.IsLetter(seq.meant) {
		return unicode.In(before, unicode.L, unicode.Nd) || unicode.In(after, unicode.L, unicode.Nd)
	}
	return unicode.IsLetter(before) && unicode.IsLetter(r.at(seq.start-2)) || unicode.IsLower(after) && unicode.IsLetter(r.at(seq.end+1))
}

// lostItsSpace judges "Ã " and "Â ", whose no-break space became a plain one or was trimmed.
func (r *reading) lostItsSpace(seq sequence) bool {
	if r.page != western || seq.meant != 'à' && seq.meant != '\u00a0' {
		return false
	}
	before, after := r.at(seq.start-1), r.at(seq.end)
	switch before {
	case 0:
		return unicode.IsLower(after) || after == ' '
	case ' ':
		word := r.at(seq.start - 2)
		return after == ' ' || !unicode.IsUpper(word) && word != '"' && (unicode.IsLower(after) || unicode.IsLower(word) && after != 0)
	}
	return unicode.IsLower(before) || seq.meant == '\u00a0' && !unicode.IsLetter(before)
}

func isASCIILetter(r rune) bool { return r < 0x80 && isLetter(byte(r)) }

// isCommon reports whether a character is in everyday use. Chance sequences mostly stand for others.
func isCommon(r rune) bool {
	for _, span := range commonCharacters {
		if r <= span[1] {
			return r >= span[0]
		}
	}
	return false
}

var commonCharacters = [...][2]rune{
	{0xa0, 0x17e}, {'ƒ', 'ƒ'}, {'Ơ', 'ơ'}, {'Ư', 'ư'}, {'Ș', 'ț'}, {'ə', 'ə'}, // Latin
	{'ʻ', 'ʼ'}, {'ˆ', 'ˇ'}, {'˚', '˝'}, {0x300, 0x338}, // accents
	{'Ά', 'ώ'}, {'Ѐ', 'џ'}, {'Ґ', 'ғ'}, {'Қ', 'қ'}, {'Ա', 'և'}, {'א', 'ת'}, // Greek, Cyrillic, Armenian, Hebrew
	{'،', '،'}, {'؟', 'غ'}, {'ـ', 0x652}, {'٠', '٩'}, {'پ', 'پ'}, {'چ', 'چ'}, {'ک', 'گ'}, {'ی', 'ی'}, {'۰', '۹'}, // Arabic
	{0x900, 0xeff}, {0x1000, 0x10ff}, {0x1200, 0x137f}, {0x1780, 0x17ff}, // India, South-East Asia, Georgia, Ethiopia
	{0x1ea0, 0x1ef9},                   // Vietnamese
	{0x2000, 0x27bf}, {0x2b00, 0x2b55}, // punctuation, currencies, arrows, shapes, dingbats
	{0x3000, 0x30ff}, {0x4e00, 0x9fff}, {0xac00, 0xd7a3}, // Chinese, Japanese, Korean
	{'ﬀ', 'ﬆ'}, {0xfe0e, 0xfe0f}, {0xfeff, 0xfffd}, // ligatures, emoji style, wide forms
	{0x1d400, 0x1d7ff}, {0x1f000, 0x1faff}, // styled letters, emoji
}
