package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/cases"
	"github.com/gatecrawl/gatecrawl/sites"
)

// What try shows without --all.
const (
	rowsShown  = 3 // of those that pass, and of those that do not
	linksShown = 3
	textShown  = 40
)

func (a *app) showReading(plan *sites.Plan, page extract.Document, r *cases.Reading, f tryFlags) error {
	rejected := 0
	for _, errs := range r.Errors {
		rejected += min(len(errs), 1)
	}
	var err error
	if f.json {
		var lines []byte
		for i := range r.Rows {
			lines = r.Table.AppendLine(lines, &r.Rows[i], "", "")
		}
		_, err = a.stdout.Write(lines)
	} else {
		v := readingView{Reading: r, plan: plan, all: f.all}
		fmt.Fprintf(&v.text, "%s, read as %s\n", page.URL, r.Table.Kind)
		v.rows()
		v.links()
		_, err = fmt.Fprint(a.stdout, printable(v.text.String()))
	}
	if len(r.Table.Columns) > 0 && !a.quiet {
		fmt.Fprintf(a.stderr, "%s: %s.\n", plural(len(r.Rows), "row"), counts(count{len(r.Rows) - rejected, "valid"}, count{rejected, "rejected"}))
	}
	if rejected == len(r.Rows) && f.kind == "" && len(plan.Rules.Tables()) > 1 {
		fmt.Fprintf(a.stderr, "If the page is not of the kind %s, name its kind with --kind.\n", r.Table.Kind)
	}
	return err
}

// A readingView lays a page's rows and links out for a person.
type readingView struct {
	*cases.Reading
	plan *sites.Plan
	all  bool
	text strings.Builder
}

func (v *readingView) rows() {
	if each := v.Table.Each.Text; each != "" {
		fmt.Fprintf(&v.text, "\neach %s: %d found\n", each, v.Each.Matches)
	}
	seen, left := map[bool]int{}, 0
	for i := range v.Rows {
		passes := len(v.Errors[i]) == 0
		if seen[passes]++; seen[passes] > rowsShown && !v.all {
			left++
			continue
		}
		verdict := "valid"
		if !passes {
			verdict = "REJECTED"
		}
		fmt.Fprintf(&v.text, "\nRow %d: %s\n", i+1, verdict)
		v.row(&v.Rows[i], v.Errors[i])
	}
	if left > 0 {
		fmt.Fprintf(&v.text, "\n%d more; --all shows every row.\n", left)
	}
}

func (v *readingView) row(row *extract.Row, errs []gate.Error) {
	var notes []string
	for _, e := range errs {
		notes = append(notes, strings.TrimPrefix(e.Field+": "+e.Message, ": "))
	}
	table := tabwriter.NewWriter(&v.text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  FIELD\tVERDICT\tVALUE\tRAW\tFROM")
	for i := range v.Table.Columns {
		column, value := &v.Table.Columns[i], &row.Values[i]
		rejects := slices.ContainsFunc(errs, func(e gate.Error) bool { return e.Field == column.Name })
		if value.Fault != nil && !rejects {
			notes = append(notes, column.Name+": written as null, since "+value.Fault.Message)
		}
		raw := "-"
		if value.Raw != "" {
			raw = v.quoted(value.Raw)
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\n", column.Name, verdictOf(column, value, rejects), v.value(column, value), raw, sourceOf(column, value))
	}
	_ = table.Flush() // a Builder cannot fail
	if row.Detail != "" {
		notes = append(notes, "completed by "+v.link(row.Detail))
	}
	for _, note := range notes {
		fmt.Fprintf(&v.text, "  - %s\n", note)
	}
}

func verdictOf(column *extract.Column, value *extract.Value, rejects bool) string {
	switch {
	case value.State == extract.Invalid && rejects:
		return "INVALID"
	case value.State == extract.Invalid:
		return "invalid"
	case rejects && value.State == extract.Missing:
		return "MISSING"
	case rejects:
		return "REJECTED"
	case value.State == extract.Missing && !value.Null():
		return "default"
	case value.State == extract.Missing && column.Carried:
		return "-"
	case value.State == extract.Missing:
		return "missing"
	case value.Clamped:
		return "clamped"
	}
	return "ok"
}

func (v *readingView) value(column *extract.Column, value *extract.Value) string {
	switch {
	case value.Null():
		return "null"
	case len(value.Items) > 0:
		return plural(len(value.Items), "item") + ": " + v.quoted(strings.Join(value.Items, " | "))
	case slices.Contains([]extract.Type{extract.Int, extract.Number, extract.Price, extract.Bool, extract.Date, extract.DateTime}, column.Type):
		return strings.TrimSpace(value.Text + " " + value.Currency)
	}
	return v.quoted(value.Text)
}

// quoted shortens a text in the middle, since URLs and padded texts differ at their ends.
func (v *readingView) quoted(text string) string {
	if v.all {
		return strconv.Quote(text)
	}
	if strings.Contains(text, "\n") {
		text = strings.Join(strings.Fields(text), " ")
	}
	if runes := []rune(text); len(runes) > textShown {
		text = string(runes[:textShown*2/3]) + "…" + string(runes[len(runes)-textShown/3:])
	}
	return strconv.Quote(text)
}

// sourceOf says where a value was, with all that may show it to be the wrong one.
func sourceOf(column *extract.Column, value *extract.Value) string {
	origin, rule := value.Origin, column.String()
	switch {
	case column.Carried && origin.Matches == 0:
		return "the page that links here"
	case rule == "":
		return "no source; only crawl import fills it"
	case origin.Matches == 0 && value.State == extract.Missing:
		return "nothing matches " + rule
	case origin.Source > 0 && origin.Source <= len(column.Or):
		rule = column.Or[origin.Source-1].String()
	}
	parts := []string{cmp.Or(strings.TrimPrefix(origin.Parent+" > "+origin.Element, " > "), rule)}
	add := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(origin.Label != "" && (origin.Element == "td" || origin.Element == "dd"), "after %q", origin.Label)
	add(origin.Source > 0, "by fallback %d", origin.Source)
	add(origin.Matches > 1 && !column.List, "one of %d matches", origin.Matches)
	add(value.State == extract.Missing, "which gives no value")
	add(origin.Struck, "struck through")
	add(origin.Hidden, "hidden")
	add(origin.Structured == extract.Differs, "differs from the page's structured data")
	return strings.Join(parts, ", ")
}

func (v *readingView) links() {
	for i, links := range v.Links {
		follow := v.Table.Follow[i]
		fmt.Fprintf(&v.text, "\nfollow %s to %s: %s\n", follow.Rule.Text, follow.To, plural(len(links), "link"))
		if matches := v.Follow[i].Matches; len(links) == 0 && matches > 0 {
			fmt.Fprintf(&v.text, "  the rule matches %d, but none has a URL to follow; check attr and url_pattern\n", matches)
		}
		for n, link := range links {
			if n == linksShown && !v.all {
				fmt.Fprintf(&v.text, "  %d more\n", len(links)-n)
				break
			}
			fmt.Fprintf(&v.text, "  %s\n", v.link(link))
		}
	}
}

func (v *readingView) link(url string) string {
	site := v.plan.Site
	if hasScope := v.plan.GivenStarts || len(site.Start)+len(site.Sitemaps) > 0; hasScope && !v.plan.InScope(url) && !strings.HasPrefix(url, unknownOrigin) {
		return url + " (outside the site's hosts, so not followed)"
	}
	return url
}
