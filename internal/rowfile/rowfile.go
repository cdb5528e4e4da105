// Package rowfile reads rows from CSV, TSV, JSON and JSONL, as people and
// programs really save them.
//
// It streams: memory does not grow with the file. A line that is not a row is
// returned with its number and its problem, and reading goes on. The file's
// shape is told from its first 64 KB, and a row is at most 16 MB.
package rowfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	headSize = 64 << 10
	maxRow   = 16 << 20

	fence = "```" // around rows that were copied from Markdown
)

// A Row is one row of a file, or a line that should have been one.
type Row struct {
	Line int // where it begins, from 1

	// Cells has a text for each column that was asked for; "" if the row has none.
	// With JSON set, each is a JSON value as it was written.
	Cells []string
	JSON  bool

	Problem string // why the line is not a row; it then has no Cells
	Text    string // the line that has the Problem
}

// A Reader reads one file.
type Reader struct {
	columns *columns
	next    func() (Row, error)
}

// Options says what to read.
type Options struct {
	// Columns names the cells of a Row. Letter case, spaces and punctuation may differ in the file.
	Columns []string

	// Encoding is that of a file without a byte-order mark; "" is UTF-8.
	Encoding string
}

// IsJSON reports whether a file's name says that it is JSON or JSONL.
func IsJSON(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".json" || extension == ".jsonl" || extension == ".ndjson"
}

// Open finds the rows of a file. Its name, and else its content, tells the format.
func Open(name string, source io.Reader, o Options) (*Reader, error) {
	encoding, _ := charset.Lookup(cmp.Or(o.Encoding, "utf-8"))
	if encoding == nil {
		return nil, fmt.Errorf("unknown encoding %q; use a name such as windows-1252", o.Encoding)
	}
	text := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(encoding.NewDecoder())), headSize)
	peeked, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	head := head{string(peeked), err != nil}
	if err := head.checkText(); err != nil {
		return nil, err
	}

	r := &Reader{columns: newColumns(o.Columns)}
	if IsJSON(name) || head.looksLikeJSON() {
		r.next, err = openJSON(name, text, head, r.columns)
	} else {
		r.next, err = openTable(text, head, r.columns)
	}
	return r, err
}

// Read returns the next row, or io.EOF. After any other error the rest of the file cannot be read.
func (r *Reader) Read() (Row, error) { return r.next() }

// Has reports whether the file has had the column with this index so far.
func (r *Reader) Has(column int) bool { return r.columns.seen[column] }

// Others returns the first of the columns, so far, that were not asked for.
func (r *Reader) Others() []string { return r.columns.others }

// A head is the start of a file.
type head struct {
	text  string
	whole bool // the file has no more
}

// lines returns a reader of the head's whole lines.
func (h head) lines() *lines {
	text := h.text
	if !h.whole {
		text = text[:strings.LastIndexAny(text, "\r\n")+1]
	}
	return newLines(strings.NewReader(text))
}

// looksLikeJSON holds for an empty file too, which has no rows rather than no header.
func (h head) looksLikeJSON() bool {
	start := strings.TrimLeft(h.text, "[] \t\r\n")
	return start == "" || start[0] == '{'
}

func (h head) checkText() error {
	switch {
	case strings.HasPrefix(h.text, "PK\x03\x04"):
		return errors.New("this is a workbook or a zip file; save the sheet as CSV, or unpack it")
	case strings.HasPrefix(h.text, "\x1f"):
		return errors.New("this is a gzip file; unpack it, or pipe it in: gunzip -c FILE | crawl import SITE -")
	case strings.Count(h.text[:min(len(h.text), 64)], "\x00") > 2: // a stray one is only dirt in a cell
		return errors.New("this is not text in the expected encoding; save it as UTF-8, or name its `encoding:`, such as utf-16le")
	}
	return nil
}
