package fetch

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// maxEchoes bounds the searches of each reply. Tokens that share a parameter's
// name share one search, however many they are, and always have it.
const maxEchoes = 64

// echoes is the ways in which a site may repeat a secret, as it does in a link
// to the next page. They are narrow, so that ordinary text is never altered.
type echoes struct {
	list []*echo
}

// An echo is one search of a reply.
type echo struct {
	lead  string   // what is searched for; all of the texts begin with it
	after []string // one of these must come before it; nil for anything
	whole bool     // the text must not run on into a longer word

	replacements map[string]string // by text
	lengths      []int             // of the texts, longest first
}

func (es *echoes) add(like echo, text, replacement string) {
	i := slices.IndexFunc(es.list, func(e *echo) bool { return e.lead == like.lead && slices.Equal(e.after, like.after) })
	if i < 0 {
		if like.lead == text && len(es.list) >= maxEchoes {
			return
		}
		like.replacements = map[string]string{}
		i, es.list = len(es.list), append(es.list, &like)
	}
	e := es.list[i]
	if _, known := e.replacements[text]; !known {
		e.replacements[text] = replacement
	}
	if !slices.Contains(e.lengths, len(text)) {
		e.lengths = append(e.lengths, len(text))
		slices.SortFunc(e.lengths, func(a, b int) int { return b - a })
	}
}

// parameter looks for s as the value of a query parameter, also in a URL that
// is itself a parameter. With no name, it looks for s as a part of a path.
func (es *echoes) parameter(name string, s secret, placeholder string) {
	for _, spelling := range s.spellings() {
		if name == "" {
			es.add(echo{lead: spelling, after: []string{"/", "%2F"}, whole: true}, spelling, placeholder)
			continue
		}
		for _, lead := range []string{name + "=", name + "%3D", name + `\u003d`} {
			starts := []string{"?", "&", ";", "%3F", "%26", `\u0026`}
			es.add(echo{lead: lead, after: starts, whole: true}, lead+spelling, lead+placeholder)
		}
	}
}

// anywhere looks for s in any place, if nothing else could be mistaken for it.
func (es *echoes) anywhere(s secret, placeholder string) {
	unlikeAWord := strings.ContainsFunc(s.value, unicode.IsLetter) && strings.ContainsAny(s.value, "0123456789-_+=!")
	if (len(s.value) < 12 || !unlikeAWord || strings.Contains(s.value, " ")) && !isGibberish(s.value) {
		return
	}
	for _, spelling := range s.spellings() {
		es.add(echo{lead: spelling}, spelling, placeholder)
	}
}

func (s secret) spellings() []string {
	if s.value == "" {
		return nil
	}
	return []string{
		s.value, s.forQuery(), s.forPath(), url.QueryEscape(s.value), url.QueryEscape(s.forQuery()),
		strings.ReplaceAll(s.value, "/", `\/`),
	}
}

func (e *echo) mask(text []byte) []byte {
	var masked []byte
	done, from, lead := 0, 0, []byte(e.lead)
	for {
		i := bytes.Index(text[from:], lead)
		if i < 0 {
			break
		}
		at := from + i
		from = at + 1
		if length, replacement := e.match(text[:at], text[at:]); length > 0 {
			masked = append(append(masked, text[done:at]...), replacement...)
			done, from = at+length, at+length
		}
	}
	if done == 0 {
		return text
	}
	return append(masked, text[done:]...)
}

func (e *echo) match(before, rest []byte) (length int, replacement string) {
	if e.after != nil && !slices.ContainsFunc(e.after, func(s string) bool { return bytes.HasSuffix(before, []byte(s)) }) {
		return 0, ""
	}
	for _, n := range e.lengths {
		if n > len(rest) || e.whole && n < len(rest) && isWordByte(rest[n]) {
			continue
		}
		if replacement, ok := e.replacements[string(rest[:n])]; ok {
			return n, replacement
		}
	}
	return 0, ""
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}
