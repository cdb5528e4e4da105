package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
)

const maxLoginRedirects = 10

// logIn fills in the login form, sends it, and checks that it worked.
func (l *login) logIn(ctx context.Context) error {
	res, err := l.visit(ctx, Request{URL: l.url, Fresh: true})
	if err != nil {
		return err
	}
	page := parsePage(res)
	form := l.findForm(page)
	switch {
	case res.Status >= 400 && form.Length() == 0:
		return loginError("the login page answered with status %d; check fetch.login.url", res.Status)
	case form.Length() == 0 && l.session.Load() > 0:
		return nil // sites hide the form from a user who is still logged in; the next page will tell
	case form.Length() == 0 && l.Check != "" && page.Find(l.Check).Length() > 0:
		return nil
	case res.Location != "":
		return loginError("the login page leads to another site, %.80q; set fetch.login.url to the page with the form, or use cookies_file", splitURL(res.Location).host)
	case form.Length() == 0:
		return loginError("the login page has no form with the inputs %q (it has %q); check fetch.login.url, form and fields, or use cookies_file if a script draws the form",
			slices.Sorted(maps.Keys(l.Fields)), inputNames(page))
	}
	submission, err := l.submission(res.URL, page, form)
	if err != nil {
		return err
	}
	if res, err = l.visit(ctx, submission); err != nil {
		return err
	}
	page = parsePage(res)
	switch {
	case res.Status >= 400:
		return loginError("the login was refused with status %d; check the user name and password", res.Status)
	case l.showsForm(page):
		return loginError("the login form came back; check the user name and password")
	case l.Check != "" && page.Find(l.Check).Length() == 0:
		return loginError("nothing matches %q after the login; check the user name and password, and fetch.login.check", l.Check)
	}
	return nil
}

// visit follows a request's redirects, politely, as long as they stay on the site's own origins.
func (l *login) visit(ctx context.Context, r Request) (*Response, error) {
	for range maxLoginRedirects + 1 {
		res, err := l.client.send(ctx, exchange{Request: r, fromPage: true, unmasked: true})
		if failure, ok := errors.AsType[*Error](err); ok {
			failure.Message = "while logging in: " + failure.Message
		}
		if err != nil {
			return nil, err
		}
		select {
		case <-time.After(*l.client.options.Delay):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if res.Status >= 500 || res.Status == http.StatusTooManyRequests {
			return nil, &Error{Cause: Connection, Message: fmt.Sprintf("while logging in: the site answered with status %d", res.Status)}
		}
		if to, err := parseURL(res.Location); err != nil || !l.client.secrets.isOwn(to) {
			return res, nil
		}
		if res.Status < http.StatusTemporaryRedirect {
			r = Request{}
		}
		r.URL = res.Location
	}
	return nil, loginError("the login led to more than %d redirects", maxLoginRedirects)
}

// parsePage returns an empty page for one that cannot be parsed.
func parsePage(res *Response) *goquery.Selection {
	document, err := goquery.NewDocumentFromReader(bytes.NewReader(res.Body))
	if err != nil {
		return new(goquery.Selection)
	}
	return document.Selection
}

func inputNames(within *goquery.Selection) []string {
	return within.Find("input[name], select[name], textarea[name]").Map(func(_ int, input *goquery.Selection) string {
		return input.AttrOr("name", "")
	})
}

// findForm returns the form that Form names or, of those with all the fields,
// the one with the least to type, so as not to take a sign-up form beside it.
func (l *login) findForm(page *goquery.Selection) *goquery.Selection {
	if l.Form != "" {
		named := page.Find(l.Form).First()
		if named.Is("form") {
			return named
		}
		return named.Find("form").First()
	}
	best, fewest := new(goquery.Selection), 0
	for _, form := range page.Find("form").EachIter() {
		names := inputNames(form)
		hasAll := true
		for name := range l.Fields {
			hasAll = hasAll && slices.Contains(names, name)
		}
		typed := form.Find("input").Not("[type=hidden i], [type=checkbox i], [type=radio i], [type=submit i]").Length()
		if hasAll && (best.Length() == 0 || typed < fewest) {
			best, fewest = form, typed
		}
	}
	return best
}

// showsForm reports whether a page asks its reader to log in. Check outranks
// the form, which some sites leave in every page.
func (l *login) showsForm(page *goquery.Selection) bool {
	if l.Check != "" && page.Find(l.Check).Length() > 0 {
		return false
	}
	form := l.findForm(page)
	passwords := form.Find("input[type=password i]").Length()
	if l.Form != "" { // "form" would also match a search box
		return passwords == 1
	}
	return form.Length() > 0 && passwords <= 1 // more would be a form to change it
}

// submission is the request that a browser would send for the form, with the fields typed in.
func (l *login) submission(pageURL string, page, form *goquery.Selection) (Request, error) {
	base := resolve(pageURL, page.Find("base[href]").AttrOr("href", ""))
	action := resolve(cmp.Or(base, pageURL), cmp.Or(form.AttrOr("action", ""), pageURL))
	to, err := parseURL(action)
	if err != nil || !l.client.secrets.isOwn(to) {
		parts := splitURL(action)
		return Request{}, loginError("the login form would send the password to %.80q, which is not the site's own; log in with a browser and use cookies_file", parts.scheme+parts.host)
	}
	values := formValues(form)
	for name, value := range l.Fields {
		values.Set(name, l.client.secrets.env.Expand(value))
	}
	from, _ := parseURL(pageURL) // it has just been fetched
	from.User = nil
	headers := map[string]string{"Content-Type": formType, "Origin": from.Scheme + "://" + from.Host, "Referer": from.String()}
	if token, ok := page.Find("meta[name=csrf-token]").Attr("content"); ok {
		headers["X-CSRF-Token"] = token
	}
	// Always POST: a GET would put the password in the server's logs.
	return Request{URL: action, Method: http.MethodPost, Body: values.Encode(), Headers: headers}, nil
}

// formValues returns what a form sends if it is left as it is and Enter is pressed.
func formValues(form *goquery.Selection) url.Values {
	values := url.Values{}
	button := form.Find("input[type=submit i], button[type=submit i], button:not([type])").First()
	for _, input := range form.Find("input[name], select[name], textarea[name]").AddSelection(button).EachIter() {
		name, value := input.AttrOr("name", ""), input.AttrOr("value", "")
		switch {
		case name == "" || input.Is("[disabled]"):
			continue
		case input.Is("[type=submit i], [type=button i], [type=reset i], [type=image i], [type=file i]") && !input.IsSelection(button):
			continue
		case input.Is("[type=checkbox i], [type=radio i]"):
			if !input.Is("[checked]") {
				continue
			}
			value = input.AttrOr("value", "on")
		case input.Is("select"):
			option := input.Find("option[selected]").AddSelection(input.Find("option")).First()
			value = option.AttrOr("value", strings.TrimSpace(option.Text()))
		case input.Is("textarea"):
			value = input.Text()
		}
		values.Add(name, value)
	}
	return values
}
