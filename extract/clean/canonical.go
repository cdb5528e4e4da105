package clean

import (
	"slices"
	"strconv"
	"strings"
)

// CanonicalURL returns the identity of an absolute URL: one string for all its
// spellings. Host case, a default port, the fragment, dot segments, needless
// escapes, tracking parameters, session ids and the order of differently named parameters
// make no difference. The path's case, a trailing slash and an escaped slash do.
//
// It is for comparing only. Request a URL as [Base.Resolve] gave it.
func CanonicalURL(absolute string) (string, error) {
	b, err := NewBase(absolute)
	if err != nil {
		return "", err
	}
	path, _, hasSession := strings.Cut(b.url[b.pathAt:b.queryAt], ";jsessionid=")
	if b.queryAt == len(b.url) && strings.IndexByte(path, '%') < 0 && !hasSession {
		return b.url, nil
	}
	out := append(make([]byte, 0, 256), b.url[:b.pathAt]...)
	out = appendCanonicalPath(out, path)
	out = appendCanonicalQuery(out, strings.TrimPrefix(b.url[b.queryAt:], "?"))
	if string(out) == b.url {
		return b.url, nil
	}
	return string(out), nil
}

func appendCanonicalPath(out []byte, path string) []byte {
	for path != "" {
		c, size := unescapeByte(path)
		path = path[size:]
		if size == 1 && c != '%' || isUnreserved(c) || strings.IndexByte("!$'()*,:@[]|", c) >= 0 {
			out = append(out, c)
		} else {
			out = appendEscaped(out, c)
		}
	}
	return out
}

func appendCanonicalQuery(out []byte, query string) []byte {
	type parameter struct{ name, value string }
	parameters := make([]parameter, 0, 12)
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if name = canonicalQueryPart(name); pair != "" && !isTracking(name) {
			parameters = append(parameters, parameter{name, canonicalQueryPart(value)})
		}
	}
	// Stable, since sort=price&sort=name is not sort=name&sort=price.
	slices.SortStableFunc(parameters, func(a, b parameter) int { return strings.Compare(a.name, b.name) })
	separator := byte('?')
	for _, p := range parameters {
		out = append(append(out, separator), p.name...)
		out = append(append(out, '='), p.value...)
		separator = '&'
	}
	return out
}

// canonicalQueryPart escapes all but the unreserved characters, and writes a space as +.
func canonicalQueryPart(s string) string {
	plain := 0
	for plain < len(s) && (isUnreserved(s[plain]) || s[plain] == '+') {
		plain++
	}
	if plain == len(s) {
		return s
	}
	out := make([]byte, 0, 128)
	for s != "" {
		c, size := unescapeByte(s)
		s = s[size:]
		switch {
		case c == ' ' || c == '+' && size == 1:
			out = append(out, '+')
		case isUnreserved(c):
			out = append(out, c)
		default:
			out = appendEscaped(out, c)
		}
	}
	return string(out)
}

// unescapeByte returns the first byte that s stands for, and its length in s.
func unescapeByte(s string) (c byte, size int) {
	if s[0] == '%' && len(s) >= 3 {
		if n, err := strconv.ParseUint(s[1:3], 16, 8); err == nil {
			return byte(n), 3
		}
	}
	return s[0], 1
}

func appendEscaped(out []byte, c byte) []byte {
	const hex = "0123456789ABCDEF"
	return append(out, '%', hex[c>>4], hex[c&15])
}

func isUnreserved(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '-' || c == '.' || c == '_' || c == '~'
}

// isTracking lists only parameters that never choose content. "ref", "source" and "sid" sometimes do.
func isTracking(name string) bool {
	switch name = strings.ToLower(name); name {
	case "gclid", "gclsrc", "gbraid", "wbraid", "dclid", "gad_source", "gad_campaignid", "srsltid", "_ga", "_gl",
		"fbclid", "igshid", "msclkid", "yclid", "ysclid", "twclid", "ttclid", "li_fat_id", "mc_cid", "mc_eid",
		"_hsenc", "_hsmi", "mkt_tok", "_openstat", "pk_campaign", "pk_kwd", "mtm_campaign", "mtm_source", "mtm_medium",
		"phpsessid", "jsessionid", "oscsid", "zenid":
		return true
	}
	return strings.HasPrefix(name, "utm_")
}
