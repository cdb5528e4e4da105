package robots

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAllowed(t *testing.T) {
	const all = "User-agent: *\n"
	for _, tc := range []struct {
		name, file         string
		allowed, forbidden string // paths
	}{
		{"an empty rule forbids nothing", all + "Disallow:", "/ /a", ""},
		{"a rule is a prefix, and minds case", all + "Disallow: /cart", "/Cart /a/cart", "/cart /carts /cart?x"},
		{"the longest rule wins", all + "Allow: /a/b\nDisallow: /a\nDisallow: /a/b/c", "/a/b", "/a /a/b/c"},
		{"allow wins a tie", all + "Disallow: /a\nAllow: /a", "/a", ""},
		{"wildcards and the end", all + "Disallow: /*.pdf$\nDisallow: /*?*sort=", "/a.pdf?x /sort=", "/a.pdf.pdf /a.pdf#p ?b&sort=1"},
		{"escapes are compared by meaning", all + "Disallow: /é\nDisallow: /%7ea\nDisallow: /x%2fy\nDisallow: /n%2A", "/x/y /nn", "/%c3%a9 /é /~a /x%2Fy /n*"},
		{"our group replaces anyone's", all + "Disallow: /a\nUser-agent: GATECRAWL/2\nDisallow: /b", "/a", "/b"},
		{"even when it is empty", all + "Disallow: /\nUser-agent: gatecrawl", "/a", ""},
		{"groups are merged", "User-agent: gatecrawl\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: y\n\nUser-agent: gatecrawl\nDisallow: /c", "/b", "/a /c"},
		{"a part of our name is not our name", "User-agent: gate\nUser-agent: gatecrawler\nDisallow: /", "/a", ""},
		{"a rule before any group is skipped", "Disallow: /a\n" + all + "Disallow: /b", "/a", "/b"},
		{"untidy lines", "\ufeff user-agent : * # all\rnonsense\r\nDisallow /a\rDISSALLOW:/b#c", "/c", "/a /b"},
		{"the file itself", all + "Disallow: /", "/robots.txt", "/"},
		{"lines past the limit, and the one across it", all + "Disallow: /a\n" + strings.Repeat("#", maxSize-39) + "\nDisallow: /bcdef\nDisallow: /c", "/b /bcdef /c", "/a"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			rules := Parse([]byte(tc.file), "Gatecrawl/1.0 (+https://example.com)")
			for want, paths := range map[bool]string{true: tc.allowed, false: tc.forbidden} {
				for path := range strings.FieldsSeq(paths) {
					if rules.Allowed("https://shop.test"+path) != want {
						t.Errorf("%s: want %t", path, want)
					}
				}
			}
		})
	}
}

func TestDelayAndSitemaps(t *testing.T) {
	for value, want := range map[string]time.Duration{"2": 2 * time.Second, "0,5": time.Second / 2, "5s": 5 * time.Second, "-1s": 0, "NaN": 0, "soon": 0, "1e99": maxDelay} {
		file := "Sitemap: https://shop.test/map.xml\nUser-agent: *\nCrawl-delay: 9\nDisallow:\nUser-agent: Shopbot\nCrawl-delay: " + value
		rules := Parse([]byte(file), "Mozilla/5.0 (compatible; ShopBot/1.0)")
		if rules.Delay != want || !slices.Equal(rules.Sitemaps, []string{"https://shop.test/map.xml"}) {
			t.Errorf("%s: got %+v", value, rules)
		}
	}
}

func TestMatchingAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`/[ab*]{0,6}\$?`).Draw(t, "pattern")
		path := rapid.StringMatching(`/[ab]{0,8}`).Draw(t, "path")
		want := !regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(path)
		if Parse([]byte("User-agent: *\nDisallow: "+pattern), "bot").Allowed("http://shop.test"+path) != want {
			t.Fatalf("want %t", want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /*a%2f$\nAllow: /é\nCrawl-delay: 1.5", "/ba%2F")
	f.Fuzz(func(t *testing.T, file, path string) {
		url := "http://shop.test/" + path
		rules := Parse([]byte(file), "bot")
		if rules.Delay < 0 || rules.Delay > maxDelay {
			t.Errorf("delay %s", rules.Delay)
		}
		if len(file) < maxSize/2 && rules.Allowed(url) != Parse([]byte(strings.ReplaceAll(file, "\n", "\r\n")), "bot").Allowed(url) {
			t.Error("line endings changed the verdict")
		}
		if once := normalize(path); normalize(once) != once {
			t.Errorf("%q has no settled spelling", path)
		}
	})
}
