package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

//go:embed spider.py
var spider []byte

// A scraper is one entrant in a race.
type scraper struct {
	name   string
	argv   []string
	output string
	runs   []usage
	values agreement
}

// races runs all scrapers on generated pages, or on those in a folder.
func (b *bench) races(dir, fieldsFile string) error {
	const heavyPages, lightPages = 1500, 15_000
	if dir == "" {
		if err := b.race("Heavy pages", generatedStock(heavyShape()), productFields(), b.scaled(heavyPages), true); err != nil {
			return err
		}
		return b.race("Light pages", generatedStock(lightShape()), productFields(), b.scaled(lightPages), true)
	}
	saved, err := savedStock(dir)
	if err != nil {
		return err
	}
	fields, err := readFields(fieldsFile)
	if err != nil {
		return err
	}
	count := min(max(heavyPages*600_000/max(1, saved.bytes/len(saved.pages)), heavyPages), lightPages)
	return b.race("Saved pages", saved, fields, b.scaled(count), false)
}

// readFields returns the fields in a file or, without one, some that many shops have.
func readFields(file string) (fields map[string]field, err error) {
	text := []byte(`{"title": {"css": "h1"}, "price": {"css": ".price, [itemprop=price]"}, "stock": {"css": ".stock, .availability"},
		"about": {"css": ".description, #description"}, "crumbs": {"css": ".breadcrumb a", "list": true},
		"image": {"css": "meta[property='og:image']", "attr": "content"}, "page_title": {"css": "head > title"},
		"canonical": {"css": "link[rel=canonical]", "attr": "href"}}`)
	if file != "" {
		if text, err = os.ReadFile(file); err != nil {
			return nil, err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&fields); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for name, f := range fields {
		if f.CSS == "" {
			return nil, fmt.Errorf("%s: field %q needs css, which is all that the other scrapers read", file, name)
		}
		f.Optional = true
		fields[name] = f
	}
	return fields, nil
}

// race takes the scrapers in turn, so that a busy moment slows them alike.
// With strict, one value that differs is an error.
func (b *bench) race(title string, pages stock, fields map[string]field, count int, strict bool) error {
	shop := pages.serve(count)
	defer shop.Close()
	if err := errors.Join(writeJSON(b.path("fields.json"), fields), os.WriteFile(b.path("spider.py"), spider, 0o644)); err != nil {
		return err
	}
	scrapers := b.scrapers(shop.URL + "/list/0")
	var ours rows
	for range b.rounds {
		for i, s := range scrapers {
			if err := b.prepare(shopSite(shop.URL, fields)); err != nil {
				return err
			}
			u, err := b.measure(s.argv...)
			if err != nil {
				return err
			}
			found, err := readRows(b.path(s.output))
			if err != nil {
				return err
			}
			if i == 0 {
				ours = found
			}
			s.runs, s.values = append(s.runs, u), compare(ours, found, fields)
			if len(found) < count*9/10 || strict && (len(found) != count || s.values.difference != "") {
				return fmt.Errorf("%s gave %d rows of %d. %s", s.name, len(found), count, s.values.difference)
			}
		}
	}
	printRace(fmt.Sprintf("%s: %d of %d KB, %d fields, median of %d", title, count, pages.bytes/len(pages.pages)/1000, len(fields), b.rounds), count, scrapers)
	return nil
}

// scrapers returns Gatecrawl, then tuned Colly, which the rest are measured by, then the rest.
func (b *bench) scrapers(start string) []*scraper {
	const ours, theirs = "out/shop/product.jsonl", "rows.jsonl"
	job := []string{start, "fields.json", theirs, strconv.Itoa(concurrency)}
	scrapers := []*scraper{
		{name: "Gatecrawl", argv: b.command(), output: ours},
		{name: "Colly, tuned", argv: append([]string{b.path("colly"), "-tuned"}, job...), output: theirs},
		{name: "Colly, plain", argv: append([]string{b.path("colly")}, job...), output: theirs},
		{name: "Gatecrawl, `--full-parse`", argv: append(b.command(), "--full-parse"), output: ours},
	}
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if version, err := exec.Command(python, "-c", "import scrapy; print(scrapy.__version__)").Output(); err == nil {
			name := "Scrapy " + strings.TrimSpace(string(version))
			return append(scrapers, &scraper{name: name, argv: append([]string{python, "spider.py"}, job...), output: theirs})
		}
	}
	fmt.Fprintln(os.Stderr, "bench: Scrapy is not installed, and is left out")
	return scrapers
}

func printRace(title string, count int, scrapers []*scraper) {
	table(title, "Scraper", "Pages per CPU second", "Against tuned Colly", "Peak MB", "Same values")
	for _, s := range scrapers {
		var rates, ratios []float64
		var peak int64
		for round, u := range s.runs {
			rates = append(rates, float64(count)/u.CPU.Seconds())
			ratios = append(ratios, scrapers[1].runs[round].CPU.Seconds()/u.CPU.Seconds())
			peak = max(peak, u.PeakMB)
		}
		fmt.Printf("| %s | %.0f | %.2f | %d | %d of %d |\n", s.name, median(rates), median(ratios), peak, s.values.same, s.values.compared)
	}
	for _, s := range scrapers {
		if s.values.difference != "" {
			fmt.Fprintf(os.Stderr, "bench: %s: %s\n", s.name, s.values.difference)
		}
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
