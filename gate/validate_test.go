package gate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
)

func tableOf(fields ...extract.Field) []*extract.Table {
	table := &extract.Table{Kind: "item"}
	for _, field := range fields {
		if field.Type == "" {
			field.Type = extract.Text
		}
		table.Columns = append(table.Columns, extract.Column{Field: field})
	}
	return []*extract.Table{table}
}

func found(text string) extract.Value {
	return extract.Value{State: extract.Found, Raw: text, Text: text}
}

func TestCheck(t *testing.T) {
	type checks = extract.Checks
	typed := func(t extract.Type, c checks) extract.Field { return extract.Field{Type: t, Checks: c} }
	list := extract.Value{State: extract.Found, Items: []string{"3", "12"}}
	unreadable := extract.Value{State: extract.Invalid, Raw: "soon", Fault: &extract.Fault{Rule: "type", Message: "not a date"}}
	for _, tc := range []struct {
		name  string
		field extract.Field
		value extract.Value
		rule  string // that rejects the row
	}{
		{"a required field is missing", extract.Field{}, extract.Value{}, "required"},
		{"an optional field is missing", extract.Field{Optional: true}, extract.Value{}, ""},
		{"a default stands in", extract.Field{}, extract.Value{Text: "none"}, ""},
		{"an optional field is invalid", extract.Field{Optional: true}, unreadable, "type"},
		{"on_invalid: warn lets the row pass", extract.Field{Optional: true, OnInvalid: "warn"}, unreadable, ""},
		{"min includes its bound", typed(extract.Price, checks{Min: "5"}), found("5.00"), ""},
		{"gt does not", typed(extract.Price, checks{GT: "5"}), found("5.00"), "gt"},
		{"max is exact beyond a float", typed(extract.Int, checks{Max: "9007199254740992"}), found("9007199254740993"), "max"},
		{"lt takes negative numbers", typed(extract.Number, checks{LT: "-1"}), found("-0.5"), "lt"},
		{"a date is too early", typed(extract.Date, checks{Min: "2020-01-01"}), found("2019-12-31"), "min"},
		{"a day as max includes its evening", typed(extract.DateTime, checks{Max: "2026-03-03"}), found("2026-03-03T23:00:00Z"), ""},
		{"a bound has a zone", typed(extract.DateTime, checks{Max: "2026-03-03T09:00:00+02:00"}), found("2026-03-03T08:00:00Z"), "max"},
		{"length is in characters", typed("", checks{MaxLength: 4}), found("café"), ""},
		{"a text is too short", typed("", checks{MinLength: 5}), found("café"), "min_length"},
		{"a list's length is its items", extract.Field{List: true, Checks: checks{MaxLength: 1}}, list, "max_length"},
		{"a list's items are each checked", extract.Field{List: true, Type: extract.Int, Checks: checks{Max: "10"}}, list, "max"},
		{"a pattern fails", typed("", checks{Pattern: `^\d+$`}), found("12a"), "pattern"},
		{"one_of compares numbers as numbers", typed(extract.Number, checks{OneOf: []string{"1.50"}}), found("1.5"), ""},
		{"one_of compares text as text", typed("", checks{OneOf: []string{"1.50"}}), found("1.5"), "one_of"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.field.Name = "value"
			v, problems := gate.NewValidator(tableOf(tc.field, extract.Field{Name: "title"}))
			if len(problems) > 0 {
				t.Fatal(problems)
			}
			row := extract.Row{Values: []extract.Value{tc.value, found("Fern")}}
			errs := v.Check("item", &row)
			if tc.rule == "" && len(errs) > 0 || tc.rule != "" && (len(errs) != 1 || errs[0].Rule != tc.rule || errs[0].Value != tc.value.Raw) {
				t.Errorf("got %+v, want rule %q", errs, tc.rule)
			}
			if tc.rule != "" && !row.Values[0].Null() {
				t.Errorf("the rejected value is still %q", row.Values[0].Text)
			}
		})
	}
}

func TestCheckOfWholeRows(t *testing.T) {
	tables := tableOf(extract.Field{Name: "shop", Source: extract.Source{Value: "x"}}, extract.Field{Name: "title", Optional: true})
	v, _ := gate.NewValidator(tables, func(_ *extract.Table, row *extract.Row) []gate.Error {
		if row.Values[1].Text == "Weed" {
			return []gate.Error{{Field: "title", Rule: "ours"}}
		}
		return nil
	})
	rule := func(title extract.Value) string {
		for _, e := range v.Check("item", &extract.Row{Values: []extract.Value{found("x"), title}}) {
			return e.Rule
		}
		return "passes"
	}
	if got := []string{rule(found("Fern")), rule(found("Weed")), rule(extract.Value{})}; !slices.Equal(got, []string{"passes", "ours", "empty"}) {
		t.Errorf("got %q", got)
	}
	if tables[0].Detail = "page"; rule(found("Fern")) != "detail" {
		t.Error("a row passed without its detail link")
	}
}

func TestBadChecksAreReportedWithTheirPlace(t *testing.T) {
	_, problems := gate.NewValidator(tableOf(
		extract.Field{Name: "a", Checks: extract.Checks{Min: "3", Pattern: "(?=x)", MinCoverage: 90}},
		extract.Field{Name: "b", Type: extract.Price, Checks: extract.Checks{Min: "5", LT: "5", Max: "1,000"}},
		extract.Field{Name: "c", Type: extract.Date, Checks: extract.Checks{GT: "03/04/2026", MinLength: 3, MaxLength: 2}},
	))
	problems = append(problems, gate.Config{MaxRejectRate: new(20.0), Window: -1}.Check()...)
	var got []string
	for _, p := range problems {
		got = append(got, strings.Join(p.Path[len(p.Path)-2:], "."))
	}
	want := []string{"a.min", "a.pattern", "a.min_coverage", "b.max", "b.lt", "c.gt", "c.max_length", "gate.max_reject_rate", "gate.window"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInspect(t *testing.T) {
	for _, tc := range []struct {
		name, page       string
		status           int
		challenge, login bool
	}{
		{"a denial by its title", "<title>Access denied | Nursery</title>", 200, true, false},
		{"a check by its words", "<noscript><p>Show us that you’re not a robot.</p></noscript>", 503, true, false},
		{"a check by its markup", `<div id="px-captcha"></div>`, 200, true, false},
		{"a login form with a captcha", `<input type=PASSWORD> I am not a robot`, 200, false, true},
		{"a book with such a name", "<title>Access Denied</title><p>" + strings.Repeat("A long review. ", 200), 200, false, false},
		{"a title that only starts so", "<title>Just a Moment in the Garden</title>", 200, false, false},
		{"words in a script", `<script>say("not a robot")</script>Fern`, 200, false, false},
		{"a dead link", "<h1>Access denied</h1>", 404, false, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := gate.Inspect(tc.status, []byte(tc.page)); got.Challenge != tc.challenge || got.Login != tc.login {
				t.Errorf("got %+v", got)
			}
		})
	}
	of := func(page string) uint64 { return gate.Inspect(200, []byte(page)).Fingerprint }
	if of("Wait. Ref 7f3a for /a") != of("Wait. Ref 19cc for /b") || of("Wait.") == of("Fern.") ||
		of(`{"id":1,"name":"Fern"}`) == of(`{"id":2,"name":"Hebe"}`) {
		t.Error("a fingerprint must depend on the words, and on no token or path")
	}
}
