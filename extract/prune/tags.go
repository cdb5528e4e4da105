package prune

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// traits are the sets of elements that the parser's rules name.
type traits uint32

const (
	special    traits = 1 << iota
	scope             // ends the search for an open element
	list              // also ends the search for an li
	button            // also ends the search for a p
	tableScope        // alone ends the search for a part of a table
	block             // its start tag closes a p, and does no more
	closer            // its end tag closes all that is open inside it
	heading
	formatting
	optionalEnd
	void
	rawText
	metadata // belongs in the head
	tablePart
	section // of a table
	cell
	breakout // ends SVG and MathML
	ruled    // has a rule of its own for its start tag in the body
	silent   // gives no text

	// These describe an open element rather than a tag.
	foreign  // SVG or MathML
	mathML   // always with foreign
	htmlHost // foreign, but holds HTML
	ghost    // a form that is closed while its children are not
)

// A tag is what is known of a name. The zero tag is an ordinary element.
type tag struct {
	key    uint64 // the name's last eight bytes
	facts  facts
	name   string
	atom   atom.Atom
	traits traits
}

// A tagTable finds tags by a key that the scan builds as it reads the name.
// It is a hash table with linear probing, and is never more than half full.
type tagTable struct {
	slots []tag
}

const (
	tagSlotBits = 10
	maxOwnTags  = 300 // names that selectors may add
)

func newTagTable() tagTable {
	const blocks = "address article aside blockquote center details dir div dl fieldset figcaption figure footer " +
		"header hgroup main menu nav ol section summary ul"
	t := tagTable{slots: make([]tag, 1<<tagSlotBits)}
	for set, names := range map[traits]string{
		special | block | closer:    blocks,
		block | closer:              "dialog search",
		special | block:             "p",
		special | closer | ruled:    "button listing pre select",
		special | heading | ruled:   "h1 h2 h3 h4 h5 h6",
		special | ruled:             "applet body dd dt form frame frameset head hr html iframe input li marquee noembed object param plaintext source table textarea track xmp",
		special | metadata | ruled:  "base basefont bgsound link meta noframes script style template title",
		special | tablePart | ruled: "caption col colgroup tbody td tfoot th thead tr",
		special:                     "area br embed img keygen noscript wbr",
		ruled:                       "a image math nobr optgroup option rb rp rt rtc svg",
		scope:                       "applet caption html marquee object select table td template th",
		list:                        "ol ul",
		button:                      "button",
		tableScope:                  "html table template",
		formatting:                  "a b big code em font i nobr s small strike strong tt u",
		optionalEnd:                 "dd dt li optgroup option p rb rp rt rtc",
		void:                        "area base basefont bgsound br col embed hr image img input keygen link meta param source track wbr",
		rawText:                     "iframe noembed noframes script style textarea title xmp",
		section:                     "tbody tfoot thead",
		cell:                        "td th",
		silent:                      "script style template",
		breakout: "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li " +
			"listing menu meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var",
	} {
		for name := range strings.FieldsSeq(names) {
			t.add(name).traits |= set
		}
	}
	return t
}

// add returns the tag of a name in lower case, entering it if need be.
func (t tagTable) add(name string) *tag {
	slot := t.named(name)
	slot.key, slot.name, slot.atom = keyOf(name), name, atom.Lookup([]byte(name))
	return slot
}

// find returns the tag of a name, or an empty slot.
func (t tagTable) find(key uint64, name []byte) *tag {
	const golden = 0x9e3779b97f4a7c15
	for i := key * golden >> (64 - tagSlotBits); ; i++ {
		slot := &t.slots[i%(1<<tagSlotBits)]
		if slot.key == key && (len(name) < 8 || isName(name, slot.name)) || slot.name == "" {
			return slot
		}
	}
}

func (t tagTable) named(name string) *tag { return t.find(keyOf(name), []byte(name)) }

func keyOf(name string) (key uint64) {
	for i := range len(name) {
		key = key<<8 | uint64(name[i])
	}
	return key
}

// isName reports whether text is name, which is in lower case, in any ASCII case.
func isName(text []byte, name string) bool {
	if len(text) != len(name) {
		return false
	}
	for i, c := range text {
		if lower(c) != name[i] {
			return false
		}
	}
	return true
}

func lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}
