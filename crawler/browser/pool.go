package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	intercept "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
)

const (
	maxTabs      = 8
	pagesPerTab  = 100 // then it is replaced, before its leaks add up
	startTimeout = time.Minute
	blankTimeout = 5 * time.Second
)

var errNoProgram = errors.New("render needs Chromium or Chrome, and none is on PATH; install one (apt install chromium), or name it in GATECRAWL_BROWSER")

// findProgram takes its setting from the environment: a site file, which may
// come from elsewhere, does not get to choose a program to run.
func findProgram() (string, error) {
	if setting := os.Getenv("GATECRAWL_BROWSER"); setting != "" {
		path, err := exec.LookPath(setting)
		if err != nil {
			return "", fmt.Errorf("cannot run the browser that GATECRAWL_BROWSER names: %w", err)
		}
		return path, nil
	}
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "headless-shell",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		`C:\Program Files\Google\Chrome\Application\chrome.exe`,
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errNoProgram
}

// flags leaves the sandbox to chromedp, which turns it off only for root.
func flags(program, userAgent string) []chromedp.ExecAllocatorOption {
	all := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(program), chromedp.UserAgent(userAgent), chromedp.WindowSize(1280, 1024), chromedp.DisableGPU,
		chromedp.StartTimeout(startTimeout),
		chromedp.Flag("disable-popup-blocking", false),
		chromedp.Flag("disable-component-update", true),
		// Whatever is not intercepted has nowhere to go.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.NoInheritEnv, // the environment holds the site's secrets
	)
	for _, name := range []string{"PATH", "HOME", "LANG", "TZ", "XDG_RUNTIME_DIR", "LD_LIBRARY_PATH", "TEMP", "LOCALAPPDATA", "USERPROFILE"} {
		if value, ok := os.LookupEnv(name); ok {
			all = append(all, chromedp.Env(name+"="+value))
		}
	}
	return all
}

// A pool lends the tabs of one browser, which it starts when there is none running.
type pool struct {
	program string
	flags   []chromedp.ExecAllocatorOption
	slots   chan *tab // nil stands for one that is yet to be opened

	mu      sync.Mutex
	browser context.Context // done once the browser has ended
	stop    func()          // waits until its processes and files are gone
}

type tab struct {
	ctx   context.Context
	close func()
	pages int
}

func newPool(program string, o fetch.Options) *pool {
	p := &pool{program: program, flags: flags(program, o.UserAgent), slots: make(chan *tab, min(o.Concurrency, maxTabs)), stop: func() {}}
	for range cap(p.slots) {
		p.slots <- nil
	}
	return p
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop()
}

// take waits for a free tab. The caller gives it back.
func (p *pool) take(ctx context.Context) (*tab, error) {
	select {
	case t := <-p.slots:
		if t != nil && t.ctx.Err() == nil {
			return t, nil
		}
		if t != nil {
			t.close()
		}
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	t, err := p.open(ctx)
	if err != nil {
		p.slots <- nil
	}
	return t, err
}

// give takes a tab back. One that was not sound may be hung or crashed, and is closed.
func (p *pool) give(t *tab, sound bool) {
	if t.pages++; !sound || t.pages >= pagesPerTab || t.blank() != nil {
		t.close()
		t = nil
	}
	p.slots <- t
}

// blank ends the last page's scripts.
func (t *tab) blank() error {
	ctx, cancel := context.WithTimeout(t.ctx, blankTimeout)
	defer cancel()
	_, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: "about:blank"})
	return err
}

func (p *pool) open(ctx context.Context) (*tab, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// chromedp ties a browser or tab to the context that opens it, so ctx can only call it off.
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if p.browser == nil || p.browser.Err() != nil {
		if err := p.start(ctx); err != nil {
			return nil, err
		}
	}
	parent, abort := context.WithCancel(p.browser)
	defer context.AfterFunc(ctx, abort)()
	tabCtx, closeTab := chromedp.NewContext(parent)
	t := &tab{ctx: tabCtx, close: func() { closeTab(); abort() }}
	if _, err := chromedp.Call(tabCtx, intercept.Enable, intercept.EnableParams{}); err != nil {
		t.close()
		if !errors.Is(ctx.Err(), context.Canceled) {
			p.stop() // a browser that cannot open a tab is of no more use
		}
		return nil, err
	}
	return t, nil
}

func (p *pool) start(ctx context.Context) error {
	p.stop()
	scratch, err := os.MkdirTemp("", "gatecrawl") // for the files that Chromium leaves outside its profile
	if err != nil {
		return err
	}
	parent, abort := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, abort)()
	allocator, stopProcess := chromedp.NewExecAllocator(parent, append(slices.Clone(p.flags), chromedp.Env("TMPDIR="+scratch))...)
	browser, stopBrowser := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))
	p.browser = browser
	p.stop = sync.OnceFunc(func() {
		abort()
		stopBrowser()
		stopProcess()
		_ = os.RemoveAll(scratch)
	})
	if err := chromedp.Do(browser); err != nil {
		p.stop()
		return fmt.Errorf("the browser did not start: %w", err)
	}
	return nil
}
