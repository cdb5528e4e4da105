package export

import (
	"errors"
	"fmt"

	"github.com/gatecrawl/gatecrawl/store"
)

// A selection picks the versions to export.
type selection struct {
	Options

	// For Changes, runs count from 1. One whose report was pruned is 0, before all others.
	order       map[string]int
	last        Run
	wholeBefore int // the latest whole run before the last
	note        string
}

func newSelection(s *store.Store, o Options) (*selection, error) {
	c := &selection{Options: o, order: map[string]int{}}
	if o.Mode != Changes {
		return c, nil
	}
	if len(o.Runs) == 0 {
		return nil, errors.New("there is no report of a run, so there are no changes to export")
	}
	for i, run := range o.Runs {
		remembered, err := s.Remembers(run.Name)
		if err != nil {
			return nil, err
		}
		if c.last.Whole {
			c.wholeBefore = i
		}
		c.last, c.order[run.Name] = Run{run.Name, run.Whole && remembered}, i+1
	}
	if !c.last.Whole {
		c.note = fmt.Sprintf("no row is listed as gone, as run %s is not known to have seen all of the site", c.last.Name)
	}
	return c, nil
}

// pick reports whether v is exported and, for Changes, as what.
func (c *selection) pick(v *store.Version) (change string, ok bool) {
	if c.Mode != History && !v.Latest || !c.Since.IsZero() && v.FetchedAt.Before(c.Since) {
		return "", false
	}
	if c.Mode != Changes {
		return "", true
	}
	switch {
	case v.LastRun != c.last.Name:
		// What the whole run before missed too has been reported already.
		return "gone", c.last.Whole && c.order[v.LastRun] >= c.wholeBefore
	case v.RunBefore == "" && v.Run == c.last.Name, c.order[v.RunBefore] < c.wholeBefore:
		return "new", true
	}
	return "changed", v.Run == c.last.Name
}
