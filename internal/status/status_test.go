package status

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/store"
)

const maxAge = 26 * time.Hour

func now() time.Time { return time.Date(2026, 3, 20, 8, 0, 0, 0, time.UTC) }

func write(t *testing.T, file string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

// writeRuns gives a site one run a night, the last of them last night.
func writeRuns(t *testing.T, dir string, reports ...crawler.Report) {
	for i, r := range reports {
		r.StartedAt = now().Add(-6*time.Hour).AddDate(0, 0, i+1-len(reports))
		r.Run = r.StartedAt.Format("20060102")
		data, _ := json.Marshal(r)
		write(t, filepath.Join(dir, "runs", r.Run+".json"), data)
		write(t, filepath.Join(dir, "report.json"), data)
	}
}

func whole(rows int) crawler.Report {
	return crawler.Report{Status: crawler.Finished, Whole: true, Rows: crawler.RowCounts{Written: 1, Unchanged: rows - 1}}
}

func warned(code gate.WarningCode) crawler.Report {
	return crawler.Report{Status: crawler.Finished, Gate: gate.Summary{Warnings: []gate.Warning{{Code: code, Message: "price is rare"}}}}
}

func readOne(t *testing.T, out string, names ...string) Site {
	t.Helper()
	all, err := Read(out, names, now(), maxAge)
	if err != nil {
		t.Fatal(err)
	}
	return all[0]
}

func TestVerdicts(t *testing.T) {
	type runs = []crawler.Report
	halt := &gate.Halt{Reason: gate.ReasonLayout, Fields: []string{"price", "stock"}}
	halted := crawler.Report{Status: crawler.Halted, Halt: halt}
	imported, replayed := crawler.Report{Status: crawler.Finished, Import: true}, crawler.Report{Status: crawler.Finished, Replay: true}
	for _, tc := range []struct {
		name               string
		runs               runs
		verdict, attention string
	}{
		{"a good run after a halt", runs{halted, whole(9)}, "finished", ""},
		{"an optional field is missing", runs{warned(gate.WarnMissing)}, "finished", ""},
		{"coverage fell", runs{warned(gate.WarnDrop)}, "finished", "price is rare"},
		{"a layout change", runs{halted}, "halted", "layout: price, stock"},
		{"a block", runs{{Status: crawler.Halted, Halt: &gate.Halt{Reason: gate.ReasonBlocked}}}, "halted", "blocked"},
		{"an accepted halt", runs{{Status: crawler.Halted, Halt: halt, Accepted: true}}, "accepted", "run it again to finish"},
		{"a failure", runs{{Status: crawler.Failed, Error: "disk full"}}, "failed", "disk full"},
		{"an interruption", runs{{Status: crawler.Interrupted}}, "interrupted", "run it again to finish"},
		{"a kill", runs{{Status: crawler.Running}}, "killed", "run it again to finish"},
		{"only imports", runs{imported}, "finished", ""},
		{"an import after a halt", runs{whole(9), halted, imported}, "halted", "layout: price, stock"},
		{"a replay, and a night with no crawl", runs{whole(9), replayed}, "finished", "no run for 30 hours"},
		{"no run", nil, "none", "it has never run"},
	} {
		out := t.TempDir()
		writeRuns(t, filepath.Join(out, "shop"), tc.runs...)
		if got := readOne(t, out, "shop"); got.Verdict != tc.verdict || got.Attention != tc.attention {
			t.Errorf("%s: got %q, %q", tc.name, got.Verdict, got.Attention)
		}
	}
}

func TestARunInProgressNeedsNoAttention(t *testing.T) {
	out := t.TempDir()
	s, err := store.Open(filepath.Join(out, "shop"), nil, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close() //nolint:errcheck // nothing was written
	writeRuns(t, filepath.Join(out, "shop"), crawler.Report{Status: crawler.Running})
	if got := readOne(t, out); got.Verdict != "running" || got.Attention != "" {
		t.Errorf("got %+v", got)
	}
}

func TestTrendAndWeakestField(t *testing.T) {
	out, capped, last := t.TempDir(), whole(5), whole(150)
	capped.Whole = false
	last.Gate.Kinds = []gate.KindSummary{
		{Kind: "review", Fields: []gate.Coverage{{Field: "text"}}},
		{Kind: "product", Rows: 150, Fields: []gate.Coverage{{Field: "name", Share: 1}, {Field: "rating", Share: 0.6}}},
	}
	writeRuns(t, filepath.Join(out, "shop"), whole(100), whole(900), whole(200), capped, capped, last)
	got := readOne(t, out)
	if got.Rows != 150 || got.Written != 1 || got.Trend == nil || *got.Trend != -0.25 || *got.Weakest != (Field{"product", "rating", 0.6}) {
		t.Errorf("got %+v", got)
	}
}

func TestTroubleComesFirstAndHidesNoOtherSite(t *testing.T) {
	out := t.TempDir()
	if _, err := Read(out, nil, now(), maxAge); err == nil || !strings.Contains(err.Error(), "--out") {
		t.Errorf("an empty folder: got %v", err)
	}
	writeRuns(t, filepath.Join(out, "a"), whole(9))
	write(t, filepath.Join(out, "b", "report.json"), []byte("{"))
	write(t, filepath.Join(out, "notes", "todo.txt"), nil)
	all, err := Read(out, nil, now(), maxAge)
	if err != nil || len(all) != 2 || all[0].Site != "b" || all[0].Verdict != "unreadable" || all[1].Attention != "" {
		t.Errorf("got %+v, %v", all, err)
	}
}
