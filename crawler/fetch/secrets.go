package fetch

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// placeholderPattern matches what Conceal writes. Placeholders are made of
// characters that no URL parser changes, though a script may escape the tildes.
var placeholderPattern = regexp.MustCompile(`(?:~|%7[Ee])((?:env|hidden)\.[\w.]+)(?:~|%7[Ee])`)

// secrets is what Conceal has taken out of a site's requests. The environment
// is read only then, so that nothing a page writes can name another variable.
type secrets struct {
	env Env

	mu      sync.RWMutex
	own     map[origin]*vault
	numbers map[string]map[string]int // by name and value
	echoes  echoes
}

// A vault holds what one of the site's own origins may be sent.
type vault struct {
	authorization string            // from user:password@ in a start URL
	secrets       map[string]secret // by placeholder
}

type secret struct {
	value   string
	inQuery string // as the user spelt it in a query, or ""
}

// adopt makes o one of the site's own origins. Its caller holds the lock.
func (s *secrets) adopt(o origin) []*vault {
	var vaults []*vault
	for _, heir := range o.heirs() {
		if s.own[heir] == nil {
			s.own[heir] = &vault{secrets: map[string]secret{}}
		}
		vaults = append(vaults, s.own[heir])
	}
	return vaults
}

func (s *secrets) isOwn(u *url.URL) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.own[originOf(u)] != nil
}

func (s *secrets) anyOwn(match func(origin) bool) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for o := range s.own {
		if match(o) {
			return true
		}
	}
	return false
}

// fill replaces the placeholders that belong to u's origin, and leaves all others.
func (s *secrets) fill(u *url.URL, text string, spell func(secret) string) string {
	if !strings.Contains(text, "env.") && !strings.Contains(text, "hidden.") {
		return text
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	v := s.own[originOf(u)]
	if v == nil {
		return text
	}
	return placeholderPattern.ReplaceAllStringFunc(text, func(match string) string {
		if found, ok := v.secrets["~"+placeholderPattern.FindStringSubmatch(match)[1]+"~"]; ok {
			return spell(found)
		}
		return match
	})
}

// fillURL returns u as it is sent, and the Authorization header that stands for its user.
func (s *secrets) fillURL(u *url.URL) (filled *url.URL, authorization string) {
	filled = new(*u)
	filled.User = nil
	filled.RawQuery = s.fill(u, u.RawQuery, secret.forQuery)
	filled.RawPath = s.fill(u, u.EscapedPath(), secret.forPath)
	filled.Path = unescape(url.PathUnescape, filled.RawPath)
	if u.User != nil {
		if header := s.fill(u, u.User.Username(), secret.plain); strings.HasPrefix(header, "Basic ") {
			return filled, header
		}
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if v := s.own[originOf(u)]; v != nil {
		authorization = v.authorization
	}
	return filled, authorization
}

func (s *secrets) fillBody(u *url.URL, body, contentType string) string {
	switch {
	case isJSON(body):
		return s.fill(u, body, secret.forJSON)
	case strings.Contains(contentType, "urlencoded"):
		return s.fill(u, body, secret.forQuery)
	}
	return s.fill(u, body, secret.plain)
}

// mask replaces the secrets that text echoes by their placeholders. It returns
// text itself if there are none.
func (s *secrets) mask(text []byte) []byte {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, e := range s.echoes.list {
		text = e.mask(text)
	}
	return text
}

func (s *secrets) maskString(text string) string { return string(s.mask([]byte(text))) }

func (s secret) plain() string { return s.value }

func (s secret) forQuery() string {
	return cmp.Or(strings.ReplaceAll(s.inQuery, " ", "%20"), escape(s.value))
}

func (s secret) forPath() string { return (&url.URL{Path: s.value}).EscapedPath() }

func (s secret) forJSON() string {
	quoted, _ := json.Marshal(s.value) // a string always can be
	return string(quoted[1 : len(quoted)-1])
}

// escape makes s safe in any part of a URL.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
