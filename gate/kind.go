package gate

import (
	"slices"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A kind is all that the gate knows of one kind of page.
type kind struct {
	table *extract.Table
	rules []*rule // reach first
	stock []int   // the columns that may say "sold out"

	held    []*heldPage // oldest first
	alerts  []*trait    // the traits whose streaks are worth a look
	lastSeq int         // of its latest page
	closed  int         // lastSeq at its latest closing control
	pages   int         // observed since New

	seen, settled tally         // with and without the held pages
	baseline      []columnTally // of the latest healthy run
	next          []columnTally // the baseline for the next run, once this one has finished
	totals        []int         // the rows of the latest whole runs
	series        series
	changeAt      *int
	rejects       rejectWindow
	thin          []bool // for each column: a full parse has found it missing
	tolerant      bool   // the user accepted its rate of rejects
}

type ruleSort uint8

const (
	reachRule  ruleSort = iota // that a request gives a document at all
	eachRule                   // once a page
	followRule                 // once a page
	detailRule                 // once a row
	fieldRule                  // once a row
)

// A rule is one thing that can break, and what is known of it.
type rule struct {
	sort    ruleSort
	name    string // as in Halt.Fields
	text    string // as the site file has it
	version string
	slot    int             // in kind.rules
	index   int             // of its column or follow rule
	column  *extract.Column // of a field

	facets   [facetCount]facet
	recent   recentValues
	pool     []*witness
	lastRank uint64 // of the last in the pool
	record   record

	gains    int // rows that have the field, and whose last version had not
	sampled  int // values that noticeStock has read
	hasFound bool
	provenTo int // the rule is known to have worked after the pages up to this one
	trial    *trial
}

// A record is what a rule keeps across runs, besides its facets and witnesses.
type record struct {
	// Steady and Moved count the values that were, and were not, the same when
	// their page was fetched again.
	Steady int `json:"steady,omitempty"`
	Moved  int `json:"moved,omitempty"`

	// Trusted says that the stored rows were written by this very rule, so
	// that a difference from them means something. That takes a whole run
	// after the pass in which the rule was Reset by an edit or by Accept.
	Trusted bool `json:"trusted,omitempty"`
	Reset   int  `json:"reset,omitempty"`

	// Accused says that the rule halted a run, and has not been cleared since.
	Accused bool `json:"accused,omitempty"`
}

func newKind(table *extract.Table) *kind {
	n := len(table.Columns)
	k := &kind{table: table, stock: stockColumns(table), baseline: make([]columnTally, n), thin: make([]bool, n)}
	k.seen.Columns, k.settled.Columns = make([]columnTally, n), make([]columnTally, n)
	add := func(r *rule) {
		r.slot = len(k.rules)
		k.rules = append(k.rules, r)
	}
	add(&rule{sort: reachRule, name: "_reach"})
	if table.Each != (extract.Rule{}) {
		add(&rule{sort: eachRule, name: EachRule, text: table.Each.Text, version: table.Each.Version})
	}
	for i, follow := range table.Follow {
		add(&rule{sort: followRule, name: FollowRule(i), text: follow.Rule.Text, version: follow.To + " " + follow.Rule.Version, index: i})
	}
	if table.Detail != "" {
		add(&rule{sort: detailRule, name: DetailRule, version: table.Detail})
	}
	for i := range table.Columns {
		if column := &table.Columns[i]; !column.Carried && column.Value == "" {
			add(&rule{sort: fieldRule, name: column.Name, text: column.Rule.Text, version: column.Rule.Version, index: i, column: column})
		}
	}
	return k
}

func (r *rule) perRow() bool { return r.sort >= detailRule }

func (r *rule) is(t extract.Type) bool {
	return r.column != nil && r.column.Type == t && !r.column.List
}

func (r *rule) numeric() bool { return r.column != nil && isNumeric(r.column.Type) && !r.column.List }

func (r *rule) optional() bool { return r.column != nil && r.column.Optional }

// values returns how many values the rule has on a page.
func (r *rule) values(p *Page) int {
	switch {
	case r.sort == reachRule:
		return 1
	case p.Outcome != Read:
		return 0
	case r.perRow():
		return len(p.Found.Rows)
	}
	return 1
}

// value returns what the rule found in a row, in the form of a field's value.
// It may be built in scratch.
func (r *rule) value(p *Page, row int, scratch *extract.Value) *extract.Value {
	if r.sort == fieldRule {
		return &p.Found.Rows[row].Values[r.index]
	}
	*scratch = extract.Value{Literal: true}
	found := false
	switch r.sort {
	case reachRule:
		found = p.Outcome == Read
	case eachRule:
		found, scratch.Origin = len(p.Found.Rows) > 0, p.Found.Each
	case followRule:
		if r.index < len(p.Found.Links) && r.index < len(p.Found.Follow) {
			scratch.Items, scratch.Origin = p.Found.Links[r.index], p.Found.Follow[r.index]
		}
		// A lone link to the page itself leads nowhere.
		found = len(scratch.Items) > 1 || len(scratch.Items) == 1 && scratch.Items[0] != p.URL
	default:
		scratch.Text = p.Found.Rows[row].Detail
		found = scratch.Text != ""
	}
	if found {
		scratch.State = extract.Found
	}
	return scratch
}

// stateOf counts a clamped number as the invalid one that the page gave.
func stateOf(v *extract.Value) extract.State {
	if v.Clamped {
		return extract.Invalid
	}
	return v.State
}

// finds returns how many of the rule's values on a page were found.
func (r *rule) finds(p *Page) int {
	var scratch extract.Value
	found := 0
	for row := range r.values(p) {
		if stateOf(r.value(p, row, &scratch)) == extract.Found {
			found++
		}
	}
	return found
}

// working returns how many of the kind's rules found something on a page.
func (k *kind) working(p *Page) int {
	n := 0
	for _, r := range k.rules[1:] {
		if r.finds(p) > 0 {
			n++
		}
	}
	return n
}

// forget drops all that was learned of the rule.
func (r *rule) forget(pass int) {
	for _, w := range r.pool {
		w.readings[r.slot] = reading{}
	}
	r.facets, r.recent, r.pool = [facetCount]facet{}, recentValues{}, nil
	r.record = record{Reset: pass}
}

// restless reports whether the value is known to change by itself.
func (r *rule) restless() bool { return !r.is(extract.Price) && r.record.Moved > r.record.Steady }

// steady reports whether the value is known to stay as it is.
func (r *rule) steady() bool { return r.record.Steady >= 8 && r.record.Steady > 10*r.record.Moved }

// flickers reports whether the field is known to come and go between visits.
func (r *rule) flickers() bool {
	return r.optional() && r.record.Moved > 0 && !r.steady() && r.usuallyAbsent() >= 0.1
}

func (c *record) note(same bool) {
	if same {
		c.Steady++
	} else {
		c.Moved++
	}
	if c.Steady+c.Moved > memorySpan {
		c.Steady, c.Moved = c.Steady/2, c.Moved/2
	}
}

func (k *kind) inUrgentTrial() bool {
	return slices.ContainsFunc(k.rules, func(r *rule) bool { return r.trial != nil && r.trial.urgent })
}
