package crawler

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/sites"
)

// An Audit says what cleaning and validation make of some files.
type Audit struct {
	Files  []FileAudit
	Fields []FieldAudit

	Rows     int // with the broken lines
	Rejected int // likewise
	Broken   int // lines that are not rows

	Rejects []RejectCause // the URL of an example is its file and line
}

// A FileAudit compares a file's columns with the fields.
type FileAudit struct {
	Name    string
	Missing []string // fields that have no column
	Ignored []string // the first columns that are no field
}

// A FieldAudit counts one field's values. Each is counted once, before any default.
type FieldAudit struct {
	Field string

	Valid      int
	Null       int
	Unparsable int
	OutOfRange int // by min, max, gt or lt, clamped or not
	Other      int // it broke another check
}

// AuditImport reads files as [Import] does, but writes nothing and never halts.
// If a file cannot be read to its end, the audit of the rows before that is
// returned with the error.
func AuditImport(ctx context.Context, plan *sites.Plan, in ImportOptions) (*Audit, error) {
	source, err := newRowSource(plan, in)
	if err != nil {
		return nil, err
	}
	audit := &Audit{}
	for _, column := range source.table.Columns {
		audit.Fields = append(audit.Fields, FieldAudit{Field: column.Name})
	}
	var causes Report
	for batches := source.start(ctx); ; {
		var next batch
		select {
		case <-ctx.Done():
			return nil, interruption(ctx)
		case next = <-batches:
		}
		for _, e := range next.entries {
			audit.add(e, &causes)
		}
		audit.Files, audit.Rejects = append(audit.Files, next.files...), causes.Rejects
		if errors.Is(next.err, io.EOF) {
			return audit, nil
		} else if next.err != nil {
			return audit, next.err
		}
	}
}

func (a *Audit) add(e *entry, causes *Report) {
	a.Rows++
	errs := e.result.Errors[0]
	for _, err := range errs {
		causes.countReject(e.kind, e.line, err)
	}
	if len(errs) > 0 {
		if a.Rejected++; errs[0].Rule == ruleLine {
			a.Broken++
			return
		}
	}
	values := e.result.Found.Rows[0].Values
	for i := range values {
		a.Fields[i].add(&values[i])
	}
}

func (f *FieldAudit) add(v *extract.Value) {
	switch {
	case v.State == extract.Missing:
		f.Null++
	case v.State == extract.Found && !v.Clamped:
		f.Valid++
	case v.State == extract.Found, slices.Contains([]string{"min", "max", "gt", "lt"}, v.Fault.Rule):
		f.OutOfRange++
	case v.Fault.Rule == "type", v.Fault.Rule == "encoding":
		f.Unparsable++
	default:
		f.Other++
	}
}
