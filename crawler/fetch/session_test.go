package fetch

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestSessionIDsLeaveLinks(t *testing.T) {
	const id = "0A1B2C3D4E5F60718293"
	for _, tc := range []struct{ cookie, link, want string }{
		{"JSESSIONID", "/p;jsessionid=$ID?a=1", "/p?a=1"},
		{"PHPSESSID", "/p?PHPSESSID=$ID", "/p"},
		{"PHPSESSID", "/p?PHPSESSID=$ID&amp;a=1", "/p?a=1"},
		{"osCsid", "/p?a=1&amp;osCsid=$ID&amp;b=2", "/p?a=1&amp;b=2"},
		{"PHPSESSID", "/p?other=$ID&PHPSESSID=$ID", "/p?other=$ID"},
		{"PHPSESSID", "/p?PHPSESSID=$IDmore", "/p?PHPSESSID=$IDmore"},
		{"visitor", "/needs-it?PHPSESSID=$ID", "/needs-it?PHPSESSID=$ID"},
		{"sid", "/store?sid=$ID", "/store?sid=$ID"},
	} {
		link, want := strings.ReplaceAll(tc.link, "$ID", id), strings.ReplaceAll(tc.want, "$ID", id)
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: tc.cookie, Value: id})
			w.Header().Set("Location", link)
			w.WriteHeader(http.StatusFound)
			fmt.Fprintf(w, "<a href=%q>", link)
		})
		res := mustFetch(t, newClient(t, Options{}, envOf()), Request{URL: server.URL})
		if string(res.Body) != fmt.Sprintf("<a href=%q>", want) || res.Location != server.URL+want {
			t.Errorf("%s: got %s and %s, want %s", tc.link, res.Body, res.Location, want)
		}
	}
}
