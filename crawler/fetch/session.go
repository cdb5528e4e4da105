package fetch

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
)

const shortestSessionID = 16

// dropSessionIDs takes out of a reply's links and redirect the session ids that
// the site has also set as cookies. Servers add them for clients that may keep
// no cookies, and they would make each page a new one in every run.
func dropSessionIDs(res *Response, cookies []*http.Cookie) {
	for _, c := range cookies {
		if len(c.Value) < shortestSessionID || !isSessionName(c.Name) {
			continue
		}
		res.Body = withoutParameter(res.Body, c.Name, c.Value)
		for i, location := range res.Header["Location"] {
			res.Header["Location"][i] = string(withoutParameter([]byte(location), c.Name, c.Value))
		}
	}
}

// isSessionName leaves out "sid" and "session", which may well choose content.
func isSessionName(name string) bool {
	name = label(name)
	return strings.HasSuffix(name, "sessid") || strings.HasSuffix(name, "sessionid") || name == "oscsid" || name == "zenid"
}

// withoutParameter removes name=value wherever it is a parameter of a URL's
// path or query. The name's case does not count.
func withoutParameter(text []byte, name, value string) []byte {
	var kept []byte
	rest, needle := text, []byte("="+value)
	for {
		before, after, found := bytes.Cut(rest, needle)
		if !found {
			break
		}
		lead, at := "", len(before)-len(name)
		if at > 0 && strings.EqualFold(string(before[at:]), name) && (len(after) == 0 || !isWordByte(after[0])) {
			lead = firstOf(bytes.HasSuffix, before[:at], "&amp;", "&", `\u0026`, ";", "?")
		}
		switch next := firstOf(bytes.HasPrefix, after, "&amp;", "&", `\u0026`); {
		case lead == "":
			kept = append(append(kept, before...), needle...)
		case lead == "?" && next != "":
			kept, after = append(kept, before[:at]...), after[len(next):]
		default:
			kept = append(kept, before[:at-len(lead)]...)
		}
		rest = after
	}
	if len(rest) == len(text) {
		return text
	}
	return append(kept, rest...)
}

// firstOf returns the first of the marks that text has, or "".
func firstOf(has func(text, mark []byte) bool, text []byte, marks ...string) string {
	if i := slices.IndexFunc(marks, func(mark string) bool { return has(text, []byte(mark)) }); i >= 0 {
		return marks[i]
	}
	return ""
}
