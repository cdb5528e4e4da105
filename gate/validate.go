package gate

import (
	"github.com/gatecrawl/gatecrawl/extract"
)

// An Error is one reason why a row was rejected.
type Error struct {
	Field   string `json:"field"` // "" for the row as a whole
	Rule    string `json:"rule"`  // "required", "type", "min", "pattern", ...
	Value   string `json:"value"` // the text as found
	Message string `json:"message"`
}

const ruleRequired = "required"

// A RowCheck is a program's own check, such as one that compares two fields.
// It sees the complete rows that passed their fields' checks, from many
// goroutines at once.
type RowCheck func(table *extract.Table, row *extract.Row) []Error

// A Validator checks rows against their fields' rules. It is safe for
// concurrent use.
type Validator struct {
	kinds  map[string]kindChecks
	custom []RowCheck
}

type kindChecks struct {
	table   *extract.Table
	columns []checks
}

// NewValidator compiles the tables' checks.
func NewValidator(tables []*extract.Table, custom ...RowCheck) (*Validator, extract.Problems) {
	v := &Validator{kinds: make(map[string]kindChecks, len(tables)), custom: custom}
	var problems extract.Problems
	for _, table := range tables {
		kind := kindChecks{table, make([]checks, len(table.Columns))}
		for i := range table.Columns {
			column := &table.Columns[i]
			kind.columns[i] = compileChecks(column, func(key, message string) {
				if !column.Carried { // else it is reported where it was written
					path := []string{"pages", table.Kind, "fields", column.Name, key}
					problems = append(problems, extract.Problem{Path: path, Message: message})
				}
			})
		}
		v.kinds[table.Kind] = kind
	}
	return v, problems
}

// Check returns the reasons to reject the row; with none, it passes. It marks
// each value that breaks a check Invalid.
func (v *Validator) Check(kind string, row *extract.Row) []Error {
	k, known := v.kinds[kind]
	if !known || len(row.Values) != len(k.columns) {
		return []Error{{Rule: "kind", Message: "the row does not have the fields of the kind " + quote(kind)}}
	}
	var errs []Error
	for i := range k.columns {
		column, value := &k.table.Columns[i], &row.Values[i]
		if value.State == extract.Found {
			if fault := k.columns[i].apply(value); fault != nil {
				value.State, value.Fault = extract.Invalid, fault
				value.Text, value.Items, value.Currency = "", nil, ""
			}
		}
		switch {
		case value.State == extract.Invalid && (!column.Optional || column.OnInvalid != "warn"):
			fault := faultOf(value)
			errs = append(errs, Error{column.Name, fault.Rule, value.Raw, fault.Message})
		case value.State == extract.Missing && value.Null() && !column.Optional:
			errs = append(errs, Error{column.Name, ruleRequired, value.Raw, "no value found, and the field is not optional"})
		}
	}
	switch {
	case k.table.Detail != "" && row.Detail == "":
		return append(errs, Error{Field: DetailRule, Rule: "detail", Message: "no link to the page that completes the row"})
	case len(errs) > 0 || k.table.Detail != "":
		return errs
	case isEmpty(k.table, row):
		return []Error{{Rule: "empty", Message: "no field has a value"}}
	}
	for _, check := range v.custom {
		errs = append(errs, check(k.table, row)...)
	}
	return errs
}

func faultOf(value *extract.Value) extract.Fault {
	if value.Fault == nil {
		return extract.Fault{Rule: "type", Message: "the value cannot be read"}
	}
	return *value.Fault
}

// isEmpty reports whether the page gave the row nothing. Constants and the
// URL are always there, so they count only in a row that has nothing else.
func isEmpty(table *extract.Table, row *extract.Row) bool {
	readsPage := false
	for i := range table.Columns {
		if isGiven(&table.Columns[i]) {
			continue
		}
		if row.Values[i].State == extract.Found {
			return false
		}
		readsPage = true
	}
	return readsPage
}

// isGiven reports whether the column has its value whatever the page holds.
func isGiven(column *extract.Column) bool { return column.Value != "" || column.URL }
