package gate

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"
)

// stateVersion changes when an older program would misread the state. The
// hashes in it are part of the format.
const stateVersion = 1

// memory is what the gate keeps of the site as a whole.
type memory struct {
	Pass     int     `json:"pass"`               // counts the runs; a resumed one is the same
	Finished bool    `json:"finished,omitempty"` // some run has
	Halted   *halted `json:"halted,omitempty"`
	Waived   bool    `json:"waived,omitempty"`   // Accept has turned the thresholds off until a run finishes
	Rescoped bool    `json:"rescoped,omitempty"` // a follow or each rule has changed since the last whole run
}

type halted struct {
	Reason Reason `json:"reason"`
	Kind   string `json:"kind,omitempty"`
}

type savedState struct {
	Version int `json:"version"`
	memory
	Controls ControlCounts `json:"controls"`
	Kinds    []savedKind   `json:"kinds"`
}

type savedKind struct {
	Name      string         `json:"name"`
	Run       tally          `json:"run"`
	Series    series         `json:"series"`
	Totals    []int          `json:"totals,omitempty"`
	Tolerant  bool           `json:"tolerant,omitempty"`
	Columns   []savedColumn  `json:"columns,omitempty"`
	Rules     []savedRule    `json:"rules"`
	Witnesses []savedWitness `json:"witnesses,omitempty"`
}

type savedColumn struct {
	Name     string      `json:"name"`
	Version  string      `json:"version"`
	Run      columnTally `json:"run"`
	Baseline columnTally `json:"baseline"`
}

type savedRule struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	record
	HasFound bool                  `json:"has_found,omitempty"` // in this run
	Facets   map[string]savedFacet `json:"facets,omitempty"`
	Recent   []byte                `json:"recent,omitempty"`
	Pool     []int                 `json:"pool,omitempty"` // indexes into Witnesses
}

type savedFacet struct {
	Total       float64            `json:"total"`
	Traits      map[uint64]float64 `json:"traits"`
	Discredited []uint64           `json:"discredited,omitempty"`
}

type savedWitness struct {
	URL      string             `json:"url"`
	Task     []byte             `json:"task"`
	At       time.Time          `json:"at"`
	Pass     int                `json:"pass"`
	Rows     int                `json:"rows"`
	Pinned   bool               `json:"pinned,omitempty"`
	Readings map[string]reading `json:"readings"` // by savedRule.Name
}

// State returns what the next run needs, as versioned JSON. It counts released
// pages only, so it belongs in the commit that marks those done.
func (g *Gate) State() []byte {
	if g.run.Import {
		return g.saved
	}
	state := savedState{Version: stateVersion, memory: g.memory, Controls: g.controls}
	for _, k := range g.kinds {
		state.Kinds = append(state.Kinds, k.save())
	}
	data, _ := json.Marshal(state) // strings, finite numbers and fetch times cannot fail
	return data
}

func (k *kind) save() savedKind {
	saved := savedKind{Name: k.table.Kind, Run: k.settled, Series: k.series, Totals: k.totals, Tolerant: k.tolerant}
	saved.Series.Points = slices.DeleteFunc(slices.Clone(k.series.Points), func(p Point) bool { return p.From+p.Rows > k.settled.Rows })
	baseline := k.baseline
	if k.next != nil {
		baseline = k.next
	}
	for i := range k.table.Columns {
		column := &k.table.Columns[i]
		saved.Columns = append(saved.Columns, savedColumn{column.Name, column.Rule.Version, k.settled.Columns[i], baseline[i]})
	}
	witnesses := k.witnesses()
	for _, w := range witnesses {
		readings := map[string]reading{}
		for i, read := range w.readings {
			if read.Found > 0 {
				readings[k.rules[i].name] = read
			}
		}
		saved.Witnesses = append(saved.Witnesses, savedWitness{w.url, w.task, w.at, w.pass, w.rows, w.pinned, readings})
	}
	for _, r := range k.rules {
		saved.Rules = append(saved.Rules, r.save(witnesses))
	}
	return saved
}

func (r *rule) save(witnesses []*witness) savedRule {
	saved := savedRule{Name: r.name, Version: r.version, record: r.record, HasFound: r.hasFound, Facets: map[string]savedFacet{}}
	round := func(weight float64) float64 { return math.Round(100*weight) / 100 }
	for id := range r.facets {
		f := savedFacet{Total: round(r.facets[id].total.settled), Traits: map[uint64]float64{}}
		for _, t := range r.facets[id].traits {
			if weight := round(t.settled); weight > 0 {
				f.Traits[t.key] = weight
				if t.discredited {
					f.Discredited = append(f.Discredited, t.key)
				}
			}
		}
		if f.Total > 0 {
			saved.Facets[facetNames[id]] = f
		}
	}
	if r.facets[recurrence].total.settled > 0 {
		saved.Recent = r.recent.tags[:]
	}
	for _, w := range r.lasting() {
		saved.Pool = append(saved.Pool, slices.Index(witnesses, w))
	}
	return saved
}

func decodeState(data []byte) (savedState, error) {
	var state savedState
	if len(data) == 0 {
		return state, nil
	}
	err := json.Unmarshal(data, &state) // a field of another type does not keep it from reading the version
	switch {
	case state.Version > stateVersion:
		return state, fmt.Errorf("the gate's saved state has format %d, and this program reads up to %d; use a newer crawl", state.Version, stateVersion)
	case err != nil:
		return state, fmt.Errorf("the gate's saved state is damaged (%w); move the site's state folder away to start a new baseline", err)
	}
	return state, nil
}
