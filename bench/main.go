// Command bench measures Gatecrawl on loopback, beside Colly and Scrapy, and
// prints the tables of docs/performance.md. Run it in this folder, on Linux:
//
//	go run .
//	go run . -only race -pages saved/ -fields fields.json
//
// Every crawl is a process of its own, and is checked for the right rows
// before its figures count.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

type bench struct {
	dir    string // holds the programs, and all that they write
	rounds int
	scale  float64
}

func main() {
	err := run()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	if len(os.Args) > 2 && os.Args[1] == launchArgument {
		return launch(os.Args[2:])
	}
	var b bench
	only := flag.String("only", "race,hosts,features,rows", "the `parts` to run")
	pages := flag.String("pages", "", "race on the .html and .html.gz files in this `folder`, instead of on generated pages")
	fields := flag.String("fields", "", "a JSON `file` of fields for -pages, as in {\"title\": {\"css\": \"h1\"}}")
	postgres := flag.String("postgres", "", "also export the rows to the empty database at this `URL`")
	flag.IntVar(&b.rounds, "rounds", 3, "how often each scraper runs in the race")
	flag.Float64Var(&b.scale, "scale", 1, "multiplies the number of pages and rows")
	flag.Parse()
	if flag.NArg() > 0 || b.rounds < 1 || b.scale <= 0 || *fields != "" && *pages == "" {
		return errors.New("it takes no arguments, -rounds and -scale must be above 0, and -fields goes with -pages")
	}
	parts := map[string]func() error{
		"race": func() error { return b.races(*pages, *fields) }, "hosts": b.manyHosts, "features": b.features,
		"rows": func() error { return b.importAndExport(*postgres) },
	}
	names := strings.Split(*only, ",")
	if i := slices.IndexFunc(names, func(name string) bool { return parts[name] == nil }); i >= 0 {
		return fmt.Errorf("-only: there is no part %q; choose from race, hosts, features and rows", names[i])
	}

	var err error
	if b.dir, err = os.MkdirTemp("", "gatecrawl-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir) //nolint:errcheck // temporary
	if err := b.build(); err != nil {
		return err
	}
	fmt.Printf("%s, %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, name := range names {
		if err := parts[name](); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (b *bench) build() error {
	for _, args := range [][]string{{"-C", "..", "-o", b.dir, "./cmd/crawl"}, {"-o", b.dir, "./api", "./colly"}} {
		if out, err := exec.Command("go", append([]string{"build"}, args...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("building, which works only in the bench folder: %w\n%s", err, out)
		}
	}
	return nil
}

func (b *bench) path(name ...string) string { return filepath.Join(b.dir, filepath.Join(name...)) }

func (b *bench) scaled(n int) int { return max(1, int(float64(n)*b.scale)) }

// table prints the head of a Markdown table.
func table(title string, columns ...string) {
	fmt.Printf("\n%s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}
