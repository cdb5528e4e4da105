package sites

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/internal/suggest"
	"github.com/gatecrawl/gatecrawl/sites/bundled"
	"github.com/gatecrawl/gatecrawl/sites/internal/strict"
)

const (
	maxFileSize = 1 << 20
	maxExtends  = 16 // also ends a circle that goes through symbolic links
)

// Load reads a site file, with those that it extends, or a bundled site by
// name. It checks the form only; Compile checks the meaning. An error is an *Error.
func Load(fileOrBundledName string) (*Site, error) {
	site, problems := load(fileOrBundledName, readFile)
	if err := newError(problems); err != nil {
		return nil, err
	}
	return site, nil
}

// Open loads and compiles a site, and reports the mistakes of both steps together.
func Open(fileOrBundledName string, o Options) (*Plan, error) {
	read := o.ReadFile
	if read == nil {
		read = readFile
	}
	site, problems := load(fileOrBundledName, read)
	if site == nil {
		return nil, newError(problems)
	}
	plan, found := site.compile(o)
	if err := newError(append(problems, site.locate(found)...)); err != nil {
		return nil, err
	}
	return plan, nil
}

// readFile reads no more than it takes to tell that a file is too large.
func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// isBundled reports whether a name means a bundled site. A file of that name wins.
func isBundled(name string) bool {
	if !slices.Contains(bundled.Names(), name) {
		return false
	}
	info, err := os.Stat(name)
	return err != nil || info.IsDir()
}

// load returns a nil Site if the mistakes leave nothing worth compiling.
func load(name string, read func(string) ([]byte, error)) (*Site, []Problem) {
	site := &Site{places: &strict.Place{}}
	var documents []*strict.Document
	var problems []Problem
	for file, from := name, (Position{}); file != ""; {
		var data []byte
		var err error
		if isBundled(file) {
			data, err = fs.ReadFile(bundled.Files(), file+".yaml")
		} else {
			data, err = read(file)
			site.Files = append(site.Files, file)
		}
		if err == nil && len(data) > maxFileSize {
			err = errors.New("it is over 1 MB; keep a long list of URLs in a file for --start-file")
		}
		if err != nil {
			return nil, append(problems, unreadable(file, from, err))
		}
		document, found := strict.Parse(file, data)
		if problems = append(problems, found...); document == nil {
			return nil, problems
		}
		documents = append(documents, document)

		var parent string
		parent, from = document.Text("extends")
		file = relativeTo(file, parent)
		if len(documents) > maxExtends || slices.ContainsFunc(site.Files, func(f string) bool { return filepath.Clean(f) == file }) {
			return nil, append(problems, problemAt(from, "extends goes round in a circle, back to %s; remove it from the shared file", file))
		}
	}
	for _, document := range slices.Backward(documents) {
		site.Name = "" // two sites must not share a folder through a shared file
		site.places.Forget("name")
		problems = append(problems, document.Decode(site, site.places)...)
	}
	if login := site.Fetch.Login; login != nil && login.CookiesFile != "" && !strings.HasPrefix(login.CookiesFile, "${") {
		written, _ := site.Position("fetch", "login", "cookies_file")
		login.CookiesFile = beside(written.File, login.CookiesFile)
	}
	if site.Name == "" {
		site.Name = defaultName(name)
	}
	site.Extends = "" // it has been applied
	return site, problems
}

// relativeTo resolves an extends, which may name a bundled site.
func relativeTo(file, parent string) string {
	if parent == "" {
		return ""
	}
	path := beside(file, parent)
	if _, err := os.Stat(path); err != nil && isBundled(parent) {
		return parent
	}
	return path
}

// beside resolves a path that a file gives, so that the working folder does not matter.
func beside(file, path string) string {
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}

func unreadable(file string, from Position, err error) Problem {
	why := err.Error()
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		why = pathErr.Err.Error()
	}
	if errors.Is(err, fs.ErrNotExist) {
		nearby, _ := siteFilesIn(filepath.Dir(file)) // only for the hint
		hint := suggest.Hint(file, append(nearby, bundled.Names()...))
		switch {
		case slices.Contains(nearby, file+".yaml"):
			hint = fmt.Sprintf("; did you mean %q?", file+".yaml")
		case strings.Contains(file, "://"):
			hint = "; a site is a file of rules, and crawl init writes one from a URL"
		case hint == "" && filepath.Ext(file) == "":
			hint = "; the bundled sites are " + strings.Join(bundled.Names(), ", ")
		}
		why = "no such file" + hint
	}
	if from.File != "" {
		return problemAt(from, "cannot extend %s: %s", file, why)
	}
	return problemAt(Position{File: file}, "%s", why)
}
