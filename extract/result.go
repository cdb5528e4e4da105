package extract

import "time"

// A Page is all that the rules found in one document. It is plain data, and
// shares no memory with the document.
type Page struct {
	Rows  []Row
	Links [][]string // absolute URLs as the page spelt them, for each follow rule in order

	// Follow describes each follow rule's matches, and Each those of the each rule.
	Follow []Origin
	Each   Origin

	// Pruned says that the page was read without the parts that no rule can reach.
	Pruned bool
}

// A Row is one record, valid or not.
type Row struct {
	Values    []Value // one for each column of the kind's Table
	URL       string  // the page, after redirects
	FetchedAt time.Time
	Detail    string // for a kind with a detail rule: the page that completes the row
}

// A State says what a rule found, before any default was applied.
type State uint8

// The states of a Value.
const (
	Missing State = iota
	Found
	Invalid
)

// A Value is one field of one row.
type Value struct {
	State State
	Raw   string // the text as found; for a list, its items on separate lines

	// Text is the value as it is written: "19.90", "true", "2026-03-03". A list
	// has Items instead. With neither, the value is null. A Missing value has
	// Text only through its default, and an Invalid one has none.
	Text     string
	Items    []string
	Currency string // of a price: ISO 4217, or ""

	Literal  bool   // not a number, however it looks: "1.10" is not "1.1"
	Volatile bool   // declared so, or a relative date: never compared
	Clamped  bool   // the page's number was out of bounds
	Fault    *Fault // why the value is Invalid
	Origin   Origin
}

// Null reports whether the value is written as null.
func (v *Value) Null() bool { return v.Text == "" && len(v.Items) == 0 }

// A Fault says which rule a value broke, and how.
type Fault struct {
	Rule    string // "type", "encoding", "min", "pattern", ...
	Message string
}

// An Origin says where the match that gave a value sat or, if none did, the
// first match. A pruned parse gives the same Origin as a full one.
type Origin struct {
	Matches int // how many elements or JSON values the source matched, other than old prices beside a price
	Source  int // 0 for the rule's own source, n for its nth fallback, and one more for the listing's value

	// Element is the match's tag with its id and classes, and the attributes
	// that name its role (itemprop, data-testid), as in `span.price.now`.
	// Parent is the same for its parent. Both are "" outside HTML.
	Element, Parent string

	// Label is the short text that names the value, as a th or dt does: that of
	// the nearest sibling before the match, if it has at most 40 characters.
	Label string

	Inner int // how many elements the match holds, unless only an attribute is read

	Struck bool // it or an ancestor is struck through
	Hidden bool // it or an ancestor is hidden by an attribute or inline style

	Structured Agreement
}

// An Agreement says how a value compares with the page's structured data.
type Agreement uint8

// The Agreements.
const (
	NoStructured Agreement = iota // the page has nothing to compare with
	Agrees
	Differs
)
