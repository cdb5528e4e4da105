package clean_test

import (
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	whatwg "github.com/nlnwa/whatwg-url/url"
)

const pageURL = "https://shop.example/tea/green/?page=2#top"

func TestResolve(t *testing.T) {
	base, err := clean.NewBase(pageURL)
	if err != nil {
		t.Fatal(err)
	}
	for ref, want := range map[string]string{
		"Sencha?z=1&utm_source=a&b=%2f#buy": "https://shop.example/tea/green/Sencha?z=1&utm_source=a&b=%2f#buy",
		"../../../../cups":                  "https://shop.example/cups",
		"?page=3":                           "https://shop.example/tea/green/?page=3",
		"":                                  "https://shop.example/tea/green/?page=2",
		"//CDN.example:443":                 "https://cdn.example/",
		"\t/thé vert\n/100%":                "https://shop.example/th%C3%A9%20vert/100%",
		`\a\.\b`:                            "https://shop.example/a/b",
		"http://tée.example":                "http://xn--te-bja.example/",
		"javascript:void(0)":                unreadable,
		"java\nscript:void(0)":              unreadable,
		"http://a.example:99999/":           unreadable,
	} {
		if got := outcome(base.Resolve(ref)); got != want {
			t.Errorf("%q gave %s, want %s", ref, got, want)
		}
	}
	if got, err := (clean.Base{}).Resolve("/tea"); err == nil {
		t.Errorf("the zero Base resolved a path to %q", got)
	}
}

func TestCanonicalURL(t *testing.T) {
	pages := [][]string{ // the spellings of each
		{"https://a.example/p?id=2", "https://a.example/p;jsessionid=0A1B?PHPSESSID=c2&id=2"},
		{"https://a.example/p", "https://a.example/p;jsessionid=0A1B.node1"},
		{"https://a.example/p?id=1&q=a+b", "HTTPS://A.example:443/x/../%70?q=a%20b&&utm_medium=x&id=%31&gclid=y#z"},
		{"https://a.example/p", "https://a.example/p?", "https://a.example/p?fbclid=1"},
		{"https://a.example/%C3%A9", "https://a.example/é", "https://a.example/%c3%a9"},
		{"https://a.example/P"}, {"https://a.example/p/"}, {"http://a.example/p"}, {"https://a.example/p?ref=x"},
		{"https://a.example/a/b"}, {"https://a.example/a%2Fb"},
		{"https://a.example/p?q=a%26b%3D"}, {"https://a.example/p?b=&q=a", "https://a.example/p?q=a&b"}, {"https://a.example/p?q=a%2Bb"},
		{"https://a.example/p?by=price&by=name"}, {"https://a.example/p?by=name&by=price"},
	}
	for _, spellings := range pages {
		for _, spelling := range spellings {
			if got, err := clean.CanonicalURL(spelling); got != spellings[0] {
				t.Errorf("%q gave %q, %v; want %q", spelling, got, err, spellings[0])
			}
		}
	}
}

// FuzzResolve holds the fast path to what the full parser gives.
func FuzzResolve(f *testing.F) {
	for _, ref := range []string{"../a/b.html?x=1#y", "./a", "//b.example:8080/c", "http://127.0.0.1/%2e/a", "?a[]=1", "#a", "/a//b"} {
		f.Add(pageURL, ref)
	}
	f.Fuzz(func(t *testing.T, page, ref string) {
		base, err := clean.NewBase(page)
		if err != nil {
			return
		}
		got, err := base.Resolve(ref)
		if err != nil {
			return
		}
		page, _ = base.Resolve("")
		want, err := whatwg.ParseRef(page, strings.TrimFunc(ref, func(r rune) bool { return r <= ' ' }))
		if err != nil || want.Href(false) != got {
			t.Fatalf("%q on %q gave %q; want %v, %v", ref, page, got, want, err)
		}
		if canonical, err := clean.CanonicalURL(got); err == nil {
			if again, _ := clean.CanonicalURL(canonical); again != canonical {
				t.Errorf("%q is canonically %q, and then %q", got, canonical, again)
			}
		}
	})
}
