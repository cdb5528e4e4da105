package fetch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/internal/proxytest"
)

func hello(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }

func address(scheme string, p *proxytest.Proxy) string {
	return scheme + "://" + proxytest.User + ":${PW}@" + p.Host
}

func TestProxiesTakeTurnsAndKeepAlive(t *testing.T) {
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		server := start(http.HandlerFunc(hello))
		defer server.Close()
		web, socks := proxytest.Start(t, "http", server), proxytest.Start(t, "socks5", server)
		o := Options{Proxies: []string{address("http", web), address("socks5", socks)}}
		c := newClient(t, o, envOf("PW", proxytest.Password))
		if server.TLS != nil {
			trusting(c, server)
		}
		for range 10 {
			if got := bodyOf(t, c, server.URL); got != "hello" {
				t.Fatalf("got %q", got)
			}
		}
		if a, b := web.Connections.Load(), socks.Connections.Load(); a != 1 || b != 1 {
			t.Errorf("%s: %d and %d connections, want one each", server.URL, a, b)
		}

		for _, proxy := range o.Proxies {
			wrong := newClient(t, Options{Proxies: []string{proxy}}, envOf("PW", token))
			if err := mustFail(t, wrong, server.URL, Proxy); strings.Contains(err.Message, token) {
				t.Error(err)
			}
		}
	}
}

func TestAFailedProxyRests(t *testing.T) {
	server := serve(t, hello)
	bad, good := proxytest.Start(t, "http", server), proxytest.Start(t, "http", server)
	c := newClient(t, Options{Proxies: []string{bad.Host, address("http", good)}}, envOf("PW", proxytest.Password))
	for range 6 {
		bodyOf(t, c, server.URL)
	}
	if n := bad.Connections.Load(); n != 1 {
		t.Errorf("tried %d times, want once", n)
	}
	c.proxies.failedAt[c.proxies.list[0]] = time.Now().Add(-2 * proxyRest)
	bodyOf(t, c, server.URL)
	if n := bad.Connections.Load(); n != 2 {
		t.Errorf("tried %d times after its rest, want twice", n)
	}
	good.Stop()
	_ = c.Close()
	mustFail(t, c, server.URL, Proxy) // and does not go direct
}

func TestAProxyThatGivesOnlyGatewayErrorsRests(t *testing.T) {
	broken := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	server := serve(t, hello)
	c := newClient(t, Options{Proxies: []string{broken.URL, server.URL}}, envOf())
	failures := 0
	for i := range 20 {
		if mustFetch(t, c, Request{URL: fmt.Sprint(server.URL, "/", i)}).Status != http.StatusOK {
			failures++
		}
	}
	if failures != maxGatewayErrors {
		t.Errorf("%d requests failed, want %d", failures, maxGatewayErrors)
	}
}

func TestARetryTakesAnotherProxy(t *testing.T) {
	p := newProxies([]string{"a.test:1", "b.test:1"}, envOf())
	page := &url.URL{Path: "/page"}
	first := p.pick(page)
	p.pick(&url.URL{Path: "/other"})
	if p.pick(page) == first {
		t.Error("got the same proxy again")
	}
}

func TestTheKeyOfAScrapingAPIIsMasked(t *testing.T) {
	api := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "over quota: ", r.Header.Get("X-API-Key")) })
	c := newClient(t, Options{Via: &Via{Service: "sparkproxy", BaseURL: api.URL}}, envOf("SPARKPROXY_API_KEY", token), api.URL)
	if got := bodyOf(t, c, api.URL); got != "over quota: ~env.SPARKPROXY_API_KEY~" {
		t.Errorf("got %q", got)
	}
}

func TestTheEnvironmentsProxy(t *testing.T) {
	server := serve(t, hello)
	proxy := proxytest.Start(t, "http", server)
	c := newClient(t, Options{}, envOf("http_proxy", "http://"+proxytest.User+":"+escape(proxytest.Password)+"@"+proxy.Host))
	if bodyOf(t, c, server.URL); proxy.Connections.Load() != 0 {
		t.Error("loopback went through the proxy")
	}
	if chosen := c.proxies.pick(&url.URL{Scheme: "http", Host: "shop.test"}); chosen == nil || chosen.Host != proxy.Host {
		t.Errorf("chose the proxy %v", chosen)
	}
}

func TestVia(t *testing.T) {
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-API-Key") != token:
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(r.FormValue("url"), "/gone"):
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprint(w, r.RequestURI)
		}
	})
	o := Options{Via: &Via{Service: "sparkproxy", BaseURL: api.URL + "/v1", Country: "de"}}
	c := newClient(t, o, envOf("SPARKPROXY_API_KEY", token))
	res := mustFetch(t, c, Request{URL: "https://shop.test/p?a=1&b=2"})
	const want = "/v1?country_code=de&render_js=false&transparent_status_code=true&url=https%3A%2F%2Fshop.test%2Fp%3Fa%3D1%26b%3D2"
	if string(res.Body) != want || res.URL != "https://shop.test/p?a=1&b=2" || !res.Paid {
		t.Errorf("got %s from %s, paid %t", res.Body, res.URL, res.Paid)
	}
	rendered := string(mustFetch(t, c, Request{URL: "https://shop.test/", Render: &Render{WaitFor: "h1"}}).Body)
	if !strings.Contains(rendered, "render_js=true") || !strings.Contains(rendered, "wait_for=h1") {
		t.Errorf("asked for %s", rendered)
	}
	if res := mustFetch(t, c, Request{URL: "https://shop.test/gone"}); res.Status != http.StatusNotFound {
		t.Errorf("got status %d", res.Status)
	}
	mustFail(t, newClient(t, o, envOf("SPARKPROXY_API_KEY", "wrong")), "https://shop.test/", Account)
	api.Close()
	_ = c.Close()
	if mustFail(t, c, "https://shop.test/", Proxy).Paid {
		t.Error("a request that never arrived counts as paid")
	}
}
