package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A model is what a Store holds, in the plainest form.
type model struct {
	run    int
	lines  []string          // name=price
	latest map[string]string // price by name
	had    map[string]bool   // by this run
	seen   map[string]bool
	tasks  []string // queue/id, not done
	blobs  map[string]string
}

func (m model) clone() model {
	return model{m.run, slices.Clone(m.lines), maps.Clone(m.latest), maps.Clone(m.had), maps.Clone(m.seen), slices.Clone(m.tasks), maps.Clone(m.blobs)}
}

func (m *model) add(name, price string) string {
	if m.had[name] {
		return "D"
	}
	m.had[name] = true
	if m.latest[name] == price {
		return "U"
	}
	m.latest[name], m.lines = price, append(m.lines, name+"="+price)
	return "W"
}

type machine struct {
	disk           *memDisk
	store          *Store
	now, committed model
	handedOut      map[string]Task
}

func (m *machine) open(t *rapid.T) {
	cache := tinyCache()
	defer cache.Close()
	var err error
	m.store, err = Open("/out", []Dataset{items("*name", "price:price")}, Options{Cache: cache, disk: m.disk})
	check(t, err)
	m.store.Begin(fmt.Sprint(m.committed.run))
	m.now, m.handedOut = m.committed.clone(), map[string]Task{}
}

func (m *machine) Add(t *rapid.T) {
	name, price := rapid.StringMatching("[a-e]").Draw(t, "name"), rapid.StringMatching("[1-2]").Draw(t, "price")
	if rapid.Bool().Draw(t, "look first") {
		last, err := m.store.Last("item", rowOf(name+";"))
		check(t, err)
		if want, known := m.now.latest[name]; known != (last != nil) || known && last.Values[1].Text != want {
			t.Fatalf("Last gave %v, want %q", last, want)
		}
	}
	wantList(t, "outcome", []string{add(t, m.store, name+";"+price)}, m.now.add(name, price))
}

func queueName() *rapid.Generator[string] { return rapid.SampledFrom([]string{"", "a", "a.b"}) }

func (m *machine) Push(t *rapid.T) {
	queue, first := queueName().Draw(t, "queue"), rapid.IntRange(0, 300).Draw(t, "first")
	for n := range rapid.SampledFrom([]int{1, 3, readAhead + 5}).Draw(t, "count") {
		id := fmt.Sprint(first + n)
		task := queue + "/" + id + strings.Repeat(" ", (first+n)%50/49*readAheadBytes)
		added, err := m.store.Push(queue, id, []byte(task))
		if err != nil || added == m.now.seen[id] {
			t.Fatalf("Push(%s) gave %t, %v", id, added, err)
		}
		if m.now.seen[id] = true; added {
			m.now.tasks = append(m.now.tasks, task)
		}
	}
}

func (m *machine) MarkSeen(t *rapid.T) {
	id := fmt.Sprint(rapid.IntRange(0, 300).Draw(t, "id"))
	check(t, m.store.MarkSeen(id))
	m.now.seen[id] = true
}

func (m *machine) waiting() []string {
	return slices.DeleteFunc(slices.Clone(m.now.tasks), func(task string) bool { return m.handedOut[task].Seq != 0 })
}

func (m *machine) Next(t *rapid.T) {
	queue := queueName().Draw(t, "queue")
	want := slices.DeleteFunc(m.waiting(), func(task string) bool { return !strings.HasPrefix(task, queue+"/") })
	for n := range rapid.SampledFrom([]int{1, 3, 2 * readAhead}).Draw(t, "count") {
		task, ok, err := m.store.Next(queue)
		if err != nil || ok != (n < len(want)) || ok && string(task.Data) != want[n] {
			t.Fatalf("Next gave %.20q, %t, %v", task.Data, ok, err)
		}
		if ok {
			m.handedOut[want[n]] = task
		}
	}
}

func (m *machine) Done(t *rapid.T) {
	every := rapid.Uint64Range(1, 3).Draw(t, "every")
	m.now.tasks = slices.DeleteFunc(m.now.tasks, func(data string) bool {
		task, out := m.handedOut[data]
		if !out || task.Seq%every != 0 {
			return false
		}
		check(t, m.store.Done(task))
		return true
	})
}

func (m *machine) Blob(t *rapid.T) {
	name, value := rapid.StringMatching("[ab]{1,2}").Draw(t, "name"), rapid.StringMatching("x?y?").Draw(t, "value")
	if value == "y" {
		check(t, m.store.Delete(name))
		delete(m.now.blobs, name)
	} else {
		check(t, m.store.Put(name, []byte(value)))
		m.now.blobs[name] = value
	}
}

func (m *machine) NewPass(t *rapid.T) {
	m.now.run++
	m.now.had, m.now.seen, m.now.tasks, m.handedOut = map[string]bool{}, map[string]bool{}, nil, map[string]Task{}
	m.store.Begin(fmt.Sprint(m.now.run))
	check(t, m.store.ResetFrontier())
}

func (m *machine) Commit(t *rapid.T) {
	check(t, m.store.Commit())
	m.committed = m.now.clone()
}

func (m *machine) PowerCut(t *rapid.T) {
	m.disk = m.disk.crash(0, 0)
	check(t, m.store.Close())
	m.open(t)
}

func (m *machine) Check(t *rapid.T) {
	var queues, lines []string
	for _, task := range m.waiting() {
		queue, _, _ := strings.Cut(task, "/")
		queues = append(queues, queue)
	}
	slices.Sort(queues)
	wantList(t, "queues", m.store.Queues(), slices.Compact(queues)...)
	for _, v := range versions(t, m.store) {
		lines = append(lines, v.Values[0].Text+"="+v.Values[1].Text)
	}
	wantList(t, "lines", lines, m.now.lines...)
	names, err := m.store.List("")
	wantList(t, "blobs", names, slices.Sorted(maps.Keys(m.now.blobs))...)
	for _, name := range names {
		value, getErr := m.store.Get(name)
		if err = errors.Join(err, getErr); value == nil || string(value) != m.now.blobs[name] {
			t.Fatalf("blob %s is %q", name, value)
		}
	}
	check(t, err)
}

func TestAgainstAModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		empty := model{latest: map[string]string{}, had: map[string]bool{}, seen: map[string]bool{}, blobs: map[string]string{}}
		m := &machine{disk: newMemDisk(), committed: empty}
		m.open(t)
		defer func() { check(t, m.store.Close()) }()
		t.Repeat(rapid.StateMachineActions(m))
	})
}
