package rowfile

import (
	"errors"
	"io"
	"strings"
)

// records splits delimited text. It is not encoding/csv because that cannot go
// back: after an unclosed quote, it loses the rows up to the next one.
type records struct {
	lines     *lines
	delimiter string
	maxCells  int // bounds how far a record may run over lines

	cells []string
	taken []string // the lines of the current record
	size  int
}

var (
	errOpenQuote  = errors.New("a quote is never closed")
	errStrayQuote = errors.New(`a quoted cell has a quote inside it; write that one as ""`)
)

// next reads a record into cells, which the next call overwrites. A problem is
// with this record alone.
func (r *records) next() (problem, err error) {
	line, err := r.lines.next()
	if err != nil {
		return nil, err
	}
	r.cells, r.taken, r.size = r.cells[:0], append(r.taken[:0], line), len(line)
	for more := true; more; {
		var cell string
		if quoted, ok := strings.CutPrefix(strings.TrimLeft(line, " "), `"`); ok {
			var rest string
			cell, rest, problem, err = r.quoted(quoted)
			switch {
			case err != nil:
				return nil, err
			case problem == nil:
				line, more = strings.CutPrefix(rest, r.delimiter)
				r.cells = append(r.cells, cell)
				continue
			case !r.opensWithQuotation(line, problem):
				return problem, nil
			}
		}
		cell, line, more = strings.Cut(line, r.delimiter)
		r.cells = append(r.cells, cell)
	}
	return nil, nil
}

// opensWithQuotation reports an unquoted cell such as `"Blue" mug`.
func (r *records) opensWithQuotation(line string, problem error) bool {
	cell, _, _ := strings.Cut(line, r.delimiter)
	return errors.Is(problem, errStrayQuote) && len(r.taken) == 1 && strings.Count(cell, `"`) == 2 && !strings.Contains(cell, `\"`)
}

// quoted reads on from after an opening quote, over lines if need be. The rest
// starts with the delimiter, or is empty.
func (r *records) quoted(line string) (cell, rest string, problem, err error) {
	var earlier strings.Builder
	for {
		part, after, closed := strings.Cut(line, `"`)
		if closed && !strings.HasPrefix(after, `"`) {
			if rest = strings.TrimLeft(after, " "); rest != "" && !strings.HasPrefix(rest, r.delimiter) {
				if len(r.taken) > 1 {
					return "", "", errOpenQuote, nil
				}
				return "", "", errStrayQuote, nil
			}
			if earlier.Len() > 0 {
				part = earlier.String() + part
			}
			return part, rest, nil, nil
		}
		earlier.WriteString(part)
		if closed {
			earlier.WriteByte('"')
			line = after[1:]
			continue
		}
		if r.size > maxRow || len(r.cells) > r.maxCells {
			return "", "", errOpenQuote, nil
		}
		if line, err = r.lines.next(); errors.Is(err, io.EOF) {
			return "", "", errOpenQuote, nil
		} else if err != nil {
			return "", "", nil, err
		}
		earlier.WriteByte('\n')
		r.taken, r.size = append(r.taken, line), r.size+len(line)+lineOverhead
	}
}

// lineOverhead counts a line's own cost, so that empty ones are bounded too.
const lineOverhead = 16

// firstLine returns the number of the line on which the current record began.
func (r *records) firstLine() int { return r.lines.number - len(r.taken) + 1 }

// abandon gives up the current record's first line. The others may be rows of their own.
func (r *records) abandon() {
	r.lines.giveBack(r.taken[1:])
	r.taken = r.taken[:1]
}
