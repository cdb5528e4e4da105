package extract

import (
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/dom"
)

func TestPositionsCountAmongSiblings(t *testing.T) {
	root, err := dom.Parse([]byte(`<div><p id=1>a</p></div><div><p>x</p><p id=2>b</p> <p id=3 title=" p[@id][1]">c</p><p id=4>d</p><p>y</p></div>`))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		`//p[@id][1]`:              "ab",
		`//p[@id][2]`:              "c",
		`//div/*[@id][3]/text()`:   "d",
		`//p[@id][last()]`:         "ad",
		`//p[@id][not(@title)][2]`: "d",
		`//p[@id != "a]b"][1]`:     "ab",
		`//div[p[@id][2]]/p[1]`:    "x",
		`(//p[@id])[2]`:            "b",
		`//p[@title=" p[@id][1]"]`: "c",
		`//p[@id][4]`:              "",
	} {
		x, err := compileXPath(path)
		if err != nil {
			t.Fatal(err)
		}
		found, _, err := x.run(root, false)
		var got strings.Builder
		for _, m := range found {
			got.WriteString(clean.NodeText(m.node))
		}
		if err != nil || got.String() != want {
			t.Errorf("%s: got %q, %v; want %q", path, got.String(), err, want)
		}
	}
}
