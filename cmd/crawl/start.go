package main

import (
	"bufio"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gatecrawl/gatecrawl/sites"
)

// startFlags replace a site's own start URLs.
type startFlags struct {
	urls       []string
	file, kind string
}

func (f *startFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.urls, "start", nil, "begin with this `URL` instead of the site's own; may be repeated")
	flags.StringVar(&f.file, "start-file", "", "begin with the URLs in this `file`, one a line; - is standard input")
	flags.StringVar(&f.kind, "kind", "", "the page kind of the URLs given by --start and --start-file")
}

func (a *app) startOptions(f startFlags) (sites.Options, error) {
	o := sites.Options{Start: f.urls, StartKind: f.kind}
	if f.file != "" {
		listed, err := a.readStartFile(f.file)
		if err != nil {
			return o, usagef("--start-file: %w", err)
		}
		if len(listed) == 0 {
			return o, usagef("--start-file: %s lists no URL", f.file)
		}
		o.Start = append(o.Start, listed...)
	}
	if f.kind != "" && len(o.Start) == 0 {
		return o, usagef("--kind goes with --start or --start-file")
	}
	return o, nil
}

// readStartFile skips blank lines and # comments.
func (a *app) readStartFile(name string) ([]string, error) {
	source := a.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // only read
		source = file
	}
	var urls []string
	lines := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	for lines.Scan() {
		if url := strings.Trim(strings.TrimSpace(lines.Text()), `"`); url != "" && !strings.HasPrefix(url, "#") {
			urls = append(urls, url)
		}
	}
	return urls, lines.Err()
}
