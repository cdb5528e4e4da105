package extract

import (
	"fmt"
	"strings"
	"testing"
)

func TestSitemap(t *testing.T) {
	for _, tc := range []struct{ name, body, want string }{
		{"pages, not their images", `<urlset><url><loc> /a </loc><image:image><image:loc>/i</image:loc></image:image></url></urlset>`, "[/a] [] <nil>"},
		{"an index with prefixes", `<s:sitemapindex><s:sitemap><s:loc><![CDATA[/m]]></s:loc></s:sitemap></s:sitemapindex>`, "[] [/m] <nil>"},
		{"bare ampersands", `<urlset><url><loc>/a?b=1&copy=2&amp;c</loc></url></urlset>`, "[/a?b=1&copy=2&c] [] <nil>"},
		{"another encoding", "\n<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><urlset><url><loc>/\xe9</loc></url></urlset>", "[/é] [] <nil>"},
		{"UTF-16", "\xff\xfe" + strings.Join(strings.Split("<urlset><url><loc>/a</loc></url></urlset>", ""), "\x00") + "\x00", "[/a] [] <nil>"},
		{"a control character in a caption", "<urlset><url><t>\x0b</t><loc>/a</loc></url></urlset>", "[/a] [] <nil>"},
		{"a warning before it", `Notice: <b>oops</b><br><urlset><url><loc>/a</loc></url></urlset>`, "[/a] [] <nil>"},
		{"plain text", "\ufeffhttps://a.test/1\r\n\r\nhttp://a.test/2", "[https://a.test/1 http://a.test/2] [] <nil>"},
		{"empty", `<urlset/>`, "[] [] <nil>"},
		{"cut off", `<urlset><url><loc>/a</loc></url><url><loc>/b`, "[/a] [] the sitemap is cut off"},
		{"a web page", `<html><p>Not found</html>`, "[] [] not a sitemap"},
	} {
		pages, sitemaps, err := Sitemap([]byte(tc.body))
		if got := fmt.Sprint(pages, sitemaps, err); !strings.HasPrefix(got, tc.want) {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}

func FuzzSitemap(f *testing.F) {
	f.Add(`<urlset><url><loc>/a</loc></url></urlset>`)
	f.Fuzz(func(t *testing.T, body string) {
		pages, sitemaps, _ := Sitemap([]byte(body))
		for _, url := range append(pages, sitemaps...) {
			if url == "" || url != strings.TrimSpace(url) {
				t.Errorf("got %q", url)
			}
		}
	})
}

func BenchmarkSitemap(b *testing.B) {
	body := []byte("<urlset>" + strings.Repeat("<url><loc>https://shop.test/p/oak-stool</loc><lastmod>2026-03-03</lastmod></url>\n", 50_000) + "</urlset>")
	for b.Loop() {
		if pages, _, err := Sitemap(body); len(pages) != 50_000 {
			b.Fatal(len(pages), err)
		}
	}
}
