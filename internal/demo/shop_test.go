package demo_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/internal/demo"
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
