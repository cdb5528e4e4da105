package gate

import (
	"strconv"
	"strings"
	"time"
)

// A Reason names the sort of trouble that halted a run.
type Reason string

// The Reasons.
const (
	ReasonLayout     Reason = "layout"     // the rules no longer fit the pages
	ReasonBlocked    Reason = "blocked"    // the site refuses the crawler
	ReasonLogin      Reason = "login"      // the site asks for a login
	ReasonDown       Reason = "down"       // the site does not answer
	ReasonIncomplete Reason = "incomplete" // far fewer rows than usual
	ReasonRejects    Reason = "rejects"    // too many rows fail their checks
)

// The names of the rules that are not fields. No field starts with "_".
const (
	EachRule     = "_each"
	DetailRule   = "_detail"
	FollowPrefix = "_follow."
)

// FollowRule names a kind's follow rule by its index, from 0.
func FollowRule(index int) string { return FollowPrefix + strconv.Itoa(index) }

func isFollowRule(name string) bool { return strings.HasPrefix(name, FollowPrefix) }

// A Halt says why the gate stopped a run. It is the halt object of
// report.json, and an error.
type Halt struct {
	Reason Reason `json:"reason"`
	Kind   string `json:"kind,omitempty"`

	// Fields are the broken rules of Kind: field names, EachRule, DetailRule
	// and FollowRule(i).
	Fields   []string  `json:"fields"`
	Message  string    `json:"message"`
	Since    time.Time `json:"since,omitzero"` // when the first suspect page was fetched
	Examples []Example `json:"examples"`

	// NewPass says that the pages at fault are not all held, so the next run
	// must start over instead of resuming.
	NewPass bool `json:"new_pass,omitempty"`
}

func (h *Halt) Error() string { return "halted (" + string(h.Reason) + "): " + h.Message }

// An Example shows one page at fault. Its values are scraped text.
type Example struct {
	Field   string    `json:"field,omitempty"`
	URL     string    `json:"url"`
	Problem string    `json:"problem"`
	Before  *Sighting `json:"before,omitempty"` // what the same page gave earlier, if known
	After   *Sighting `json:"after,omitempty"`
}

// A Sighting is what a rule found on a page, and where.
type Sighting struct {
	Value  string `json:"value"`            // shortened; "" if nothing was found
	Markup string `json:"markup,omitempty"` // such as `div.buy > span.price (2 matches)`
}
