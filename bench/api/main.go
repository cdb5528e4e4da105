// Command api crawls site files side by side through the Go API, with its defaults.
package main

import (
	"context"
	"log"
	"os"
	"sync"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/sites"
)

func main() {
	files, err := sites.Find(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	pool := crawler.NewPool(len(files))
	var running sync.WaitGroup
	for _, file := range files {
		running.Go(func() {
			plan, err := sites.Open(file, sites.Options{})
			if err == nil {
				_, err = crawler.Run(context.Background(), plan, crawler.Options{Pool: pool})
			}
			if err != nil {
				log.Fatal(err)
			}
		})
	}
	running.Wait()
	pool.Close()
}
