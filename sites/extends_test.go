package sites_test

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/sites"
)

const common = `name: common
locale: de-DE
hosts: [a.example, b.example]
fetch: {delay: 2s, retries: 9, headers: {A: one, B: two}, login: {cookies_file: jar.txt}}
pages:
  product:
    fields:
      title: h1
      price: {css: .old, type: price}
`

func TestExtendsOverridesKeyByKey(t *testing.T) {
	inFolder(t, "shared/common.yaml", common, "sites/lamps.yaml", `extends: ../shared/common.yaml
hosts: c.example
fetch: {delay: 3s, retries: null, headers: {B: null, C: three}}
pages:
  product:
    fields: {sku: .sku, price: .new}
`)
	site, err := sites.Load("sites/lamps.yaml")
	if err != nil {
		t.Fatal(err)
	}
	fields := site.Pages[0].Fields
	price, _ := site.Position("pages", "product", "fields", "price", "css")
	priceType, _ := site.Position("pages", "product", "fields", "price", "type")
	for what, pair := range map[string][2]any{
		"the name is the file's own":     {site.Name, "lamps"},
		"a scalar is inherited":          {site.Locale, "de-DE"},
		"a scalar is overridden":         {*site.Fetch.Delay, 3 * time.Second},
		"null restores the default":      {site.Fetch.Retries, (*int)(nil)},
		"a list is replaced":             {site.Hosts, []string{"c.example"}},
		"a mapping is merged":            {site.Fetch.Headers, map[string]string{"A": "one", "C": "three"}},
		"new fields come last":           {fields[2].Name, "sku"},
		"a bare selector keeps the type": {fields[1].CSS + " " + string(fields[1].Type), ".new price"},
		"a path follows its own file":    {site.Fetch.Login.CookiesFile, filepath.FromSlash("shared/jar.txt")},
		"positions are in each file":     {price.String() + " " + priceType.String(), filepath.FromSlash("sites/lamps.yaml:6:32 shared/common.yaml:9:32")},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%s: got %v, want %v", what, pair[0], pair[1])
		}
	}
}

func TestExtendsMistakes(t *testing.T) {
	inFolder(t, "a.yaml", "extends: b.yaml\n", "b.yaml", "locale: en\nextends: ./a.yaml\n", "self.yaml", "extends: self.yaml\n",
		"lost.yaml", "name: x\nextends: comon.yaml\n", "common.yaml", strings.Replace(common, "h1", "'h1['", 1), "child.yaml", "extends: common.yaml\n")
	for file, want := range map[string]string{
		"a.yaml":        "b.yaml:2:10: extends goes round in a circle",
		"self.yaml":     "self.yaml:1:10: extends goes round in a circle",
		"lost.yaml":     `lost.yaml:2:10: cannot extend comon.yaml: no such file; did you mean "common.yaml"?`,
		"child.yaml":    "common.yaml:8:14: ",
		"child":         `child: no such file; did you mean "child.yaml"?`,
		"http://a.test": `http://a.test: no such file; a site is a file of rules, and crawl init writes one from a URL`,
		"boks":          `boks: no such file; did you mean "books"?`,
	} {
		if _, err := sites.Open(file, sites.Options{Offline: true}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestExtendsABundledSite(t *testing.T) {
	inFolder(t, "d/mine.yaml", "extends: shopify\nstart: https://shop.example/products.json\n")
	plan, err := sites.Open("d/mine.yaml", sites.Options{})
	if err != nil || plan.Site.Name != "mine" || len(plan.Site.Files) != 1 || plan.StartKind != "product" {
		t.Fatalf("got %+v, %v", plan, err)
	}
}

func TestPositionIsNotGivenThroughAnAlias(t *testing.T) {
	site := mustOpen(t, "x-h: &h {css: h1}\n"+edited(t, "title: h1", "title: *h"), sites.Options{}).Site
	for field, want := range map[string]bool{"sku": true, "title": false, "absent": false} {
		if _, ok := site.Position("pages", "product", "fields", field, "css"); ok != want {
			t.Errorf("%s: got %v", field, ok)
		}
	}
}

func TestFindLeavesOutSharedFiles(t *testing.T) {
	inFolder(t, "d/common.yaml", common, "d/unused.yml", "locale: en\n", "d/_draft.yaml", shop, "d/notes.txt", "", "d/sub/x.yaml", shop,
		"d/uk.yaml", "extends: common.yaml\nstart: https://uk.example/\n", "d/ie.yaml", "extends: uk.yaml\nstart: https://ie.example/\n",
		"d/broken.json", `{"strat": 1}`, "empty/readme.md", "")
	got, err := sites.Find([]string{"d", "./d/uk.yaml", "books"})
	want := []string{filepath.Join("d", "broken.json"), filepath.Join("d", "ie.yaml"), filepath.Join("d", "uk.yaml"), "books"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := sites.Find([]string{"empty"}); err == nil {
		t.Error("a folder without site files was accepted")
	}
}

func TestDistinctRefusesOneNameTwice(t *testing.T) {
	a, b := mustOpen(t, shop, sites.Options{}), mustOpen(t, edited(t, "name: shop", "name: Shop"), sites.Options{})
	if err := sites.Distinct([]*sites.Plan{a, b}); err == nil || !strings.HasPrefix(err.Error(), "s.yaml:1:7: ") {
		t.Errorf("got %v", err)
	}
	if err := sites.Distinct([]*sites.Plan{a, mustOpen(t, edited(t, "name: shop", "name: shop2"), sites.Options{})}); err != nil {
		t.Error(err)
	}
}
