package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const maxHeaderBytes = 256 << 10

var errPrivate = errors.New("a host outside the scope must have a public address")

// A route is how a request travels.
type route struct {
	proxy *url.URL // nil for none
	sent  bool     // it may have reached its host
}

// A dialing is what the transport's callbacks may know of a request. They can
// outlive it, so it never changes.
type dialing struct {
	proxy      *url.URL
	publicOnly bool
}

type dialingKey struct{}

func dialingOf(ctx context.Context) dialing {
	d, _ := ctx.Value(dialingKey{}).(dialing)
	return d
}

func newTransport(o Options, config *tls.Config) *http.Transport {
	dialer := net.Dialer{Timeout: o.Timeout, ControlContext: refusePrivate}
	return &http.Transport{
		Proxy:       func(req *http.Request) (*url.URL, error) { return dialingOf(req.Context()).proxy, nil },
		DialContext: dialer.DialContext,
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, res *http.Response) error {
			if res.StatusCode != http.StatusOK {
				return fmt.Errorf("it answered CONNECT with status %d", res.StatusCode)
			}
			return nil
		},
		TLSClientConfig:        config.Clone(),
		TLSHandshakeTimeout:    o.Timeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: o.Timeout / 2}, // or a dead connection would time out every retry
		DisableCompression:     true,
		MaxIdleConns:           4096,
		MaxIdleConnsPerHost:    max(2*o.Concurrency, 16),
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

// refusePrivate sees the address after the name is looked up, so no name can disguise it.
func refusePrivate(ctx context.Context, _, address string, _ syscall.RawConn) error {
	if d := dialingOf(ctx); !d.publicOnly || d.proxy != nil {
		return nil
	}
	to, err := netip.ParseAddrPort(address)
	if err != nil || !isPublic(to.Addr()) {
		return errPrivate
	}
	return nil
}

var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

func isPublic(ip netip.Addr) bool {
	ip = ip.Unmap()
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !sharedAddresses.Contains(ip)
}

// transmit sends a request, through each proxy in turn until one takes it.
func (c *Client) transmit(ctx context.Context, x *exchange, out outgoing) (*Response, *Error) {
	for tries := 1; ; tries++ {
		x.route = route{proxy: c.proxies.pick(out.url)}
		res, err := c.try(ctx, x, out)
		if x.proxy == nil || ctx.Err() != nil {
			return res, err
		}
		c.proxies.report(x.proxy, res, err)
		if err == nil || err.Cause != Proxy || x.sent || tries >= len(c.proxies.list) {
			return res, err
		}
	}
}

func (c *Client) try(ctx context.Context, x *exchange, out outgoing) (*Response, *Error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	var connected *atomic.Bool // nil unless it matters
	if x.proxy != nil || x.publicOnly {
		ctx = context.WithValue(ctx, dialingKey{}, dialing{x.proxy, x.publicOnly})
	}
	if x.proxy != nil || c.options.Via != nil {
		connected = new(atomic.Bool)
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	}
	reply, err := c.transport.RoundTrip(out.request(ctx))
	x.sent = connected == nil || connected.Load()
	if err != nil {
		return nil, c.connectionError(ctx, x.route, err)
	}
	defer reply.Body.Close() //nolint:errcheck // reading has told all there is to tell
	if reply.StatusCode == http.StatusProxyAuthRequired && x.proxy != nil {
		x.sent = false
		return nil, proxyError(x.proxy, "it does not accept the user and password (status 407)")
	}
	return c.read(ctx, reply)
}

func (out outgoing) request(ctx context.Context) *http.Request {
	req := http.Request{Method: out.method, URL: out.url, Header: out.header, Host: out.header.Get("Host")}
	if out.body != "" {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(out.body)), nil }
		req.Body, _ = req.GetBody()
		req.ContentLength = int64(len(out.body))
	}
	return req.WithContext(ctx)
}

func (c *Client) read(ctx context.Context, reply *http.Response) (*Response, *Error) {
	limit := int(c.options.MaxBody)
	if reply.Request.URL.Path == "/robots.txt" {
		limit = max(limit, defaultMaxBody) // a limit meant for pages must not hide the rules
	}
	res := &Response{Status: reply.StatusCode, Header: reply.Header}
	body, err := c.readBody(ctx, reply, limit)
	switch {
	case err == nil:
		res.Body, res.buffer = body.data, body
	case reply.StatusCode < 300: // any other status is the answer, whatever became of its body
		return nil, err
	}
	return res, nil
}

func (c *Client) readBody(ctx context.Context, reply *http.Response, limit int) (*buffer, *Error) {
	if reply.ContentLength > int64(limit) && reply.Body != http.NoBody {
		return nil, tooLarge(limit)
	}
	body, err := c.bodies.read(reply.Body, int(max(reply.ContentLength, 0)), limit)
	arrived := err == nil
	if arrived {
		body, err = c.bodies.decode(body, reply.Header["Content-Encoding"], limit)
	}
	switch {
	case err == nil:
		return body, nil
	case errors.Is(err, errTooLarge):
		return nil, tooLarge(limit)
	case !arrived && ctx.Err() != nil:
		return nil, c.timeout()
	case !arrived || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, &Error{Cause: CutOff, Message: "the reply was cut off: " + c.describe(err)}
	}
	return nil, &Error{Cause: BadEncoding, Message: "cannot decompress the reply: " + c.describe(err)}
}

func (c *Client) connectionError(ctx context.Context, r route, err error) *Error {
	var untrusted *tls.CertificateVerificationError
	var op *net.OpError
	toProxy := errors.As(err, &op) && op.Op == "proxyconnect"
	switch {
	case errors.Is(err, errPrivate):
		return &Error{Cause: BadRequest, Message: errPrivate.Error()}
	case errors.As(err, &untrusted) && !toProxy:
		return &Error{Cause: Certificate, Message: c.describe(untrusted) + "; to trust a private authority, set SSL_CERT_FILE"}
	case ctx.Err() != nil && r.sent:
		return c.timeout()
	case r.proxy != nil:
		return proxyError(r.proxy, c.describe(err))
	case ctx.Err() != nil:
		return c.timeout()
	}
	return &Error{Cause: Connection, Message: "no reply: " + c.describe(err)}
}

func (c *Client) timeout() *Error {
	return &Error{Cause: Timeout, Message: fmt.Sprintf("no whole reply within %s (fetch.timeout)", c.options.Timeout)}
}

func tooLarge(limit int) *Error {
	return &Error{Cause: TooLarge, Message: fmt.Sprintf("the reply is larger than %s (fetch.max_body)", Size(limit))}
}

func proxyError(proxy *url.URL, reason string) *Error {
	return &Error{Cause: Proxy, Message: fmt.Sprintf("the proxy %s failed: %s", proxy.Host, reason)}
}

// describe words a library's error without the URL that it quotes, or a secret that a server repeated.
func (c *Client) describe(err error) string {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if errors.Is(err, io.EOF) {
		return "the connection was closed"
	}
	return fmt.Sprintf("%.300s", c.secrets.maskString(err.Error()))
}
