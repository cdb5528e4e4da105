package demo_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/internal/demo"
	"github.com/gatecrawl/gatecrawl/sites"
)

func get(shop *demo.Shop, path string) (int, string) {
	reply := httptest.NewRecorder()
	shop.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
	return reply.Code, reply.Body.String()
}

func TestCatalogueListsEachProductOnce(t *testing.T) {
	shop := demo.NewShop(2*demo.PerPage+1, 1)
	var all string
	for page := 1; page <= 3; page++ {
		_, body := get(shop, fmt.Sprint("/?page=", page))
		if strings.Contains(body, `class="next"`) != (page < 3) {
			t.Errorf("page %d of 3 has the wrong next link", page)
		}
		all += body
	}
	for _, p := range shop.Products() {
		if n := strings.Count(all, `"`+p.Path()+`"`); n != 1 {
			t.Errorf("%s is listed %d times", p.Path(), n)
		}
	}
	if code, _ := get(shop, "/?page=4"); code != http.StatusNotFound || shop.Requests() != 4 {
		t.Errorf("past the end: status %d after %d requests", code, shop.Requests())
	}
}

func TestLayoutChangesAfterTheGivenPages(t *testing.T) {
	shop := demo.NewShop(1, 1)
	shop.SetLayout(demo.Renamed, 2)
	for i, want := range []bool{false, false, true, true} {
		if _, body := get(shop, "/products/0"); strings.Contains(body, "our-price") != want {
			t.Errorf("request %d: renamed should be %v", i+1, want)
		}
	}
}

func TestVerifyTellsTheLayoutsApart(t *testing.T) {
	plan, err := sites.Open("demo.yaml", sites.Options{ReadFile: func(string) ([]byte, error) { return []byte(demo.SiteFile("http://shop.example")), nil }})
	if err != nil {
		t.Fatal(err)
	}
	shop := demo.NewShop(20, 7)
	for layout, want := range map[demo.Layout]bool{demo.Original: true, demo.Renamed: false, demo.Misleading: false} {
		shop.SetLayout(layout, 0)
		for _, p := range shop.Products() {
			_, body := get(shop, p.Path())
			page, err := plan.Rules.Extract("product", extract.Document{URL: "http://shop.example" + p.Path(), Body: []byte(body)})
			if err != nil {
				t.Fatal(err)
			}
			if err := shop.Verify(plan.Rules.Table("product").AppendLine(nil, &page.Rows[0], "", "")); (err == nil) != want {
				t.Errorf("layout %d, %s: %v", layout, p.Path(), err)
			}
		}
	}
}
