package crawler

import (
	"context"
	"errors"
	"fmt"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/sites"
)

// A Reader fetches single pages as a crawl would, with the site's scope,
// robots.txt, pace, redirects and retries, and stores nothing. It is safe for
// concurrent use.
type Reader struct {
	local   *Local
	courier *courier
}

// NewReader returns a Reader for a site. The caller closes it.
func NewReader(plan *sites.Plan, wrap FetcherFunc) (*Reader, error) {
	local, err := NewLocal(plan, wrap)
	if err != nil {
		return nil, err
	}
	return &Reader{local: local, courier: newCourier(plan, local, newHosts(), zap.NewNop())}, nil
}

// Close releases connections, and any browser.
func (r *Reader) Close() error { return r.local.Close() }

// A PageError says why a page gave no document.
type PageError struct {
	URL    string
	Status int // 0 if no reply came
	Why    string
}

func (e *PageError) Error() string { return fmt.Sprintf("%s: %s", e.URL, e.Why) }

// Get fetches a page, rendered if its kind is. The request may be one that a
// user typed or one that a crawl stored. If the page gives no document, the
// error is a [*PageError].
func (r *Reader) Get(ctx context.Context, kind string, request fetch.Request) (extract.Document, error) {
	plan := r.local.plan
	if !plan.InScope(request.URL) {
		_, host := splitOrigin(request.URL)
		return extract.Document{}, &PageError{URL: host, Why: "this host is outside the site's hosts"}
	}
	request = r.local.conceal(request)
	request.Render = plan.Render(kind)
	result, err := r.courier.deliver(ctx, &errand{task: Task{Role: RoleRaw, Request: request, Keep: true}})
	switch {
	case errors.Is(err, ErrSkipped):
		return extract.Document{}, &PageError{URL: request.URL, Why: err.Error()}
	case err != nil:
		return extract.Document{}, err
	case result.Failure != "":
		return extract.Document{}, &PageError{URL: result.URL, Status: result.Status, Why: result.Failure}
	}
	return result.document(), nil
}

// document is the page of a result whose body was kept.
func (r *Result) document() extract.Document {
	return extract.Document{URL: r.URL, ContentType: r.ContentType, Body: r.Body, FetchedAt: r.FetchedAt}
}
