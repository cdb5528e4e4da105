package clean

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Markup takes the tags and entities out of a JSON string or a file's cell,
// once: "&amp;lt;" gives "&lt;". It spaces blocks as [NodeText] does. What only
// looks like markup stays: "a < b", "List<String>", "?x=1&copy=2".
func Markup(s string) string {
	if !mayHoldTag(s) {
		return unescape(s)
	}
	var out strings.Builder
	out.Grow(len(s))
	silenced := 0 // open elements whose content is not text
	tokens := html.NewTokenizer(strings.NewReader(s))
	tokens.AllowCDATA(true)
	for start := 0; ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			if silenced == 0 {
				out.WriteString(unescape(s[start:])) // an unfinished tag, as in "a<b"
			}
			return out.String()
		}
		raw := s[start : start+len(tokens.Raw())]
		start += len(raw)
		tag, isMarkup := classify(tokens, kind, raw, s[start:min(start+maxLookAhead, len(s))])
		switch {
		case kind == html.TextToken && strings.HasPrefix(raw, "<![CDATA[") && silenced == 0:
			out.WriteString(Markup(strings.TrimSuffix(strings.ReplaceAll(raw, "<![CDATA[", ""), "]]>"))) // as feeds wrap their HTML
		case !isMarkup && silenced == 0:
			out.WriteString(unescape(raw))
		case isSilent(tag) && kind == html.StartTagToken:
			silenced++
		case isSilent(tag) && kind == html.EndTagToken:
			silenced = max(silenced-1, 0)
		case isBlock(tag) && silenced == 0:
			out.WriteByte(' ')
		case tag == atom.Noscript:
			tokens.NextIsNotRawText()
		}
	}
}

func mayHoldTag(s string) bool {
	open := strings.IndexByte(s, '<')
	return open >= 0 && strings.IndexByte(s[open:], '>') >= 0
}

// classify tells markup from text in angle brackets, and names its element.
func classify(tokens *html.Tokenizer, kind html.TokenType, raw, rest string) (tag atom.Atom, isMarkup bool) {
	switch kind {
	case html.TextToken:
		return 0, false
	case html.CommentToken, html.DoctypeToken:
		return 0, strings.HasPrefix(raw, "<!") || strings.HasPrefix(raw, "<?")
	}
	name, hasAttributes := tokens.TagName()
	tag = atom.Lookup(name)
	switch {
	case kind != html.StartTagToken:
		return tag, true
	case hasAttributes && strings.Contains(raw, "="):
		return tag, !strings.ContainsAny(string(name), "@/?")
	case hasAttributes: // <video muted>, but not the middle of "a<b and c>d"
		key, _, _ := tokens.TagAttr()
		return tag, isElement(tag) && (atom.Lookup(key) != 0 || strings.HasPrefix(string(key), "data-"))
	}
	return tag, isElement(tag) || isCustomElement(string(name)) || strings.Contains(rest, "</"+raw[1:])
}

// maxLookAhead bounds the search for the end tag of an unknown element.
const maxLookAhead = 1000

// isCustomElement matches names such as my-price, and Word's o:p.
func isCustomElement(name string) bool {
	return strings.ContainsAny(name, "-:") && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-:") == ""
}

// unescape decodes character references by the rule for attribute values,
// which spares "&copy=2" and "&notes".
func unescape(s string) string {
	var out strings.Builder
	written := 0
	for at := 0; ; {
		next := strings.IndexByte(s[at:], '&')
		if next < 0 {
			break
		}
		start := at + next
		at = start + 1
		for at < len(s) && (isLetter(s[at]) || isDigit(s[at]) || s[at] == '#') {
			at++
		}
		if at-start < 3 || at < len(s) && s[at] == '=' {
			continue
		}
		if at < len(s) && s[at] == ';' {
			at++
		}
		decoded := html.UnescapeString(s[start:at])
		if _, first := utf8.DecodeRuneInString(decoded); first < len(decoded) && decoded[len(decoded)-1] < utf8.RuneSelf {
			continue // no reference, or one that is only the start of the word
		}
		out.WriteString(s[written:start])
		out.WriteString(decoded)
		written = at
	}
	if written == 0 {
		return s
	}
	out.WriteString(s[written:])
	return out.String()
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// isSilent reports whether an element's content is never shown as text.
func isSilent(tag atom.Atom) bool {
	return tag == atom.Script || tag == atom.Style || tag == atom.Template || tag == atom.Iframe
}

// isBlock reports whether an element parts the words on either side of it.
func isBlock(tag atom.Atom) bool {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Br, atom.Caption, atom.Center,
		atom.Dd, atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption,
		atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Head,
		atom.Header, atom.Hgroup, atom.Hr, atom.Html, atom.Legend, atom.Li, atom.Main, atom.Menu, atom.Nav, atom.Ol,
		atom.Optgroup, atom.Option, atom.P, atom.Pre, atom.Section, atom.Select, atom.Summary, atom.Table,
		atom.Tbody, atom.Td, atom.Textarea, atom.Tfoot, atom.Th, atom.Thead, atom.Title, atom.Tr, atom.Ul:
		return true
	}
	return false
}

// isElement reports whether an atom names an HTML element: atoms name attributes too.
func isElement(tag atom.Atom) bool {
	switch tag {
	case atom.A, atom.Abbr, atom.Acronym, atom.Area, atom.Audio, atom.B, atom.Bdi, atom.Bdo, atom.Big, atom.Blink,
		atom.Button, atom.Canvas, atom.Cite, atom.Code, atom.Col, atom.Colgroup, atom.Data, atom.Del, atom.Dfn,
		atom.Em, atom.Embed, atom.Font, atom.I, atom.Img, atom.Input, atom.Ins, atom.Kbd, atom.Label, atom.Link,
		atom.Mark, atom.Marquee, atom.Math, atom.Meta, atom.Nobr, atom.Noscript, atom.Object, atom.Picture, atom.Q,
		atom.Rp, atom.Rt, atom.Ruby, atom.S, atom.Samp, atom.Small, atom.Source, atom.Span, atom.Strike, atom.Strong,
		atom.Sub, atom.Sup, atom.Svg, atom.Time, atom.Tt, atom.U, atom.Var, atom.Video, atom.Wbr:
		return true
	}
	return isBlock(tag) || isSilent(tag)
}
