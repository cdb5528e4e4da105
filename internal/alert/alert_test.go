package alert

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
)

func TestFor(t *testing.T) {
	warned := func(status crawler.Status, code gate.WarningCode) crawler.Report {
		return crawler.Report{Status: status, Gate: gate.Summary{Warnings: []gate.Warning{{Code: code, Message: "price is rare"}}}}
	}
	for _, tc := range []struct {
		name       string
		report     crawler.Report
		next, text string // no text, no alert
	}{
		{"a good run", crawler.Report{Status: crawler.Finished}, "", ""},
		{"a routine warning", warned(crawler.Finished, gate.WarnMissing), "", ""},
		{"an interruption", warned(crawler.Interrupted, gate.WarnDrop), "", ""},
		{"a fall in coverage", warned(crawler.Finished, gate.WarnDrop), "", "shop finished with warnings:\nprice is rare"},
		{"a failure", crawler.Report{Status: crawler.Failed, Error: "disk full"}, "", "shop failed: disk full"},
		{
			"a halt whose scraped text would ping a channel",
			crawler.Report{Status: crawler.Halted, Halt: &gate.Halt{Reason: gate.ReasonLayout, Message: "it gives <!channel> & more"}},
			"crawl repair shop", "shop halted (layout): it gives &lt;!channel&gt; &amp; more\nNext: crawl repair shop",
		},
	} {
		tc.report.Site = "shop"
		if got := For(&tc.report, tc.next); (got == nil) != (tc.text == "") || got != nil && got.Text != tc.text {
			t.Errorf("%s: got %+v, want %q", tc.name, got, tc.text)
		}
	}
}

const hangUp = 0

// webhook answers with each status in turn, and then with the last.
func webhook(t *testing.T, statuses ...int) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var got Alert
		if err := json.NewDecoder(r.Body).Decode(&got); err != nil || got.Text != "help" || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("the webhook got %+v, %v", got, err)
		}
		status := statuses[min(int(requests.Add(1)), len(statuses))-1]
		if status == hangUp {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Location", r.URL.Path)
		w.Header().Set("Retry-After", r.FormValue("pause"))
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/hunter2", requests
}

func TestSend(t *testing.T) {
	for _, tc := range []struct {
		name     string
		statuses []int
		requests int32
		err      string
	}{
		{"at once", []int{204}, 1, ""},
		{"after failures that pass", []int{503, hangUp, 429, 200}, 4, ""},
		{"a server that stays down", []int{500}, attempts, "HTTP 500"},
		{"a server that always hangs up", []int{hangUp}, attempts, "EOF"},
		{"a webhook that was deleted", []int{404}, 1, "HTTP 404"},
		{"a redirect is no delivery", []int{302, 200}, 1, "HTTP 302"},
	} {
		url, requests := webhook(t, tc.statuses...)
		message := ""
		if err := (&Alert{Text: "help"}).Send(t.Context(), url, time.Millisecond); err != nil {
			message = err.Error()
		}
		if requests.Load() != tc.requests || (message == "") != (tc.err == "") || !strings.Contains(message, tc.err) || strings.Contains(message, "hunter2") {
			t.Errorf("%s: got %q after %d requests", tc.name, message, requests.Load())
		}
	}
}

func TestAnInvalidURLIsNotQuoted(t *testing.T) {
	url, _ := webhook(t, 200)
	if err := (&Alert{}).Send(t.Context(), url+"%zz", 0); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestRetryAfterIsHeededUpToALimit(t *testing.T) {
	url, _ := webhook(t, 429)
	for header, want := range map[string]time.Duration{"": 0, "2": 2 * time.Second, "86400000": longestPause} {
		if _, got, _ := post(t.Context(), http.DefaultClient, url+"?pause="+header, []byte(`{"text":"help"}`)); got != want {
			t.Errorf("%q: got %s, want %s", header, got, want)
		}
	}
}
