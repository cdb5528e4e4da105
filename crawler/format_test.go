package crawler

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/internal/demo"
)

var newFixture = flag.String("fixture", "", "write a halted site's folder to this new `folder` of testdata")

// fixtureRig reaches the shop as a proxy, so that its URLs are the same in every test.
func fixtureRig(t *testing.T) (*rig, *demo.Shop) {
	r, shop := shopRig(t, 60)
	r.site = strings.Replace(demo.SiteFile("http://shop.invalid"), "fetch: {", `fetch: {proxies: ["$URL"], `, 1)
	return r, shop
}

// The store's own fixtures leave out what the crawler and the gate keep in it.
// Each folder here is of a whole run and then a halted one. Never change one.
func TestFoldersOfEarlierVersionsOpen(t *testing.T) {
	if *newFixture != "" {
		r, shop := fixtureRig(t)
		r.options.Out = filepath.Join("testdata", *newFixture)
		r.run(Finished)
		shop.SetLayout(demo.Misleading, 0)
		r.run(Halted)
	}
	folders, _ := filepath.Glob("testdata/format*")
	if len(folders) == 0 {
		t.Fatal("no fixture")
	}
	for _, folder := range folders {
		open := func() (*rig, *demo.Shop) {
			r, shop := fixtureRig(t)
			if err := os.CopyFS(r.options.Out, os.DirFS(folder)); err != nil {
				t.Fatal(err)
			}
			return r, shop
		}
		r, shop := open()
		shop.SetLayout(demo.Misleading, 0)
		r.options.Fresh = true // as it is anyway once the fixture is 12 hours old
		r.run(Halted)          // only the stored baseline can tell
		r.options.Fresh = false
		shop.SetLayout(demo.Original, 0)
		if rows := r.run(Finished).Rows; rows != (RowCounts{Extracted: 60, Unchanged: 60}) {
			t.Errorf("%s: got %+v", folder, rows)
		}
		r.expectAll(shop)

		r, _ = open()
		held := len(r.lines("held"))
		if rows, err := Accept(r.plan(), r.options); err != nil || held == 0 || rows.Written != held {
			t.Errorf("%s: of %d held rows, accepted %+v, %v", folder, held, rows, err)
		}
	}
}
