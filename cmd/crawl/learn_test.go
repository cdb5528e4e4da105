package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gatecrawl/gatecrawl/internal/demo"
)

// TestInitAndRepair gives each script demo.yaml for the shop at $SHOP, the
// values of one product, and a command that redesigns the shop.
func TestInitAndRepair(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "learn"),
		Setup: func(env *testscript.Env) error {
			shop, mux := demo.NewShop(30, 1), http.NewServeMux()
			mux.Handle("/", shop)
			mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "User-agent: *\nDisallow: /private") })
			server := httptest.NewServer(mux)
			env.Defer(server.Close)
			product := shop.Products()[1]
			env.Setenv("SHOP", server.URL)
			env.Setenv("NAME", product.Name)
			env.Setenv("SKU", product.SKU)
			env.Values["shop"] = shop
			return os.WriteFile(filepath.Join(env.WorkDir, "demo.yaml"), []byte(demo.SiteFile(server.URL)), 0o666)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"redesign": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Value("shop").(*demo.Shop).SetLayout(demo.Renamed, 0)
			},
		},
	})
}
