package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

const importSite = `
name: shop
locale: de-DE
pages:
  product:
    key: [name]
    fields:
      name: {}
      price: {type: price, gt: 0}
      added: {type: date, optional: true}
      shop: {value: Teehaus}
`

func importPlan(t *testing.T) *sites.Plan {
	t.Helper()
	plan, err := sites.Open("shop.yaml", sites.Options{Offline: true, ReadFile: func(string) ([]byte, error) { return []byte(importSite), nil }})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// filesOf takes names and contents in turn.
func filesOf(pairs ...string) (in crawler.ImportOptions) {
	for i := 0; i < len(pairs); i += 2 {
		in.Files = append(in.Files, crawler.File{Name: pairs[i], Reader: strings.NewReader(pairs[i+1])})
	}
	return in
}

func needInOutput(t *testing.T, out, name string, wants ...string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(out, "shop", name))
	for _, want := range wants {
		if !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %s: %v\n%s", name, want, err, data)
		}
	}
}

func numberedRows(from, to int, price string) string {
	var rows strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&rows, "Tasse %d;%s\n", i, price)
	}
	return rows.String()
}

func TestImportAccountsForEveryLine(t *testing.T) {
	plan, o := importPlan(t), crawler.Options{Out: t.TempDir()}
	files := func() crawler.ImportOptions {
		return filesOf(
			"a.csv", "Name;Price;price_currency;Added;_url;_fetched_at\n"+
				"Kanne;1.299,00;CHF;gestern;https://shop.example/k;2026-05-04T08:00:00Z\n"+
				"Sieb;4,50 €;NULL;NULL;;\n"+
				"kaputt;1\n"+
				"Dose;3;;;;neulich\n",
			"b.jsonl", `{"name": "Löffel", "price": 1.299}`+"\n"+`{"name": "SIEB", "price": "4,50 €"}`)
	}
	report, err := crawler.Import(t.Context(), plan, files(), o)
	if want := (crawler.RowCounts{Extracted: 6, Written: 3, Duplicate: 1, Rejected: 2}); err != nil || report.Rows != want {
		t.Fatalf("got %+v, %v; want %+v", report, err, want)
	}
	needInOutput(t, o.Out, "product.jsonl",
		`"price":"1299.00","price_currency":"CHF","added":"2026-05-03","shop":"Teehaus","_url":"https://shop.example/k","_fetched_at":"2026-05-04T08:00:00Z"`,
		`"name":"Sieb","price":"4.50","price_currency":"EUR","added":null`, `"name":"Löffel","price":"1.299"`)
	needInOutput(t, o.Out, "rejected.jsonl", `"_line":"a.csv:4"`, `"value":"kaputt;1"`, `"_line":"a.csv:5"`, `"field":"_fetched_at"`)

	if report, err = crawler.Import(t.Context(), plan, files(), o); err != nil || report.Rows.Written != 0 || report.Rows.Unchanged != 3 {
		t.Errorf("again: got %+v, %v; want nothing new", report.Rows, err)
	}
}

func TestImportTakesNoPartForTheWhole(t *testing.T) {
	o := crawler.Options{Out: t.TempDir()}
	report, err := crawler.Import(t.Context(), importPlan(t), filesOf("a.jsonl", `{"name": [" ", "Kanne"], "price": ["5 €", "5 €"]}
		{"name": "Sieb", "price": ["9 €", "7 €"]}
		{"name": "Dose", "price": {"pennies": 499}}`), o)
	if err != nil || report.Rows.Rejected != 2 {
		t.Fatalf("got %+v, %v; want 2 rejected", report, err)
	}
	needInOutput(t, o.Out, "product.jsonl", `"name":"Kanne","price":"5"`, `"_url":null`)
	needInOutput(t, o.Out, "rejected.jsonl", "the array has both", "a JSON object")
}

func TestImportHaltsAndGoesOnAfterAFix(t *testing.T) {
	plan, o := importPlan(t), crawler.Options{Out: t.TempDir()}
	good := "name;price\n" + numberedRows(0, 300, "5")
	report, err := crawler.Import(t.Context(), plan, filesOf("a.csv", good+numberedRows(300, 900, "5.00")), o)
	if _, halted := errors.AsType[*gate.Halt](err); !halted {
		t.Fatalf("got %+v, %v; want a halt", report, err)
	}
	if r := report.Rows; r.Extracted != r.Written+r.Rejected+r.Held || r.Extracted == 900 {
		t.Errorf("the halt left %+v", r)
	}
	written := report.Rows.Written
	report, err = crawler.Import(t.Context(), plan, filesOf("a.csv", good+numberedRows(300, 900, "5,00")), o)
	if err != nil || written+report.Rows.Written != 900 {
		t.Errorf("got %d rows, then %+v, %v; want 900 in all", written, report.Rows, err)
	}
	if _, err := os.Stat(filepath.Join(o.Out, "shop", "held.jsonl")); err == nil {
		t.Error("held.jsonl outlived the halt")
	}
}

func TestImportOfAFileThatCannotBeRead(t *testing.T) {
	plan, o := importPlan(t), crawler.Options{Out: filepath.Join(t.TempDir(), "out")}
	if report, err := crawler.Import(t.Context(), plan, filesOf("b.csv", "x;y\n"), o); report != nil || !strings.Contains(fmt.Sprint(err), "b.csv: no header") {
		t.Errorf("got %+v, %v", report, err)
	}
	if _, err := os.Stat(o.Out); err == nil {
		t.Error("an import that never began left a folder")
	}
	report, err := crawler.Import(t.Context(), plan, filesOf("a.csv", "name;price\nKanne;5\n", "b.csv", "x;y\n"), o)
	if err == nil || report.Status != crawler.Failed || report.Rows.Written != 1 {
		t.Errorf("got %+v, %v; want a failure that keeps the first file's row", report, err)
	}
}

func TestImportCommitsWhileAPipeWaits(t *testing.T) {
	source, pipe := io.Pipe()
	defer pipe.Close()                                                 //nolint:errcheck // cannot fail
	go io.WriteString(pipe, "name;price\n"+numberedRows(0, 8000, "5")) //nolint:errcheck // the rows are counted below
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	passed := 0
	o := crawler.Options{Out: t.TempDir(), OnRow: func(crawler.Row) { passed++; interrupt() }}
	report, err := crawler.Import(ctx, importPlan(t), crawler.ImportOptions{Files: []crawler.File{{Name: "pipe", Reader: source}}}, o)
	if !errors.Is(err, crawler.ErrInterrupted) || passed == 0 || report.Rows.Written != passed {
		t.Errorf("got %+v, %v, and %d rows", report, err, passed)
	}
}

func TestAuditImport(t *testing.T) {
	audit, err := crawler.AuditImport(t.Context(), importPlan(t), filesOf("a.csv", "name;price;Datum\nA;5;\nB;;\nC;teuer;\nD;0;\nE\n"))
	if err != nil {
		t.Fatal(err)
	}
	if want := (crawler.FieldAudit{Field: "price", Valid: 1, Null: 1, Unparsable: 1, OutOfRange: 1}); audit.Fields[1] != want {
		t.Errorf("got %+v, want %+v", audit.Fields[1], want)
	}
	if want := []crawler.FileAudit{{Name: "a.csv", Missing: []string{"added"}, Ignored: []string{"Datum"}}}; !reflect.DeepEqual(audit.Files, want) {
		t.Errorf("got %+v, want %+v", audit.Files, want)
	}
	if audit.Rows != 5 || audit.Rejected != 4 || audit.Broken != 1 {
		t.Errorf("got %+v", audit)
	}
}
