// Package cases keeps a site's test cases: saved pages, each with the rows and
// links that the rules should find on it.
//
// The cases of shop.yaml are in the folder shop.cases. A case holds its page's
// URL and time, and no headers or cookies, so checking one needs no network,
// environment or clock.
package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/sites/bundled"
)

const (
	format = 1
	suffix = ".case.json"
)

// A record is the content of NAME.case.json.
type record struct {
	Format      int       `json:"format"`
	Kind        string    `json:"kind"`
	URL         string    `json:"url"`
	FetchedAt   time.Time `json:"fetched_at"`
	ContentType string    `json:"content_type"`
	Page        string    `json:"page"` // the name of the file beside it
	outcome
}

// A Suite is the cases of one site.
type Suite struct {
	Folder string // "" for a bundled site, whose cases are built in

	plan  *sites.Plan
	files fs.FS
}

// Of returns the suite of a site that was opened from a file, or by its bundled name.
func Of(plan *sites.Plan, fileOrBundledName string) *Suite {
	folder := strings.TrimSuffix(fileOrBundledName, filepath.Ext(fileOrBundledName)) + ".cases"
	if len(plan.Site.Files) == 0 {
		files, _ := fs.Sub(bundled.Files(), folder) // a bundled name is a valid path
		return &Suite{plan: plan, files: files}
	}
	return &Suite{Folder: folder, plan: plan, files: os.DirFS(folder)}
}

// Names lists the cases. There may be none.
func (s *Suite) Names() ([]string, error) {
	entries, err := fs.ReadDir(s.files, ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), suffix); ok && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names, err
}

// Check applies today's rules to a case's page. It returns a unified diff from
// what the case expects to what they find, or "" if the two are the same. With
// update, what they find becomes what it expects.
func (s *Suite) Check(name string, update bool) (diff string, err error) {
	c, err := s.record(name)
	if err != nil {
		return "", err
	}
	body, err := fs.ReadFile(s.files, c.Page)
	if err != nil {
		return "", fmt.Errorf("its page: %w", err)
	}
	reading, err := Read(s.plan, c.Kind, extract.Document{URL: c.URL, ContentType: c.ContentType, Body: body, FetchedAt: c.FetchedAt})
	if err != nil {
		return "", fmt.Errorf("%w; correct or remove %s", err, name+suffix)
	}
	found, err := reading.outcome()
	if err != nil {
		return "", err
	}
	before, beforeErr := indented(c.outcome)
	after, afterErr := indented(found)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return "", err
	}
	if diff = udiff.Unified("expected", "found", string(before), string(after)); diff != "" && update {
		c.outcome = found
		err = s.writeRecord(name, c)
	}
	return diff, err
}

func (s *Suite) record(name string) (record, error) {
	c := record{outcome: outcome{Rows: []map[string]any{}}}
	data, err := fs.ReadFile(s.files, name+suffix)
	if err != nil {
		return c, err
	}
	if err = decodeExactly(data, &c); c.Format > format {
		return c, fmt.Errorf("%s is in format %d, from a newer version; upgrade crawl", name+suffix, c.Format)
	} else if err != nil {
		return c, fmt.Errorf("%s: %w; correct it, or save the page again", name+suffix, err)
	}
	if c.FetchedAt.IsZero() || c.URL == "" || c.Page == "" {
		return c, fmt.Errorf("%s needs url, fetched_at and page", name+suffix)
	}
	return c, nil
}
