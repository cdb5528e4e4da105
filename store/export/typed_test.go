package export

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/gatecrawl/gatecrawl/store"
)

func TestExcel(t *testing.T) {
	book, err := excelize.OpenFile(sample(t).exportFile(".xlsx"))
	check(t, err)
	defer func() { check(t, book.Close()) }()
	for ref, wanted := range map[string]string{
		"A1": "text id", "A2": "text 0001234567890", "B2": "text café", "B3": "text =1+1", "C2": "number 1299.00", "C3": "number -0.125",
		"E2": "text 9007199254740993", "E3": "number -3", "G2": "bool TRUE", "H2": "number 2026-03-03", "H3": "text 1850-01-01",
		"I2": "number 2026-03-03 07:30:00", "K2": "text [1,2]", "B4": "text x'); DROP TABLE item; --\t\\N\n_x0041_",
	} {
		shown, _ := book.GetCellValue("item", ref)
		formula, _ := book.GetCellFormula("item", ref)
		typ, err := book.GetCellType("item", ref)
		check(t, err)
		names := map[excelize.CellType]string{excelize.CellTypeInlineString: "text", excelize.CellTypeUnset: "number", excelize.CellTypeBool: "bool"}
		want(t, ref, names[typ]+" "+shown+formula, wanted)
	}
}

func TestExcelLimits(t *testing.T) {
	write := func(s *site, rows int) string {
		return fmt.Sprint(s.with(func(folder *store.Store) error {
			return writeWorkbook(t.Context(), io.Discard, []*sheet{newSheet(folder, s.table, &selection{})}, rows)
		}))
	}
	want(t, "a full sheet", write(sample(t), 3), "<nil>")
	want(t, "a row more", write(sample(t), 2), "item has more than the 2 rows that an Excel sheet holds; export fewer with --since, or to .csv or .parquet")
	s := newSite(t, "id", "about")
	s.run(true, "a|"+strings.Repeat("é", excelize.TotalCellChars), "b|"+strings.Repeat("x", excelize.TotalCellChars+1))
	want(t, "a long text", write(s, 3), `about of the row "b": an Excel cell holds at most 32767 characters; export to another format`)
}

// readParquet returns each column as its name, its type and its values.
func readParquet(t *testing.T, path string) []string {
	f, err := os.Open(path)
	check(t, err)
	defer func() { check(t, f.Close()) }()
	reader := parquet.NewReader(f)
	rows := make([]parquet.Row, reader.NumRows())
	if n, err := reader.ReadRows(rows); n < len(rows) {
		t.Fatal(err)
	}
	var columns []string
	for _, field := range reader.Schema().Fields() {
		columns = append(columns, field.Name()+" "+field.Type().String())
	}
	for _, row := range rows {
		for _, v := range row {
			if v.Kind() == parquet.FixedLenByteArray {
				columns[v.Column()] += fmt.Sprintf(" %x", v.ByteArray())
			} else {
				columns[v.Column()] += " " + v.String()
			}
		}
	}
	return columns
}

func TestParquet(t *testing.T) {
	got := readParquet(t, sample(t).exportFile(".parquet"))
	for i, wanted := range map[int]string{
		0:  "id STRING 0001234567890 2 3",
		2:  "price DECIMAL(38,3) 0000000000000000000000000013d238 ffffffffffffffffffffffffffffff83 <null>",
		4:  "stock INT(64,true) 9007199254740993 -3 <null>",
		6:  "sale BOOLEAN true false <null>",
		7:  "added DATE 20515 -43829 <null>",
		8:  "at TIMESTAMP(isAdjustedToUTC=true,unit=MICROS) 1772523000000000 <null> <null>",
		10: "sizes LIST 1 2 <null> <null>",
	} {
		want(t, "column", got[i], wanted)
	}
}

func TestRowsFromBeforeAnEdit(t *testing.T) {
	s := newSite(t, "id", "size", "weight", "tags", "colours:text[]")
	s.run(true, "a|2 m|heavy|x|red+blue", "b|3|4||")
	s.setFields("id", "size:int", "weight:int", "tags:text[]", "colours", "added:date")
	s.run(true, "c|5|6|y+z|green|1970-01-02")
	want(t, "columns", strings.Join(readParquet(t, s.exportFile(".parquet"))[1:6], "\n"), `
size STRING 2 m 3 5
weight STRING heavy 4 6
tags LIST x <null> y z
colours STRING ["red","blue"] <null> green
added DATE <null> <null> 1`)

	s.run(true, "a|2|1|||")
	want(t, "once the old version is replaced", readParquet(t, s.exportFile(".parquet"))[1], "size INT(64,true) 3 5 2")
}
