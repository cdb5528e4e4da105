// Package alert tells a webhook that a run needs attention. The body is JSON
// with a text member, which is all that Slack asks for.
package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
)

const (
	attempts       = 4
	attemptTimeout = 5 * time.Second
	longestPause   = 15 * time.Second // of a Retry-After

	// Backoff is a fitting wait before the first retry.
	Backoff = 500 * time.Millisecond
)

// An Alert is the body of the request.
type Alert struct {
	Text     string             `json:"text"`
	Markdown bool               `json:"mrkdwn"` // false, so that Slack formats no scraped text
	Site     string             `json:"site"`
	Run      string             `json:"run,omitempty"`
	Status   crawler.Status     `json:"status"`
	Pages    crawler.PageCounts `json:"pages"`
	Rows     crawler.RowCounts  `json:"rows"`
	Halt     *gate.Halt         `json:"halt,omitempty"`
	Error    string             `json:"error,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
}

// For returns the alert about a run that halted, failed or has a warning that
// is not routine, and nil for any other. next is the command to run, or "".
func For(r *crawler.Report, next string) *Alert {
	a := &Alert{Site: r.Site, Run: r.Run, Status: r.Status, Pages: r.Pages, Rows: r.Rows, Halt: r.Halt, Error: r.Error, Warnings: r.Concerns()}
	var text string
	switch {
	case r.Status == crawler.Halted:
		text = fmt.Sprintf("%s halted (%s): %s", r.Site, r.Halt.Reason, r.Halt.Message)
	case r.Status == crawler.Failed:
		text = fmt.Sprintf("%s failed: %s", r.Site, r.Error)
	case r.Status == crawler.Finished && len(a.Warnings) > 0:
		text = fmt.Sprintf("%s finished with warnings:\n%s", r.Site, strings.Join(a.Warnings, "\n"))
	default:
		return nil
	}
	if next != "" {
		text += "\nNext: " + next
	}
	// Slack would take <!channel> in a scraped value for a mention.
	a.Text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
	return a
}

// Send posts the alert, and tries again after a failure that may pass. Its
// error never quotes the webhook's URL, which is a secret.
func (a *Alert) Send(ctx context.Context, webhook string, backoff time.Duration) error {
	body, err := json.Marshal(a)
	if err != nil {
		return err
	}
	// A redirect would turn the POST into a GET, and lose the alert in silence.
	client := &http.Client{Timeout: attemptTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	for attempt := 1; ; attempt++ {
		temporary, pause, err := post(ctx, client, webhook, body)
		if err == nil || !temporary || attempt == attempts {
			return err
		}
		// Slack takes one message a second, and one outage halts many sites at once.
		pause = max(pause, backoff<<(attempt-1))
		select {
		case <-time.After(pause + rand.N(pause+1)):
		case <-ctx.Done():
			return err
		}
	}
}

func post(ctx context.Context, client *http.Client, webhook string, body []byte) (temporary bool, pause time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(body))
	if err != nil {
		return false, 0, errors.New("the webhook is not a valid URL")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return true, 0, failure.Err
	}
	defer response.Body.Close() //nolint:errcheck // only the status matters
	if status := response.StatusCode; status/100 != 2 {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // 0 if there is none
		pause = min(time.Duration(seconds)*time.Second, longestPause)
		return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests, pause, fmt.Errorf("the webhook answered HTTP %d", status)
	}
	return false, 0, nil
}
