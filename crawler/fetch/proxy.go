package fetch

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/http/httpproxy"
)

const (
	// proxyRest is how long a proxy that failed is passed over.
	proxyRest = time.Minute

	// A 502, 503 or 504 may be the site's or the proxy's. This many in a row rest the proxy.
	maxGatewayErrors = 3
)

// parseProxy reads a proxy's address. A variable in its user or password may
// hold any character. env may be nil if text has no variables.
func parseProxy(text string, env Env) (*url.URL, bool) {
	parts := splitURL(env.ExpandHost(text))
	parts.scheme = cmp.Or(parts.scheme, "http://")
	parts.user = replaceVariables(parts.user, func(name string) string { return escape(env.value(name)) })
	u, err := url.Parse(parts.String())
	if err != nil || u.Hostname() == "" || strings.Trim(parts.path, "/")+parts.query+parts.fragment != "" {
		return nil, false
	}
	return u, slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme)
}

// proxies hands out a site's proxies in turn or, if it names none, the environment's.
type proxies struct {
	list        []*url.URL
	environment func(*url.URL) (*url.URL, error) // nil if it names none

	mu            sync.Mutex
	turn          int
	failedAt      map[*url.URL]time.Time
	gatewayErrors map[*url.URL]int
	recent        [4096]passage // by the hash of the target; a newer one may take its place
}

// A passage is the proxy by which a URL was last requested.
type passage struct {
	target uint64
	proxy  *url.URL
}

func newProxies(addresses []string, env Env) *proxies {
	p := &proxies{failedAt: map[*url.URL]time.Time{}, gatewayErrors: map[*url.URL]int{}}
	for _, address := range addresses {
		u, _ := parseProxy(address, env) // Options.Check has seen it
		p.list = append(p.list, u)
	}
	either := func(name string) string { return cmp.Or(env.value(name), env.value(strings.ToLower(name))) }
	config := httpproxy.Config{HTTPProxy: either("HTTP_PROXY"), HTTPSProxy: either("HTTPS_PROXY"), NoProxy: either("NO_PROXY")}
	if config.HTTPProxy != "" || config.HTTPSProxy != "" {
		p.environment = config.ProxyFunc()
	}
	return p
}

// pick returns the proxy for a request, or nil for none.
func (p *proxies) pick(target *url.URL) *url.URL {
	if len(p.list) == 0 {
		if p.environment == nil {
			return nil
		}
		proxy, _ := p.environment(target) // fails only under CGI, which is not configured
		return proxy
	}
	hash := xxh3.HashString(target.String())
	p.mu.Lock()
	defer p.mu.Unlock()
	last := &p.recent[hash%uint64(len(p.recent))]
	proxy := p.next()
	if *last == (passage{hash, proxy}) { // a retry must not fail the same way
		proxy = p.next()
	}
	*last = passage{hash, proxy}
	return proxy
}

// next returns the proxy whose turn it is. When all are resting it takes the
// one that has rested longest: a request never goes direct instead.
func (p *proxies) next() *url.URL {
	for range p.list {
		proxy := p.list[p.turn]
		p.turn = (p.turn + 1) % len(p.list)
		if time.Since(p.failedAt[proxy]) > proxyRest {
			return proxy
		}
	}
	return slices.MinFunc(p.list, func(a, b *url.URL) int { return p.failedAt[a].Compare(p.failedAt[b]) })
}

// report records what came of a request through a proxy.
func (p *proxies) report(proxy *url.URL, res *Response, err *Error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case err != nil && err.Temporary():
		p.failedAt[proxy] = time.Now()
	case err == nil && res.Status >= http.StatusBadGateway && res.Status <= http.StatusGatewayTimeout:
		if p.gatewayErrors[proxy]++; p.gatewayErrors[proxy] >= maxGatewayErrors {
			p.failedAt[proxy] = time.Now()
		}
	default:
		delete(p.failedAt, proxy)
		delete(p.gatewayErrors, proxy)
	}
}
