package export

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/store"
)

// A workbook is an Excel file being written. No cell is ever given a formula.
type workbook struct {
	*excelize.File
	styles map[string]int // by number format
	rows   int            // the most that a sheet takes below its header
}

func writeExcel(ctx context.Context, w *bufio.Writer, sheets []*sheet) error {
	return writeWorkbook(ctx, w, sheets, excelize.TotalRows-1)
}

func writeWorkbook(ctx context.Context, w io.Writer, sheets []*sheet, rows int) (err error) {
	book := &workbook{excelize.NewFile(), map[string]int{}, rows}
	defer func() { err = errors.Join(err, book.Close()) }()
	for i, h := range sheets {
		if len([]rune(h.Name)) > excelize.MaxSheetNameLength {
			h.Name = fmt.Sprintf("%.*s~%d", excelize.MaxSheetNameLength-4, h.Name, i+1)
		}
		if i == 0 {
			err = book.SetSheetName(book.GetSheetName(0), h.Name)
		} else {
			_, err = book.NewSheet(h.Name)
		}
		if err != nil {
			return err
		}
	}
	for _, h := range sheets {
		if err := book.writeSheet(ctx, h); err != nil {
			return err
		}
	}
	// Left to itself, excelize builds the whole archive in memory.
	book.SetZipWriter(func(io.Writer) excelize.ZipWriter {
		archive := zip.NewWriter(w)
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.DefaultCompression) })
		return archive
	})
	return book.Write(io.Discard)
}

func (b *workbook) writeSheet(ctx context.Context, h *sheet) error {
	stream, err := b.NewStreamWriter(h.Name)
	if err != nil {
		return err
	}
	bold, err := b.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	values := make([]any, len(h.columns))
	for i, c := range h.columns {
		values[i] = excelize.Cell{StyleID: bold, Value: c.name}
	}
	err = errors.Join(err,
		stream.SetColWidth(1, len(values), 20), // a date in a narrower column shows as ####
		stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		stream.SetRow("A1", values))
	if err != nil {
		return err
	}
	err = h.each(ctx, func(v *store.Version, cells []cell) (err error) {
		if h.Rows > b.rows {
			return fmt.Errorf("%s has more than the %d rows that an Excel sheet holds; export fewer with --since, or to .csv or .parquet", h.Kind, b.rows)
		}
		for i, c := range cells {
			if values[i], err = b.value(&h.columns[i], c); err != nil {
				return fmt.Errorf("%s of the row %.80q: %w", h.columns[i].name, v.Key, err)
			}
		}
		return stream.SetRow("A"+strconv.Itoa(h.Rows+1), values)
	})
	if err != nil {
		return err
	}
	return stream.Flush()
}

// value gives a cell its real type where Excel holds it exactly, and else makes it text.
func (b *workbook) value(c *column, v cell) (any, error) {
	switch {
	case v.null():
		return nil, nil
	case c.isText(v):
	case c.typ == extract.Bool:
		return v.text == "true", nil
	case c.typ == extract.Date, c.typ == extract.DateTime:
		if at, _ := c.time(v.text); at.Year() > 1900 && c.typ == extract.Date {
			return b.styled(at, "yyyy-mm-dd")
		} else if at.Year() > 1900 {
			return b.styled(at.UTC(), "yyyy-mm-dd hh:mm:ss")
		}
	case survivesFloat(v.text):
		number, _ := strconv.ParseFloat(v.text, 64)
		_, fraction := splitDecimal(v.text)
		return b.styled(number, strings.TrimSuffix("0."+strings.Repeat("0", min(len(fraction), floatDigits)), "."))
	}
	text := c.flat(v)
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return nil, fmt.Errorf("an Excel cell holds at most %d characters; export to another format", excelize.TotalCellChars)
	}
	return b.styled(text, "@") // so it stays text when someone edits it
}

func (b *workbook) styled(value any, numberFormat string) (_ excelize.Cell, err error) {
	style, ok := b.styles[numberFormat]
	if !ok {
		format := numberFormat
		style, err = b.NewStyle(&excelize.Style{CustomNumFmt: &format})
		b.styles[format] = style
	}
	return excelize.Cell{StyleID: style, Value: value}, err
}
