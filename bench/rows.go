package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"
)

// importAndExport times a million rows into a dataset, and out to each format.
func (b *bench) importAndExport(postgres string) error {
	rows := b.scaled(1_000_000)
	if err := b.writeRows(rows); err != nil {
		return err
	}
	s := newSite("", map[string]kind{"product": {Key: []string{"id"}, Fields: map[string]field{
		"id": {}, "title": {}, "price": {Type: "price"}, "added": {Type: "date"},
		"stock": {Type: "bool"}, "link": {Type: "url"}, "rating": {Type: "number"}, "description": {},
	}}})
	s.Start = nil
	const siteFile = "sites/shop.json"
	columns := []string{"Job", "Rows", "CPU s", "Rows per CPU second", "Wall s", "Peak MB"}
	show := func(job string, u usage) {
		fmt.Printf("| %s | %d | %.2f | %.0f | %.2f | %d |\n", job, rows, u.CPU.Seconds(), float64(rows)/u.CPU.Seconds(), u.Wall.Seconds(), u.PeakMB)
	}

	table("Import", columns...)
	for _, format := range []string{"CSV", "JSONL"} {
		if err := b.prepare(s); err != nil {
			return err
		}
		for _, job := range []string{format, format + ", the same file again"} {
			u, err := b.crawl([]string{b.path("crawl"), "import", siteFile, "rows." + strings.ToLower(format)}, rows)
			if err != nil {
				return fmt.Errorf("importing %s: %w", job, err)
			}
			show(job, u)
		}
	}

	table("Export", columns...)
	for _, to := range []struct{ format, target string }{
		{"JSON", "export.json"}, {"JSONL", "export.jsonl"}, {"CSV", "export.csv"}, {"Excel", "export.xlsx"},
		{"Parquet", "export.parquet"}, {"SQLite", "export.sqlite"}, {"PostgreSQL", postgres},
	} {
		if to.target == "" {
			continue
		}
		u, err := b.measure(b.path("crawl"), "export", siteFile, "--to", to.target)
		if err == nil && !strings.Contains(u.log, fmt.Sprintf("rows: %d\n", rows)) {
			err = fmt.Errorf("it did not write %d rows:\n%s", rows, u.log)
		}
		if err != nil {
			return fmt.Errorf("exporting to %s: %w", to.format, err)
		}
		show(to.format, u)
	}
	return nil
}

// A rawRow is a product as a scraper that cleans nothing would save it.
type rawRow struct {
	ID          string      `json:"id"`
	Title       string      `json:"title"`
	Price       string      `json:"price"`
	Added       string      `json:"added"`
	Stock       string      `json:"stock"`
	Link        string      `json:"link"`
	Rating      json.Number `json:"rating"`
	Description string      `json:"description"`
}

// writeRows writes the same rows to rows.csv and rows.jsonl.
func (b *bench) writeRows(rows int) error {
	tableFile, err := os.Create(b.path("rows.csv"))
	if err != nil {
		return err
	}
	linesFile, err := os.Create(b.path("rows.jsonl"))
	if err != nil {
		return errors.Join(err, tableFile.Close())
	}
	cells, lines := csv.NewWriter(tableFile), bufio.NewWriter(linesFile)
	objects := json.NewEncoder(lines)
	objects.SetEscapeHTML(false)
	err = cells.Write([]string{"id", "title", "price", "added", "stock", "link", "rating", "description"})
	random := rand.New(rand.NewPCG(1, 2))
	for n := 0; n < rows && err == nil; n++ {
		r := newRawRow(random, n)
		err = errors.Join(objects.Encode(r), cells.Write([]string{r.ID, r.Title, r.Price, r.Added, r.Stock, r.Link, r.Rating.String(), r.Description}))
	}
	cells.Flush()
	return errors.Join(err, cells.Error(), lines.Flush(), tableFile.Close(), linesFile.Close())
}

// newRawRow varies each value's spelling. One title in ten has markup, and one in ten mojibake.
func newRawRow(random *rand.Rand, n int) rawRow {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	words := func(count int) string {
		text := make([]string, count)
		for i := range text {
			text[i] = pick("oak", "steel", "kettle", "lamp", "with", "handle", "blue", "for", "the", "kitchen", "large,", "set", "of", "linen", "café", "travel")
		}
		return strings.Join(text, " ")
	}
	day := time.Date(2020, 1, 1+random.IntN(2000), random.IntN(24), random.IntN(60), 0, 0, time.UTC)
	return rawRow{
		ID:          fmt.Sprintf("SKU-%07d", n),
		Title:       fmt.Sprintf(pick("%s %d", "%s %d", "%s %d", "%s, %d ml", "%s (%d)", " %s  %d ", "%s – no. %d", `%s %d"`, "<b>%s</b> &amp; %d", "%s crÃ¨me %d"), words(4), random.IntN(1000)),
		Price:       fmt.Sprintf(pick("£%d.%02d", "%d,%02d €", "US$1,%03d.%02d", "%d.%02d", "From EUR %d.%02d"), 1+random.IntN(999), random.IntN(100)),
		Added:       day.Format(pick(time.DateOnly, time.RFC3339, "2 January 2006", "Jan 2, 2006")),
		Stock:       pick("In stock", "Out of stock", "true", "no", "Sold out", "In stock ("+strconv.Itoa(1+random.IntN(40))+" available)"),
		Link:        fmt.Sprintf(pick("https://shop.example/p/%d", "https://shop.example/kitchen/item-%d.html?colour=blue&ref=list"), n),
		Rating:      json.Number(fmt.Sprintf("%d.%d", random.IntN(5), random.IntN(10))),
		Description: words(8 + random.IntN(16)),
	}
}
