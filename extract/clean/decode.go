package clean

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

const byteOrderMark = "\ufeff"

// Decode returns a page as UTF-8 without a byte-order mark. A page that is
// valid UTF-8 is returned uncopied, whatever it declares. Any other is read in
// the encoding of its byte-order mark, else in the given one (the site's
// override, or ""), else in the one that contentType or the page declares.
//
// Nothing is guessed: bytes that no declaration explains become U+FFFD, and
// [Text] refuses the values that hold one. The only error is an unknown
// encoding, so Decode(nil, "", name) checks a name.
func Decode(body []byte, contentType, encoding string) ([]byte, error) {
	name := encodingName(encoding)
	if encoding != "" && name == "" {
		return nil, fmt.Errorf("unknown encoding %q; use a name such as windows-1252 or shift_jis", encoding)
	}
	// ISO-2022-JP and UTF-16 can pass for UTF-8, but for their escapes and zeros.
	valid := utf8.Valid(body)
	if valid && bytes.IndexByte(body, '\x1b') < 0 && bytes.IndexByte(body[:min(len(body), 2)], 0) < 0 {
		return bytes.TrimPrefix(body, []byte(byteOrderMark)), nil
	}
	if name == "" {
		name = declaredEncoding(body, contentType)
	}
	if valid && name != "iso-2022-jp" && !strings.HasPrefix(name, "utf-16") {
		name = "utf-8"
	}
	chosen, _, _ := charset.DetermineEncoding(body, "text/html; charset="+name)
	text, err := chosen.NewDecoder().Bytes(body)
	if err != nil {
		return nil, fmt.Errorf("decoding as %s: %w", name, err)
	}
	return bytes.TrimPrefix(text, []byte(byteOrderMark)), nil
}

// declaredEncoding picks among the declarations of a page that is not UTF-8.
// The header wins, unless it is one of the two that servers add by default.
func declaredEncoding(body []byte, contentType string) string {
	header := encodingName(parameter(contentType, "charset"))
	if header != "" && header != "utf-8" && header != "windows-1252" {
		return header
	}
	if inPage := encodingInPage(body); inPage != "" {
		return inPage
	}
	if header != "" {
		return header
	}
	return "utf-8"
}

// encodingInPage finds the first declaration that can be true of bytes that
// are not UTF-8, yet readable as ASCII. The charset package looks only at the
// first 1,024 bytes, and real heads are longer.
func encodingInPage(body []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for {
		var label string
		switch tokens.Next() {
		case html.ErrorToken:
			return ""
		case html.CommentToken:
			if raw := tokens.Raw(); bytes.HasPrefix(raw, []byte("<?xml")) {
				label = parameter(string(raw), "encoding")
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			if tag := tokens.Token(); tag.DataAtom == atom.Meta {
				label = attribute(tag.Attr, "charset")
				if label == "" && strings.EqualFold(attribute(tag.Attr, "http-equiv"), "content-type") {
					label = parameter(attribute(tag.Attr, "content"), "charset")
				}
			}
		}
		if name := encodingName(label); name != "" && !strings.HasPrefix(name, "utf-") {
			return name
		}
	}
}

// encodingName returns the standard name for a label, or "".
func encodingName(label string) string {
	if label == "" {
		return ""
	}
	if _, name := charset.Lookup(label); name != "replacement" {
		return name
	}
	return ""
}

// parameter returns the value after name=. Declarations are too often
// malformed for mime.ParseMediaType.
func parameter(s, name string) string {
	_, value, _ := strings.Cut(strings.ToLower(s), name)
	value = strings.TrimLeft(value, ` ="'`)
	if end := strings.IndexAny(value, ` ;,"'`); end >= 0 {
		return value[:end]
	}
	return value
}

func attribute(attributes []html.Attribute, key string) string {
	for _, a := range attributes {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
