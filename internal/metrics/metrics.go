// Package metrics gives the state of each site's run to Prometheus, over
// loopback HTTP or as a file for the node exporter.
package metrics

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gatecrawl/gatecrawl/crawler"
)

// Metrics are all gauges, since each describes one run. They are safe for concurrent use.
type Metrics struct {
	registry *prometheus.Registry

	status, pages, rows, requests, coverage, warnings, ended, duration *prometheus.GaugeVec
}

// New returns Metrics that know of no site yet.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		options := prometheus.GaugeOpts{Namespace: "gatecrawl", Name: name, Help: help}
		return promauto.With(registry).NewGaugeVec(options, append([]string{"site"}, labels...))
	}
	return &Metrics{
		registry: registry,
		status:   gauge("run_status", "1 for the status that the run has, and 0 for the others.", "status"),
		pages:    gauge("pages", "The run's pages, by what became of them.", "outcome"),
		rows:     gauge("rows", "The run's rows, by where they went.", "outcome"),
		requests: gauge("requests", "The run's requests; sent includes the other types.", "type"),
		coverage: gauge("coverage_ratio", "The share of the run's rows that have a field.", "kind", "field"),
		warnings: gauge("warnings", "The run's warnings that are not routine."),
		ended:    gauge("run_end_timestamp_seconds", "When the run ended."),
		duration: gauge("run_duration_seconds", "From the run's beginning to its end."),
	}
}

func set(gauges *prometheus.GaugeVec, site string, values map[string]int) {
	for label, value := range values {
		gauges.WithLabelValues(site, label).Set(float64(value))
	}
}

func (m *Metrics) count(site string, status crawler.Status, p crawler.PageCounts, r crawler.RowCounts) {
	statuses := map[string]int{}
	for _, s := range []crawler.Status{crawler.Running, crawler.Finished, crawler.Halted, crawler.Interrupted, crawler.Failed} {
		statuses[string(s)] = 0
	}
	statuses[string(status)] = 1
	set(m.status, site, statuses)
	set(m.pages, site, map[string]int{"fetched": p.Fetched, "failed": p.Failed, "skipped": p.Skipped})
	set(m.rows, site, map[string]int{"written": r.Written, "unchanged": r.Unchanged, "duplicate": r.Duplicate, "rejected": r.Rejected, "held": r.Held})
}

// Progress records how a running site stands.
func (m *Metrics) Progress(site string, p crawler.Progress) {
	m.count(site, crawler.Running, p.Pages, p.Rows)
}

// Ended records a run that is over.
func (m *Metrics) Ended(r *crawler.Report) {
	m.count(r.Site, r.Status, r.Pages, r.Rows)
	set(m.requests, r.Site, map[string]int{"sent": r.Requests.Sent, "retries": r.Requests.Retries, "controls": r.Requests.Controls, "paid": r.Requests.Paid})
	for kind, fields := range r.Coverage {
		for field, share := range fields {
			m.coverage.WithLabelValues(r.Site, kind, field).Set(share)
		}
	}
	m.warnings.WithLabelValues(r.Site).Set(float64(len(r.Concerns())))
	m.ended.WithLabelValues(r.Site).Set(float64(r.EndedAt.Unix()))
	m.duration.WithLabelValues(r.Site).Set(r.EndedAt.Sub(r.StartedAt).Seconds())
}

// WriteFile writes the metrics whole or not at all.
func (m *Metrics) WriteFile(name string) error { return prometheus.WriteToTextfile(name, m.registry) }

// Serve answers at /metrics until the server is closed. Its Addr is where it
// listens. The address must be a loopback one; a bare :port means 127.0.0.1.
func (m *Metrics) Serve(address string) (*http.Server, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("write it like 127.0.0.1:9464: %w", err)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if !net.ParseIP(host).IsLoopback() {
		return nil, errors.New("metrics have no login, so they are served on a loopback address only, such as 127.0.0.1:" + port)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	server := &http.Server{Addr: listener.Addr().String(), Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	go server.Serve(listener) //nolint:errcheck // it ends only when closed
	return server, nil
}
