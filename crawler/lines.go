package crawler

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
)

// The lines of rejected.jsonl and failed.jsonl.
type (
	rejectedLine struct {
		source
		Raw    map[string]*string `json:"raw"`
		Errors []gate.Error       `json:"errors"`
	}
	failedLine struct {
		source
		Error        string `json:"error"`
		Status       int    `json:"status,omitempty"`
		RedirectedTo string `json:"redirected_to,omitempty"`
	}
	source struct {
		URL       string `json:"_url"`
		Kind      string `json:"_kind"`
		FetchedAt string `json:"_fetched_at"`
		Run       string `json:"_run"`
		Line      string `json:"_line,omitempty"` // file and line of an imported row
	}
)

func (l *ledger) source(e *entry, url string, at time.Time) source {
	return source{URL: url, Kind: e.kind, FetchedAt: at.UTC().Format(time.RFC3339), Run: l.report.Run, Line: e.line}
}

func rawValues(table *extract.Table, row *extract.Row) map[string]*string {
	raw := make(map[string]*string, len(row.Values))
	for i := range row.Values {
		raw[table.Columns[i].Name] = nil
		if v := &row.Values[i]; v.State != extract.Missing {
			raw[table.Columns[i].Name] = &v.Raw
		}
	}
	return raw
}

// marshal writes JSON as the datasets do, with <, > and & as they are.
func marshal[T rejectedLine | failedLine | Report | SavedPage](value *T, indent string) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return buffer.Bytes(), err
}
