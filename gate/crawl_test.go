package gate_test

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
)

const inFlight = 8

// A crawler stands in for the real one, and for its store, over many runs.
type crawler struct {
	t       testing.TB
	shop    *shop
	library library
	config  gate.Config
	clock   time.Time
	limit   int // pages in a run; 0 for all

	state   []byte
	stored  map[string]*extract.Row
	todo    []string // the tasks of this pass that are not done
	queued  map[string]bool
	carried map[string]map[string]extract.Value
}

// A result is what one run did.
type result struct {
	halt                     *gate.Halt
	gate                     *gate.Gate
	pages, controls          int
	written, wrong, rejected int
	withheld                 int // pages from before the change that were held at the halt
	mostHeld                 int
}

// A visit is a page on its way to the gate.
type visit struct {
	*gate.Page
	sentAfter int
	right     []bool // for each row
	due       float64
}

type run struct {
	*crawler
	result
	rules     *extract.Rules
	validator *gate.Validator
	version   string // of the rules
	queue     []string
	asked     []gate.Control
	flying    []*visit
	held      map[uint64]*visit
	landed    int
	paused    bool
	now       float64
}

func newCrawler(t testing.TB, s *shop, pages library) *crawler {
	return &crawler{t: t, shop: s, library: pages, clock: time.Date(2026, 5, 4, 2, 0, 0, 0, time.UTC), stored: map[string]*extract.Row{}}
}

// night starts a new pass, a day after the last.
func (c *crawler) night() result {
	c.clock, c.shop.tonight = c.clock.Add(24*time.Hour), map[string]int{}
	c.todo, c.queued = []string{"list " + listingURL(1)}, map[string]bool{"list " + listingURL(1): true}
	c.carried = map[string]map[string]extract.Value{}
	return c.run(false)
}

func (c *crawler) resume() result { return c.run(true) }

func (c *crawler) open(resumed bool) *run {
	r := &run{crawler: c, held: map[uint64]*visit{}, queue: slices.Clone(c.todo)}
	var problems extract.Problems
	if r.rules, problems = extract.Compile(c.shop.rules, extract.Options{Locale: "en-GB"}); len(problems) > 0 {
		c.t.Fatal(problems)
	}
	if r.validator, problems = gate.NewValidator(r.rules.Tables()); len(problems) > 0 {
		c.t.Fatal(problems)
	}
	for _, table := range r.rules.Tables() {
		for _, column := range table.Columns {
			r.version += fmt.Sprint(column.Rule.Version, column.Checks, column.Optional)
		}
		r.version += fmt.Sprint(table.Kind, table.Each, table.Follow)
	}
	r.version = strconv.FormatUint(xxh3.HashString(r.version), 16)
	var err error
	if r.gate, err = gate.New(r.rules.Tables(), c.config, gate.Run{Resumed: resumed}, c.state); err != nil {
		c.t.Fatal(err)
	}
	return r
}

func (c *crawler) accept() {
	g := c.open(true).gate
	if err := g.Accept(); err != nil {
		c.t.Fatal(err)
	}
	c.state = g.State()
}

func (c *crawler) run(resumed bool) result {
	r := c.open(resumed)
	for r.halt == nil {
		if r.dispatch(); len(r.flying) > 0 {
			r.apply(r.gate.Observe(r.land()))
			continue
		}
		if r.paused {
			c.t.Fatal("paused with no control in flight")
		}
		d := r.gate.Drain()
		if r.apply(d); d.Halt == nil && len(d.Release)+len(d.Controls) == 0 {
			if len(r.held) > 0 {
				c.t.Fatalf("%d pages are still held at the end", len(r.held))
			}
			r.halt = r.gate.Finish(len(r.queue) == 0)
			break
		}
	}
	for _, v := range r.held {
		if c.shop.before[v.URL] && v.Kind == "plant" {
			r.withheld++
		}
	}
	c.state = r.gate.State()
	return r.result
}

func (r *run) dispatch() {
	for len(r.flying) < inFlight {
		switch {
		case len(r.asked) > 0:
			r.controls++
			r.send(string(r.asked[0].Task), true)
			r.asked = r.asked[1:]
		case len(r.queue) > 0 && !r.paused && (r.limit == 0 || r.pages < r.limit):
			r.pages++
			r.send(r.queue[0], false).ID = uint64(r.pages)
			r.queue = r.queue[1:]
		default:
			return
		}
	}
}

// send has the page served at once. Its reply takes a while, and now and then a long while.
func (r *run) send(task string, control bool) *visit {
	kind, url, _ := strings.Cut(task, " ")
	r.clock = r.clock.Add(100 * time.Millisecond)
	reply := r.shop.serve(url, control)
	v := &visit{sentAfter: r.landed, Page: &gate.Page{Kind: kind, URL: url, At: r.clock, Status: reply.status, Age: reply.age, Control: control}}
	if v.due = r.now + 0.5 + r.shop.rng.ExpFloat64()/2; r.shop.rng.IntN(50) == 0 {
		v.due += 6 * r.shop.rng.Float64()
	}
	if !r.shop.noRepeats {
		v.Task = []byte(task)
	}
	switch {
	case reply.loggedOut:
		v.Outcome = gate.LoggedOut
	case reply.status == http.StatusOK:
		r.read(v, reply)
	case reply.status == http.StatusNotFound:
		v.Outcome = gate.Gone
	case reply.status == http.StatusForbidden:
		v.Outcome = gate.Refused
	default:
		v.Outcome = gate.Down
	}
	r.flying = append(r.flying, v)
	return v
}

// A library keeps the pages that were read, since parsing would take most of a simulation's time.
type library map[string]*gate.Page

func (r *run) read(v *visit, reply *reply) {
	carried := r.carried[v.URL]
	key := r.version + v.URL + reply.landsAt + reply.body + carried["name"].Text + carried["price"].Text + carried["code"].Text
	if len(r.library) > 40_000 {
		clear(r.library)
	}
	if r.library[key] == nil {
		r.library[key] = r.parse(v.Kind, extract.Document{URL: cmp.Or(reply.landsAt, v.URL), Body: []byte(reply.body), FetchedAt: v.At, Carried: carried, FullParse: true})
	}
	known := r.library[key]
	v.Outcome, v.Found, v.Errors, v.Look = known.Outcome, known.Found, known.Errors, known.Look
	for i := range v.Found.Rows {
		truth := reply.plant
		if truth == nil {
			truth = r.shop.plants[min((reply.listing-1)*perPage+i, len(r.shop.plants)-1)]
		}
		v.right = append(v.right, truth.isRight(r.rules.Table(v.Kind), &v.Found.Rows[i]))
	}
}

func (r *run) parse(kind string, document extract.Document) *gate.Page {
	if document.ContentType = "text/html"; r.shop.format == jsonAPI {
		document.ContentType = "application/json"
	}
	found, err := r.rules.Extract(kind, document)
	if err != nil {
		return &gate.Page{Outcome: gate.Unreadable}
	}
	p := &gate.Page{Found: found}
	troubled := len(found.Rows) == 0 && !bytes.Contains(document.Body, []byte("<a "))
	for i := range found.Rows {
		p.Errors = append(p.Errors, r.validator.Check(kind, &found.Rows[i]))
		troubled = troubled || len(p.Errors[i]) > 0
	}
	if troubled {
		if p.Look = gate.Inspect(http.StatusOK, document.Body); p.Look.Challenge {
			return &gate.Page{Outcome: gate.Refused, Look: p.Look}
		}
	}
	return p
}

func (r *run) land() *gate.Page {
	first := 0
	for i, v := range r.flying {
		if v.due < r.flying[first].due {
			first = i
		}
	}
	v := r.flying[first]
	r.flying, r.now = slices.Delete(r.flying, first, first+1), v.due
	if v.Control {
		return v.Page
	}
	v.Overtaken = r.landed - v.sentAfter
	r.landed++
	r.held[v.ID] = v
	r.mostHeld = max(r.mostHeld, len(r.held))
	table := r.rules.Table(v.Kind)
	for i, links := range v.Found.Links {
		for _, link := range links {
			r.push(table.Follow[i].To + " " + link)
		}
	}
	for i := 0; table.Written() && i < len(v.Found.Rows); i++ {
		v.Last = append(v.Last, r.stored[v.Found.Rows[i].Values[0].Text])
	}
	return v.Page
}

func (r *run) push(task string) {
	if !r.queued[task] {
		r.queued[task] = true
		r.queue, r.todo = append(r.queue, task), append(r.todo, task)
	}
}

func (r *run) apply(d gate.Decision) {
	for _, id := range d.Release {
		v := r.held[id]
		if v == nil {
			r.t.Fatal("released a page that is not held: " + strconv.Itoa(int(id)))
		}
		delete(r.held, id)
		r.write(v)
	}
	r.asked, r.paused, r.halt = append(r.asked, d.Controls...), d.Pause, d.Halt
}

func (r *run) write(v *visit) {
	i := slices.Index(r.todo, v.Kind+" "+v.URL)
	r.todo = slices.Delete(r.todo, i, i+1)
	table := r.rules.Table(v.Kind)
	for i := range v.Found.Rows {
		switch row := &v.Found.Rows[i]; {
		case len(v.Errors[i]) > 0:
			r.rejected++
		case table.Detail != "":
			r.carried[row.Detail] = table.Carry(row)
			r.push(table.Detail + " " + row.Detail)
		default:
			r.stored[row.Values[0].Text] = row
			if r.written++; !v.right[i] {
				r.wrong++
			}
		}
	}
}
