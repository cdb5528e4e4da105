package crawler

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

// A Visitor makes one request and reads its reply. It does not retry, follow
// redirects or pace itself. It is safe for concurrent use.
type Visitor interface {
	// Visit reports a page that failed in its Result. An error ends the run,
	// unless it wraps ErrSkipped.
	Visit(ctx context.Context, t *Task) (*Result, error)
	Close() error
}

// A VisitorFunc puts a Visitor in front of another, as an archive does, or in
// its place, as a cluster does. The run closes each one itself.
type VisitorFunc func(ctx context.Context, next Visitor, plan *sites.Plan, run string) (Visitor, error)

// ErrSkipped marks a page that is left out on purpose, and is no failure.
var ErrSkipped = errors.New("skipped")

// A Result is all that a visit learned. It is plain data.
type Result struct {
	URL       string
	FetchedAt time.Time
	Status    int // 0 if no reply came
	Outcome   gate.Outcome
	Failure   string // why the reply gave no document; "" if it did
	Temporary bool   // the failure may pass
	Location  string // where a redirect leads
	Paid      bool   // a scraping API charges for the request

	Age, RetryAfter time.Duration

	Found    extract.Page
	Errors   [][]gate.Error // for each row, why it is rejected
	Look     gate.Look
	Misread  bool     // a pruned parse differed from the full one, which Found has
	Sitemaps []string // those that a sitemap names; its pages are Found.Links[0]

	// ContentType and Body are set if the task asked to keep them.
	ContentType string
	Body        []byte
}

func (r *Result) throttled() bool {
	return r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable
}

func (r *Result) fail(outcome gate.Outcome, why string) *Result {
	r.Outcome, r.Failure, r.Location = outcome, why, ""
	return r
}

// unsent is the result of a request that was never made.
func unsent(url string, outcome gate.Outcome, why string) *Result {
	return (&Result{URL: url, FetchedAt: time.Now()}).fail(outcome, why)
}
