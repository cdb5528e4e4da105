package cases

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

// A Reading is what a site's rules make of one page on its own.
type Reading struct {
	extract.Page
	Table  *extract.Table
	Errors [][]gate.Error // for each row; none means that it passes
}

// Read applies a kind's rules to a page, and checks the rows. A field that a
// listing would have carried to the page is not held against it.
func Read(plan *sites.Plan, kind string, page extract.Document) (*Reading, error) {
	table := plan.Rules.Table(kind)
	if table == nil {
		return nil, fmt.Errorf("the site has no page kind %q", kind)
	}
	page.FullParse = true
	found, err := plan.Rules.Extract(kind, page)
	if err != nil {
		return nil, err
	}
	r := &Reading{Page: found, Table: table}
	for i := range r.Rows {
		row := &r.Rows[i]
		r.Errors = append(r.Errors, slices.DeleteFunc(plan.Validator.Check(kind, row), func(e gate.Error) bool {
			at := slices.IndexFunc(table.Columns, func(c extract.Column) bool { return c.Name == e.Field })
			return at >= 0 && table.Columns[at].Carried && row.Values[at].State == extract.Missing
		}))
	}
	return r, nil
}

// An outcome is the part of a Reading that a case pins down.
type outcome struct {
	Rows  []map[string]any    `json:"rows"`            // as in the dataset, with _rejected and _detail
	Links map[string][]string `json:"links,omitempty"` // by the kind that they lead to
}

func (r *Reading) outcome() (outcome, error) {
	o := outcome{Rows: make([]map[string]any, len(r.Rows)), Links: map[string][]string{}}
	for i := range r.Rows {
		if err := decodeExactly(r.Table.AppendLine(nil, &r.Rows[i], "", ""), &o.Rows[i]); err != nil {
			return o, err
		}
		row := o.Rows[i]
		for _, same := range []string{"_url", "_fetched_at", "_run", "_key"} {
			delete(row, same)
		}
		if detail := r.Rows[i].Detail; detail != "" {
			row["_detail"] = detail
		}
		var broken []string
		for _, e := range r.Errors[i] { // not their messages, which may be reworded
			broken = append(broken, e.Field+": "+e.Rule)
		}
		if broken != nil {
			row["_rejected"] = broken
		}
	}
	for i, links := range r.Links {
		if to := r.Table.Follow[i].To; len(links) > 0 {
			o.Links[to] = append(o.Links[to], links...)
		}
	}
	return o, nil
}

// decodeExactly keeps every digit of a number, and refuses a misspelt key.
func decodeExactly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// indented puts each value on a line of its own, in the order of its key.
func indented(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return text.Bytes(), err
}
