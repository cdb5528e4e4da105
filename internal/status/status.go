// Package status sums up each site's latest run from its reports. It opens no
// store, so it can be asked while sites are running.
package status

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/store"
)

// trendRuns is how many earlier whole runs a run's row count is compared with.
const trendRuns = 7

// A Site is one line of crawl status.
type Site struct {
	Site    string    `json:"site"`
	Run     string    `json:"run,omitempty"`
	LastRun time.Time `json:"last_run,omitzero"`
	Verdict string    `json:"verdict"` // a report's status, or accepted, killed, none or unreadable
	Rows    int       `json:"rows"`    // written or unchanged
	Written int       `json:"written"`

	// Trend is how much Rows is above the median of earlier whole runs: -0.1 is a tenth fewer.
	Trend   *float64 `json:"trend"`
	Weakest *Field   `json:"weakest"`

	Attention string `json:"attention"` // why the site needs it, or ""
}

// A Field is the one that the fewest rows had.
type Field struct {
	Kind     string  `json:"kind"`
	Field    string  `json:"field"`
	Coverage float64 `json:"coverage"`
}

// Read sums up the named sites in the folder out, or with no names all that
// have a report there. Those that need attention come first. There is at least one.
func Read(out string, names []string, now time.Time, maxAge time.Duration) ([]Site, error) {
	if len(names) == 0 {
		folders, err := os.ReadDir(out)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, folder := range folders {
			if _, err := os.Stat(filepath.Join(out, folder.Name(), "report.json")); err == nil {
				names = append(names, folder.Name())
			}
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no site has run in the folder %s; if the output is elsewhere, give --out", out)
	}
	var troubled, calm []Site
	for _, name := range slices.Sorted(slices.Values(names)) {
		s := read(filepath.Join(out, name))
		if s.Site = name; s.Attention == "" && maxAge > 0 && s.Verdict != string(crawler.Running) && now.Sub(s.LastRun) > maxAge {
			s.Attention = fmt.Sprintf("no run for %.0f hours", now.Sub(s.LastRun).Hours())
		}
		if s.Attention != "" {
			troubled = append(troubled, s)
		} else {
			calm = append(calm, s)
		}
	}
	return append(troubled, calm...), nil
}

func read(dir string) Site {
	r, err := crawler.LatestReport(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Site{Verdict: "none", Attention: "it has never run"}
	} else if err != nil {
		return Site{Verdict: "unreadable", Attention: err.Error()}
	}
	history, _ := crawler.Reports(dir) // without it there is only no trend
	// An import or a replay must not hide a crawl that went wrong, or that is overdue.
	if r.Status == crawler.Finished && (r.Import || r.Replay) {
		for _, earlier := range history {
			if !earlier.Import && !earlier.Replay {
				r = earlier
			}
		}
	}
	s := Site{Run: r.Run, LastRun: cmp.Or(r.EndedAt, r.StartedAt), Rows: passed(r), Written: r.Rows.Written, Trend: trend(r, history), Weakest: weakest(r)}
	s.Verdict, s.Attention = judge(r, dir)
	return s
}

func judge(r *crawler.Report, dir string) (verdict, attention string) {
	switch concerns := r.Concerns(); {
	case r.Accepted:
		return "accepted", "run it again to finish"
	case r.Status == crawler.Halted && r.Halt != nil:
		attention = strings.TrimSuffix(fmt.Sprintf("%s: %s", r.Halt.Reason, strings.Join(r.Halt.Fields, ", ")), ": ")
	case r.Status == crawler.Running && !store.InUse(dir):
		return "killed", "run it again to finish"
	case r.Status == crawler.Interrupted:
		attention = "run it again to finish"
	case r.Status == crawler.Failed:
		attention = cmp.Or(r.Error, "failed")
	case r.Status == crawler.Finished && len(concerns) > 0:
		attention = concerns[0]
	}
	return string(r.Status), attention
}

func passed(r *crawler.Report) int { return r.Rows.Written + r.Rows.Unchanged }

func trend(r *crawler.Report, history []*crawler.Report) *float64 {
	var counts []int
	for _, earlier := range slices.Backward(history) {
		if earlier.Whole && earlier.Run < r.Run && len(counts) < trendRuns {
			counts = append(counts, passed(earlier))
		}
	}
	slices.Sort(counts)
	if r.Status != crawler.Finished || r.Import || len(counts) == 0 || counts[len(counts)/2] == 0 {
		return nil
	}
	return new(float64(passed(r))/float64(counts[len(counts)/2]) - 1)
}

func weakest(r *crawler.Report) *Field {
	var least *Field
	for _, kind := range r.Gate.Kinds {
		for _, field := range kind.Fields {
			if kind.Rows > 0 && (least == nil || field.Share < least.Coverage) {
				least = &Field{kind.Kind, field.Field, field.Share}
			}
		}
	}
	return least
}
