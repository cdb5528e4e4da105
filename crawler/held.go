package crawler

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/store"
)

const heldFile = "held.jsonl"

// heldPages is what a halted run keeps for Accept.
type heldPages struct {
	Rules string     `json:"rules"` // the rows mean nothing under other rules
	Pages []heldPage `json:"pages"`
}

type heldPage struct {
	Task   store.Task `json:"task"`
	Kind   string     `json:"kind"`
	URL    string     `json:"url"`
	Result Result     `json:"result"`
}

func rulesVersion(plan *sites.Plan) string {
	var version []byte
	for _, table := range plan.Rules.Tables() {
		version = fmt.Appendln(version, table.Kind, table.Each.Version)
		for _, column := range table.Columns {
			version = fmt.Appendln(version, column.Name, column.Rule.Version)
		}
	}
	return string(version)
}

func (l *ledger) heldInOrder() []*entry {
	entries := make([]*entry, 0, len(l.held))
	for _, id := range slices.Sorted(maps.Keys(l.held)) {
		entries = append(entries, l.held[id])
	}
	return entries
}

// keepHeld shows the user the rows under suspicion, and stores them for Accept.
func (l *ledger) keepHeld() error {
	held := heldPages{Rules: rulesVersion(l.plan)}
	for _, e := range l.heldInOrder() {
		page := heldPage{Task: e.job.stored, Kind: e.kind, URL: e.url, Result: *e.result}
		page.Result.Body, page.Result.Found = nil, extract.Page{Rows: e.result.Found.Rows}
		held.Pages = append(held.Pages, page)
	}
	if err := save(l.store, heldBlob, &held); err != nil {
		return err
	}
	return l.showHeld()
}

func (l *ledger) showHeld() error {
	var lines []byte
	for _, e := range l.heldInOrder() {
		for i := range e.result.Found.Rows {
			lines = l.appendHeldLine(lines, e, i)
		}
	}
	return l.store.WriteFile(heldFile, lines)
}

// appendHeldLine writes a dataset line with the row's kind and errors added.
func (l *ledger) appendHeldLine(dst []byte, e *entry, index int) []byte {
	dst = l.plan.Rules.Table(e.kind).AppendLine(dst, &e.result.Found.Rows[index], l.report.Run, "")
	more, _ := json.Marshal(struct { // strings cannot fail
		Kind   string       `json:"_kind"`
		Errors []gate.Error `json:"_errors,omitempty"`
	}{e.kind, e.result.Errors[index]})
	dst = append(dst[:len(dst)-len("}\n")], ',')
	return append(append(dst, more[1:]...), '\n')
}

// dropHeld forgets the held rows. Their pages are not done, so nothing is lost.
func (l *ledger) dropHeld() error {
	if err := l.store.Delete(heldBlob); err != nil {
		return err
	}
	return l.store.RemoveFile(heldFile)
}
