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

// TestRuleCommands runs check, try, test and demo. Each script has shop.yaml
// for the shop at $SHOP, and at $ECHO a page that shows the X-Token header it got.
func TestRuleCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "rules"),
		Setup: func(env *testscript.Env) error {
			shop := httptest.NewServer(demo.NewShop(30, 1))
			echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				token := r.Header.Get("X-Token")
				fmt.Fprintf(w, "<h1>%d characters</h1><p>%s</p>", len(token), token)
			}))
			env.Defer(shop.Close)
			env.Defer(echo.Close)
			env.Setenv("SHOP", shop.URL)
			env.Setenv("ECHO", echo.URL)
			return os.WriteFile(filepath.Join(env.WorkDir, "shop.yaml"), []byte(demo.SiteFile(shop.URL)), 0o644)
		},
	})
}
