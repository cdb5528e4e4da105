// Command colly scrapes the bench's shop with Colly, and checks nothing.
//
//	colly [-tuned] START FIELDS.json OUT.jsonl CONCURRENCY
//
// Tuned, it keeps a connection for each request in flight, and collects garbage a quarter as often.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"
	"sync"

	"github.com/gocolly/colly/v2"
)

type field struct {
	CSS, Attr string
	List      bool
}

func main() {
	tuned := flag.Bool("tuned", false, "pool connections, and set GOGC=400")
	flag.Parse()
	concurrency, err := strconv.Atoi(flag.Arg(3))
	if err != nil {
		log.Fatal("usage: colly [-tuned] START FIELDS.json OUT.jsonl CONCURRENCY")
	}
	c := colly.NewCollector(colly.Async())
	if *tuned {
		debug.SetGCPercent(400)
		c.WithTransport(&http.Transport{MaxIdleConnsPerHost: concurrency})
	}
	if err := c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: concurrency}); err != nil {
		log.Fatal(err)
	}
	if err := scrape(c, flag.Arg(0), flag.Arg(1), flag.Arg(2)); err != nil {
		log.Fatal(err)
	}
}

func scrape(listings *colly.Collector, start, fieldsFile, outFile string) error {
	var fields map[string]field
	text, err := os.ReadFile(fieldsFile)
	if err == nil {
		err = json.Unmarshal(text, &fields)
	}
	if err != nil {
		return err
	}
	file, err := os.Create(outFile)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	lines := json.NewEncoder(out)
	var writing sync.Mutex

	// The bench counts the rows, so a visit or a write that fails is noticed there.
	products := listings.Clone()
	listings.OnHTML("a[href]", func(a *colly.HTMLElement) {
		next := products
		if a.DOM.HasClass("next") {
			next = listings
		}
		_ = next.Visit(a.Request.AbsoluteURL(a.Attr("href")))
	})
	products.OnHTML("html", func(page *colly.HTMLElement) {
		row := map[string][]string{"_url": {page.Request.URL.String()}}
		for name, f := range fields {
			row[name] = f.read(page)
		}
		writing.Lock()
		defer writing.Unlock()
		_ = lines.Encode(row)
	})
	err = listings.Visit(start)
	listings.Wait()
	products.Wait()
	return errors.Join(err, out.Flush(), file.Close())
}

func (f field) read(page *colly.HTMLElement) (values []string) {
	matches := page.DOM.Find(f.CSS)
	if !f.List {
		matches = matches.First()
	}
	for _, match := range matches.EachIter() {
		if f.Attr != "" {
			values = append(values, match.AttrOr(f.Attr, ""))
		} else {
			values = append(values, match.Text())
		}
	}
	return values
}
