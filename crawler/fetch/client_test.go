package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func envOf(pairs ...string) Env {
	return func(name string) (string, bool) {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1], true
			}
		}
		return "", false
	}
}

func serve(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func newClient(t testing.TB, o Options, env Env, starts ...string) *Client {
	t.Helper()
	site := Site{Env: env}
	if env == nil {
		site.Env = envOf()
	}
	for _, start := range starts {
		site.Starts = append(site.Starts, Request{URL: start})
	}
	o.Delay = new(time.Duration)
	c, err := New(o, site)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func mustFetch(t testing.TB, c *Client, r Request) *Response {
	t.Helper()
	res, err := c.Fetch(t.Context(), r)
	if err != nil {
		t.Fatalf("fetching %s: %v", r.URL, err)
	}
	return res
}

func bodyOf(t testing.TB, c *Client, url string) string {
	t.Helper()
	return string(mustFetch(t, c, Request{URL: url}).Body)
}

func mustFail(t testing.TB, c *Client, url string, cause Cause) Error {
	t.Helper()
	res, err := c.Fetch(t.Context(), Request{URL: url})
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Cause != cause || res != nil {
		t.Fatalf("got reply %t and error %#v; want cause %s", res != nil, err, cause)
	}
	return *failure
}

func pack(encoding string, data []byte) []byte {
	var packed bytes.Buffer
	var w io.WriteCloser
	switch encoding {
	case "gzip":
		w = gzip.NewWriter(&packed)
	case "deflate":
		w = zlib.NewWriter(&packed)
	case "bare":
		w, _ = flate.NewWriter(&packed, 5)
	case "br":
		w = brotli.NewWriterLevel(&packed, 2)
	case "zstd":
		w, _ = zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1))
	}
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

func samplePage(size int) []byte {
	var page []byte
	for i := 0; len(page) < size; i++ {
		page = fmt.Appendf(page, "<li>item %d costs %d\xe9</li>", i, i*i%977)
	}
	return page[:size]
}

func TestBodies(t *testing.T) {
	const limit = 64 << 10
	page := samplePage(limit)
	type bodyCase struct {
		name, encoding string
		sent, want     []byte
		cause          Cause
	}
	damaged := pack("gzip", page)
	damaged[len(damaged)-6]++
	cases := []bodyCase{
		{"plain bytes are not transcoded", "", page, page, ""},
		{"one byte too many", "", samplePage(limit + 1), nil, TooLarge},
		{"deflate without its wrapper", "deflate", pack("bare", page), page, ""},
		{"two encodings", "gzip, BR", pack("br", pack("gzip", page)), page, ""},
		{"a gzip file", "", pack("gzip", page), page, ""},
		{"a gzip file sent gzipped", "gzip", pack("gzip", pack("gzip", page)), page, ""},
		{"a gzip file over the limit", "", pack("gzip", make([]byte, 1<<20)), nil, TooLarge},
		{"gzip in two members", "gzip", append(pack("gzip", page[:99]), pack("gzip", page[99:])...), page, ""},
		{"stray bytes after gzip", "gzip", append(pack("gzip", page), "\r\n"...), page, ""},
		{"a wrong checksum", "gzip", damaged, nil, BadEncoding},
		{"text that claims to be gzip", "gzip", page, nil, BadEncoding},
		{"an unknown encoding", "compress", page, nil, BadEncoding},
		{"an empty body", "gzip", nil, nil, ""},
	}
	for _, encoding := range []string{"gzip", "deflate", "br", "zstd"} {
		packed := pack(encoding, page)
		cases = append(cases,
			bodyCase{encoding + " over the limit", encoding, pack(encoding, make([]byte, 4<<20)), nil, TooLarge},
			bodyCase{encoding + " cut short", encoding, packed[:len(packed)/2], nil, CutOff},
			bodyCase{encoding + " lacking its last byte", encoding, packed[:len(packed)-1], nil, CutOff},
			bodyCase{encoding + " at the limit", encoding, packed, page, ""})
	}
	c := newClient(t, Options{MaxBody: limit}, nil) // one for all, so that failed decompressors are reused
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
				w.Header().Set("Content-Encoding", tc.encoding)
				_, _ = w.Write(tc.sent)
			})
			if tc.cause != "" {
				mustFail(t, c, server.URL+"/map.xml.gz", tc.cause)
				return
			}
			res := mustFetch(t, c, Request{URL: server.URL + "/map.xml.gz"})
			if !bytes.Equal(res.Body, tc.want) {
				t.Errorf("got %d bytes, want the %d sent", len(res.Body), len(tc.want))
			}
			res.Release()
		})
	}
}

func FuzzDecode(f *testing.F) {
	encodings := []string{"gzip", "deflate", "br", "zstd"}
	for i, encoding := range encodings {
		f.Add(uint8(i), pack(encoding, samplePage(300)))
	}
	var pool bodies
	f.Fuzz(func(t *testing.T, which uint8, sent []byte) {
		const limit = 8 << 10
		encoding := encodings[which%4]
		if got, err := pool.decode(&buffer{data: sent}, []string{encoding}, limit); err == nil && len(got.data) > limit {
			t.Fatalf("%d bytes passed the limit", len(got.data))
		}
		if got, err := pool.decode(&buffer{data: pack(encoding, []byte("next"))}, []string{encoding}, limit); err != nil || string(got.data) != "next" {
			t.Fatalf("the next reply was spoilt: %v", err)
		}
	})
}

func TestBrokenReplies(t *testing.T) {
	for _, tc := range []struct {
		name, reply string
		hang        bool
		cause       Cause
	}{
		{"no reply", "", false, Connection},
		{"not HTTP", "220 mail ready\r\n", false, Connection},
		{"shorter than stated", "HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\n<p>12", false, CutOff},
		{"no last chunk", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n12\r\n", false, CutOff},
		{"stated to be huge", "HTTP/1.1 200 OK\r\nContent-Length: 9999999999\r\n\r\n", true, TooLarge},
		{"silence", "", true, Timeout},
		{"a body that never ends", "HTTP/1.1 200 OK\r\n\r\n<p>", true, Timeout},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				conn, _, _ := http.NewResponseController(w).Hijack()
				_, _ = io.WriteString(conn, tc.reply)
				if tc.hang {
					_, _ = io.Copy(io.Discard, conn)
				}
				_ = conn.Close()
			})
			var o Options
			if tc.cause == Timeout {
				o.Timeout = 100 * time.Millisecond
			}
			if err := mustFail(t, newClient(t, o, nil), server.URL, tc.cause); err.Temporary() != (tc.cause != TooLarge) {
				t.Errorf("Temporary is %t", err.Temporary())
			}
		})
	}
}

func TestBadURLs(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for _, url := range []string{"", "/relative", "file:///notes.txt", "http://", server.URL + "/" + strings.Repeat("a", MaxURL)} {
		mustFail(t, newClient(t, Options{}, nil), url, BadRequest)
	}
}

func TestCancellingIsNoFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := newClient(t, Options{}, nil).Fetch(ctx, Request{URL: server.URL}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOneHop(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/shop/old" {
			t.Errorf("followed a redirect to %s", r.URL)
		}
		w.Header().Set("Location", "../100% café?a=1")
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Age", "90")
		w.Header().Set("Date", "Mon, 02 Mar 2020 10:00:00 GMT")
		w.Header().Set("Retry-After", "Mon, 02 Mar 2020 10:02:00 GMT")
		w.WriteHeader(http.StatusMovedPermanently)
		fmt.Fprint(w, "this is no gzip, and that does not matter")
	})
	res := mustFetch(t, newClient(t, Options{}, nil), Request{URL: server.URL + "/shop/old"})
	if res.Status != 301 || res.Location != server.URL+"/100%25%20caf%C3%A9?a=1" || res.Age != 90*time.Second || res.RetryAfter != 2*time.Minute {
		t.Errorf("got %+v", res)
	}
}

func TestRequests(t *testing.T) {
	t.Setenv("COLLY_USER_AGENT", "other")
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, "|", r.RequestURI, "|", r.Header.Get("Content-Type"), "|", string(body), "|", r.Header.Get("Cache-Control"))
		if r.UserAgent() != DefaultUserAgent {
			t.Errorf("User-Agent %q", r.UserAgent())
		}
	})
	c := newClient(t, Options{}, nil, server.URL)
	for _, tc := range []struct {
		request Request
		want    string
	}{
		{Request{URL: "/A%2Fb?z=1&a=%26#top"}, "GET|/A%2Fb?z=1&a=%26|||"},
		{Request{URL: "/", Fresh: true}, "GET|/|||no-cache"},
		{Request{URL: "/", Body: `{"page":1}`}, `POST|/|application/json|{"page":1}|`},
		{Request{URL: "/", Method: "put", Body: "a=1"}, "PUT|/|" + formType + "|a=1|"},
		{Request{URL: "/", Body: "<a/>", Headers: map[string]string{"content-type": "text/xml"}}, "POST|/|text/xml|<a/>|"},
	} {
		tc.request.URL = server.URL + tc.request.URL
		if got := string(mustFetch(t, c, tc.request).Body); got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
}

func TestTLSAndHTTP2(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Proto)
		if r.URL.Path == "/reset" {
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	if err := mustFail(t, newClient(t, Options{}, nil), server.URL, Certificate); err.Temporary() {
		t.Error("an untrusted certificate would be retried")
	}
	c := trusting(newClient(t, Options{}, nil), server)
	if got := bodyOf(t, c, server.URL); got != "HTTP/2.0" {
		t.Errorf("spoke %s", got)
	}
	mustFail(t, c, server.URL+"/reset", CutOff)
}

func trusting(c *Client, server *httptest.Server) *Client {
	c.transport = newTransport(c.options, server.Client().Transport.(*http.Transport).TLSClientConfig)
	return c
}

func TestConcurrentRepliesStayApart(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(pack("gzip", bytes.Repeat([]byte(r.URL.Path), 2000)))
	})
	c := newClient(t, Options{}, nil)
	var group sync.WaitGroup
	for worker := range 16 {
		group.Go(func() {
			for i := range 10 {
				path := fmt.Sprintf("/%d/%d", worker, i)
				res, err := c.Fetch(t.Context(), Request{URL: server.URL + path})
				if err != nil || string(res.Body) != strings.Repeat(path, 2000) {
					t.Errorf("%s got another body, or %v", path, err)
					return
				}
				res.Release()
			}
		})
	}
	group.Wait()
}

// BenchmarkFetch includes the work of its server.
func BenchmarkFetch(b *testing.B) {
	for _, size := range []int{13 << 10, 600 << 10} {
		b.Run(Size(size).String(), func(b *testing.B) {
			packed := pack("gzip", samplePage(size))
			server := serve(b, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", "gzip")
				_, _ = w.Write(packed)
			})
			c := newClient(b, Options{}, nil, server.URL)
			b.ReportAllocs()
			for b.Loop() {
				mustFetch(b, c, Request{URL: server.URL + "/p/1"}).Release()
			}
		})
	}
}
