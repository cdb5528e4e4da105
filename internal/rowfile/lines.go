package rowfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// lines reads lines that end in LF, CRLF or CR, and can take some back.
type lines struct {
	scanner  *bufio.Scanner
	returned []string // to be read again, last first
	number   int      // of the line last read
	afterCR  bool
	searched int // how much of the scanner's data has no line end
}

func newLines(text io.Reader) *lines {
	l := &lines{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(make([]byte, headSize), maxRow)
	l.scanner.Split(l.split)
	return l
}

func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if l.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	for end := max(start, l.searched); end < len(data); end += searchStep {
		step := data[end:min(end+searchStep, len(data))]
		at := bytes.IndexByte(step, '\n')
		if at >= 0 {
			step = step[:at]
		}
		if cr := bytes.IndexByte(step, '\r'); cr >= 0 {
			at = cr
		}
		if at >= 0 {
			l.afterCR, l.searched = data[end+at] == '\r', 0
			return end + at + 1, data[start : end+at], nil
		}
	}
	if atEOF && len(data) > start {
		return len(data), data[start:], nil
	}
	l.searched = len(data)
	return 0, nil, nil
}

// searchStep keeps the search for one line ending from running through a file that uses the other.
const searchStep = 512

func (l *lines) next() (string, error) {
	if n := len(l.returned); n > 0 {
		line := l.returned[n-1]
		l.returned, l.number = l.returned[:n-1], l.number+1
		return line, nil
	}
	if l.scanner.Scan() {
		l.number++
		return l.scanner.Text(), nil
	}
	switch err := l.scanner.Err(); {
	case err == nil:
		return "", io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return "", tooLong(l.number + 1)
	default:
		return "", err
	}
}

// giveBack undoes the reading of the latest lines.
func (l *lines) giveBack(latest []string) {
	for i := len(latest) - 1; i >= 0; i-- {
		l.returned = append(l.returned, latest[i])
	}
	l.number -= len(latest)
}

func tooLong(line int) error {
	return fmt.Errorf("line %d: the row is larger than 16 MB, or never ends", line)
}
