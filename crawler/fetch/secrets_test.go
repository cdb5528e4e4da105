package fetch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const token = "k7Qp2mX9vL4wZ8"

// mirror answers with what it was sent, in capitals, so that it is not masked as an echo.
func mirror(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	user, password, _ := r.BasicAuth()
	fmt.Fprint(w, strings.ToUpper(strings.Join([]string{r.RequestURI, user, password, r.Header.Get("X-Token"), r.Header.Get("Cookie"), string(body)}, "|")))
}

// dialTo makes every host name lead to one of the test's own servers, by port.
func dialTo(c *Client, servers map[string]*httptest.Server) {
	c.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(address)
		return new(net.Dialer).DialContext(ctx, network, servers[port].Listener.Addr().String())
	}
}

func TestSecretsStayWithTheirOrigin(t *testing.T) {
	plain, secure := serve(t, mirror), httptest.NewTLSServer(http.HandlerFunc(mirror))
	defer secure.Close()
	for _, tc := range []struct {
		name, start, target string
		sent                bool
	}{
		{"the same origin", "https://example.com", "https://EXAMPLE.com:443", true},
		{"with www", "http://example.com", "http://www.example.com", true},
		{"without www", "http://www.example.com", "http://example.com", true},
		{"an upgrade to https", "http://www.example.com", "https://example.com", true},
		{"a downgrade to http", "https://example.com", "http://example.com", false},
		{"a subdomain", "http://example.com", "http://img.example.com", false},
		{"another port", "http://example.com", "http://example.com:8080", false},
		{"a longer name", "http://example.com", "http://example.com.test", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			o := Options{Headers: map[string]string{"X-Token": "${T}"}, Cookies: map[string]string{"c": "${T}"}, Login: &Login{Basic: &Basic{"ann", "${T}"}}}
			c := trusting(newClient(t, o, envOf("T", token), tc.start), secure)
			dialTo(c, map[string]*httptest.Server{"80": plain, "8080": plain, "443": secure})
			r := c.Conceal(Request{URL: tc.start + "/?t=${T}", Body: "t=${T}"})
			r.URL = tc.target + strings.TrimPrefix(r.URL, tc.start)
			got := string(mustFetch(t, c, r).Body)
			if count := strings.Count(got, strings.ToUpper(token)); tc.sent && count != 5 || !tc.sent && count != 0 {
				t.Errorf("the server got %s", got)
			}
		})
	}
}

func TestConceal(t *testing.T) {
	server := serve(t, mirror)
	host := strings.TrimPrefix(server.URL, "http://")
	env := envOf("KEY", `a&b "c"/d`+"\n", "SHOP", server.URL, "HOST", host)
	for _, tc := range []struct {
		name         string
		written      Request
		stored, sent string
	}{
		{"ordinary parameters", Request{URL: "http://H/?key=price&token=BTC&page_token=abc12345"}, "http://H/?key=price&token=BTC&page_token=abc12345", "/?key=price&token=BTC&page_token=abc12345|||||"},
		{"a key in the query", Request{URL: "http://H/?p=1&api_key=a%2Fb+c"}, "http://H/?p=1&api_key=~hidden.apikey.1~", "/?p=1&api_key=a%2Fb+c|||||"},
		{"a token in the query", Request{URL: "http://H/?token=abcdef"}, "http://H/?token=~hidden.token.bef57ec7f53a~", "/?token=abcdef|||||"},
		{"a password", Request{URL: "http://ann:p%40s@H/"}, "http://H/", "/|ann|p@s|||"},
		{"a variable as password", Request{URL: "http://ann:${KEY}@H/"}, "http://H/", `/|ann|a&b "c"/d|||`},
		{"a variable in path and query", Request{URL: "http://H/${KEY}?k=${KEY}"}, "http://H/~env.KEY~?k=~env.KEY~", "/a&b%20%22c%22/d?k=a%26b%20%22c%22%2Fd|||||"},
		{"a variable as origin", Request{URL: "${SHOP}/list"}, "http://H/list", "/list|||||"},
		{"a variable as host", Request{URL: "http://${HOST}/list"}, "http://H/list", "/list|||||"},
		{"a header", Request{URL: "http://H/", Headers: map[string]string{"X-Token": "abcdef"}}, "http://H/~hidden.xtoken.bef57ec7f53a~", "/|||abcdef||"},
		{"a form", Request{URL: "http://H/", Body: "q=${KEY}&password=x"}, "http://H/q=~env.KEY~&password=~hidden.password.1~", "/|||||q=a%26b%20%22c%22%2Fd&password=x"},
		{"JSON", Request{URL: "http://H/", Body: `{"q":"${KEY}","apiKey": "x\"y"}`}, `http://H/{"q":"~env.KEY~","apiKey": "~hidden.apikey.1~"}`, `/|||||{"q":"a\u0026b \"c\"/d","apiKey": "x\"y"}`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c := newClient(t, Options{}, env)
			tc.written.URL = strings.Replace(tc.written.URL, "H/", host+"/", 1)
			r := c.Conceal(c.Conceal(tc.written))
			if got := strings.Replace(r.URL, host, "H", 1) + r.Body + r.Headers["X-Token"]; got != tc.stored {
				t.Errorf("stored %s, want %s", got, tc.stored)
			}
			if got := string(mustFetch(t, c, r).Body); got != strings.ToUpper(tc.sent) {
				t.Errorf("sent %s, want %s", got, tc.sent)
			}
		})
	}
}

func TestTwoAccountsOfOneOriginStayApart(t *testing.T) {
	server := serve(t, mirror)
	c := newClient(t, Options{}, nil)
	start := func(user string) Request {
		return c.Conceal(Request{URL: strings.Replace(server.URL, "//", "//"+user+":pw@", 1) + "/?apikey=" + user})
	}
	for user, r := range map[string]Request{"ANN": start("ann"), "BOB": start("bob")} {
		if got := string(mustFetch(t, c, r).Body); got != "/?APIKEY="+user+"|"+user+"|PW|||" {
			t.Errorf("%s sent %s", r.URL, got)
		}
	}
}

func TestEchoes(t *testing.T) {
	c := newClient(t, Options{Headers: map[string]string{"X-Token": "${HEADER}"}},
		envOf("HEADER", token, "KIND", "iphone15pro-cases", "FEED", "f00dca5e1"),
		"https://ann:pw@shop.test/${KIND}/${FEED}/?api_key=demo&q=${KIND}&token=0xabc123def4567", "https://bob:hunter2pw@other.test/")
	for _, tc := range []struct{ name, page, want string }{
		{"a link", `href="?page=2&amp;api_key=demo"`, `href="?page=2&amp;api_key=~hidden.apikey.1~"`},
		{"a link in JSON", `"\/?p=2\u0026api_key=demo"`, `"\/?p=2\u0026api_key=~hidden.apikey.1~"`},
		{"a link within a link", `?next=%2F%3Fapi_key%3Ddemo%26p`, `?next=%2F%3Fapi_key%3D~hidden.apikey.1~%26p`},
		{"a password in a link", `"https://ann:pw@shop.test/"`, `"https://shop.test/"`},
		{"a password as it was sent", "Basic Ym9iOmh1bnRlcjJwdw==", "Basic ~hidden.basic~"},
		{"a random part of the path", `/f00dca5e1/2`, `/~env.FEED~/2`},
		{"a long random credential, anywhere", "Hello " + token + "!", "Hello ~env.HEADER~!"},
		{"a weak key as a word", "a demo model, api_key=demo", ""},
		{"a longer value", "?api_key=demolition&my_api_key=demo", ""},
		{"a variable that holds ordinary data", "/iphone15pro-cases/?q=iphone15pro-cases", ""},
		{"a token that may be an id, as text", "<td>0xabc123def4567</td>", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if tc.want == "" {
				tc.want = tc.page
			}
			if got := c.secrets.maskString(tc.page); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

func TestEveryCredentialIsMasked(t *testing.T) {
	env := envOf("PW", "correct-horse-battery", "SHORT", "k3y9x7qz")
	for secret, o := range map[string]Options{
		"correct-horse-battery":                {Login: &Login{URL: "https://shop.test/login", Fields: map[string]string{"user": "ann", "password": "${PW}"}}},
		"YW5uOmNvcnJlY3QtaG9yc2UtYmF0dGVyeQ==": {Login: &Login{Basic: &Basic{User: "ann", Password: "${PW}"}}},
		"written-in-the-file":                  {Headers: map[string]string{"Authorization": "Bearer written-in-the-file"}},
		"k3y9x7qz":                             {Headers: map[string]string{"X-Api-Key": "${SHORT}"}},
	} {
		got := newClient(t, o, env, "https://shop.test/").secrets.maskString("ann sent " + secret)
		if !strings.HasPrefix(got, "ann sent ~") || strings.Contains(got, secret) {
			t.Errorf("got %s", got)
		}
	}
}

func TestAnEchoedTokenIsHiddenAndStillWorks(t *testing.T) {
	var want string
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Get("access_token") != want:
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/":
			http.Redirect(w, r, "/list?"+r.URL.RawQuery, http.StatusFound)
		default:
			fmt.Fprint(w, "/next?", r.URL.Query().Encode())
		}
	})
	rapid.Check(t, func(rt *rapid.T) {
		want = "zq" + rapid.StringMatching(`[a-zA-Z0-9+/=&% é._~-]{1,24}`).Draw(rt, "token")
		written := rapid.SampledFrom([]string{"${TOKEN}", url.QueryEscape(want)}).Draw(rt, "written")
		c := newClient(t, Options{}, envOf("TOKEN", want))
		start := c.Conceal(Request{URL: server.URL + "/?access_token=" + written})
		location := mustFetch(t, c, start).Location
		link := resolve(location, bodyOf(t, c, location))
		_, placeholder, _ := strings.Cut(start.URL, "?")
		if link != server.URL+"/next?"+placeholder || strings.Contains(location+link, "zq") || mustFetch(t, c, Request{URL: link}).Status != 200 {
			rt.Fatalf("went from %s to %s to %s", start.URL, location, link)
		}
	})
}

func TestAPageCannotReadTheEnvironment(t *testing.T) {
	server, other := serve(t, mirror), serve(t, mirror)
	c := newClient(t, Options{}, envOf("PRIVATE", token, "OTHER", token), server.URL, other.URL+"?k=${OTHER}")
	const asked = "${PRIVATE}~env.PRIVATE~~env.OTHER~"
	res, err := c.FetchForPage(t.Context(), Request{URL: server.URL + "/" + asked + "?" + asked, Body: asked, Headers: map[string]string{"X-Token": asked}}, true)
	if err != nil || strings.Contains(string(res.Body), strings.ToUpper(token)) {
		t.Errorf("got %+v, %v", res, err)
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(conn, r.RequestURI, "\r\n")
		_ = conn.Close()
	})
	c := newClient(t, Options{}, nil)
	start := c.Conceal(Request{URL: strings.Replace(server.URL, "//", "//ann:hunter2@", 1) + "/?api_key=hunter2"})
	if err := mustFail(t, c, start.URL, Connection); strings.Contains(err.Message, "hunter2") {
		t.Error(err)
	}
}

func TestAPageCannotReachAPrivateHostOutsideTheScope(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") })
	if _, err := newClient(t, Options{}, nil).FetchForPage(t.Context(), Request{URL: server.URL}, false); err == nil {
		t.Error("no error")
	}
	for address, want := range map[string]bool{"203.0.113.9": true, "10.1.2.3": false, "::ffff:192.168.0.1": false, "fe80::1": false, "100.64.0.1": false, "0.0.0.0": false} {
		if isPublic(netip.MustParseAddr(address)) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}

func TestCookies(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = r.URL.Query()["set"]
		fmt.Fprint(w, r.Header.Get("Cookie"))
	})
	file := filepath.Join(t.TempDir(), "cookies.txt")
	saved := "\ufeff# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_.shop.co.uk\tTRUE\t/\tFALSE\t0\tsid\told\r\n" +
		"shop.co.uk FALSE / FALSE 99999999999 prefs {\"a\":1}\r\nshop.co.uk\tFALSE\t/\tFALSE\t1\tstale\t1\r\n.bank.co.uk\tTRUE\t/\tFALSE\t0\tbank\t1\r\n"
	if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	c := newClient(t, Options{Cookies: map[string]string{"lang": "en"}, Login: &Login{CookiesFile: file}}, nil, "http://shop.co.uk")
	dialTo(c, map[string]*httptest.Server{"80": server})
	for _, step := range []struct{ name, url, want string }{
		{"the user's cookies", "shop.co.uk/?set=sid=new&set=wide=1%3BDomain=co.uk", `sid=old; prefs={"a":1}; lang=en`},
		{"the site's replace them", "shop.co.uk/", `sid=new; prefs={"a":1}; lang=en`},
		{"none for a subdomain", "img.shop.co.uk/", ""},
		{"none for another site of the file, or of the suffix", "bank.co.uk/", ""},
	} {
		if got := bodyOf(t, c, "http://"+step.url); got != step.want {
			t.Errorf("%s: got %q, want %q", step.name, got, step.want)
		}
	}
}

func TestCookiesFilesAsTheyAreSaved(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Cookie")) })
	const line = "127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t1"
	for text, want := range map[string]string{
		"# Netscape\r" + line + "\r":                         "sid=1",
		strings.ReplaceAll(line, "\t", " \t "):               "sid=1",
		line + "\nother.test\tFALSE\t/\tFALSE\t0\t\t\n":      "sid=1",
		"127.0.0.1:8080\tTRUE\t/\tFALSE\t9e18\tsid\t1":       "sid=1",
		strings.Replace(line, "\t0\t", "\t1600000000\t", 1):  "",
		strings.Replace(line, "127.0.0.1", ".other.test", 1): "",
	} {
		file := filepath.Join(t.TempDir(), "cookies.txt")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		c := newClient(t, Options{Login: &Login{CookiesFile: file}}, nil, server.URL)
		if want == "" {
			mustFail(t, c, server.URL, LoginFailed)
		} else if got := bodyOf(t, c, server.URL); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestCheck(t *testing.T) {
	notCookies := filepath.Join(t.TempDir(), "cookies.json")
	if err := os.WriteFile(notCookies, []byte(`[{"value": "`+token+`"}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		options       Options
		path, message string
	}{
		{Options{Headers: map[string]string{"X-Key": "${UNSET}"}}, "headers.X-Key", "UNSET"},
		{Options{Headers: map[string]string{"accept-encoding": "br"}}, "headers.accept-encoding", "remove it"},
		{Options{Headers: map[string]string{"X-Key": token + "\nHost: a"}}, "headers.X-Key", "line break"},
		{Options{Cookies: map[string]string{"a": token + "; b=2"}}, "cookies.a", "semicolon"},
		{Options{MaxBody: 5}, "max_body", "5MB"},
		{Options{Proxies: []string{"p.test:3128", "ftp://a:" + token + "@p.test"}}, "proxies.1", "socks5"},
		{Options{Login: &Login{}}, "login", "bearer"},
		{Options{Login: &Login{Fields: map[string]string{"a": "b"}}}, "login.fields", "url"},
		{Options{Login: &Login{CookiesFile: notCookies}}, "login.cookies_file", "Netscape"},
		{Options{Via: &Via{Service: "sparkproxy"}}, "via.key", "SPARKPROXY_API_KEY"},
		{Options{Via: &Via{Service: "sparkproxy", Key: "k"}, Login: &Login{Bearer: token}}, "login", "via"},
	} {
		problems := tc.options.Check(envOf())
		if len(problems) != 1 || strings.Join(problems[0].Path, ".") != tc.path ||
			!strings.Contains(problems[0].Message, tc.message) || strings.Contains(problems[0].Message, token) {
			t.Errorf("got %v, want one at %s about %s", problems, tc.path, tc.message)
		}
	}
	offline := Options{Proxies: []string{"${PROXY}"}, Login: &Login{URL: "${SHOP}/in", Fields: map[string]string{"a": "${A}"}, CookiesFile: "absent"}}
	if problems := offline.Check(nil); problems != nil {
		t.Errorf("without an environment: %v", problems)
	}
}

func TestSize(t *testing.T) {
	for text, want := range map[string]Size{"5MB": 5 << 20, "1.5 kb": 1536, "2MiB": 2 << 20, "4097": 4097, "-1": 0, "big": 0} {
		var got, back Size
		err := got.UnmarshalText([]byte(text))
		stored, _ := json.Marshal(got)
		if got != want || (err != nil) != (want == 0) || json.Unmarshal(stored, &back) != nil || back != got {
			t.Errorf("%s: got %d, %v, and back %d", text, got, err, back)
		}
	}
}
