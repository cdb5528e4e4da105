package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gatecrawl/gatecrawl/crawler"
)

func TestImport(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/import"})
}

func TestProgressBar(t *testing.T) {
	bar := &progressBar{size: 4_000_000}
	bar.read.Store(1_000_000)
	bar.rows.Store(&crawler.RowCounts{Extracted: 9, Rejected: 2})
	if got, want := bar.String(), "[======                  ]  25%  9 rows, 0 rows/s, 2 rejected"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	bar.endless = true
	if got, want := bar.String(), "1.0 MB  9 rows, 0 rows/s, 2 rejected"; got != want {
		t.Errorf("for a pipe: got %q, want %q", got, want)
	}
}
