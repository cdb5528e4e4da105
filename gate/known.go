package gate

// A Witness is a page whose right values the gate knows.
type Witness struct {
	Kind, URL string
	Task      []byte // repeats the request

	// Rows are a few of its rows, and Links a few of each follow rule's links,
	// by the names that Halt.Fields uses. A rule edited since is left out.
	Rows  []map[string]Known
	Links map[string][]string
}

// A Known is a value that a rule found when it worked.
type Known struct {
	Text  string   // as written to the dataset
	Items []string // of a list
	Cut   bool     // only the start of the text, or the first items, were kept
}

// Witnesses returns the pages that the gate would use as controls.
func (g *Gate) Witnesses() []Witness { return nil }
