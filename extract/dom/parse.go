// Package dom parses HTML within limits and matches CSS selectors against it.
//
// The tree is x/net/html's and the matching is cascadia's. This package adds
// what a crawler needs around them: a hostile page fails with a named error,
// a bad selector is explained when it is compiled, and any number of selectors
// cost one walk of the tree. Matching cannot be cancelled, so selectors are
// limited in length.
package dom

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The reasons why a page has no tree.
var (
	ErrTooDeep = errors.New("the page nests more than 512 elements")
	ErrTooSlow = errors.New("the page's markup is too tangled to parse in time")
)

const (
	// A parse earns timePerByte for what it has read, some twenty times what
	// ordinary markup needs, and may be baseTime behind. That bounds its memory
	// too: a few bytes can have the parser reopen hundreds of elements.
	baseTime    = 300 * time.Millisecond
	timePerByte = 500 * time.Nanosecond

	// The clock is read once a chunk, and one chunk is charged at most
	// maxChunkTime. Tangled markup makes chunk after chunk slow, while a busy
	// machine stalls one in hundreds, however long, and so fails no page.
	chunkSize    = 256
	maxChunkTime = 3 * time.Millisecond
)

// Parse builds the tree of a UTF-8 page, as a browser without scripts would:
// noscript holds elements, and template holds nothing. A page that starts with
// table rows or cells, as replies to "load more" do, gets a table around them.
// The tree shares no memory with the page.
func Parse(page []byte) (*html.Node, error) {
	var source io.Reader = &timedReader{rest: page, left: baseTime, last: time.Now()}
	if startsInsideTable(page) {
		source = io.MultiReader(strings.NewReader("<table>"), source)
	}
	root, err := html.ParseWithOptions(source, html.ParseOptionEnableScripting(false))
	switch {
	case err == nil:
		emptyTemplates(root)
		return root, nil
	case errors.Is(err, ErrTooSlow):
		return nil, err
	case strings.Contains(err.Error(), "open stack of elements"): // the parser has no type for it
		return nil, ErrTooDeep
	}
	return nil, fmt.Errorf("parsing the page: %w", err)
}

// A timedReader hands out a page in chunks, until its time is used up.
type timedReader struct {
	rest []byte
	left time.Duration
	last time.Time
}

func (r *timedReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	spent := time.Since(r.last)
	r.last = r.last.Add(spent)
	if r.left -= min(spent, maxChunkTime); r.left < 0 {
		return 0, ErrTooSlow
	}
	n := copy(p, r.rest[:min(len(r.rest), chunkSize)])
	r.rest = r.rest[n:]
	r.left = min(r.left+time.Duration(n)*timePerByte, baseTime)
	return n, nil
}

const spaces = " \t\r\n\f"

// startsInsideTable reports whether the first thing in page, after spaces and
// comments, is a tag that the parser would drop outside a table.
func startsInsideTable(page []byte) bool {
	page = bytes.TrimLeft(page, spaces)
	for bytes.HasPrefix(page, []byte("<!--")) {
		_, page, _ = bytes.Cut(page, []byte("-->"))
		page = bytes.TrimLeft(page, spaces)
	}
	end := bytes.IndexAny(page[:min(len(page), len("<tbody>"))], spaces+"/>")
	if end < 0 {
		return false
	}
	switch strings.ToLower(string(page[:end])) {
	case "<tr", "<td", "<th", "<tbody", "<thead", "<tfoot":
		return true
	}
	return false
}

func emptyTemplates(n *html.Node) {
	if n.DataAtom == atom.Template {
		n.FirstChild, n.LastChild = nil, nil
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		emptyTemplates(child)
	}
}
