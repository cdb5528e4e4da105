package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	maxIdleLogins = 3 // in a row that open no page, before no more are tried
	maxFalseHints = 3 // pages that give one hint even after a login, before that hint is ignored
)

// A login keeps a Client logged in.
type login struct {
	client *Client
	*Login
	url  string   // concealed; "" for none
	page *url.URL // url, parsed

	session atomic.Int64 // counts the logins so far
	opened  atomic.Int64 // the last session in which a page opened
	bounced atomic.Int64 // the last session in which a request was redirected

	unchecked, forbidden atomic.Int64 // false hints of each kind

	turn    *semaphore.Weighted // held while logging in; unlike a mutex, it yields to a context
	refusal error               // final: trying a wrong password again could lock the account
}

func newLogin(c *Client) *login {
	l := &login{client: c, Login: c.options.Login, turn: semaphore.NewWeighted(1)}
	if l.URL != "" {
		l.url = c.Conceal(Request{URL: l.URL}).URL
		l.page, _ = parseURL(l.url) // Options.Check has seen it
	}
	return l
}

func loginError(format string, args ...any) *Error {
	return &Error{Cause: LoginFailed, Message: fmt.Sprintf(format, args...)}
}

// fetch sends a request within a session. If that has expired, it logs in and sends it again.
func (l *login) fetch(ctx context.Context, x exchange) (*Response, error) {
	u, err := parseURL(x.URL)
	if err != nil || !l.client.secrets.isOwn(u) || u.Path == "/robots.txt" || l.isLoginPage(u) {
		return l.client.send(ctx, x)
	}
	hasForm := len(l.Fields) > 0
	// A site that serves guests too would never say so.
	if file := l.client.cookies.file; file != nil && !hasForm && !l.client.secrets.anyOwn(file.serves) {
		return nil, loginError("fetch.login.cookies_file has no cookie for %s, or all have expired; log in with a browser and export them again", u.Hostname())
	}
	var expired int64 // the session that is no good; at first, the one before any login
	for try := 1; ; try++ {
		var session int64
		if hasForm {
			if session, err = l.after(ctx, expired); err != nil {
				return nil, err
			}
		}
		res, err := l.client.send(ctx, x)
		if err != nil {
			return nil, err
		}
		sign := l.loggedOut(res)
		if falseHints := l.hint(res); sign == "" && !x.fromPage && falseHints != nil {
			if try == 1 {
				res.Release()
				expired = session
				continue
			}
			falseHints.Add(1)
		}
		if sign == "" {
			if res.Status < 300 && session > l.opened.Load() {
				l.opened.Store(session)
			}
			if res.Location != "" && session > l.bounced.Load() {
				l.bounced.Store(session)
			}
			return res, nil
		}
		res.Release()
		if !hasForm {
			return nil, loginError("the site %s; check the credentials or cookies of fetch.login", sign)
		}
		if x.From != "" {
			return l.sendBack(ctx, x)
		}
		// A new session that opened other pages may have ended again since.
		if try > 2 || try == 2 && l.opened.Load() < session {
			return nil, loginError("the site %s, even after a new login; check that this account may see the page", sign)
		}
		expired = session
	}
}

// sendBack serves a redirect to a login page other than the known one. Asking
// for that page again would never give the page that was wanted.
func (l *login) sendBack(ctx context.Context, x exchange) (*Response, error) {
	// What expired is the session of the redirect. This request's may be a new one.
	if expired := l.bounced.Load(); l.opened.Load() >= expired {
		if _, err := l.after(ctx, expired); err != nil {
			return nil, err
		}
	}
	return &Response{URL: x.URL, Status: http.StatusFound, Header: http.Header{}, Location: x.From, FetchedAt: time.Now()}, nil
}

// after returns a session later than the expired one. Of all the requests that
// find it expired, one logs in and the others wait.
func (l *login) after(ctx context.Context, expired int64) (int64, error) {
	if err := l.turn.Acquire(ctx, 1); err != nil {
		return 0, err
	}
	defer l.turn.Release(1)
	session := l.session.Load()
	switch {
	case l.refusal != nil:
		return 0, l.refusal
	case session > expired:
		return session, nil
	case session-l.opened.Load() >= maxIdleLogins:
		return 0, loginError("%d logins in a row seemed to work, but no page opened; set fetch.login.check to something that only a logged-in user sees", maxIdleLogins)
	}
	if err := l.logIn(ctx); err != nil {
		if failure, ok := errors.AsType[*Error](err); ok && failure.Cause == LoginFailed {
			l.refusal = err
		}
		return 0, err
	}
	return l.session.Add(1), nil
}

// loggedOut says how a reply shows that its request was not logged in, or returns "".
func (l *login) loggedOut(res *Response) string {
	if res.Status == http.StatusUnauthorized {
		return "answered with status 401"
	}
	if res.Location != "" {
		if to, err := parseURL(res.Location); err == nil && l.isLoginPage(to) {
			return "redirected to its login page"
		}
		return ""
	}
	if len(l.Fields) > 0 && l.mentionsFields(res.Body) && l.showsForm(parsePage(res)) {
		return "showed its login form"
	}
	return ""
}

// hint serves the sites that answer guests with a 403, or show them other
// prices. Only a new login can tell whether this page is ever different. It
// returns the count of such hints that proved false, or nil for no hint.
func (l *login) hint(res *Response) *atomic.Int64 {
	switch {
	case len(l.Fields) > 0 && res.Status == http.StatusForbidden && l.forbidden.Load() < maxFalseHints:
		return &l.forbidden
	case l.Check != "" && res.Status == http.StatusOK && l.unchecked.Load() < maxFalseHints &&
		strings.Contains(res.Header.Get("Content-Type"), "html") && parsePage(res).Find(l.Check).Length() == 0:
		return &l.unchecked
	}
	return nil
}

// isLoginPage allows for added parameters, such as ?next=, but not for other
// values of the login URL's own, as in index.php?page=login. A home page with
// a login form is more than a login page, and is judged by its content.
func (l *login) isLoginPage(u *url.URL) bool {
	if l.page == nil || l.page.RequestURI() == "/" || originOf(u).host != originOf(l.page).host || u.Port() != l.page.Port() ||
		strings.TrimSuffix(u.Path, "/") != strings.TrimSuffix(l.page.Path, "/") {
		return false
	}
	query := u.Query()
	for name, values := range l.page.Query() {
		if !strings.Contains(values[0], "/") && query.Get(name) != values[0] {
			return false
		}
	}
	return true
}

// mentionsFields spares most pages a parse.
func (l *login) mentionsFields(body []byte) bool {
	for name := range l.Fields {
		if !bytes.Contains(body, []byte(name)) {
			return false
		}
	}
	return true
}
