package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A queue reads ahead until it has this many tasks or bytes in memory.
const readAhead, readAheadBytes = 64, 16 << 10

// A Task is a piece of work in the frontier.
type Task struct {
	Queue string
	Seq   uint64 // unique in the folder, and never 0
	Data  []byte
}

// A frontier is the part of the queues that is in memory. Tasks are numbered
// as they are pushed, so a queue only ever reads forwards and never meets the
// tombstones of the tasks that it has handed out.
type frontier struct {
	last, saved uint64            // the latest Seq given, and committed
	queues      map[string]*queue // those that may have a task to hand out
	seen        *hashTable
	key         []byte
}

type queue struct {
	ahead  []Task
	onDisk uint64 // the Seq to read on from once ahead is used up; 0 if there is no more
}

func (f *frontier) load(db *database) (err error) {
	if f.seen, err = db.hashTable([]byte{spaceSeen}); err != nil {
		return err
	}
	f.queues = map[string]*queue{}
	value, err := db.get([]byte{spaceSequence})
	if err != nil {
		return err
	}
	f.last, _ = binary.Uvarint(value)
	f.saved = f.last

	tasks := []byte{spaceTask}
	for start := tasks; start != nil && err == nil; {
		from := start
		start = nil
		err = db.scan(tasks, from, func(key, _ []byte) bool {
			name := string(key[1 : len(key)-9])
			f.queues[name] = &queue{onDisk: seqOf(key)}
			start = after(section(spaceTask, name))
			return false
		})
	}
	return err
}

func (f *frontier) save(db *database) {
	if f.last != f.saved {
		db.set([]byte{spaceSequence}, binary.AppendUvarint(nil, f.last))
		f.saved = f.last
	}
}

func (f *frontier) taskKey(queue string, seq uint64) []byte {
	f.key = append(append(f.key[:0], spaceTask), queue...)
	f.key = binary.BigEndian.AppendUint64(append(f.key, 0), seq)
	return f.key
}

func seqOf(taskKey []byte) uint64 { return binary.BigEndian.Uint64(taskKey[len(taskKey)-8:]) }

// ResetFrontier starts a new pass: no task is queued and no id has been seen.
func (s *Store) ResetFrontier() error {
	clear(s.frontier.queues)
	s.db.delete([]byte{spaceEdited})
	for _, log := range s.logs {
		clear(log.recovered)
	}
	return s.fail(errors.Join(s.frontier.seen.clear(), s.db.clear([]byte{spaceTask}), s.db.clear([]byte{spaceLogged})))
}

// Edited reports whether a dataset was moved or changed since the pass began.
// The tasks that are done may then have lost their rows.
func (s *Store) Edited() (bool, error) {
	mark, err := s.db.get([]byte{spaceEdited})
	return mark != nil, s.fail(err)
}

// Push adds a copy of task to the end of a queue, unless this pass has had id.
func (s *Store) Push(queueName, id string, task []byte) (added bool, err error) {
	if strings.IndexByte(queueName, 0) >= 0 {
		return false, fmt.Errorf("queue name %q has a NUL", queueName)
	}
	f := &s.frontier
	if added, err := f.seen.insert(digestOf(id)); !added {
		return false, s.fail(err)
	}
	f.last++
	s.db.set(f.taskKey(queueName, f.last), task)

	q := f.queues[queueName]
	if q == nil {
		q = &queue{}
		f.queues[queueName] = q
	}
	switch {
	case q.onDisk != 0:
	case len(q.ahead) < readAhead && len(task) <= readAheadBytes/readAhead:
		q.ahead = append(q.ahead, Task{queueName, f.last, bytes.Clone(task)})
	default:
		q.onDisk = f.last
	}
	return true, nil
}

// MarkSeen makes Push refuse id for the rest of this pass.
func (s *Store) MarkSeen(id string) error {
	_, err := s.frontier.seen.insert(digestOf(id))
	return s.fail(err)
}

// Queues returns the queues that have a task for Next, in order.
func (s *Store) Queues() []string {
	names := make([]string, 0, len(s.frontier.queues))
	for name := range s.frontier.queues {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// Next hands out the oldest task of a queue. A task that is not Done is handed
// out once after each Open.
func (s *Store) Next(queueName string) (task Task, ok bool, err error) {
	q := s.frontier.queues[queueName]
	if q == nil {
		return Task{}, false, nil
	}
	if len(q.ahead) == 0 {
		if err := s.refill(queueName, q); err != nil {
			return Task{}, false, s.fail(err)
		}
	}
	if ok = len(q.ahead) > 0; ok {
		task, q.ahead[0] = q.ahead[0], Task{}
		q.ahead = q.ahead[1:]
	}
	if len(q.ahead) == 0 && q.onDisk == 0 {
		delete(s.frontier.queues, queueName)
	}
	return task, ok, nil
}

func (s *Store) refill(name string, q *queue) error {
	start, size := s.frontier.taskKey(name, q.onDisk), 0
	q.ahead, q.onDisk = make([]Task, 0, readAhead), 0
	return s.db.scan(section(spaceTask, name), start, func(key, value []byte) bool {
		if len(q.ahead) == readAhead || size >= readAheadBytes {
			q.onDisk = seqOf(key)
			return false
		}
		size += len(value)
		q.ahead = append(q.ahead, Task{name, seqOf(key), bytes.Clone(value)})
		return true
	})
}

// Done removes a task that Next handed out, as of the next Commit.
func (s *Store) Done(task Task) error {
	s.db.delete(s.frontier.taskKey(task.Queue, task.Seq))
	return s.fail(s.db.failure())
}
