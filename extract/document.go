package extract

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/dom"
	"github.com/gatecrawl/gatecrawl/extract/prune"
	"github.com/gatecrawl/gatecrawl/extract/structured"
)

// A Document is a reply to read: HTML, XML or JSON.
type Document struct {
	URL         string // after redirects
	ContentType string
	Body        []byte
	FetchedAt   time.Time

	// Carried is the row whose detail rule led here, by column name.
	Carried map[string]Value

	// FullParse parses the parts of the page that no rule can reach too.
	FullParse bool
}

// parsed is a Document's content: a tree, or else JSON.
type parsed struct {
	root   *html.Node
	json   string
	xml    bool
	pruned bool
}

// parse tells what the document is by its bytes before its type, which servers
// often have wrong.
func (r *Rules) parse(d *Document, plan *prune.Plan) (parsed, error) {
	mediaType, _, _ := strings.Cut(strings.ToLower(d.ContentType), ";")
	mediaType = strings.TrimSpace(mediaType)
	if what := binaryType(d.Body, mediaType); what != "" {
		return parsed{}, fmt.Errorf("the reply is %s, not a page", what)
	}
	page, err := clean.Decode(d.Body, d.ContentType, r.encoding)
	if err != nil {
		return parsed{}, err
	}
	content := bytes.TrimLeft(page, " \t\r\n")
	if !bytes.HasPrefix(content, []byte("<")) {
		if text, err := jsonReply(content, strings.HasSuffix(mediaType, "json")); text != "" || err != nil {
			return parsed{json: text}, err
		}
	}
	if isXML(content, mediaType) {
		root, err := parseXML(content)
		return parsed{root: root, xml: true}, err
	}
	if plan != nil && !d.FullParse {
		if root := parsePruned(page, plan); root != nil {
			return parsed{root: root, pruned: true}, nil
		}
	}
	root, err := dom.Parse(page)
	return parsed{root: root}, err
}

// binaryType returns the media type of a body that is not text, or "".
func binaryType(body []byte, declared string) string {
	if start := bytes.TrimLeft(body, " \t\r\n"); len(start) == 0 || start[0] == '<' && !strings.HasPrefix(declared, "image/") {
		return ""
	}
	sniffed := http.DetectContentType(body)
	media := strings.HasPrefix(declared, "image/") || strings.HasPrefix(declared, "audio/") ||
		strings.HasPrefix(declared, "video/") || strings.HasPrefix(declared, "font/")
	switch {
	case media && !strings.HasPrefix(sniffed, "text/html"):
		return declared
	case strings.HasPrefix(sniffed, "text/"):
		return ""
	case sniffed == "application/pdf":
		return sniffed
	case bytes.IndexByte(body[:min(len(body), 512)], 0) < 0 || len(body) > 1 && body[0] == '<' || bytes.HasPrefix(body, []byte("\x00<")):
		return "" // text with a stray control character, or in UTF-16
	case sniffed == "application/octet-stream":
		return "binary data"
	}
	return sniffed
}

// jsonReply returns the content if it is JSON. Content that is not is an error
// if the server said that it was, or if it looks like JSON that was cut off.
func jsonReply(content []byte, declared bool) (string, error) {
	// Some APIs start with this, so that a script tag cannot load them.
	if rest, ok := bytes.CutPrefix(content, []byte(")]}'")); ok {
		content = bytes.TrimLeft(rest, ", \r\n")
	}
	if len(content) == 0 || !declared && content[0] != '{' && content[0] != '[' {
		return "", nil
	}
	text := string(content)
	switch {
	case structured.TooDeep(text):
		return "", fmt.Errorf("the JSON nests more than %d levels", structured.MaxNesting)
	case gjson.Valid(text):
		return text, nil
	case declared || strings.HasPrefix(text, `{"`) || strings.HasPrefix(text, `[{`):
		return "", errors.New("the reply is not valid JSON; it may have been cut off")
	}
	return "", nil
}

var prunedPages = sync.Pool{New: func() any { return new([]byte) }}

// parsePruned returns nil if the page has to be parsed whole.
func parsePruned(page []byte, plan *prune.Plan) *html.Node {
	buffer := prunedPages.Get().(*[]byte)
	defer prunedPages.Put(buffer)
	pruned, ok := plan.Apply((*buffer)[:0], page)
	if !ok {
		return nil
	}
	*buffer = pruned
	root, err := dom.Parse(pruned)
	if err != nil {
		return nil
	}
	return root
}
