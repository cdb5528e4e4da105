package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/crawler/fetch/robots"
)

const (
	assetLifetime      = 10 * time.Minute
	maxAssetBytes      = 64 << 20
	robotsLifetime     = 24 * time.Hour
	maxRobotsRedirects = 5
)

var errDisallowed = errors.New("robots.txt disallows it")

// A relay makes the requests of a site's pages: for scripts, styles and data.
// On the site's hosts it obeys robots.txt, the concurrency and the delay.
type relay struct {
	client  *fetch.Client
	inScope func(url string) bool

	mu         sync.Mutex
	hosts      map[string]*host           // by origin
	assets     map[string]*fetch.Response // scripts and styles, by URL
	assetBytes int
	lent       map[string]bool   // the names of the cookies that the client gave the browser
	made       map[string]string // by origin: the Cookie header that a script left the page with
}

type host struct {
	slots *semaphore.Weighted

	turn     *semaphore.Weighted // guards the rest
	rules    *robots.Rules
	rulesAt  time.Time
	nextData time.Time
}

func newRelay(client *fetch.Client, inScope func(string) bool) *relay {
	return &relay{
		client: client, inScope: inScope,
		hosts: map[string]*host{}, assets: map[string]*fetch.Response{}, lent: map[string]bool{}, made: map[string]string{},
	}
}

func originOf(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// fetch returns a reply that the caller must neither change nor release.
// Assets are cached and, as a browser loads them, not spaced out.
func (n *relay) fetch(ctx context.Context, r fetch.Request, asset bool) (*fetch.Response, error) {
	if res := n.cached(r.URL); res != nil && asset && !r.Fresh {
		return res, nil
	}
	inScope := n.inScope(r.URL)
	if inScope {
		h := n.host(r.URL)
		wait, err := n.admit(ctx, h, r.URL, asset)
		if err != nil {
			return nil, err
		}
		if err := sleep(ctx, wait); err != nil {
			return nil, err
		}
		if err := h.slots.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer h.slots.Release(1)
	}
	res, err := n.client.FetchForPage(ctx, r, inScope)
	if err == nil && asset && res.Status == http.StatusOK && !strings.Contains(res.Header.Get("Cache-Control"), "no-store") {
		n.keep(res)
	}
	return res, err
}

func (n *relay) host(url string) *host {
	n.mu.Lock()
	defer n.mu.Unlock()
	origin := originOf(url)
	if n.hosts[origin] == nil {
		n.hosts[origin] = &host{slots: semaphore.NewWeighted(int64(n.client.Options().Concurrency)), turn: semaphore.NewWeighted(1)}
	}
	return n.hosts[origin]
}

// admit returns how long a request must wait for its place.
func (n *relay) admit(ctx context.Context, h *host, url string, asset bool) (time.Duration, error) {
	if err := h.turn.Acquire(ctx, 1); err != nil {
		return 0, err
	}
	defer h.turn.Release(1)
	if time.Since(h.rulesAt) > robotsLifetime {
		rules, err := n.readRobots(ctx, originOf(url)+"/robots.txt")
		if err != nil {
			return 0, err
		}
		h.rules, h.rulesAt = rules, time.Now()
	}
	if !h.rules.Allowed(url) {
		return 0, errDisallowed
	}
	if asset {
		return 0, nil
	}
	wait := max(time.Until(h.nextData), 0)
	h.nextData = time.Now().Add(wait + max(*n.client.Options().Delay, h.rules.Delay))
	return wait, nil
}

func (n *relay) readRobots(ctx context.Context, url string) (*robots.Rules, error) {
	o := n.client.Options()
	for hops := 0; *o.Robots && hops <= maxRobotsRedirects && n.inScope(url); hops++ {
		res, err := n.client.Fetch(ctx, fetch.Request{URL: url})
		switch {
		case err != nil:
			return nil, err
		case isOutage(res.Status):
			return nil, &fetch.Error{Cause: fetch.Connection, Message: fmt.Sprintf("robots.txt answered with status %d", res.Status)}
		case res.Status/100 == 2:
			return robots.Parse(res.Body, o.UserAgent), nil
		case res.Location == "":
			return new(robots.Rules), nil
		}
		url = res.Location
	}
	return new(robots.Rules), nil
}

func isOutage(status int) bool { return status >= 500 || status == http.StatusTooManyRequests }

func (n *relay) cached(url string) *fetch.Response {
	n.mu.Lock()
	defer n.mu.Unlock()
	if res := n.assets[url]; res != nil && time.Since(res.FetchedAt) < assetLifetime {
		return res
	}
	return nil
}

// keep starts afresh when the cache is full, which the few assets of one site seldom make it.
func (n *relay) keep(res *fetch.Response) {
	kept := &fetch.Response{Status: res.Status, Header: res.Header.Clone(), Body: bytes.Clone(res.Body), FetchedAt: res.FetchedAt}
	kept.Header.Del("Set-Cookie")
	const overhead = 2 << 10
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.assetBytes += len(kept.Body) + overhead; n.assetBytes > maxAssetBytes {
		clear(n.assets)
		n.assetBytes = len(kept.Body)
	}
	n.assets[res.URL] = kept
}

// lend returns the client's cookies that a page's scripts may read.
func (n *relay) lend(url string) []*http.Cookie {
	cookies := n.client.ScriptCookies(url)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range cookies {
		n.lent[c.Name] = true
	}
	return cookies
}

// withoutLent leaves it to the client to say where its cookies go, since it is stricter than a browser.
func (n *relay) withoutLent(header string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	var kept []string
	for pair := range strings.SplitSeq(header, "; ") {
		if name, _, _ := strings.Cut(pair, "="); !n.lent[name] {
			kept = append(kept, pair)
		}
	}
	return strings.Join(kept, "; ")
}

// remember serves the pages that set a cookie by script and then reload.
func (n *relay) remember(url, cookies string) {
	if n.inScope(url) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.made[originOf(url)] = cookies
	}
}

func (n *relay) scriptMade(url string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.made[originOf(url)]
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
