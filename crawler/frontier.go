package crawler

import "github.com/gatecrawl/gatecrawl/store"

// maxResting bounds the jobs of one host that wait for a retry, and so the
// damage that a host which fails everything can do.
const maxResting = 64

// A job is a task that has left the frontier and is not yet done.
type job struct {
	errand
	queued    Task       // as it was before any redirect
	stored    store.Task // for a control, only its Data
	lane      *lane      // nil for a control
	sentAfter uint64     // the ID of the last page before it went to the workers
	sample    bool       // its page is saved if it proves healthy
}

// A lane is one host's share of the frontier.
type lane struct {
	name    string
	again   []*job // have rested, and go first
	busy    int    // jobs with the workers
	resting int    // jobs that wait for a retry, or in again
	drained bool   // the store has no task for it
	listed  bool   // it is in the frontier's ready list
}

// A frontier hands out stored tasks, host by host in turn, so that a slow host
// holds up no other. It keeps none but those in progress in memory.
type frontier struct {
	store       *store.Store
	concurrency int
	lanes       map[string]*lane
	ready       []*lane
	closed      bool // hand out no new task, only retries
}

func newFrontier(s *store.Store, concurrency int) *frontier {
	f := &frontier{store: s, concurrency: concurrency, lanes: map[string]*lane{}}
	for _, name := range s.Queues() {
		f.grew(name)
	}
	return f
}

// grew notes that a task was pushed to a queue.
func (f *frontier) grew(name string) {
	l := f.lanes[name]
	if l == nil {
		l = &lane{name: name}
		f.lanes[name] = l
	}
	l.drained = false
	f.list(l)
}

// setClosed stops new tasks from being handed out, or lets them be again.
func (f *frontier) setClosed(closed bool) {
	if f.closed == closed {
		return
	}
	f.closed = closed
	for _, l := range f.lanes {
		f.list(l)
	}
}

func (f *frontier) list(l *lane) {
	if !l.listed && l.busy < f.concurrency && (len(l.again) > 0 || f.mayDraw(l)) {
		l.listed = true
		f.ready = append(f.ready, l)
	}
}

func (f *frontier) mayDraw(l *lane) bool {
	return !f.closed && !l.drained && l.resting < maxResting
}

// next returns nil if no host has both work and room for it.
func (f *frontier) next() (*job, error) {
	for len(f.ready) > 0 {
		l := f.ready[0]
		f.ready, l.listed = f.ready[1:], false
		j, err := f.draw(l)
		if err != nil {
			return nil, err
		}
		if j != nil {
			l.busy++
			f.list(l)
			return j, nil
		}
	}
	return nil, nil
}

func (f *frontier) draw(l *lane) (*job, error) {
	if len(l.again) > 0 {
		j := l.again[0]
		l.again = l.again[1:]
		l.resting--
		return j, nil
	}
	if !f.mayDraw(l) {
		return nil, nil
	}
	stored, ok, err := f.store.Next(l.name)
	if l.drained = !ok; err != nil || !ok {
		return nil, err
	}
	return newJob(stored, l)
}

func newJob(stored store.Task, l *lane) (*job, error) {
	task, err := decodeTask(stored.Data)
	return &job{errand: errand{task: task}, queued: task, stored: stored, lane: l}, err
}

// returned notes that the workers are through with a job, for good or to rest.
func (f *frontier) returned(j *job, rests bool) {
	j.lane.busy--
	if rests {
		j.lane.resting++
	}
	f.list(j.lane)
}

func (f *frontier) rested(j *job) {
	j.lane.again = append(j.lane.again, j)
	f.list(j.lane)
}
