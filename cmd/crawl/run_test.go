package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/demo"
)

// TestRunCommand gives each script demo.yaml for the shop at $SHOP, and
// broken.yaml, whose price rule finds nothing there.
func TestRunCommand(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "run"),
		Setup: func(env *testscript.Env) error {
			shop := httptest.NewServer(demo.NewShop(40, 1))
			env.Defer(shop.Close)
			env.Setenv("SHOP", shop.URL)
			site := demo.SiteFile(shop.URL)
			broken := strings.NewReplacer("name: demo", "name: broken", ".price", ".cost").Replace(site)
			return errors.Join(
				os.WriteFile(filepath.Join(env.WorkDir, "demo.yaml"), []byte(site), 0o666),
				os.WriteFile(filepath.Join(env.WorkDir, "broken.yaml"), []byte(broken), 0o666),
				os.WriteFile(filepath.Join(env.WorkDir, "urls.txt"), []byte("\ufeff# saved on Windows\r\n\r\n"+shop.URL+"/?page=2 \r\n"), 0o666))
		},
	})
}

func TestExitCodes(t *testing.T) {
	halt, failure := fmt.Errorf("shop: %w", &gate.Halt{}), errors.New("the disk is full")
	interrupted := fmt.Errorf("%w: %w", crawler.ErrInterrupted, context.Canceled)
	for _, tc := range []struct {
		name string
		errs []error
		want int
	}{
		{"all finished", []error{nil, nil}, 0},
		{"one halted", []error{nil, halt}, 3},
		{"a failure outranks a halt", []error{halt, failure}, 1},
		{"an interrupt outranks a failure", []error{failure, interrupted, halt}, 130},
		{"bad usage", []error{usagef("no")}, 2},
	} {
		if got := exitCode(gravest(tc.errs...)); got != tc.want {
			t.Errorf("%s: got %d, want %d", tc.name, got, tc.want)
		}
	}
}

func TestScrapedTextCannotActOnATerminal(t *testing.T) {
	var said strings.Builder
	fmt.Fprint(newConsole(&said), "café\x1b]0;title\a\r\u009b2J\n")
	if got := said.String(); got != "café\ufffd]0;title\ufffd\ufffd\ufffd2J\n" {
		t.Errorf("got %q", got)
	}
}
