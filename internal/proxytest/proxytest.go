// Package proxytest runs real HTTP and SOCKS5 proxies in a test's process.
//
// Whatever host it is asked for, a proxy connects to one server of the test's.
package proxytest

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
)

// The credentials that every proxy demands.
const (
	User     = "pat"
	Password = "s3:cr@t/pw"
)

// A Proxy listens on loopback until it is stopped, or its test ends.
type Proxy struct {
	Host        string       // and port
	Connections atomic.Int64 // accepted so far

	target   string
	listener net.Listener
	stopped  chan struct{}
	once     sync.Once
}

// Start runs a proxy for the scheme http or socks5.
func Start(t testing.TB, scheme string, target *httptest.Server) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Host: listener.Addr().String(), target: target.Listener.Addr().String(), listener: listener, stopped: make(chan struct{})}
	t.Cleanup(p.Stop)
	greet := map[string]greeting{"http": greetHTTP, "socks5": greetSOCKS}[scheme]
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.Connections.Add(1)
			go p.relay(client, greet)
		}
	}()
	return p
}

// Stop makes the proxy drop its connections and refuse new ones.
func (p *Proxy) Stop() {
	p.once.Do(func() {
		_ = p.listener.Close()
		close(p.stopped)
	})
}

// A greeting speaks a proxy's protocol up to where it only passes bytes on.
type greeting func(in *bufio.Reader, client, server io.Writer) bool

func (p *Proxy) relay(client net.Conn, greet greeting) {
	defer client.Close() //nolint:errcheck // nothing to do about it
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close() //nolint:errcheck // nothing to do about it
	ended := make(chan struct{}, 2)
	go func() {
		if in := bufio.NewReader(client); greet(in, client, server) {
			_, _ = io.Copy(server, in)
		}
		ended <- struct{}{}
	}()
	go func() {
		_, _ = io.Copy(client, server)
		ended <- struct{}{}
	}()
	select {
	case <-ended:
	case <-p.stopped:
	}
}

func greetHTTP(in *bufio.Reader, client, server io.Writer) bool {
	for {
		r, err := http.ReadRequest(in)
		if err != nil {
			return false
		}
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(User+":"+Password)) {
			fmt.Fprint(client, "HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
			return false
		}
		if r.Method == http.MethodConnect {
			fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
			return true
		}
		r.Header.Del("Proxy-Authorization")
		if r.Write(server) != nil {
			return false
		}
	}
}

// greetSOCKS follows RFC 1928 and RFC 1929.
func greetSOCKS(in *bufio.Reader, client, _ io.Writer) bool {
	take := func(n byte) []byte {
		b := make([]byte, n)
		_, _ = io.ReadFull(in, b)
		return b
	}
	take(take(2)[1]) // version and methods
	fmt.Fprint(client, "\x05\x02")
	user := string(take(take(2)[1]))
	if password := string(take(take(1)[0])); user != User || password != Password {
		fmt.Fprint(client, "\x01\x01")
		return false
	}
	fmt.Fprint(client, "\x01\x00")
	const ipv4 = 1
	if take(4)[3] == ipv4 {
		take(4)
	} else {
		take(take(1)[0])
	}
	take(2) // port
	fmt.Fprint(client, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
	return true
}
