package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	intercept "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
)

const (
	maxRequests = 5000 // of one page

	// strangerPatience is how long a page waits for a host outside the scope
	// that has given it no data yet. Such hosts are mostly trackers.
	strangerPatience = 5 * time.Second
)

// A detour ends a visit with another reply than the page: a redirect, or the
// site's request to slow down.
type detour struct{ reply *fetch.Response }

func (*detour) Error() string { return "the page led elsewhere" }

// traffic is what a page has asked for so far.
type traffic struct {
	served     bool // it has its document
	requests   int
	seen       map[string]bool
	pending    map[intercept.RequestID]time.Time // until when each is waited for; zero for ever
	lastActive time.Time
	gaveData   map[string]bool // by origin, and by URL without its query
	failure    error           // of the first request that the page may have needed
	disallowed string          // the first URL that robots.txt kept from it
}

// intercept answers one request of the page. It does not block, so that the
// request counts as pending before the page is next looked at.
func (v *visit) intercept(ctx context.Context, e *intercept.EventRequestPaused) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.requests++; v.requests > maxRequests {
		v.abort(&fetch.Error{Cause: fetch.TooLarge, Message: fmt.Sprintf("the page made more than %d requests", maxRequests)})
	}
	if ctx.Err() != nil {
		return
	}
	r := v.requestOf(e.Request)
	asset := e.ResourceType == network.ResourceTypeScript || e.ResourceType == network.ResourceTypeStylesheet
	data := e.ResourceType == network.ResourceTypeXHR || e.ResourceType == network.ResourceTypeFetch || r.Method == http.MethodOptions
	main := e.ResourceType == network.ResourceTypeDocument && e.FrameID == cdp.FrameID(chromedp.FromContext(ctx).Target.TargetID)
	switch {
	case main && !v.served:
		v.served = true
		v.work.Go(func() { answer(ctx, e.RequestID, v.document) })
	case main:
		v.network.remember(r.URL, r.Headers["Cookie"])
		v.abort(&detour{&fetch.Response{Status: http.StatusFound, Location: r.URL + e.Request.URLFragment}})
	case asset || data:
		v.expect(e.RequestID, r)
		v.work.Go(func() {
			res, err := v.network.fetch(ctx, r, asset)
			v.note(r.URL, e.ResourceType, res, err)
			answer(ctx, e.RequestID, res)
			v.answered(e.RequestID)
		})
	default:
		v.work.Go(func() { answer(ctx, e.RequestID, nil) })
	}
}

func (v *visit) requestOf(asked *network.Request) fetch.Request {
	r := fetch.Request{URL: asked.URL, Method: asked.Method, Headers: map[string]string{}, Fresh: v.fresh}
	for name, value := range asked.Headers {
		r.Headers[http.CanonicalHeaderKey(name)] = fmt.Sprint(value)
	}
	r.Headers["Cookie"] = v.network.withoutLent(r.Headers["Cookie"])
	var body []byte
	for _, entry := range asked.PostDataEntries {
		body = append(body, entry.Bytes...)
	}
	r.Body = string(body)
	return r
}

// answer gives the browser a reply, or refuses the request if there is none.
// It can fail only if the page no longer waits.
func answer(ctx context.Context, id intercept.RequestID, res *fetch.Response) {
	if res == nil {
		_, _ = chromedp.Call(ctx, intercept.FailRequest, intercept.FailRequestParams{RequestID: id, ErrorReason: network.ErrorReasonBlockedByClient})
		return
	}
	reply := intercept.FulfillRequestParams{RequestID: id, ResponseCode: int64(res.Status), ResponsePhrase: "Status", Body: res.Body}
	for name, values := range res.Header {
		if name == "Content-Encoding" || name == "Content-Length" {
			continue
		}
		for _, value := range values {
			reply.ResponseHeaders = append(reply.ResponseHeaders, &intercept.HeaderEntry{Name: name, Value: strings.ToValidUTF8(value, "")})
		}
	}
	_, _ = chromedp.Call(ctx, intercept.FulfillRequest, reply)
}

// expect makes the page wait for a request. Its caller holds the lock.
func (v *visit) expect(id intercept.RequestID, r fetch.Request) {
	key := r.Method + r.URL + r.Body
	switch {
	case v.seen[key]: // the page is polling, and would never be quiet
	case v.inScope(r.URL) || v.gaveData[originOf(r.URL)]:
		v.pending[id] = time.Time{}
	default:
		v.pending[id] = time.Now().Add(strangerPatience)
	}
	v.seen[key] = true
}

func (v *visit) answered(id intercept.RequestID) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, ok := v.pending[id]; ok {
		delete(v.pending, id)
		v.lastActive = time.Now()
	}
}

// idle returns for how long the page has been waiting for nothing.
func (v *visit) idle() time.Duration {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, until := range v.pending {
		if until.IsZero() || time.Now().Before(until) {
			return 0
		}
	}
	return time.Since(v.lastActive)
}

// note records the failures that may have left the page incomplete.
func (v *visit) note(url string, kind network.ResourceType, res *fetch.Response, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	endpoint, _, _ := strings.Cut(url, "?")
	failure, failed := errors.AsType[*fetch.Error](err)
	switch {
	case errors.Is(err, errDisallowed) && v.disallowed == "":
		v.disallowed = url
	case err == nil && res.Status/100 == 2 && kind != network.ResourceTypeScript && kind != network.ResourceTypeStylesheet:
		v.gaveData[originOf(url)], v.gaveData[endpoint] = true, true
	case v.failure != nil, kind == network.ResourceTypeStylesheet, !v.inScope(url) && !v.gaveData[originOf(url)]:
	case failed:
		v.failure = &fetch.Error{Cause: failure.Cause, Message: fmt.Sprintf("the page's request for %.200q failed: %s", url, failure.Message)}
	case err != nil:
	case res.Status == http.StatusTooManyRequests || res.RetryAfter > 0 && isOutage(res.Status):
		v.failure = &detour{&fetch.Response{Status: res.Status, RetryAfter: res.RetryAfter}}
	case isOutage(res.Status) || res.Status == http.StatusForbidden && v.gaveData[endpoint]:
		v.failure = &fetch.Error{Cause: fetch.Connection, Message: fmt.Sprintf("the page's request for %.200q was answered with status %d", url, res.Status)}
	}
}

// takeFailure returns the first failure since it was last called.
func (v *visit) takeFailure() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	failure := v.failure
	v.failure = nil
	return failure
}
