package gate

import (
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
)

// An Outcome says whether a request gave a document.
type Outcome uint8

// The Outcomes.
const (
	Read       Outcome = iota // a document, whatever the rules found in it
	Gone                      // a dead link: 404, 410, a redirect out of scope
	Refused                   // 401, 403, 429 after retries, or a challenge page with any status
	Down                      // no reply, or a server error, after retries
	LoggedOut                 // the login ended and could not be renewed
	Unreadable                // not a document, or past a limit
)

// A Page is one observation. The gate keeps it until it releases it, and it
// must not change meanwhile.
type Page struct {
	ID   uint64 // the caller's name for it, in Decision.Release
	Kind string
	URL  string // as requested, without secrets
	At   time.Time

	// Overtaken is how many pages were observed while it was in flight. It may
	// be older than they are, so it cannot speak for them.
	Overtaken int

	Outcome Outcome
	Status  int
	Failure string        // why there was no reply, without secrets
	Look    Look          // zero unless the page was troubled enough to Inspect
	Age     time.Duration // how long a cache had kept the reply

	// Task repeats the request, and is nil if it may not be repeated. The gate
	// keeps it across runs, and gives it back to ask for a control.
	Task    []byte
	Control bool // the reply to a control

	Found  extract.Page
	Errors [][]Error      // from Validator.Check, for each row; nil if all passed
	Last   []*extract.Row // for each row, its key's latest stored version or nil
}

func (p *Page) rejected(row int) bool { return row < len(p.Errors) && len(p.Errors[row]) > 0 }

// A Decision is what the crawler must do next. Its slices are the caller's.
type Decision struct {
	Release  []uint64  // pages whose rows, rejects and failure may now be written
	Controls []Control // requests to repeat before any other, past caches, parsed fully
	Pause    bool      // send only controls until a later Decision says otherwise
	Wary     bool      // parse every page fully until a later Decision says otherwise
	Halt     *Halt     // stop; Release still applies
}

// A Control asks for a page again. Its reply, or its failure, goes to Observe
// with Control set and the same Task.
type Control struct {
	Task []byte
}
