package rowfile

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// headerWithin is how many lines may stand above the header.
const headerWithin = 100

// A table reads CSV and its kin.
type table struct {
	records
	header []string
	source []int // for each column asked for, its cell, or -1

	width  int  // how many cells a row may have
	padded bool // rows end in empty cells that the header lacks
	ragged bool // rows leave out their last cells when those are empty
}

func openTable(text io.Reader, h head, c *columns) (func() (Row, error), error) {
	t := &table{}
	headerEnd, err := t.findHeader(h, c)
	if err != nil {
		return nil, err
	}
	if err := t.placeColumns(c); err != nil {
		return nil, fmt.Errorf("line %d: %w", headerEnd, err)
	}
	t.learnWidths(h, headerEnd)
	t.lines, t.maxCells = newLines(text), t.width
	for t.lines.number < headerEnd {
		if _, err := t.lines.next(); err != nil {
			return nil, err
		}
	}
	return t.read, nil
}

// eachRecord visits the sound records of the head, until visit returns false.
func eachRecord(h head, delimiter string, visit func(r *records) bool) {
	r := &records{lines: h.lines(), delimiter: delimiter, maxCells: headSize}
	for {
		problem, err := r.next()
		if err != nil || problem == nil && !visit(r) {
			return
		}
		if problem != nil {
			r.abandon()
		}
	}
}

// findHeader takes the line and the delimiter that give the most of the columns asked for.
func (t *table) findHeader(h head, c *columns) (lastLine int, err error) {
	best := 0
	for _, delimiter := range []string{",", ";", "\t", "|"} {
		eachRecord(h, delimiter, func(r *records) bool {
			// A title may be one column's name, alone on its line.
			found := c.count(r.cells)
			if found > best || found == best && found > 0 && filled(t.header) == 1 && filled(r.cells) > 1 && r.lines.number <= lastLine+3 {
				best, lastLine, t.delimiter, t.header = found, r.lines.number, delimiter, slices.Clone(r.cells)
			}
			return r.lines.number < headerWithin
		})
	}
	if best == 0 {
		first, _, _ := strings.Cut(strings.TrimSpace(h.text), "\n")
		return 0, fmt.Errorf("no header: none of the first %d lines names a column such as %s, parted by commas, semicolons, tabs or bars; the file begins %.80q",
			headerWithin, strings.Join(c.names[:min(len(c.names), 3)], ", "), strings.TrimSpace(first))
	}
	if len(t.header) == 1 {
		t.delimiter = "\n" // none, so that a lone column may hold 1,50
	}
	return lastLine, nil
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

func (t *table) placeColumns(c *columns) error {
	t.source = slices.Repeat([]int{-1}, len(c.names))
	for _, exact := range []bool{true, false} {
		placed := slices.Clone(t.source)
		for i, name := range t.header {
			m := c.note(name)
			if m.column < 0 || m.exact != exact || placed[m.column] >= 0 {
				continue
			}
			if other := t.source[m.column]; other >= 0 {
				return fmt.Errorf("columns %d (%q) and %d (%q) both mean %s; rename or remove one", other+1, t.header[other], i+1, name, c.names[m.column])
			}
			t.source[m.column] = i
		}
	}
	return nil
}

// learnWidths tells a writer's habits from damage. A row with too few or too
// many cells has its values in the wrong columns, unless the rows near it show
// that the writer drops empty cells at the end, or adds them.
func (t *table) learnWidths(h head, headerEnd int) {
	named := len(t.header)
	for strings.TrimSpace(t.header[named-1]) == "" {
		named--
	}
	var rows, short, padded, endEmpty, widest int
	eachRecord(h, t.delimiter, func(r *records) bool {
		if r.lines.number <= headerEnd || filled(r.cells) == 0 || isComment(r.cells) {
			return true
		}
		rows++
		switch n := len(r.cells); {
		case n < named:
			short++
		case n > len(t.header) && filled(r.cells[named:]) == 0:
			padded, widest = padded+1, max(widest, n)
		case r.cells[n-1] == "":
			endEmpty++
		}
		return true
	})
	t.width, t.ragged = len(t.header), short > 1 && short*20 >= rows && endEmpty == 0
	if t.padded = padded*2 > rows; t.padded {
		t.width = widest
	}
	t.header = t.header[:named]
}

func isComment(cells []string) bool {
	return len(cells) == 1 && (strings.HasPrefix(cells[0], "# ") || cells[0] == fence)
}

func (t *table) read() (Row, error) {
	for {
		problem, err := t.next()
		if err != nil {
			return Row{}, err
		}
		if problem == nil {
			if t.isFiller() {
				continue
			}
			problem = t.checkWidth()
		}
		if problem != nil {
			t.abandon()
			return Row{Line: t.firstLine(), Problem: problem.Error(), Text: t.taken[0]}, nil
		}
		row := Row{Line: t.firstLine(), Cells: make([]string, len(t.source))}
		for column, at := range t.source {
			if at >= 0 && at < len(t.cells) {
				row.Cells[column] = unshield(t.cells[at])
			}
		}
		return row, nil
	}
}

// isFiller reports an empty row, a comment, or the header again, as in files joined end to end.
func (t *table) isFiller() bool {
	if len(t.header) > 1 && isComment(t.cells) || !slices.ContainsFunc(t.cells, func(cell string) bool { return strings.Trim(cell, " \t\u00a0\x1a") != "" }) {
		return true
	}
	return len(t.header) > 1 && len(t.cells) >= len(t.header) && slices.Equal(t.cells[1:len(t.header)], t.header[1:]) &&
		strings.Trim(t.cells[0], "\ufeff\"") == t.header[0]
}

func (t *table) checkWidth() error {
	n, named := len(t.cells), len(t.header)
	switch {
	case n > t.width || n > named && t.padded && filled(t.cells[named:]) > 0:
		return fmt.Errorf("the line has %d cells, and the header %d; put quotes around a cell that holds %q", n, named, t.delimiter)
	case n < named && len(t.taken) > 1:
		return errOpenQuote
	case n < named && !t.ragged:
		return fmt.Errorf("the line has only %d of the header's %d cells", n, named)
	}
	return nil
}

// unshield undoes what keeps a spreadsheet from computing with a cell: ="007" and '=1+1.
func unshield(cell string) string {
	switch {
	case len(cell) > 2 && cell[0] == '=' && cell[1] == '"' && strings.IndexByte(cell[2:], '"') == len(cell)-3:
		return cell[2 : len(cell)-1]
	case len(cell) > 1 && cell[0] == '\'' && strings.IndexByte("=+-@", cell[1]) >= 0:
		return cell[1:]
	}
	return cell
}
