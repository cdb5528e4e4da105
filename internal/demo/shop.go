// Package demo is a small shop to crawl, for `crawl demo` and for tests.
//
// Its products follow from a seed, so it can say whether a row is true, and
// its layout can change in the middle of a crawl.
package demo

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// PerPage is how many products a catalogue page lists.
const PerPage = 24

// A Layout is one version of the shop's markup. The true values are the same in all.
type Layout int

// The Layouts.
const (
	// Original is the layout that SiteFile was written for.
	Original Layout = iota
	// Renamed gives the price another class, so the rule finds nothing.
	Renamed
	// Misleading also shows a higher, struck-through list price under the old
	// class, so the rule finds a price that is plausible and wrong.
	Misleading
)

// A Shop is an http.Handler that serves a catalogue at / and /?page=N, and
// each product at its Path. It is safe for concurrent use.
type Shop struct {
	mu           sync.Mutex
	products     []Product
	layout, next Layout
	untilNext    int // product pages left to serve before next applies
	requests     int
}

// NewShop returns a shop of n products in the Original layout.
func NewShop(n int, seed uint64) *Shop {
	return &Shop{products: generate(n, seed)}
}

// SetLayout changes every page's layout once that many more product pages
// have been served; with 0, at once.
func (s *Shop) SetLayout(layout Layout, after int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next, s.untilNext = layout, after
}

// Products returns the true values. A product's ID is its index.
func (s *Shop) Products() []Product {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.products)
}

// Update replaces the product with p's ID, as a shop does from day to day.
func (s *Shop) Update(p Product) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.products[p.ID] = p
}

// Requests counts the requests so far.
func (s *Shop) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, view := s.route(r)
	if name == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = pages.ExecuteTemplate(w, name, view) // it fails only if the client has gone
}

// route returns the name of a request's template, or "", and what it shows.
func (s *Shop) route(r *http.Request) (string, view) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	if r.URL.Path == "/" {
		page, err := strconv.Atoi(r.URL.Query().Get("page"))
		if err != nil {
			page = 1
		}
		last := max((len(s.products)+PerPage-1)/PerPage, 1)
		if page < 1 || page > last {
			return "", view{}
		}
		v := view{Title: "Catalogue", Shown: slices.Clone(s.products[(page-1)*PerPage : min(page*PerPage, len(s.products))])}
		if page < last {
			v.NextPage = page + 1
		}
		return "catalogue", v
	}
	id, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/products/"))
	if err != nil || id < 0 || id >= len(s.products) {
		return "", view{}
	}
	if s.untilNext == 0 {
		s.layout = s.next
	} else {
		s.untilNext--
	}
	p := s.products[id]
	return "product", view{Title: p.Name, Product: p, Renamed: s.layout != Original, ListPrice: s.layout == Misleading}
}
