package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	intercept "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
)

const (
	quietTime       = 400 * time.Millisecond // without requests or growth, after which a page is settled
	lookEvery       = 50 * time.Millisecond
	barrenSteps     = 3 // scrolls or clicks in a row that bring nothing, after which there is no more
	defaultMaxSteps = 200
)

//go:embed page.js
var pageScript string

// A visit brings one document to its finished state, in one tab.
type visit struct {
	*fetcher
	how      *fetch.Render
	fresh    bool
	document *fetch.Response
	size     int // the most elements that the page has had

	abort context.CancelCauseFunc
	work  sync.WaitGroup

	mu sync.Mutex
	traffic
}

func newVisit(f *fetcher, how *fetch.Render, fresh bool, document *fetch.Response) *visit {
	return &visit{fetcher: f, how: how, fresh: fresh, document: document, traffic: traffic{
		seen: map[string]bool{}, pending: map[intercept.RequestID]time.Time{}, gaveData: map[string]bool{},
	}}
}

func (v *visit) run(caller context.Context, t *tab) (*fetch.Response, error) {
	ctx, abort := context.WithCancelCause(t.ctx)
	v.abort = abort
	defer context.AfterFunc(caller, func() { abort(caller.Err()) })()
	html, err := v.render(ctx)

	v.mu.Lock() // so that no more work starts
	abort(nil)
	v.mu.Unlock()
	v.work.Wait()

	if d, ok := errors.AsType[*detour](err); ok {
		d.reply.URL, d.reply.Header, d.reply.FetchedAt = v.document.URL, http.Header{}, v.document.FetchedAt
		return d.reply, nil
	}
	if err != nil {
		return nil, err
	}
	v.document.Body = []byte(html)
	return v.document, nil
}

func (v *visit) onEvent(ctx context.Context, event any) {
	switch e := event.(type) {
	case *intercept.EventRequestPaused:
		v.intercept(ctx, e)
	case *inspector.EventTargetCrashed:
		v.abort(errors.New("the page crashed its tab"))
	case *page.EventJavascriptDialogOpening:
		v.mu.Lock()
		defer v.mu.Unlock()
		if ctx.Err() == nil {
			v.work.Go(func() {
				_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			})
		}
	}
}

func (v *visit) render(ctx context.Context) (html string, err error) {
	if err := chromedp.Listen(ctx, func(event any) { v.onEvent(ctx, event) }); err != nil {
		return "", err
	}
	if err := v.step(ctx, v.load); err != nil {
		return "", err
	}
	if v.how.Scroll || v.how.Click != "" {
		if err := v.loadMore(ctx); err != nil {
			return "", err
		}
	}
	limit := v.Options().MaxBody
	err = v.step(ctx, func(ctx context.Context) error {
		html, err = call[string](ctx, "html", int64(limit))
		return err
	})
	if len(html) > int(limit) {
		return "", &fetch.Error{Cause: fetch.TooLarge, Message: fmt.Sprintf("the rendered page is larger than %s (fetch.max_body)", limit)}
	}
	return html, err
}

// step gives one part of the work the site's timeout, and says why it ended early.
func (v *visit) step(ctx context.Context, work func(context.Context) error) error {
	timeout := v.Options().Timeout
	stepCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := work(stepCtx)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil || stepCtx.Err() == nil:
		return err
	}
	if failure := v.takeFailure(); failure != nil {
		return failure
	}
	message := fmt.Sprintf("the page did not settle within %s (fetch.timeout)", timeout)
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.disallowed != "" {
		message += fmt.Sprintf("; robots.txt disallows %.200q, which it asked for", v.disallowed)
	}
	return &fetch.Error{Cause: fetch.Timeout, Message: message}
}

func (v *visit) load(ctx context.Context) error {
	for _, selector := range []string{v.how.WaitFor, v.how.Click} {
		if selector == "" {
			continue
		}
		if valid, err := call[bool](ctx, "valid", selector); err == nil && !valid {
			return &fetch.Error{Cause: fetch.BadRequest, Message: fmt.Sprintf("render: the browser does not know the selector %q; use standard CSS, without :contains", selector)}
		}
	}
	url := v.document.URL
	for _, c := range v.network.lend(url) {
		// One that the browser refuses still goes with the requests.
		_, _ = chromedp.Call(ctx, network.SetCookies, network.SetCookiesParams{Cookies: []*network.CookieParam{
			{Name: c.Name, Value: c.Value, URL: url, Path: "/", Secure: strings.HasPrefix(url, "https:")},
		}})
	}
	navigation, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: url})
	if err != nil {
		return err
	}
	if navigation.ErrorText != "" {
		return errors.New(navigation.ErrorText)
	}
	if err := v.settle(ctx, v.how.WaitFor); err != nil {
		return err
	}
	// What the user waits for has come, so whatever failed was not needed for it.
	if failure := v.takeFailure(); v.how.WaitFor == "" || v.how.Scroll || v.how.Click != "" {
		return failure
	}
	return nil
}

// settle waits until selector matches, if there is one, and the page is quiet.
// A page that stays without a match is finished too: the rules and the gate
// can tell a missing element from a new layout, which a timeout would hide.
func (v *visit) settle(ctx context.Context, selector string) error {
	changed := time.Now()
	patience := time.Now().Add(v.Options().Timeout / 2)
	for {
		state, err := call[struct {
			Ready bool `json:"ready"`
			Found bool `json:"found"`
			Size  int  `json:"size"`
		}](ctx, "look", selector)
		if err != nil {
			// A script that leaves the page ends this call before its request is seen.
			return cmp.Or(sleep(ctx, quietTime), err)
		}
		if state.Size > v.size || !state.Ready {
			v.size, changed = max(v.size, state.Size), time.Now()
		}
		if min(time.Since(changed), v.idle()) >= quietTime {
			if state.Found {
				return nil
			}
			if time.Now().After(patience) {
				return v.unmatched(selector)
			}
		}
		if err := sleep(ctx, lookEvery); err != nil {
			return err
		}
	}
}

// unmatched returns the reason why selector never matched, if it was not the page's own doing.
func (v *visit) unmatched(selector string) error {
	if failure := v.takeFailure(); failure != nil {
		return failure
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.disallowed == "" {
		return nil
	}
	return &fetch.Error{Cause: fetch.BadRequest, Message: fmt.Sprintf("nothing matched %q, and robots.txt disallows %.200q, which the page asked for", selector, v.disallowed)}
}

// loadMore scrolls and clicks until that brings nothing more.
func (v *visit) loadMore(ctx context.Context) error {
	maxSteps := cmp.Or(v.how.MaxSteps, defaultMaxSteps)
	for steps, barren := 0, 0; barren < barrenSteps; {
		before := v.size
		err := v.step(ctx, v.askForMore)
		if d, ok := errors.AsType[*detour](err); ok && d.reply.Location != "" {
			return &fetch.Error{Cause: fetch.BadRequest, Message: fmt.Sprintf("scrolling or clicking led to another page, %.200q; use a follow rule for such a link", d.reply.Location)}
		}
		if err != nil {
			return err
		}
		if barren++; v.size > before {
			steps, barren = steps+1, 0
		}
		if steps > maxSteps {
			return &fetch.Error{Cause: fetch.TooLarge, Message: fmt.Sprintf("the page was still growing after %d scrolls or clicks; raise render.max_steps", maxSteps)}
		}
	}
	return nil
}

func (v *visit) askForMore(ctx context.Context) (err error) {
	v.mu.Lock()
	clear(v.seen) // a page may ask for its next part with the same request as before
	v.mu.Unlock()
	if v.how.Scroll {
		_, err = call[bool](ctx, "scroll", "")
	}
	if err == nil && v.how.Click != "" {
		_, err = call[bool](ctx, "click", v.how.Click)
	}
	if err == nil {
		err = v.settle(ctx, "")
	}
	return cmp.Or(err, v.takeFailure())
}

// call runs a function of page.js.
func call[Result any, Argument string | int64](ctx context.Context, function string, argument Argument) (Result, error) {
	encoded, _ := json.Marshal(argument) // these types always can be
	return chromedp.Run(ctx, chromedp.Evaluate[Result](fmt.Sprintf("%s.%s(%s)", pageScript, function, encoded), chromedp.EvalAwaitPromise))
}
