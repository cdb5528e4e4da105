package extract

// A Table is the shape of one kind's rows, and what the gate and the store
// need to know of its rules.
type Table struct {
	Kind string

	// Columns are the fields carried from the kinds whose detail rule leads
	// here, then the kind's own. A kind without fields has none.
	Columns []Column

	// Key indexes the Columns that identify a row. Without any, a row is
	// identified by its URL if RowPerPage, else by all of its values.
	Key        []int
	RowPerPage bool

	// Detail is the kind that completes these rows, which are then not written.
	Detail string

	Follow     []Follow
	Each       Rule // zero without an each rule
	MayBeEmpty bool
}

// Written reports whether the kind has a dataset of its own.
func (t *Table) Written() bool { return len(t.Columns) > 0 && t.Detail == "" }

// A Column is one field of a Table. Its Type is never empty.
type Column struct {
	Field
	Rule    Rule
	Carried bool // read on the page that linked here
}

// A Follow is one follow rule of a Table.
type Follow struct {
	To    string
	Rule  Rule
	Param string // as in its Link
	Step  int
}

// A Rule names a rule to people, and tells when it was edited.
type Rule struct {
	Text string // its source as written, such as ".price"

	// Version changes with all that decides what the rule yields, the
	// locale included, and with nothing else.
	Version string
}

// Carry returns a row's values by name, as Document.Carried takes them.
func (t *Table) Carry(row *Row) map[string]Value {
	carried := make(map[string]Value, len(t.Columns))
	for i := range t.Columns {
		carried[t.Columns[i].Name] = row.Values[i]
	}
	return carried
}
