package main

import (
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/internal/reportpage"
)

// logProgressEvery is how often progress is logged where there is no terminal.
const logProgressEvery = 30 * time.Second

// A meter shows the progress of all running sites: as one live line on a
// terminal, and as a log line now and then elsewhere.
type meter struct {
	app *app

	mu       sync.Mutex
	sites    map[string]crawler.Progress
	began    time.Time
	resumed  int // pages that earlier processes did
	loggedAt time.Time
}

func (a *app) newMeter() *meter {
	return &meter{app: a, sites: map[string]crawler.Progress{}, began: time.Now(), loggedAt: time.Now()}
}

func (m *meter) close() { m.app.stderr.setLive("") }

func (m *meter) watch(site string) func(crawler.Progress) {
	return func(p crawler.Progress) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if _, known := m.sites[site]; !known {
			m.resumed += p.Pages.Fetched
		}
		m.sites[site] = p
		m.show()
	}
}

func (m *meter) show() {
	var pages, rows, rejected int
	weakest, coverage := "", 1.0
	for site, p := range m.sites {
		pages, rows, rejected = pages+p.Pages.Fetched, rows+p.Rows.Extracted, rejected+p.Rows.Rejected
		if p.Weakest != "" && p.Coverage < coverage {
			if weakest, coverage = p.Weakest, p.Coverage; len(m.sites) > 1 {
				weakest = site + " " + weakest
			}
		}
	}
	rate := float64(pages-m.resumed) / time.Since(m.began).Seconds()
	switch {
	case m.app.quiet:
	case m.app.stderr.terminal != nil && m.app.logFormat == "text":
		line := fmt.Sprintf("%d pages, %d rows, %.1f pages/s, %d rejected", pages, rows, rate, rejected)
		if weakest != "" {
			line += fmt.Sprintf(", weakest: %s %s", weakest, reportpage.Percent(coverage))
		}
		m.app.stderr.setLive(line)
	case time.Since(m.loggedAt) >= logProgressEvery:
		m.loggedAt = time.Now()
		m.app.log.Info("progress", zap.Int("pages", pages), zap.Int("rows", rows), zap.Int("pages_per_second", int(rate)), zap.Int("rejected", rejected))
	}
}
