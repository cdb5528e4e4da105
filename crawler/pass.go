package crawler

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/store"
)

// resumeWithin is how long an unfinished run stays worth resuming. After that,
// its pages are too old to stand for today's site.
const resumeWithin = 12 * time.Hour

// The names of what the crawler keeps in the store.
const (
	passBlob = "pass"
	gateBlob = "gate"
	heldBlob = "held"
)

// A pass is the stored state of the latest crawl. It is saved with each commit.
type pass struct {
	Shape  string    `json:"shape"` // what the crawl set out to visit
	Active time.Time `json:"active"`
	Lost   bool      `json:"lost"` // a page failed that may still exist
	Report Report    `json:"report"`

	// NewPass says that resuming would not fetch the pages at fault.
	NewPass bool `json:"new_pass"`
}

// load reads a stored value, and leaves into as it is if there is none.
func load[T pass | heldPages](s *store.Store, name string, into *T) error {
	data, err := s.Get(name)
	if err != nil || data == nil {
		return err
	}
	return unmarshal(name, data, into)
}

func unmarshal[T pass | heldPages | SavedPage](name string, data []byte, into *T) error {
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("the stored %s is damaged; remove the state folder, which the next run rebuilds: %w", name, err)
	}
	return nil
}

func save[T pass | heldPages](s *store.Store, name string, value *T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.Put(name, data)
}

func loadGate(s *store.Store, plan *sites.Plan, resumed bool) (*gate.Gate, error) {
	state, err := s.Get(gateBlob)
	if err != nil {
		return nil, err
	}
	return gate.New(plan.Rules.Tables(), plan.Site.Gate, gate.Run{Resumed: resumed}, state)
}

// obstacle says why an unfinished pass is not resumed, or "" if it is.
func (p *pass) obstacle(shape string, fresh, tasksLeft bool) string {
	switch {
	case fresh:
		return "a fresh one was asked for"
	case p.Report.Replay:
		return "the unfinished run was a replay"
	case time.Since(p.Active) > resumeWithin:
		return "the unfinished run is more than 12 hours old"
	case p.Shape != shape:
		return "the start URLs, the page kinds or the page limit differ from the unfinished run's"
	case p.NewPass, p.Report.Status == Halted && !tasksLeft:
		return "the last run's fault was in pages that it had done"
	}
	return ""
}

// shape changes when the stored tasks no longer fit the site.
func (r *run) shape() string {
	h := xxh3.New()
	fmt.Fprintln(h, r.maxPages)
	for task := range r.seeds() {
		fmt.Fprintln(h, task.identity())
	}
	for _, table := range r.plan.Rules.Tables() {
		fmt.Fprintln(h, table.Kind)
		for _, column := range table.Columns {
			if column.Carried {
				fmt.Fprintln(h, column.Name, column.Rule.Version)
			}
		}
	}
	return fmt.Sprintf("%016x", h.Sum64())
}
