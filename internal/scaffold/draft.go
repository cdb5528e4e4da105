package scaffold

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/learn"
	"github.com/gatecrawl/gatecrawl/internal/ruletext"
	"github.com/gatecrawl/gatecrawl/sites"
)

// A Draft is a site file that is known to load, and the first rows that it gives.
type Draft struct {
	Text  string
	Table *extract.Table
	Rows  []extract.Row
}

// shownRows is how many rows a Draft has at most.
const shownRows = 3

// Print shows the rows, a field to a line.
func (d *Draft) Print(w io.Writer) {
	for _, row := range d.Rows {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for i, v := range row.Values {
			text := "null"
			if !v.Null() {
				text = strings.TrimSpace(show(d.Table.Columns[i].Type, cmp.Or(v.Text, strings.Join(v.Items, ", ")), 80) + " " + v.Currency)
			}
			fmt.Fprintf(table, "%s\t%s\n", d.Table.Columns[i].Name, text)
		}
		fmt.Fprintf(table, "_url\t%s\n\n", row.URL)
		_ = table.Flush() // as with Fprintf, a closed output is not worth failing for
	}
}

// show writes a value as the dataset would, cut to a length.
func show(t extract.Type, text string, length int) string {
	if t == extract.Bool || t == extract.Int || t == extract.Number {
		return text
	}
	if runes := []rune(text); len(runes) > length {
		text = string(runes[:length]) + "…"
	}
	return strconv.Quote(text)
}

func (d *drafter) draft() (*Draft, error) {
	text := d.text()
	read := func(string) ([]byte, error) { return []byte(text), nil }
	plan, err := sites.Open(d.Name+".yaml", sites.Options{Dates: d.Dates, Offline: true, ReadFile: read})
	if err != nil {
		return nil, err
	}
	draft := &Draft{Text: text, Table: plan.Rules.Table(d.Kind)}
	var listed []extract.Row
	if d.list.Each != nil {
		found, err := plan.Rules.Extract(d.list.Name, d.start.Document)
		if err != nil {
			return nil, err
		}
		listed = found.Rows
	}
	if len(d.item.Fields) == 0 {
		draft.Rows = listed[:min(len(listed), shownRows)]
		return draft, nil
	}
	for _, page := range d.details[:min(len(d.details), shownRows)] {
		document := page.Document
		document.Carried = d.carried(listed, page)
		found, err := plan.Rules.Extract(d.Kind, document)
		if err != nil {
			return nil, err
		}
		draft.Rows = append(draft.Rows, found.Rows...)
	}
	return draft, nil
}

// carried gives the values of the listing's row that leads to a page.
func (d *drafter) carried(listed []extract.Row, page *learn.Page) map[string]extract.Value {
	values := map[string]extract.Value{}
	for _, row := range listed {
		if url, _, _ := strings.Cut(row.Detail, "#"); d.fetched[url] == page {
			for i, f := range d.list.Fields {
				values[f.Name] = row.Values[i]
			}
		}
	}
	return values
}

const style = ruletext.Plain

func (d *drafter) text() string {
	var b strings.Builder
	b.WriteString("# Drafted by `crawl init` from a few pages. `crawl try` shows what it reads on any other.\n")
	fmt.Fprintf(&b, "name: %s\n", style.Quote(d.Name))
	fmt.Fprintf(&b, "start:\n  - %s\n", style.Quote(d.URL))
	if d.listing == nil {
		b.WriteString("  # One item's page. Add more here, or run `crawl init` on a page that lists them.\n")
	}
	switch locale := d.learner.Options.Locale; locale {
	case "":
		b.WriteString("# locale: en-US  # the pages declare none; without it, values such as 1.299 and 03/04/2026 are refused\n")
	case "auto":
		b.WriteString("locale: auto  # a tag such as de-DE is safer, and settles dates and what $ means\n")
	default:
		fmt.Fprintf(&b, "locale: %s  # as the pages declare; it decides separators, day or month first, and what $ means\n", style.Quote(locale))
	}
	b.WriteString("pages:\n")
	if d.listing != nil {
		d.list.write(&b, d.second == nil && len(d.item.Follow) == 0)
	}
	if len(d.item.Fields) > 0 {
		d.item.write(&b, false)
	}
	return b.String()
}

func (k *kind) write(b *strings.Builder, lacksNext bool) {
	fmt.Fprintf(b, "  %s:\n", style.Key(k.Name))
	if lacksNext {
		b.WriteString("    # No link to a next page was found. A range in start, such as page={1..20}, reaches more pages.\n")
	}
	if len(k.Follow) > 0 {
		b.WriteString("    follow:\n")
	}
	for i, link := range k.Follow {
		fmt.Fprintf(b, "      - %s  # %s\n", linkText(link), k.followNotes[i])
	}
	if k.Each != nil {
		fmt.Fprintf(b, "    each: %s  # one row for each match\n", style.Rule(ruletext.Pairs(*k.Each)))
	}
	if k.Detail != nil {
		fmt.Fprintf(b, "    detail: %s  # the page that completes the row\n", linkText(*k.Detail))
	}
	switch {
	case len(k.Key) > 0:
		fmt.Fprintf(b, "    key: [%s]  # rows with one key are versions of one item\n", style.Quote(k.Key[0]))
	case len(k.Fields) == 0 || k.Detail != nil:
	case k.Each == nil:
		b.WriteString("    # With no key, a page's URL identifies its row.\n")
	default:
		b.WriteString("    # With no key, a row is identified by all of its values.\n")
	}
	if len(k.Fields) > 0 {
		b.WriteString("    fields:\n")
	}
	for i, f := range k.Fields {
		fmt.Fprintf(b, "      %s: %s  # %s\n", style.Key(f.Name), fieldText(f), k.fieldNotes[i])
	}
}

func linkText(link extract.Link) string {
	if link.Attr == "href" {
		link.Attr = ""
	}
	pairs := ruletext.Pairs(link.Source)
	if link.Param != "" {
		pairs = append(pairs, ruletext.Pair{Key: "param", Value: link.Param}, ruletext.Pair{Key: "step", Value: strconv.Itoa(link.Step), Literal: true})
	}
	return style.Rule(append(pairs, ruletext.Pair{Key: "to", Value: link.To}))
}

func fieldText(f extract.Field) string {
	pairs := ruletext.Pairs(f.Source)
	for _, fallback := range f.Or {
		pairs = append(pairs, ruletext.Pair{Key: "or", Value: "[" + style.Rule(ruletext.Pairs(fallback)) + "]", Literal: true})
	}
	if f.Type != "" && f.Type != extract.Text {
		pairs = append(pairs, ruletext.Pair{Key: "type", Value: string(f.Type)})
	}
	if f.Currency != nil {
		pairs = append(pairs, ruletext.Pair{Key: "currency", Value: f.Currency.CSS})
	}
	if f.List {
		pairs = append(pairs, ruletext.Pair{Key: "list", Value: "true", Literal: true})
	}
	if f.Optional {
		pairs = append(pairs, ruletext.Pair{Key: "optional", Value: "true", Literal: true})
	}
	if f.OnInvalid != "" {
		pairs = append(pairs, ruletext.Pair{Key: "on_invalid", Value: f.OnInvalid})
	}
	return style.Rule(pairs)
}
