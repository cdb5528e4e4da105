package clean

import (
	"strconv"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// maxURL keeps absurd input from the parser. Callers set their own, lower limits.
const maxURL = 64 << 10

var (
	errNotHTTP     = unreadable("not an http or https URL")
	errRelativeURL = unreadable("not an absolute URL, and there is no page URL to resolve it against")
	errLongURL     = unreadable("the URL is longer than 64 KB")
)

// A Base resolves the links of one page. The zero Base accepts absolute URLs only.
type Base struct {
	url     string // without its fragment
	pathAt  int
	queryAt int // len(url) if it has no query
}

// NewBase returns the Base for an absolute http or https URL.
func NewBase(pageURL string) (Base, error) {
	url, err := Base{}.Resolve(pageURL)
	if err != nil {
		return Base{}, err
	}
	return splitURL(url), nil
}

// splitURL finds the parts of a URL that Resolve returned.
func splitURL(url string) Base {
	url, _, _ = strings.Cut(url, "#")
	hostAt := strings.IndexByte(url, '/') + 2
	b := Base{url: url, pathAt: hostAt + strings.IndexByte(url[hostAt:], '/'), queryAt: strings.IndexByte(url, '?')}
	if b.queryAt < 0 {
		b.queryAt = len(url)
	}
	return b
}

// Resolve returns ref as an absolute http or https URL, as a browser spells it
// by the WHATWG rules. The query and the fragment stay as the page has them.
func (b Base) Resolve(ref string) (string, error) {
	ref = strings.TrimFunc(ref, func(r rune) bool { return r <= ' ' })
	if url, ok := b.resolvePlain(ref); ok {
		return url, nil
	}
	return b.resolveAny(ref)
}

func (b Base) resolveAny(ref string) (string, error) {
	scheme, _, hasScheme := strings.Cut(ref, ":")
	hasScheme = hasScheme && scheme != "" && !strings.ContainsFunc(scheme, func(r rune) bool { return r > 'z' || !isLetter(byte(r)) })
	switch {
	case hasScheme && !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https"):
		return "", errNotHTTP
	case len(ref) > maxURL:
		return "", errLongURL
	case b.url == "" && !hasScheme:
		return "", errRelativeURL
	}
	url, err := whatwg.ParseRef(b.url, ref)
	if err != nil {
		return "", unreadable("not a valid URL: its host or port is malformed") // the parser's error quotes passwords
	}
	if url.Scheme() != "http" && url.Scheme() != "https" {
		return "", errNotHTTP
	}
	return url.Href(false), nil
}

// resolvePlain joins the common references in which the parser would change nothing.
func (b Base) resolvePlain(ref string) (string, bool) {
	switch {
	case len(ref) > maxURL:
		return "", false
	case strings.HasPrefix(ref, "https://"):
		return ref, plainAuthority(ref[len("https://"):], "443")
	case strings.HasPrefix(ref, "http://"):
		return ref, plainAuthority(ref[len("http://"):], "80")
	case b.url == "":
		return "", false
	case ref == "":
		return b.url, true
	case strings.HasPrefix(ref, "//"):
		return b.resolvePlain(b.url[:strings.IndexByte(b.url, '/')] + ref)
	case ref[0] == '/':
		return b.url[:b.pathAt] + ref, plainPath(ref)
	case ref[0] == '?':
		return b.url[:b.queryAt] + ref, plainPath(ref)
	case ref[0] == '#':
		return b.url + ref, plainPath(ref)
	}
	if end := strings.IndexAny(ref, ":/?#"); end >= 0 && ref[end] == ':' {
		return "", false
	}
	folder := strings.LastIndexByte(b.url[:b.queryAt], '/')
	ref = strings.TrimPrefix(ref, "./")
	for ; strings.HasPrefix(ref, "../"); ref = ref[len("../"):] {
		folder = max(strings.LastIndexByte(b.url[:folder], '/'), b.pathAt)
	}
	url := b.url[:folder+1] + ref
	return url, plainPath(url[folder:])
}

// plainAuthority checks what follows a scheme: a host as the parser would
// write it, any port but the default, and a plain path.
func plainAuthority(s, defaultPort string) bool {
	pathAt := strings.IndexByte(s, '/')
	if pathAt <= 0 {
		return false
	}
	host, port, hasPort := strings.Cut(s[:pathAt], ":")
	if hasPort && (port == defaultPort || !plainNumber(port, 65535)) {
		return false
	}
	return plainHost(host) && plainPath(s[pathAt:])
}

func plainHost(host string) bool {
	for i := range len(host) {
		if c := host[i]; c-'a' >= 26 && !isDigit(c) && c != '.' && c != '-' {
			return false
		}
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	if last != "" && isLetter(last[0]) {
		return !strings.Contains(host, "xn--")
	}
	for part := range strings.SplitSeq(host, ".") {
		if !plainNumber(part, 255) {
			return false
		}
	}
	return strings.Count(host, ".") == 3
}

func plainNumber(s string, limit int) bool {
	if s == "" || !isDigit(s[0]) || s[0] == '0' && len(s) > 1 {
		return false
	}
	n, err := strconv.Atoi(s)
	return err == nil && n <= limit
}

// plainPath reports whether a path, query and fragment have nothing to escape and no dot segments.
func plainPath(s string) bool {
	for i := range len(s) {
		switch c := s[i]; c {
		case '"', '\'', '<', '>', '\\', '^', '`', '{', '|', '}':
			return false
		case '.', '%':
			if i > 0 && s[i-1] == '/' && (c == '.' || strings.HasPrefix(s[i:], "%2")) {
				return false
			}
		case '?', '#':
			if i == len(s)-1 || s[i+1] == '#' {
				return false
			}
		default:
			if c <= ' ' || c >= 0x7f {
				return false
			}
		}
	}
	return true
}
