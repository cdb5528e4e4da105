package fetch

import (
	"context"
	"net/http"
	"time"
)

// A Fetcher makes one hop. It is safe for concurrent use.
type Fetcher interface {
	// Fetch returns a reply of any status, an [*Error], or ctx's own error.
	Fetch(ctx context.Context, r Request) (*Response, error)
	// Conceal prepares a request that the user wrote; see [Client.Conceal].
	Conceal(r Request) Request
	Close() error
}

// A Request is plain data. One that a user wrote must go through
// [Client.Conceal] first; after that it holds no secret and may be stored.
type Request struct {
	URL     string
	Method  string // "" is GET, or POST if there is a Body
	Body    string
	Headers map[string]string // sent only to the site's own origins
	Fresh   bool              // ask caches to revalidate
	Render  *Render           // nil for no browser

	// From is the URL whose redirects led here. If this is a login page, the
	// reply is a redirect back to it, once the login is renewed.
	From string
}

// A Response is a whole reply.
type Response struct {
	URL        string // as requested
	Status     int
	Header     http.Header
	Body       []byte // decompressed, in the page's own encoding; valid until Release
	FetchedAt  time.Time
	Location   string        // where a redirect leads, absolute; "" for any other reply
	Age        time.Duration // how long a cache has held the reply
	RetryAfter time.Duration // the pause that the server asks for
	Paid       bool          // a scraping API was asked, and may charge for it

	buffer *buffer
}

// Release lets Body's memory serve another reply. It is optional.
func (r *Response) Release() {
	if r.buffer != nil {
		r.buffer.release()
	}
	r.Body, r.buffer = nil, nil
}

// A Cause is the kind of reason why a fetch gave no reply.
type Cause string

// The causes.
const (
	Timeout     Cause = "timeout"      // the whole reply did not come in time
	Connection  Cause = "connection"   // no such host, refused, reset, or not HTTP
	Certificate Cause = "certificate"  // the site's TLS certificate is not trusted
	CutOff      Cause = "cut_off"      // the body ended early
	TooLarge    Cause = "too_large"    // the body is over max_body, or a rendered page never ends
	BadEncoding Cause = "bad_encoding" // the body cannot be decompressed
	BadRequest  Cause = "bad_request"  // the URL is too long or not a web address, or the request cannot be made
	Proxy       Cause = "proxy"        // a proxy or the scraping API failed, not the site
	Account     Cause = "account"      // the scraping API refuses the key, or its credit is spent
	LoginFailed Cause = "login"        // the site does not accept the login
	Browser     Cause = "browser"      // the browser failed, not the site
)

// An Error is why a fetch gave no reply. It never holds a secret.
type Error struct {
	Cause   Cause
	Message string
	Paid    bool // a scraping API was asked, and may charge for it
}

func (e *Error) Error() string { return e.Message }

// Temporary reports whether the same request may succeed later.
func (e *Error) Temporary() bool {
	switch e.Cause {
	case Timeout, Connection, CutOff, Proxy, Browser:
		return true
	}
	return false
}
