package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/sites"
)

const scrollingShop = `<!doctype html><ul></ul><div id="end"></div><footer style="height: 2500px"></footer><script>
let next = 0, busy = false;
new IntersectionObserver(async ([end]) => {
  if (!end.isIntersecting || busy) return;
  busy = true;
  for (const id of await (await fetch("/items?from=" + next)).json()) {
    document.querySelector("ul").insertAdjacentHTML("beforeend", '<li style="height: 200px"><a href="/p/' + id + '">more</a></li>');
    next++;
  }
  busy = false;
}).observe(document.querySelector("#end"));
</script>`

// The listing is drawn by a script and scrolls, behind a login that expires while it does.
func TestCrawlAShopWithEndlessScroll(t *testing.T) {
	t.Parallel()
	needBrowser(t)
	const products = 40
	var logins atomic.Int64
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(r.URL.Query().Get("from"))
		switch {
		case r.URL.Path == "/robots.txt":
			http.NotFound(w, r)
		case r.URL.Path == "/login" && r.PostFormValue("pw") == "open":
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: fmt.Sprint(logins.Add(1)), HttpOnly: true})
		case r.URL.Path == "/login":
			fmt.Fprint(w, `<form method="post"><input type="password" name="pw"></form>`)
		case r.Header.Get("Cookie") == "", r.Header.Get("Cookie") == "sid=1" && from >= 20:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/":
			fmt.Fprint(w, scrollingShop)
		case r.URL.Path == "/items" && from >= products:
			fmt.Fprint(w, "[]")
		case r.URL.Path == "/items":
			fmt.Fprintf(w, "[%d", from)
			for id := from + 1; id < from+10; id++ {
				fmt.Fprintf(w, ",%d", id)
			}
			fmt.Fprint(w, "]")
		default:
			fmt.Fprintf(w, "<html><h1>Product %s</h1>", r.URL.Path)
		}
	}))
	defer shop.Close()
	file := filepath.Join(t.TempDir(), "shop.yaml")
	text := fmt.Sprintf(`
name: shop
start: [%s/]
fetch:
  delay: 0s
  login: {url: %[1]s/login, fields: {pw: open}}
pages:
  listing:
    render: {wait_for: li, scroll: true}
    follow: [{css: li a, to: product}]
  product:
    fields: {title: h1}
`, shop.URL)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	plan, err := sites.Open(file, sites.Options{})
	if err != nil {
		t.Fatal(err)
	}
	report, err := crawler.Run(t.Context(), plan, crawler.Options{Out: t.TempDir(), Fetcher: Wrap})
	if err != nil || report.Rows.Written != products || report.Pages.Failed != 0 || logins.Load() != 2 {
		t.Errorf("got %+v, %v, after %d logins", report, err, logins.Load())
	}
}
