package clean_test

import (
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"golang.org/x/net/html"
)

func tidy(s string) string { return strings.Join(strings.Fields(s), " ") }

// element parses markup, and returns a div that holds it.
func element(t *testing.T, markup string) *html.Node {
	t.Helper()
	page, err := html.Parse(strings.NewReader("<div>" + markup + "</div>"))
	if err != nil {
		t.Fatal(err)
	}
	return page.FirstChild.LastChild.FirstChild
}

func TestMarkupAndNodeTextAgree(t *testing.T) {
	for _, tc := range []struct{ name, markup, want string }{
		{"blocks are spaced", "<ul><li>19</li><li>29</li></ul>x<br>y", "19 29 x y"},
		{"inline elements are not", "e<b>Book</b><my-tag>s</my-tag>", "eBooks"},
		{"code is not text", "a<script>1<2</script><style>p{}</style><template><p>x</p></template><!-- c -->b", "ab"},
		{"entities are read once", "&amp;lt;b&amp;gt; &lt;i&gt; &#8364;&nbsp;5", "&lt;b&gt; <i> € 5"},
		{"a comparison stays", "1 < 2 > 0", "1 < 2 > 0"},
		{"unknown elements that close", "<colour>red</colour>", "red"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := tidy(clean.Markup(tc.markup)); got != tc.want {
				t.Errorf("Markup gave %q, want %q", got, tc.want)
			}
			if got := tidy(clean.NodeText(element(t, tc.markup))); got != tc.want {
				t.Errorf("NodeText gave %q, want %q", got, tc.want)
			}
		})
	}
}

func TestMarkupKeepsWhatOnlyLooksLikeIt(t *testing.T) {
	for _, text := range []string{"x<y", "if x<b and y>z", "Map<String>", "Ann <ann@example.com>", "?a=1&copy=2&section=3", "R&D &notes;", "<3 it >"} {
		if got := clean.Markup(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMarkupOpensCDATA(t *testing.T) {
	if got := tidy(clean.Markup("<![CDATA[<p>Tea</p> &amp; cake]]>")); got != "Tea & cake" {
		t.Errorf("got %q", got)
	}
}

func TestPriceText(t *testing.T) {
	for _, tc := range []struct{ name, markup, want string }{
		{"raised cents", "$24<sup>95</sup>", "24.95"},
		{"raised cents after a space", "<b>$1,024</b> <sup>95</sup>", "1024.95"},
		{"cents in an element of their own", "<span>$24</span><span>95</span>", "24.95"},
		{"cents named by their class", `<div>$24</div><div class="price-cents">95</div>`, "24.95"},
		{"cents after a point", "$24<i>.</i><sup>95</sup>", "24.95"},
		{"a footnote", "$24<sup>1</sup>", "24"},
		{"a struck price loses", `<del>$30</del><span style="Text-Decoration: line-through">$27</span>$24`, "24"},
		{"a struck price stands alone", "Was <s>$30</s>", "30"},
		{"a discount is not cents", "<b>$24</b><i>20% off</i>", "24"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			for _, text := range []string{clean.PriceText(element(t, tc.markup)), clean.PriceMarkup(tc.markup)} {
				if got, err := clean.Price(tidy(text), locale(t, "en-US")); got.Amount.String() != tc.want {
					t.Errorf("%q gave %v, %v; want %s", text, got, err, tc.want)
				}
			}
		})
	}
}

func FuzzMarkup(f *testing.F) {
	f.Add("a<b>c</b> &amp <![CDATA[x]]><script>1</script><sup>99</sup> d<e")
	f.Fuzz(func(t *testing.T, s string) {
		_ = clean.PriceMarkup(s)
		if got := clean.Markup(s); !strings.ContainsAny(s, "<&") && got != s {
			t.Errorf("%q became %q", s, got)
		}
	})
}
