package crawler

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
)

func TestATaskSurvivesTheStore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		task := Task{
			Role: Role(rapid.IntRange(0, 1).Draw(t, "role")), Kind: rapid.StringMatching(`\w+`).Draw(t, "kind"),
			Request: fetch.Request{URL: rapid.StringMatching(`http://[ -~]*`).Draw(t, "url"), Body: rapid.String().Draw(t, "body")},
			Depth:   rapid.IntMin(0).Draw(t, "depth"), Growth: rapid.IntMin(0).Draw(t, "growth"), Gateway: rapid.Bool().Draw(t, "gateway"),
		}
		if rapid.Bool().Draw(t, "carries") {
			task.Carried = map[string]extract.Value{"price": {State: extract.Found, Text: rapid.String().Draw(t, "text"), Currency: "EUR"}}
		}
		if got, err := decodeTask(task.encode()); err != nil || !reflect.DeepEqual(got, task) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func TestStoredTasksStayReadable(t *testing.T) {
	got, err := decodeTask([]byte("\x10\x02\x01item\x00http://a.test/\x00" + `{"body":"q=1","carried":{"n":{"State":1,"Raw":" x","Text":"x"}},"repeat":true}`))
	want := Task{
		Kind: "item", Request: fetch.Request{URL: "http://a.test/", Body: "q=1"}, Depth: 2, Growth: 1, Gateway: true, Repeat: true,
		Carried: map[string]extract.Value{"n": {State: extract.Found, Raw: " x", Text: "x"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func FuzzDecodeTask(f *testing.F) {
	f.Add((&Task{Kind: "item", Request: fetch.Request{URL: "http://a.test/", Body: "q"}}).encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if task, err := decodeTask(data); err == nil {
			if again, err := decodeTask(task.encode()); err != nil || again.identity() != task.identity() {
				t.Errorf("%+v came back as %+v, %v", task, again, err)
			}
		}
	})
}

func TestEndless(t *testing.T) {
	for _, tc := range []struct {
		name, url string
		growth    int
		want      bool
	}{
		{"a deep catalogue", "http://a.test/home/garden/tools/hand/spades/steel/item", 7, false},
		{"repeats that a page did not grow into", "http://a.test/0/0/0/0/0/item", 1, false},
		{"one number under several names", "http://a.test/shop/1/aisle/1/shelf/1/page/1", 4, false},
		{"a page number that nests", "http://a.test/2/3/2/2/2/2/", 6, true},
		{"a relative link that nests", "http://a.test/a/b/a/b/a/b/a", 7, true},
		{"a parameter that piles up", "http://a.test/?x=1&x=1&x=1&x=1", 4, true},
		{"a token that grows", "http://a.test/?s=" + strings.Repeat("x", 40), maxGrowth + 1, true},
	} {
		if got := endless(&Task{Request: fetch.Request{URL: tc.url}, Growth: tc.growth}); got != tc.want {
			t.Errorf("%s: got %t", tc.name, got)
		}
	}
}
