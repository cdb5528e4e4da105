package extract

import (
	"encoding/json"
	"testing"
)

func table(fields ...Field) *Table {
	t := &Table{}
	for _, f := range fields {
		t.Columns = append(t.Columns, Column{Field: f})
	}
	return t
}

func TestLine(t *testing.T) {
	shape := table(Field{Name: "name", Type: Text}, Field{Name: "p", Type: Price}, Field{Name: "ids", Type: Int, List: true},
		Field{Name: "ok", Type: Bool}, Field{Name: "old", Type: Price})
	row := Row{URL: "https://shop.test/?a=1&b=2", FetchedAt: fetchedAt, Values: []Value{
		{Text: "<é> \"\\\n\u2028"}, {Text: "19.90", Currency: "EUR"}, {Items: []string{"9007199254740993", "2"}}, {Text: "false"}, {},
	}}
	const want = `{"name":"<é> \"\\\n\u2028","p":"19.90","p_currency":"EUR","ids":[9007199254740993,2],"ok":false,"old":null,"old_currency":null,` +
		`"_url":"https://shop.test/?a=1&b=2","_fetched_at":"2026-06-10T12:00:00Z","_run":"r","_key":"k"}` + "\n"
	written := shape.AppendLine(nil, &row, "r", "k")
	if string(written) != want {
		t.Fatalf("got  %swant %s", written, want)
	}
	line, err := shape.ParseLine(written)
	if again := shape.AppendLine(nil, &line.Row, line.Run, line.Key); err != nil || string(again) != want {
		t.Errorf("read back as %s, %v", again, err)
	}

	edited := table(Field{Name: "added", Type: Text}, Field{Name: "p", Type: Number}, Field{Name: "name", Type: Int})
	line, err = edited.ParseLine(written)
	if err != nil || line.Values[0].State != Missing || line.Values[1].Text != "19.90" || !json.Valid(edited.AppendLine(nil, &line.Row, "", "")) {
		t.Errorf("under edited rules: %+v, %v", line, err)
	}
	if _, err := shape.ParseLine(written[:40]); err == nil {
		t.Error("a torn line was read")
	}
}

func TestSame(t *testing.T) {
	for _, tc := range []struct {
		name string
		v, w Value
		want bool
	}{
		{"trailing zeros", Value{Text: "19.9"}, Value{Text: "19.90"}, true},
		{"zeros of a whole number", Value{Text: "100"}, Value{Text: "1.00"}, false},
		{"text that looks like a number", Value{Text: "1.10", Literal: true}, Value{Text: "1.1", Literal: true}, false},
		{"currency", Value{Text: "5", Currency: "EUR"}, Value{Text: "5", Currency: "GBP"}, false},
		{"lists", Value{Items: []string{"1.0", "2"}}, Value{Items: []string{"1", "2"}}, true},
		{"null and zero", Value{}, Value{Text: "0"}, false},
	} {
		if got := tc.v.Same(&tc.w); got != tc.want {
			t.Errorf("%s: got %v", tc.name, got)
		}
	}
}

func FuzzParseLine(f *testing.F) {
	f.Add(`{"a":[1,"x"],"p":"1","p_currency":"EUR","_url":"u"}`)
	shape := table(Field{Name: "a", Type: Int}, Field{Name: "p", Type: Price})
	f.Fuzz(func(t *testing.T, text string) {
		if line, err := shape.ParseLine([]byte(text)); err == nil {
			if written := shape.AppendLine(nil, &line.Row, line.Run, line.Key); !json.Valid(written) {
				t.Errorf("wrote %s", written)
			}
		}
	})
}
