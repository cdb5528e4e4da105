package crawler

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/gate"
)

// A Status says how a run ended.
type Status string

// The statuses.
const (
	Finished    Status = "finished"
	Halted      Status = "halted"
	Interrupted Status = "interrupted"
	Failed      Status = "failed"

	// Running is reported until the run ends, and so stays if it is killed.
	Running Status = "running"
)

// A Report accounts for every page and row of a run. It is report.json.
type Report struct {
	Status Status `json:"status"`
	Site   string `json:"site"`
	Run    string `json:"run"` // as in its rows' _run
	Import bool   `json:"import,omitempty"`
	Replay bool   `json:"replay,omitempty"`

	// Whole says that the run finished and saw all of the site, so that a row
	// which it did not see is gone.
	Whole bool `json:"whole"`

	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	Resumes   int       `json:"resumes"`

	Pages    PageCounts    `json:"pages"`
	Rows     RowCounts     `json:"rows"`
	Requests RequestCounts `json:"requests"`

	// Coverage is the share of rows that have each field, by kind, and Baseline
	// the same for earlier healthy runs.
	Coverage map[string]map[string]float64 `json:"coverage"`
	Baseline map[string]map[string]float64 `json:"baseline"`

	Rejects  []RejectCause `json:"rejects"`
	Warnings []string      `json:"warnings"`
	Halt     *gate.Halt    `json:"halt"`
	Accepted bool          `json:"accepted,omitempty"` // the halt was since accepted as harmless
	Error    string        `json:"error,omitempty"`    // why the run failed
	Gate     gate.Summary  `json:"gate"`
}

// PageCounts counts pages, sitemaps included, by what became of them.
type PageCounts struct {
	Fetched int `json:"fetched"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"` // disallowed by robots.txt, or not in a replay's archive
}

// RowCounts counts rows by where they went. Extracted is the sum of the rest.
type RowCounts struct {
	Extracted int `json:"extracted"`
	Written   int `json:"written"`
	Unchanged int `json:"unchanged"`
	Duplicate int `json:"duplicate"`
	Rejected  int `json:"rejected"`
	Held      int `json:"held"`
}

// RequestCounts counts requests. Sent includes the others, and robots.txt.
type RequestCounts struct {
	Sent     int `json:"sent"`
	Retries  int `json:"retries"`
	Controls int `json:"controls"`
	Paid     int `json:"paid"` // to a scraping API
}

// A RejectCause counts the rejected rows that broke one rule of one field.
type RejectCause struct {
	Kind     string          `json:"kind"`
	Field    string          `json:"field"`
	Rule     string          `json:"rule"`
	Rows     int             `json:"rows"`
	Examples []RejectExample `json:"examples"`
}

// A RejectExample is one such row. Its value is scraped text.
type RejectExample struct {
	URL     string `json:"url"`
	Value   string `json:"value"`
	Message string `json:"message"`
}

const (
	reportFile = "report.json"
	runsFolder = "runs"
	runLayout  = "20060102T150405.000Z"

	// reportsKept bounds the runs whose reports stay in runsFolder.
	reportsKept = 90

	rejectExamples = 3
	exampleLength  = 200
)

func newReport(site string, now time.Time) Report {
	now = now.UTC()
	return Report{Site: site, Run: now.Format(runLayout), StartedAt: now, Rejects: []RejectCause{}, Warnings: []string{}}
}

// NeverBegan stands in for the report of a run that err kept from beginning.
func NeverBegan(site string, err error) *Report {
	now := time.Now().UTC()
	return &Report{Status: statusOf(err), Site: site, StartedAt: now, EndedAt: now, Error: err.Error()}
}

// countReject returns how many rows the cause has now rejected.
func (r *Report) countReject(kind, url string, e gate.Error) int {
	i := slices.IndexFunc(r.Rejects, func(c RejectCause) bool { return c.Kind == kind && c.Field == e.Field && c.Rule == e.Rule })
	if i < 0 {
		i, r.Rejects = len(r.Rejects), append(r.Rejects, RejectCause{Kind: kind, Field: e.Field, Rule: e.Rule})
	}
	cause := &r.Rejects[i]
	if cause.Rows++; len(cause.Examples) < rejectExamples {
		cause.Examples = append(cause.Examples, RejectExample{url, fmt.Sprintf("%.*s", exampleLength, e.Value), e.Message})
	}
	return cause.Rows
}

// addSummary fills in what the gate knows.
func (r *Report) addSummary(s gate.Summary) {
	r.Gate, r.Coverage, r.Baseline = s, map[string]map[string]float64{}, map[string]map[string]float64{}
	for _, kind := range s.Kinds {
		shares, baselines := map[string]float64{}, map[string]float64{}
		for _, field := range kind.Fields {
			shares[field.Field] = field.Share
			if field.Baseline != nil {
				baselines[field.Field] = *field.Baseline
			}
		}
		r.Coverage[kind.Kind], r.Baseline[kind.Kind] = shares, baselines
	}
	r.Warnings = slices.Clip(r.Warnings)
	for _, w := range s.Warnings {
		r.Warnings = append(r.Warnings, w.Message)
	}
}

// Concerns are the gate's warnings that are not routine, and so worth an alert.
func (r *Report) Concerns() []string {
	var messages []string
	for _, w := range r.Gate.Warnings {
		if w.Code != gate.WarnMissing {
			messages = append(messages, w.Message)
		}
	}
	return messages
}

// LatestReport reads the report of the latest run in a site's folder. If there
// has been none, the error is fs.ErrNotExist.
func LatestReport(dir string) (*Report, error) { return readReport(filepath.Join(dir, reportFile)) }

// Reports reads the reports that a site's folder keeps, oldest first.
func Reports(dir string) ([]*Report, error) {
	files, err := os.ReadDir(filepath.Join(dir, runsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var reports []*Report
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		report, err := readReport(filepath.Join(dir, runsFolder, file.Name()))
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// expiredReports names the files in runsFolder that belong to runs before the
// last reportsKept. A run's files begin with its name, which sorts by time.
func expiredReports(dir string) []string {
	files, _ := os.ReadDir(filepath.Join(dir, runsFolder)) // what cannot be listed stays
	var expired []string
	runs, run := 0, ""
	for _, file := range slices.Backward(files) {
		name := strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))
		if _, err := time.Parse(runLayout, name); err != nil {
			continue
		}
		if name != run {
			runs, run = runs+1, name
		}
		if runs > reportsKept {
			expired = append(expired, path.Join(runsFolder, file.Name()))
		}
	}
	return expired
}

func readReport(file string) (*Report, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var report Report
	if err := json.Unmarshal(data, &report); err != nil {
		return nil, fmt.Errorf("%s is not a report: %w", file, err)
	}
	return &report, nil
}
