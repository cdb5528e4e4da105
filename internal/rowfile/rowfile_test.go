package rowfile_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/gatecrawl/gatecrawl/internal/rowfile"
)

var wanted = rowfile.Options{Columns: []string{"name", "unit_price"}}

// summary shows each row as its cells, each broken line as !number, and an error in brackets.
func summary(source io.Reader, o rowfile.Options) string {
	rows, err := rowfile.Open("", source, o)
	var parts []string
	for err == nil {
		var row rowfile.Row
		switch row, err = rows.Read(); {
		case err != nil:
		case row.Problem != "":
			parts = append(parts, fmt.Sprint("!", row.Line))
		default:
			parts = append(parts, strings.Join(row.Cells, "="))
		}
	}
	if !errors.Is(err, io.EOF) {
		parts = append(parts, "["+err.Error()+"]")
	}
	return strings.Join(parts, " ")
}

type fileCase struct{ name, text, want string }

// check reads each text as standard input would bring it: unnamed, and in pieces.
func check(t *testing.T, cases []fileCase) {
	t.Helper()
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			got := summary(iotest.OneByteReader(strings.NewReader(tc.text)), wanted)
			if got != tc.want && (!strings.Contains(tc.want, "[") || !strings.HasPrefix(got, tc.want)) {
				t.Errorf("got  %q\nwant %q", got, tc.want)
			}
		})
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const want = "mug=4 cup=5"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tunit_price\r\nmug\t4\r\ncup\t5\r\n")
	check(t, []fileCase{
		{"plain", "name,unit_price\nmug,4\ncup,5", want},
		{"a mark, a title and empty rows", "\ufeffStock, May;;\r\n\r\nname;unit_price;\r\nmug;4;\r\n;;\r\ncup;5;\r\n", want},
		{"a title that is a column's name", "Name\n\nname,unit_price\nmug,4\ncup,5\n", want},
		{"a title with an open quote", "\"Stock\nname,unit_price\nmug,4\ncup,5\n", want},
		{"a sep line", "sep=|\nname|unit_price\nmug|4\ncup|5\n", want},
		{"UTF-16 with tabs", utf16, want},
		{"old Mac line ends", "name,unit_price\rmug,4\rcup,5\r", want},
		{"other spellings and an index", ", Unit Price ,NAME\n0,4,mug\n1,5,cup\n", want},
		{"the exact name wins", "Name,name,unit_price\nx,mug,4\ny,cup,5\n", want},
		{"spaces around quotes", "name, unit_price\n \"mug\" , \"4\"\ncup,5\n", want},
		{"files joined end to end", "name,unit_price\nmug,4\n\ufeffname,unit_price\n# more\ncup,5\n", want},
		{"a delimiter after every row", "name,unit_price\nmug,4,\ncup,5,\n", want},
		{"empty last cells left out", "name,unit_price,note\nmug,4\ncup,5\n", want},
		{"quotes, delimiters and lines in a cell", "name,unit_price\n\"a \"\"b\"\",\r\nc\",4\n", "a \"b\",\nc=4"},
		{"inches and a quotation", "name,unit_price\n27\" tray,4\n\"Blue\" mug,5\n", `27" tray=4 "Blue" mug=5`},
		{"shielded cells", "name,unit_price\n=\"007\",'-4\n", "007=-4"},
		{"one column has no delimiter", "unit_price\n1,50\n", "=1,50"},
		{"a stray NUL", "name,unit_price\nm\x00ug,4\n", "m\x00ug=4"},
		{"an empty file", "", ""},
	})
}

func TestBrokenTables(t *testing.T) {
	check(t, []fileCase{
		{"a cell too many", "name,unit_price\nmug,4,50\ncup,5\n", "!2 cup=5"},
		{"too many, the last one empty", "name,unit_price,note\nmug,4,50,\ncup,5,\n", "!2 cup=5"},
		{"a cell too few", "note,name,unit_price\nmug,4\n,cup,5\n", "!2 cup=5"},
		{"an open quote costs one line", "name,unit_price\n\"mug,4\ncup,5\n\"pot\",6\nx\n", "!2 cup=5 pot=6 !5"},
		{"an open quote to the end", "name,unit_price\nmug,\"4\ncup,5\n", "!2 cup=5"},
		{"backslashes are not escapes", "name,unit_price\n\"a \\\"b\\\"\",4\n", "!2"},
		{"no header", "mug,4\ncup,5\n", "[no header"},
		{"a column twice", "Name,NAME,unit_price\n", "[line 1: columns 1"},
		{"a workbook", "PK\x03\x04", "[this is a workbook"},
		{"UTF-16 without a mark", "n\x00a\x00m\x00e\x00", "[this is not text"},
	})
}

func TestJSON(t *testing.T) {
	const mug, cup, want = `{"name": "mug", "unit_price": 4.0}`, `{"Name": "cup", "unitPrice": 5}`, `"mug"=4.0 "cup"=5`
	indented := func(object string) string {
		return strings.NewReplacer("{", "{\n  ", ", ", ",\n  ", "}", "\n}").Replace(object)
	}
	check(t, []fileCase{
		{"lines", "\ufeff" + mug + "\r\n\r\n" + cup, want},
		{"an array on one line", "[" + mug + "," + cup + "]", want},
		{"an array, a row to a line", "[\n" + mug + ",\n" + cup + "\n]", want},
		{"an indented array", "[\n" + indented(mug) + ",\n// a note\n" + indented(cup) + ",\n]\n", want},
		{"objects in turn", indented(mug) + indented(cup), want},
		{"a wrapper", `{"name": "export", "data": {"tags": [], "items": [` + mug + "," + cup + `]}, "next": "]"}`, want},
		{"a wrapper, a row to a line", "{\"items\": [\n" + mug + ",\n" + cup + "\n]}\n", want},
		{"a wrapper after blank lines", "\n\n {\"items\": [" + mug + "," + cup + "]}", want},
		{"a row with rows of its own", `{"name": "set", "parts": [` + mug + `], "unit_price": 9}`, `"set"=9`},
		{"slips with one meaning", `{"name": "NaN,}", "unit_price": NaN,}`, `"NaN,}"=null`},
		{"a broken line", mug + "\n{\"name\": \"po\n[1]\n" + cup, `"mug"=4.0 !2 !3 "cup"=5`},
		{"a broken first line", "{\"name\": \n" + mug + "\n" + cup, "!1 " + want},
		{"a broken item", "[\n{\n\"name\": 'x\"\n},\n7,\n" + indented(cup) + "]", `!2 !5 "cup"=5`},
		{"two values for a column", `{"name": "a", "name": "b"}`, "!1"},
		{"a file that was cut off", "[" + indented(mug) + ",\n{\n\"name\"", `"mug"=4.0 [line 5: the value that begins here never ends`},
		{"a second wrapper", "{\n\"a\": [" + mug + "]}\n{\n\"a\": [" + cup + "]}", `"mug"=4.0 [line 3: a second document`},
	})
}

func TestFilesLongerThanTheirHead(t *testing.T) {
	const rows = 9000
	for name, text := range map[string]string{
		"CSV":     "name,unit_price\n" + strings.Repeat("\"a\nb\",1\n", rows),
		"JSONL":   strings.Repeat(`{"name": "a"}`+"\n", rows),
		"wrapper": `{"items": [` + strings.Repeat(`{"name": "a"},`, rows) + `]}`,
	} {
		if got := summary(strings.NewReader(text), wanted); strings.Count(got, "=") != rows || strings.ContainsAny(got, "![") {
			t.Errorf("%s: %d rows, ending %q", name, strings.Count(got, "="), got[max(len(got)-80, 0):])
		}
	}
}

func TestEncoding(t *testing.T) {
	o := wanted
	o.Encoding = "windows-1251"
	if got := summary(strings.NewReader("name,unit_price\n\xd7\xe0\xe9,4\n"), o); got != "Чай=4" {
		t.Errorf("got %q", got)
	}
}

func TestARowHasALimit(t *testing.T) {
	text := "name,unit_price\nmug,4\n" + strings.Repeat("x", 17<<20)
	if got := summary(strings.NewReader(text), wanted); !strings.HasPrefix(got, "mug=4 [line 3: the row is larger") {
		t.Errorf("got %.100q", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"t\nname;unit_price\n\"a\n\"\"\";1\r\"b\n", `{"a":[{"name":1},2]}`, "{\"name\":NaN,}\n{\n", "[{\n},]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := rowfile.Open("", strings.NewReader(text), wanted)
		for line, count := 1, 0; err == nil; count++ {
			var row rowfile.Row
			if row, err = rows.Read(); err != nil {
				break
			}
			if row.Line < line || count > len(text) || (row.Problem == "") != (len(row.Cells) == len(wanted.Columns)) {
				t.Fatalf("row %d, after line %d, is %+v", count, line, row)
			}
			line = row.Line
		}
	})
}
