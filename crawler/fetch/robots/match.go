package robots

import (
	"cmp"
	"encoding/hex"
	"strings"
)

type rule struct {
	parts    []string // the text between wildcards
	anchored bool     // it ends in $
	length   int
	allow    bool
}

func newRule(pattern string, allow bool) rule {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	r := rule{parts: strings.Split(pattern, "*"), anchored: anchored, allow: allow}
	for i, part := range r.parts {
		r.parts[i] = strings.Clone(normalize(part)) // so that the file's text can be freed
		r.length += len(r.parts[i]) + 1
	}
	if anchored {
		r.length++
	}
	return r
}

// byPrecedence puts the longest rule first and, of two as long, the one that allows.
func byPrecedence(a, b rule) int {
	switch {
	case a.length != b.length || a.allow == b.allow:
		return cmp.Compare(b.length, a.length)
	case a.allow:
		return -1
	}
	return 1
}

// Allowed reports whether the crawler may request an absolute URL.
func (r *Rules) Allowed(url string) bool {
	if len(r.rules) == 0 {
		return true
	}
	path := normalize(pathAndQuery(url))
	if path == "/robots.txt" {
		return true
	}
	for i := range r.rules {
		if r.rules[i].matches(path) {
			return r.rules[i].allow
		}
	}
	return true
}

// matches takes each part at its first place, which never needs to be undone.
func (r *rule) matches(path string) bool {
	rest, ok := strings.CutPrefix(path, r.parts[0])
	if !ok {
		return false
	}
	for i := 1; i < len(r.parts); i++ {
		if r.anchored && i == len(r.parts)-1 {
			return strings.HasSuffix(rest, r.parts[i])
		}
		if _, rest, ok = strings.Cut(rest, r.parts[i]); !ok {
			return false
		}
	}
	return !r.anchored || rest == ""
}

func pathAndQuery(url string) string {
	url, _, _ = strings.Cut(url, "#")
	_, url, _ = strings.Cut(url, "//")
	start := strings.IndexAny(url, "/?")
	switch {
	case start < 0:
		return "/"
	case url[start] == '?':
		return "/" + url[start:]
	}
	return url[start:]
}

// normalize gives equivalent paths one spelling. Delimiters stay as they are
// written, plain or escaped, because that changes their meaning. Unreserved
// characters are plain, and all others are escaped, a literal * and $ included.
func normalize(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r > '~' || !unreserved(byte(r)) && !delimiter(byte(r)) }) {
		return s
	}
	const digits = "0123456789ABCDEF"
	out := make([]byte, 0, len(s)+16)
	for i := 0; i < len(s); i++ {
		c, escaped := s[i], false
		if c == '%' && i+2 < len(s) {
			if decoded, err := hex.DecodeString(s[i+1 : i+3]); err == nil {
				c, escaped = decoded[0], true
				i += 2
			}
		}
		if unreserved(c) || delimiter(c) && !escaped {
			out = append(out, c)
		} else {
			out = append(out, '%', digits[c>>4], digits[c&15])
		}
	}
	return string(out)
}

func unreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '_' || c == '~'
}

func delimiter(c byte) bool {
	return strings.IndexByte("/?&=:@+,;", c) >= 0
}
