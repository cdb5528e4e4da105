package cases

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/gatecrawl/gatecrawl/extract"
)

// ErrBundled is the answer to changing the cases of a bundled site.
var ErrBundled = errors.New("a bundled site's cases are built in; to keep your own, write a site file that extends it")

// Save adds a page as a case that expects what the rules find on it now, and
// returns the case's file. It replaces an earlier case of the same kind and URL.
func (s *Suite) Save(kind string, page extract.Document) (string, error) {
	if s.Folder == "" {
		return "", ErrBundled
	}
	page.Body, page.FetchedAt = withoutSessionTokens(page.Body), page.FetchedAt.UTC().Truncate(time.Second)
	reading, err := Read(s.plan, kind, page)
	if err != nil {
		return "", err
	}
	c := record{Format: format, Kind: kind, URL: page.URL, FetchedAt: page.FetchedAt, ContentType: page.ContentType}
	if c.outcome, err = reading.outcome(); err != nil {
		return "", err
	}
	name := s.nameFor(c)
	c.Page = name + extension(page.ContentType)
	if err := os.MkdirAll(s.Folder, 0o777); err != nil {
		return "", err
	}
	if err := maybe.WriteFile(filepath.Join(s.Folder, c.Page), page.Body, 0o666); err != nil {
		return "", err
	}
	return filepath.Join(s.Folder, name+suffix), s.writeRecord(name, c)
}

func (s *Suite) writeRecord(name string, c record) error {
	if s.Folder == "" {
		return ErrBundled
	}
	data, err := indented(c)
	if err != nil {
		return err
	}
	return maybe.WriteFile(filepath.Join(s.Folder, name+suffix), data, 0o666)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// nameFor names a case after its kind and the end of its URL's path, and takes
// no name that another case or a stray file has.
func (s *Suite) nameFor(c record) string {
	var slug string
	if u, err := url.Parse(c.URL); err == nil {
		slug = path.Base(strings.TrimSuffix(strings.TrimSuffix(u.Path, path.Ext(u.Path)), "/index"))
	}
	slug = strings.Trim(notInName.ReplaceAllString(strings.ToLower(slug), "-"), "-")
	stem := c.Kind + "-" + cmp.Or(slug[:min(len(slug), 50)], "home")
	for n, name := 2, stem; ; n, name = n+1, fmt.Sprintf("%s-%d", stem, n) {
		if other, err := s.record(name); err == nil && other.Kind == c.Kind && other.URL == c.URL {
			return name
		}
		if taken, _ := fs.Glob(s.files, name+".*"); len(taken) == 0 { // a kind has no pattern characters
			return name
		}
	}
}

func extension(contentType string) string {
	switch {
	case strings.Contains(contentType, "json"):
		return ".json"
	case strings.Contains(contentType, "xml") && !strings.Contains(contentType, "html"):
		return ".xml"
	}
	return ".html"
}

// The fetcher has masked the site file's own secrets. These are the ones that a
// site hands to its visitor, in a form, a meta tag or a script.
const tokenName = `(?:csrf|xsrf|authenticity_token|verificationtoken|(?:access|auth|refresh|session|bearer)[_-]?token|sess(?:ion)?[_-]?id|api[_-]?key)[\w.-]{0,20}`

var (
	tokenTag    = regexp.MustCompile(`(?i)<(?:input|meta)\b[^<>]*\bname=["']?(?:_token|[\w.-]*` + tokenName + `)["'\s][^<>]*>`)
	tagValue    = regexp.MustCompile(`(?i)(\s(?:value|content)=["']?)[^"'\s>]+`)
	tokenMember = regexp.MustCompile(`(?i)(` + tokenName + `(?:["']?\s*[:=]\s*["']|=))[\w.~+/=%-]{12,}`)
)

// withoutSessionTokens keeps them out of the repository that cases are committed to.
func withoutSessionTokens(body []byte) []byte {
	body = tokenTag.ReplaceAllFunc(body, func(tag []byte) []byte { return tagValue.ReplaceAll(tag, []byte("${1}removed")) })
	return tokenMember.ReplaceAll(body, []byte("${1}removed"))
}
