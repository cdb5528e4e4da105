package main

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gatecrawl/gatecrawl/internal/demo"
)

// TestNightlyCommands gives each script a shop at $SHOP, which the command
// close-shop closes, and its site files sites/good.yaml and sites/moved.yaml,
// whose price rule finds nothing. Both extend the script's shared.yaml.
// $HOOK appends each alert to alerts.jsonl, and $DEAD_HOOK refuses it. $DEAD_NATS hangs up.
func TestNightlyCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "nightly"),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"close-shop": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Value("shop").(*httptest.Server).Close() },
		},
		Setup: func(env *testscript.Env) error {
			alerts, err := os.OpenFile(filepath.Join(env.WorkDir, "alerts.jsonl"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
			if err != nil {
				return err
			}
			mux := http.NewServeMux()
			mux.HandleFunc("POST /hook", func(_ http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				_, _ = alerts.Write(append(body, '\n'))
			})
			shop, hooks := httptest.NewServer(demo.NewShop(40, 1)), httptest.NewServer(mux)
			rude := httptest.NewUnstartedServer(nil)
			rude.Config.ConnState = func(c net.Conn, _ http.ConnState) { _ = c.Close() }
			rude.Start()
			env.Defer(func() { shop.Close(); hooks.Close(); rude.Close(); _ = alerts.Close() })
			env.Setenv("DEAD_NATS", rude.Listener.Addr().String())
			env.Values["shop"] = shop
			env.Setenv("SHOP", shop.URL)
			env.Setenv("HOOK", hooks.URL+"/hook")
			env.Setenv("DEAD_HOOK", hooks.URL+"/hunter2")

			if err := os.MkdirAll(filepath.Join(env.WorkDir, "sites"), 0o777); err != nil {
				return err
			}
			for name, price := range map[string]string{"good": ".price", "moved": ".cost"} {
				site := strings.NewReplacer("name: demo", "name: "+name+"\nextends: ../shared.yaml", ".price", price).Replace(demo.SiteFile(`${SHOP}`))
				if err := os.WriteFile(filepath.Join(env.WorkDir, "sites", name+".yaml"), []byte(site), 0o666); err != nil {
					return err
				}
			}
			return nil
		},
	})
}
