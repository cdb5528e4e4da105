package export

import (
	"bufio"
	"context"
	"strings"

	"github.com/gatecrawl/gatecrawl/store"
)

// appendObject appends the row's dataset line with the export's own columns, without a newline.
func (h *sheet) appendObject(dst []byte, v *store.Version, cells []cell) []byte {
	dst = h.table.AppendLine(dst, &v.Row, v.Run, v.Key)
	dst = dst[:len(dst)-len("}\n")]
	for i := h.extras; i < len(cells); i++ { // none of these needs escaping
		dst = append(append(append(dst, `,"`...), h.columns[i].name...), `":`...)
		switch text := cells[i].text; text {
		case "":
			dst = append(dst, "null"...)
		case "true", "false":
			dst = append(dst, text...)
		default:
			dst = append(append(append(dst, '"'), text...), '"')
		}
	}
	return append(dst, '}')
}

func writeJSONL(ctx context.Context, w *bufio.Writer, sheets []*sheet) error {
	return sheets[0].each(ctx, func(v *store.Version, cells []cell) error {
		_, err := w.Write(append(sheets[0].appendObject(w.AvailableBuffer(), v, cells), '\n'))
		return err
	})
}

func writeJSON(ctx context.Context, w *bufio.Writer, sheets []*sheet) error {
	_ = w.WriteByte('[')
	separator := "\n"
	err := sheets[0].each(ctx, func(v *store.Version, cells []cell) error {
		_, err := w.Write(sheets[0].appendObject(append(w.AvailableBuffer(), separator...), v, cells))
		separator = ",\n"
		return err
	})
	_, _ = w.WriteString("\n]\n")
	return err
}

func writeCSV(ctx context.Context, w *bufio.Writer, sheets []*sheet) error {
	h := sheets[0]
	line := []byte("\ufeff") // without it, Excel assumes the system's code page
	end := func() error {
		_, err := w.Write(append(line[:len(line)-len(",")], "\r\n"...))
		line = line[:0]
		return err
	}
	for _, c := range h.columns {
		line = append(appendCSVText(line, c.name), ',')
	}
	if err := end(); err != nil {
		return err
	}
	return h.each(ctx, func(_ *store.Version, cells []cell) error {
		for i, v := range cells {
			if c := &h.columns[i]; c.isText(v) {
				line = append(appendCSVText(line, c.flat(v)), ',')
			} else {
				line = append(append(line, v.text...), ',')
			}
		}
		return end()
	})
}

// appendCSVText keeps a spreadsheet from running text as a formula. Unlike
// encoding/csv it also quotes semicolons and tabs, at which some would start a new cell.
func appendCSVText(dst []byte, text string) []byte {
	if start := strings.TrimLeft(text, " \t\r\n"); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 {
		text = "'" + text
	}
	if !strings.ContainsAny(text, ",;\"\t\r\n") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
