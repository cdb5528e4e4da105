package extract

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/gatecrawl/gatecrawl/extract/dom"
)

const maxXMLDepth = 512

// isXML reports whether the page is XML other than XHTML. HTML's parser would
// misread it: a link has no content there, and CDATA is a comment.
func isXML(page []byte, mediaType string) bool {
	declared := strings.HasSuffix(mediaType, "xml") && mediaType != "application/xhtml+xml"
	if !declared && !bytes.HasPrefix(page, []byte("<?xml")) && !bytes.HasPrefix(page, []byte("<rss")) {
		return false
	}
	decoder := lenientXML(page)
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return false
		}
		if root, ok := token.(xml.StartElement); ok {
			name := strings.ToLower(root.Name.Local)
			return name != "html" && (declared || atom.Lookup([]byte(name)) == 0)
		}
	}
}

// lenientXML reads past bare ampersands, HTML's entities and control characters.
// The page is decoded already, whatever it still declares.
func lenientXML(page []byte) *xml.Decoder {
	decoder := xml.NewDecoder(spaceControls{bytes.NewReader(page)})
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder
}

// spaceControls reads the control characters that XML forbids as spaces.
type spaceControls struct{ from io.Reader }

func (s spaceControls) Read(p []byte) (int, error) {
	n, err := s.from.Read(p)
	for i, c := range p[:n] {
		if c < ' ' && c != '\n' && c != '\t' {
			p[i] = ' '
		}
	}
	return n, err
}

// parseXML builds the same kind of tree as HTML has. Names are in lower case, as
// CSS wants them, and Namespace keeps each as it was written, for XPath.
func parseXML(page []byte) (*html.Node, error) {
	root := &html.Node{Type: html.DocumentNode}
	decoder, parent, depth := lenientXML(page), root, 0
	var text []byte
	for {
		token, err := decoder.RawToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil, errors.New("the XML is cut off")
		case err != nil:
			return nil, fmt.Errorf("the page is not well-formed: %w", err)
		}
		if more, ok := token.(xml.CharData); ok {
			text = append(text, more...)
			continue
		}
		if len(text) > 0 {
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: string(text)})
			text = text[:0]
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > maxXMLDepth {
				return nil, dom.ErrTooDeep
			}
			n := xmlElement(token)
			parent.AppendChild(n)
			parent = n
		case xml.EndElement:
			// An end tag also closes what was left open inside it, such as a br.
			for n, d := parent, depth; n != root; n, d = n.Parent, d-1 {
				if n.Namespace == xmlName(token.Name) {
					parent, depth = n.Parent, d-1
					break
				}
			}
			if parent == root {
				return root, nil
			}
		}
	}
}

func xmlElement(start xml.StartElement) *html.Node {
	name := xmlName(start.Name)
	n := &html.Node{Type: html.ElementNode, Data: strings.ToLower(name), Namespace: name}
	n.DataAtom = atom.Lookup([]byte(n.Data))
	for _, a := range start.Attr {
		name := xmlName(a.Name)
		n.Attr = append(n.Attr, html.Attribute{Namespace: name, Key: strings.ToLower(name), Val: a.Value})
	}
	return n
}

func xmlName(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// An xmlNavigator shows XPath the names as they were written.
type xmlNavigator struct{ *htmlquery.NodeNavigator }

func (x xmlNavigator) name() (prefix, local string) {
	name := x.Current().Namespace
	if x.NodeType() == xpath.AttributeNode {
		for _, a := range x.Current().Attr {
			if a.Key == x.NodeNavigator.LocalName() {
				name = a.Namespace
			}
		}
	}
	if prefix, local, ok := strings.Cut(name, ":"); ok {
		return prefix, local
	}
	return "", name
}

func (x xmlNavigator) Prefix() string {
	prefix, _ := x.name()
	return prefix
}

func (x xmlNavigator) LocalName() string {
	_, local := x.name()
	return local
}

func (x xmlNavigator) Copy() xpath.NodeNavigator {
	inner := *x.NodeNavigator
	return xmlNavigator{&inner}
}

func (x xmlNavigator) MoveTo(other xpath.NodeNavigator) bool {
	to, ok := other.(xmlNavigator)
	return ok && x.NodeNavigator.MoveTo(to.NodeNavigator)
}
