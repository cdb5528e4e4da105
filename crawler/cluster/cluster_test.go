package cluster

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/demo"
	"github.com/gatecrawl/gatecrawl/sites"
)

func newServer(t testing.TB) Options {
	return Options{URL: startServer(t, &server.Options{}).ClientURL()}
}

func shopPlan(t testing.TB, shop http.Handler) *sites.Plan {
	return openSite(t, demo.SiteFile(serve(t, shop)), sites.Options{})
}

func TestTwoSitesGiveTheRowsOfOneMachine(t *testing.T) {
	t.Parallel()
	o := newServer(t)
	for range 3 {
		startWorker(t, o, WorkerOptions{Concurrency: 2})
	}
	c := connect(t, o)
	plans := []*sites.Plan{shopPlan(t, demo.NewShop(100, 1)), shopPlan(t, demo.NewShop(60, 2))}
	var got [2]crawl
	var running sync.WaitGroup
	for i, plan := range plans {
		running.Go(func() { got[i] = run(t, c, plan) })
	}
	running.Wait()
	for i, plan := range plans {
		got[i].mustEqual(t, run(t, nil, plan))
	}
}

func TestALayoutChangeHaltsWithNoWrongRow(t *testing.T) {
	t.Parallel()
	o := newServer(t)
	for range 3 {
		startWorker(t, o, WorkerOptions{})
	}
	for _, layout := range []demo.Layout{demo.Renamed, demo.Misleading} {
		shop := demo.NewShop(400, 1)
		shop.SetLayout(layout, 200)
		got := run(t, connect(t, o), shopPlan(t, shop))
		if halt, ok := errors.AsType[*gate.Halt](got.err); !ok || halt.Reason != gate.ReasonLayout || len(got.rows) == 0 {
			t.Fatalf("layout %d: got %v after %d rows", layout, got.err, len(got.rows))
		}
		for _, row := range got.rows {
			if err := shop.Verify(row); err != nil {
				t.Error(err)
			}
		}
	}
}

// trip calls do, once, before it serves the nth product page.
func trip(next http.Handler, nth int32, do func()) http.Handler {
	var served atomic.Int32
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/products/") && served.Add(1) == nth {
			do()
		}
		next.ServeHTTP(w, r)
	})
}

func TestADeadWorkersTasksAreDeliveredAgain(t *testing.T) {
	t.Parallel()
	o := newServer(t)
	o.timing.ackWait = 300 * time.Millisecond
	doomed, _ := startWorker(t, o, WorkerOptions{})
	plan := shopPlan(t, trip(demo.NewShop(60, 1), 20, func() {
		doomed.Close() // without a word to the queue
		startWorker(t, o, WorkerOptions{})
	}))
	mustNeedNoSecondSending(t, connect(t, o), plan)
}

// mustNeedNoSecondSending crawls, and fails unless the queue alone made up for a worker.
func mustNeedNoSecondSending(t *testing.T, c *Cluster, plan *sites.Plan) {
	got := run(t, c, plan)
	got.mustEqual(t, run(t, nil, plan))
	queued := must(c.js.Stream(t.Context(), streamName)).CachedInfo().State.LastSeq
	if requests := got.report.Requests; requests.Retries > 0 || int(queued) != requests.Sent {
		t.Errorf("%d tasks were queued for %+v", queued, requests)
	}
}

func TestAStoppedWorkerGivesItsTasksBack(t *testing.T) {
	t.Parallel()
	o := newServer(t)
	o.timing.ackWait = time.Hour
	_, stop := startWorker(t, o, WorkerOptions{})
	plan := shopPlan(t, trip(demo.NewShop(60, 1), 20, func() {
		stop()
		startWorker(t, o, WorkerOptions{})
	}))
	mustNeedNoSecondSending(t, connect(t, o), plan)
}

func TestARunOutlivesItsServer(t *testing.T) {
	t.Parallel()
	port := sparePort()
	first := startServer(t, &server.Options{Port: port})
	o := Options{URL: first.ClientURL()}
	startWorker(t, o, WorkerOptions{})
	plan := shopPlan(t, trip(demo.NewShop(60, 1), 20, func() {
		first.Shutdown()
		startServer(t, &server.Options{Port: port})
	}))
	run(t, connect(t, o), plan).mustEqual(t, run(t, nil, plan))
}

func TestAResultThatArrivesTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	o := newServer(t)
	startWorker(t, o, WorkerOptions{})
	var repeated atomic.Int32
	echo := connect(t, o).conn
	listen(t, echo, runSubjects+"*"+resultSubject, func(m *nats.Msg) {
		if m.Reply != "" && echo.Publish(m.Subject, m.Data) == nil {
			repeated.Add(1)
		}
	})
	plan := shopPlan(t, demo.NewShop(60, 1))
	run(t, connect(t, o), plan).mustEqual(t, run(t, nil, plan))
	if repeated.Load() == 0 {
		t.Error("no result was repeated")
	}
}

func TestPartsOfTwoVisitsDoNotMix(t *testing.T) {
	open := &openTask{answer: make(chan []byte, 1)}
	c := &coordinator{open: map[uint64]*openTask{1: open}}
	for _, step := range []struct {
		part  part
		taken bool
	}{
		{part{Sender: 1, Data: []byte("ab")}, true},
		{part{Sender: 2, Data: []byte("AB")}, true},
		{part{Sender: 3, Offset: 2, Data: []byte("??")}, false},
		{part{Sender: 2, Offset: 2, Data: []byte("CD")}, true},
		{part{Sender: 1, Offset: 2, Data: []byte("cd")}, true},
	} {
		step.part.ID, step.part.Size = 1, 4
		if c.collect(&step.part) != step.taken {
			t.Errorf("%+v: want taken %t", step.part, step.taken)
		}
	}
	if got := string(<-open.answer); got != "ABCD" || len(open.answer) > 0 {
		t.Errorf("got %q, and %d more", got, len(open.answer))
	}
}

func listen(t *testing.T, conn *nats.Conn, subject string, handle nats.MsgHandler) {
	t.Helper()
	if _, err := conn.Subscribe(subject, handle); err != nil || conn.Flush() != nil {
		t.Fatal("cannot listen: ", err)
	}
}

// noise is text that does not compress.
func noise(size int) string {
	var b strings.Builder
	for b.Len() < size {
		fmt.Fprintf(&b, "%x", sha256.Sum256(fmt.Append(nil, b.Len())))
	}
	return b.String()
}

func TestSiteTaskAndResultOverTheMessageLimit(t *testing.T) {
	t.Parallel()
	const limit = 4096
	o := Options{URL: startServer(t, &server.Options{MaxPayload: limit}).ClientURL()}
	startWorker(t, o, WorkerOptions{})
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "<h1>%s</h1>", body)
	}))
	long := noise(20 * limit)
	plan := openSite(t, fmt.Sprintf("name: big\nstart: [{url: %q, body: %q}]\nfetch: {delay: 0s}\npages: {product: {fields: {text: h1}}}", url, long), sites.Options{})
	got := run(t, connect(t, o), plan)
	if got.err != nil || len(got.rows) != 1 || !strings.Contains(string(got.rows[0]), `"`+long+`"`) {
		t.Errorf("got %d rows, %v", len(got.rows), got.err)
	}
}

const secretSite = `name: secret
start: "http://ann:${PASSWORD}@${HOST}/?api_key=${KEY}"
fetch:
  delay: 0s
  headers: {X-Token: "${TOKEN}"}
alerts: {webhook: "http://127.0.0.1/hook-9dk2m"}
pages:
  list: {follow: [{css: a, to: product}]}
  product: {fields: {text: h1}}
`

func TestNoSecretCrossesNATS(t *testing.T) {
	t.Parallel()
	const password, key, token, cookie = "pw-8Hq2mZx7Lc", "key-4Tn9vB1sWe", "tok-6Yd3kP0aQr", "sid-2Jf5uN8gXo"
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, got, _ := r.BasicAuth(); got != password || r.FormValue("api_key") != key || r.Header.Get("X-Token") != token {
			http.Error(w, "who?", http.StatusForbidden)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: cookie})
		fmt.Fprintf(w, `<h1>Hello %s</h1><a href="/item?api_key=%s">item</a>`, token, key)
	}))
	host := strings.TrimPrefix(url, "http://")
	all := envOf(map[string]string{"HOST": host, "PASSWORD": password, "KEY": key, "TOKEN": token})

	for name, env := range map[string]fetch.Env{"a coordinator without them": envOf(map[string]string{"HOST": host}), "one that has them": all} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newServer(t)
			startWorker(t, o, WorkerOptions{Site: sites.Options{Env: all}})
			watcher := connect(t, o)
			watched, err := watcher.conn.SubscribeSync(">")
			if err != nil || watcher.conn.Flush() != nil {
				t.Fatal("cannot listen: ", err)
			}
			got := run(t, connect(t, o), openSite(t, secretSite, sites.Options{Env: env, NoSecrets: true}))
			if got.err != nil || len(got.rows) != 1 {
				t.Fatalf("got %d rows, %v", len(got.rows), got.err)
			}
			traffic := drain(t, watcher, watched)
			for _, expected := range []string{"${TOKEN}", "/item?api_key=~env.KEY~", "<h1>Hello ~env.TOKEN~"} {
				if !strings.Contains(traffic, expected) {
					t.Errorf("the watcher did not see %s", expected)
				}
			}
			for _, secret := range []string{password, key, token, cookie, "hook-9dk2m", "Basic "} {
				if strings.Contains(traffic, secret) {
					t.Errorf("%s crossed NATS", secret)
				}
			}
		})
	}
}

// drain returns the messages so far, each also with its tasks and answers uncompressed.
func drain(t *testing.T, c *Cluster, watched *nats.Subscription) string {
	if err := c.conn.Flush(); err != nil {
		t.Fatal(err)
	}
	var traffic strings.Builder
	for pending, _, _ := watched.Pending(); pending > 0; pending-- {
		m, err := watched.NextMsg(time.Minute)
		if errors.Is(err, nats.ErrNoResponders) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(&traffic, m.Subject, m.Header, string(m.Data))
		if o, err := decode[order](c.codec, m.Data); err == nil {
			if task, err := unpack[crawler.Task](c.codec, o.Task); err == nil {
				traffic.Write(encode(c.codec, task))
			}
		}
		if p, err := decode[part](c.codec, m.Data); err == nil {
			if a, err := unpack[answer](c.codec, p.Data); err == nil {
				traffic.Write(encode(c.codec, a))
			}
		}
	}
	return traffic.String()
}

func TestAWorkerNamesTheVariableThatItLacks(t *testing.T) {
	t.Parallel()
	o := newServer(t)
	host := strings.TrimPrefix(serve(t, http.NotFoundHandler()), "http://")
	startWorker(t, o, WorkerOptions{Site: sites.Options{Env: envOf(map[string]string{"HOST": host, "PASSWORD": "p", "KEY": "k"})}})
	got := run(t, connect(t, o), openSite(t, secretSite, sites.Options{Env: envOf(map[string]string{"HOST": host}), NoSecrets: true}))
	machine, _ := os.Hostname()
	for _, want := range []string{"the worker on " + machine, "TOKEN is not set"} {
		if got.err == nil || !strings.Contains(got.err.Error(), want) || got.report.Status != crawler.Failed || got.report.Pages.Failed > 0 {
			t.Errorf("got %v and %+v, want %q", got.err, got.report.Pages, want)
		}
	}
}

func TestARunWithNoWorkerFails(t *testing.T) {
	t.Parallel()
	o := newServer(t)
	o.timing.patience = time.Millisecond
	site := strings.Replace(demo.SiteFile(serve(t, demo.NewShop(1, 1))), "delay: 0s", "timeout: 50ms", 1)
	got := run(t, connect(t, o), openSite(t, site, sites.Options{}))
	if got.err == nil || !strings.Contains(got.err.Error(), "start crawl worker") || got.report.Status != crawler.Failed {
		t.Errorf("got %v", got.err)
	}
}

// fill sets every field that can be set, so that one which does not travel shows.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Date(2026, 3, 3, 7, 30, 0, 123456789, time.UTC)))
			return
		}
		for i := range v.NumField() {
			if v.Type().Field(i).Name != "_" {
				fill(v.Field(i))
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("name"), value)
	case reflect.String:
		v.SetString("café, and bytes that are no text: \xff")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(7).Convert(v.Type()))
	}
}

func filled[T any]() *T {
	value := new(T)
	fill(reflect.ValueOf(value).Elem())
	return value
}

func TestEveryFieldTravels(t *testing.T) {
	c := newCodec()
	if got := must(unpack[crawler.Task](c, pack(c, filled[crawler.Task]()))); !reflect.DeepEqual(got, filled[crawler.Task]()) {
		t.Errorf("got %+v", got)
	}
	for _, result := range []func() *crawler.Result{filled[crawler.Result], func() *crawler.Result {
		return &crawler.Result{Errors: [][]gate.Error{nil, nil}, Found: extract.Page{Rows: []extract.Row{{Values: []extract.Value{{}, {Text: "a"}}}, {}}}}
	}} {
		if got, err := must(unpack[answer](c, pack(c, answerWith(result())))).result(); err != nil || !reflect.DeepEqual(got, result()) {
			t.Errorf("got %+v, %v; want %+v", got, err, result())
		}
	}
}

func TestValuesOfAnotherLengthAreRefused(t *testing.T) {
	whole := answerWith(filled[crawler.Result]()).Values
	tapes := []tape{{Numbers: append(whole.Numbers, 0), Texts: whole.Texts}, {Numbers: whole.Numbers, Texts: whole.Texts[1:]}}
	for size := range whole.Numbers {
		tapes = append(tapes, tape{Numbers: whole.Numbers[:size], Texts: whole.Texts})
	}
	for _, values := range tapes {
		if giveValues(values, make([]extract.Row, 1)) {
			t.Errorf("took %+v", values)
		}
	}
}
