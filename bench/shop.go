package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	perListing = 50
	variants   = 50 // different pages that a generated shop repeats
	htmlType   = "text/html; charset=utf-8"
)

// A stock is the product pages of a shop, compressed ahead of time.
type stock struct {
	pages [][]byte
	bytes int // of them all, uncompressed
}

func (s *stock) add(page []byte) {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write(page) // writing to memory cannot fail
	_ = z.Close()
	s.pages, s.bytes = append(s.pages, packed.Bytes()), s.bytes+len(page)
}

func generatedStock(shape pageShape) (s stock) {
	for seed := range variants {
		s.add(productPage(seed, shape))
	}
	return s
}

func savedStock(dir string) (s stock, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return s, err
	}
	for _, entry := range entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".gz"), ".html") {
			page, err := readPage(filepath.Join(dir, entry.Name()))
			if err != nil {
				return s, fmt.Errorf("%s: %w", entry.Name(), err)
			}
			s.add(page)
		}
	}
	if len(s.pages) == 0 {
		return s, fmt.Errorf("%s has no .html or .html.gz file", dir)
	}
	return s, nil
}

func readPage(path string) ([]byte, error) {
	page, err := os.ReadFile(path)
	if err != nil || !strings.HasSuffix(path, ".gz") {
		return page, err
	}
	z, err := gzip.NewReader(bytes.NewReader(page))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(z)
}

// serve starts a shop of count products, which repeat the stock.
func (s stock) serve(count int) *httptest.Server {
	mux := http.NewServeMux()
	handle(mux, "/p/{n}", htmlType, func(w http.ResponseWriter, n int) {
		page := s.pages[n%len(s.pages)]
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		_, _ = w.Write(page) // a failure is the scraper's to report
	})
	handle(mux, "/list/{n}", htmlType, func(w http.ResponseWriter, n int) {
		end := min((n+1)*perListing, count)
		for i := n * perListing; i < end; i++ {
			fmt.Fprintf(w, `<p><a class="item" href="/p/%d">Item</a></p>`, i)
		}
		if end < count {
			fmt.Fprintf(w, `<p><a class="next" href="/list/%d">Next</a></p>`, n+1)
		}
	})
	return httptest.NewServer(mux)
}

// handle serves the numbered pages of a pattern with {n} in it.
func handle(mux *http.ServeMux, pattern, contentType string, write func(w http.ResponseWriter, n int)) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		n, err := strconv.ParseUint(r.PathValue("n"), 10, 31)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", contentType)
		write(w, int(n))
	})
}
