package sites

import (
	"errors"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// An address is a host, normalised, and a port.
type address struct{ host, port string }

const (
	webPorts = ""  // 80 and 443, which count as one so that a site may move to https
	anyPort  = "*" // a hosts entry that names no port
)

// A scope is the set of addresses that a crawl may visit.
type scope struct {
	hosts   map[address]bool
	domains map[address]bool // with all their subdomains
}

func newScope() scope { return scope{hosts: map[address]bool{}, domains: map[address]bool{}} }

// InScope reports whether links and redirects may lead to an absolute URL.
func (p *Plan) InScope(url string) bool {
	a, ok := addressOf(url)
	if !ok {
		return false
	}
	if p.scope.hosts[a] || p.scope.hosts[address{a.host, anyPort}] {
		return true
	}
	for more := len(p.scope.domains) > 0; more; _, a.host, more = strings.Cut(a.host, ".") {
		if p.scope.domains[a] || p.scope.domains[address{a.host, anyPort}] {
			return true
		}
	}
	return false
}

// addressOf does not allocate for a URL whose host is in lower-case ASCII.
func addressOf(url string) (address, bool) {
	scheme, rest, _ := strings.Cut(url, "://")
	if !strings.EqualFold(scheme, "https") && !strings.EqualFold(scheme, "http") {
		return address{}, false
	}
	start, end := 0, 0
	for ; end < len(rest) && rest[end] != '/' && rest[end] != '?' && rest[end] != '#'; end++ {
		switch rest[end] {
		case '@':
			start = end + 1
		case '\\': // browsers and Go disagree about which host this names
			return address{}, false
		}
	}
	return splitAddress(rest[start:end])
}

func splitAddress(hostPort string) (address, bool) {
	a := address{host: hostPort}
	if colon := strings.LastIndexByte(hostPort, ':'); colon >= 0 && !strings.HasSuffix(hostPort, "]") {
		a = address{hostPort[:colon], strings.TrimLeft(hostPort[colon+1:], "0")}
		if _, err := strconv.ParseUint(a.port, 10, 16); err != nil && colon < len(hostPort)-1 {
			return address{}, false
		}
		if a.port == "80" || a.port == "443" {
			a.port = webPorts
		}
	}
	if strings.HasPrefix(a.host, "[") {
		ip, err := netip.ParseAddr(strings.Trim(a.host, "[]"))
		a.host = ip.String()
		return a, err == nil
	}
	if strings.ContainsFunc(a.host, func(r rune) bool { return r >= 0x80 }) {
		ascii, err := idna.Lookup.ToASCII(a.host)
		if err != nil {
			return address{}, false
		}
		a.host = ascii
	}
	a.host = strings.TrimSuffix(strings.ToLower(a.host), ".")
	return a, a.host != ""
}

// addWithTwin adds an address with and without www.
func (s scope) addWithTwin(a address) {
	s.hosts[a] = true
	if bare, ok := strings.CutPrefix(a.host, "www."); ok {
		s.hosts[address{bare, a.port}] = true
	} else {
		s.hosts[address{"www." + a.host, a.port}] = true
	}
}

var plainHost = regexp.MustCompile(`^([a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f.]*:[0-9a-f:.]+)$`)

// addEntry adds an entry of hosts. A URL with no path is taken for its host.
func (s scope) addEntry(entry string) error {
	entry = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(entry), "https://"), "http://")
	entry, subdomains := strings.CutPrefix(strings.TrimSuffix(entry, "/"), "*.")
	if strings.Contains(entry, "/") {
		return errors.New("a host has no path; to keep to part of a site, give its links a url_pattern")
	}
	a, ok := splitAddress(entry)
	if !ok || !plainHost.MatchString(a.host) {
		return errors.New(`write each host as a list item of its own, like shop.example, shop.example:8080 or "*.shop.example"`)
	}
	if !strings.Contains(entry, ":") || strings.HasSuffix(entry, "]") {
		a.port = anyPort
	}
	if !subdomains {
		s.hosts[a] = true
		return nil
	}
	if suffix, icann := publicsuffix.PublicSuffix(a.host); icann && suffix == a.host {
		return errors.New("that is every site under ." + a.host + "; name the site's own domain")
	}
	s.domains[a] = true
	return nil
}
