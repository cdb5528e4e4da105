package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A site is a site file, as far as the bench needs one.
type site struct {
	Name     string          `json:"name"`
	Start    []string        `json:"start,omitempty"`
	Sitemaps []link          `json:"sitemaps,omitempty"`
	Fetch    fetch           `json:"fetch"`
	Pages    map[string]kind `json:"pages"`
}

type fetch struct {
	Delay       string `json:"delay"`
	Concurrency int    `json:"concurrency"`
}

type kind struct {
	Follow []link           `json:"follow,omitempty"`
	Each   *field           `json:"each,omitempty"`
	Key    []string         `json:"key,omitempty"`
	Fields map[string]field `json:"fields,omitempty"`
}

type link struct {
	URL  string `json:"url,omitempty"`
	CSS  string `json:"css,omitempty"`
	JSON string `json:"json,omitempty"`
	To   string `json:"to"`
}

type field struct {
	CSS        string `json:"css,omitempty"`
	XPath      string `json:"xpath,omitempty"`
	JSON       string `json:"json,omitempty"`
	Structured string `json:"structured,omitempty"`
	Attr       string `json:"attr,omitempty"`
	Type       string `json:"type,omitempty"`
	List       bool   `json:"list,omitempty"`
	Optional   bool   `json:"optional,omitempty"`
}

// concurrency is every scraper's limit, on one host with no delay.
const concurrency = 16

func newSite(start string, pages map[string]kind) site {
	return site{Name: "shop", Start: []string{start}, Fetch: fetch{"0s", concurrency}, Pages: pages}
}

// shopSite follows a shop's listings to its products.
func shopSite(url string, fields map[string]field) site {
	return newSite(url+"/list/0", map[string]kind{
		"listing": {Follow: []link{{CSS: "a.next", To: "listing"}, {CSS: "a.item", To: "product"}}},
		"product": {Fields: fields},
	})
}

// prepare leaves these site files in sites/, and nothing in out/.
func (b *bench) prepare(sites ...site) error {
	err := errors.Join(os.RemoveAll(b.path("out")), os.RemoveAll(b.path("sites")), os.Mkdir(b.path("sites"), 0o755))
	for _, s := range sites {
		err = errors.Join(err, writeJSON(b.path("sites", s.Name+".json"), s))
	}
	return err
}

func writeJSON[T any](path string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

func (b *bench) command() []string { return []string{b.path("crawl"), "run", "--parallel=40", "sites"} }
func (b *bench) api() []string     { return []string{b.path("api"), "sites"} }

// crawl measures a run over the prepared sites, which must leave this many rows in all.
func (b *bench) crawl(argv []string, rows int) (usage, error) {
	u, err := b.measure(argv...)
	if err != nil {
		return u, err
	}
	files, err := filepath.Glob(b.path("out", "*", "product.jsonl"))
	written := 0
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		written, err = written+bytes.Count(text, []byte("\n")), errors.Join(err, readErr)
	}
	if err == nil && written != rows {
		err = fmt.Errorf("%s left %d rows, not %d", filepath.Base(argv[0]), written, rows)
	}
	return u, err
}
