package rowfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// A document reads JSON whose rows need not keep to lines: an array of objects,
// or objects one after another. It finds their ends by brackets alone, so that
// one invalid object costs only itself.
type document struct {
	text    *bufio.Reader
	objects *objects
	line    int

	inArray  bool
	wrappers int // objects around the array, whose start has been skipped

	value []byte
}

func (d *document) read() (Row, error) {
	for {
		c, err := d.text.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && d.inArray:
			return Row{}, fmt.Errorf("line %d: the file ends before its array does, so it was cut off", d.line)
		case err != nil:
			return Row{}, err
		case c == '\n':
			d.line++
		case c <= ' ', c == ',':
		case c == '[' && !d.inArray:
			d.inArray = true
		case c == ']' && d.inArray:
			if d.inArray = false; d.wrappers > 0 {
				return Row{}, d.finishWrapper()
			}
		case c == '/', c == '#', c == fence[0]:
			d.skipComment()
		default:
			line := d.line
			_ = d.text.UnreadByte() // cannot fail after ReadByte
			if err := d.scan(0); err != nil {
				return Row{}, err
			}
			return d.objects.row(string(bytes.TrimSpace(d.value)), line), nil
		}
	}
}

// skipComment leaves any error to the next read.
func (d *document) skipComment() {
	for _, err := d.text.ReadSlice('\n'); errors.Is(err, bufio.ErrBufferFull); {
		_, err = d.text.ReadSlice('\n')
	}
	d.line++
}

// scan reads one value, or the rest of one that is already depth brackets deep.
func (d *document) scan(depth int) error {
	d.value = d.value[:0]
	began := d.line
	for inString, escaped := false, false; len(d.value) < maxRow; {
		c, err := d.text.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && depth > 0:
			return fmt.Errorf("line %d: the value that begins here never ends; a bracket is missing, or the file was cut off", began)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case depth == 0 && len(d.value) > 0 && (c == '\n' || !inString && (c == ',' || c == ']')):
			return d.text.UnreadByte()
		}
		d.value = append(d.value, c)
		switch {
		case c == '\n': // no string holds one, so this undoes a stray quote
			d.line, inString, escaped = d.line+1, false, false
		case escaped:
			escaped = false
		case inString:
			inString, escaped = c != '"', c == '\\'
		case c == '"':
			inString = true
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			if depth--; depth <= 0 {
				return nil
			}
		}
	}
	return tooLong(began)
}

// finishWrapper reads past the objects around the rows, and makes sure that no more rows follow unread.
func (d *document) finishWrapper() error {
	if err := d.scan(d.wrappers); err != nil {
		return err
	}
	d.wrappers = 0
	for {
		c, err := d.text.ReadByte()
		if err != nil {
			return err
		}
		if c == '\n' {
			d.line++
		} else if c > ' ' {
			return fmt.Errorf("line %d: a second document follows the one whose rows were read; import each as a file of its own", d.line)
		}
	}
}
