package fetch

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const loginPage = `<form action="/search"><input name="q"></form>
<form action="/join"><input name="user"><input name="email"><input type="password" name="pass"></form>
<form method="post" action="%s"><input type="hidden" name="csrf" value="c-%d">
<input name="user"><input type="password" name="pass"><input type="checkbox" name="stay" checked><input type="checkbox" name="news">
<select name="lang"><option>de<option value="en" selected>English</select>
<button name="do" value="in">Log in</button><input type="submit" name="do" value="forgot"></form>`

// A club is a site behind a form login.
type club struct {
	url, action string
	turnAway    func(http.ResponseWriter, *http.Request)

	mu             sync.Mutex
	password       string
	session, posts int
	down           bool
}

func newClub(t *testing.T) *club {
	c := &club{password: "p&ss wörd", session: 1, action: "session"}
	c.turnAway = func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/login/?next="+r.URL.Path, http.StatusFound)
	}
	c.url = serve(t, c.answer).URL
	return c
}

func (c *club) change(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *club) answer(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	session, cookies := strconv.Itoa(c.session), r.Header.Get("Cookie")
	switch {
	case c.down:
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.URL.Path == "/login":
		http.SetCookie(w, &http.Cookie{Name: "csrf", Value: session})
		fmt.Fprintf(w, loginPage, c.action, c.session)
	case r.URL.Path == "/session":
		c.posts++
		_ = r.ParseForm()
		password := r.PostForm.Get("pass")
		r.PostForm.Del("pass")
		if password != c.password || r.PostForm.Encode() != "csrf=c-"+session+"&do=in&lang=en&stay=on&user=ann" ||
			!strings.Contains(cookies, "csrf="+session) || r.Header.Get("Origin") != c.url {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: session, HttpOnly: true})
		http.Redirect(w, r, "/home", http.StatusSeeOther)
	case !strings.Contains(cookies, "sid="+session) || r.URL.Path == "/admin":
		c.turnAway(w, r)
	default:
		fmt.Fprint(w, `<a class="out">members</a>`)
	}
}

func (c *club) client(t *testing.T, check string) *Client {
	login := &Login{URL: c.url + "/login", Fields: map[string]string{"user": "ann", "pass": "${PW}"}, Check: check}
	return newClient(t, Options{Login: login}, envOf("PW", "p&ss wörd"), c.url)
}

func (c *club) wantPosts(t *testing.T, want int) {
	t.Helper()
	c.change(func() {
		if c.posts != want {
			t.Errorf("%d logins, want %d", c.posts, want)
		}
	})
}

func TestAnExpiredLoginIsRenewedOnceForAll(t *testing.T) {
	for name, turnAway := range map[string]http.HandlerFunc{
		"a redirect":        nil,
		"status 401":        func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"status 403":        func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"a guest's page":    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>list price</p>") },
		"the form in place": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, loginPage, "", 0) },
	} {
		t.Run(name, func(t *testing.T) {
			club := newClub(t)
			if turnAway != nil {
				club.turnAway = turnAway
			}
			c := club.client(t, "a.out")
			for round := 1; round <= 5; round++ {
				var group sync.WaitGroup
				for range 8 {
					group.Go(func() {
						res, err := c.Fetch(t.Context(), Request{URL: club.url + "/p"})
						if err != nil || !strings.Contains(string(res.Body), "members") {
							t.Errorf("got %+v, %v", res, err)
						}
					})
				}
				group.Wait()
				club.wantPosts(t, round)
				club.change(func() { club.session++ })
			}
			if got := joinCookies(c.ScriptCookies(club.url)); got != "csrf=5" {
				t.Errorf("scripts may read %q", got)
			}
		})
	}
}

func TestARefusedPasswordIsNotTriedAgain(t *testing.T) {
	club := newClub(t)
	c := club.client(t, "")
	bodyOf(t, c, club.url+"/p")
	club.change(func() { club.session, club.password = 2, "changed" })
	for range 3 {
		if err := mustFail(t, c, club.url+"/p", LoginFailed); !strings.Contains(err.Message, "form came back") {
			t.Error(err)
		}
	}
	club.wantPosts(t, 2)
	if res := mustFetch(t, c, Request{URL: club.url + "/robots.txt"}); res.Status != http.StatusFound {
		t.Errorf("robots.txt needs no login, but got status %d", res.Status)
	}
}

func TestAForbiddenPageSpoilsNoOther(t *testing.T) {
	club := newClub(t)
	c := club.client(t, "")
	for range 5 {
		mustFail(t, c, club.url+"/admin", LoginFailed)
	}
	club.wantPosts(t, maxIdleLogins)
	bodyOf(t, c, club.url+"/p")
	club.change(func() { club.session++ })
	bodyOf(t, c, club.url+"/p")
}

func TestACheckThatOnlyTheFirstPageMatches(t *testing.T) {
	club := newClub(t)
	club.turnAway = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>plain</p>") }
	c := club.client(t, "a.out")
	for range 10 {
		bodyOf(t, c, club.url+"/admin")
	}
	club.wantPosts(t, 1+maxFalseHints)
}

func TestAPageThatIsAlwaysForbiddenKeepsItsStatus(t *testing.T) {
	club := newClub(t)
	club.turnAway = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }
	c := club.client(t, "")
	for range 10 {
		bodyOf(t, c, club.url+"/p")
		if res := mustFetch(t, c, Request{URL: club.url + "/admin"}); res.Status != http.StatusForbidden {
			t.Errorf("got status %d", res.Status)
		}
	}
	club.wantPosts(t, 1+maxFalseHints)
}

func TestAnOutageIsNoRefusal(t *testing.T) {
	club := newClub(t)
	club.down = true
	c := club.client(t, "")
	mustFail(t, c, club.url+"/p", Connection)
	club.change(func() { club.down = false })
	bodyOf(t, c, club.url+"/p")
}

func TestLoginFailuresNameTheirCause(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the password left the site") })
	for want, spoil := range map[string]func(*club, *Login){
		"not the site's own":        func(c *club, _ *Login) { c.action = other.URL },
		`nothing matches ".absent"`: func(_ *club, l *Login) { l.Check = ".absent" },
		`it has ["q" "user"`:        func(_ *club, l *Login) { l.Fields["login"] = "ann" },
	} {
		club := newClub(t)
		c := club.client(t, "")
		spoil(club, c.options.Login)
		if err := mustFail(t, c, club.url+"/p", LoginFailed); !strings.Contains(err.Message, want) {
			t.Errorf("got %q, want %q in it", err.Message, want)
		}
	}
}

func TestBearer(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer good" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	o := Options{Login: &Login{Bearer: "${T}"}}
	bodyOf(t, newClient(t, o, envOf("T", "good"), server.URL), server.URL)
	mustFail(t, newClient(t, o, envOf("T", "bad"), server.URL), server.URL, LoginFailed)
}
