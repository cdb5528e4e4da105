package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/sites"
)

const quietWarning = 15 * time.Second

// Coordinate sends a run's visits to the workers. It is a [crawler.VisitorFunc].
func (c *Cluster) Coordinate(_ context.Context, _ crawler.Visitor, plan *sites.Plan, _ string) (crawler.Visitor, error) {
	site, err := plan.Portable()
	if err != nil {
		return nil, err
	}
	co := &coordinator{
		Cluster: c, id: rand.Text(), site: site, patience: c.patience + plan.Fetch.Timeout,
		open: map[uint64]*openTask{}, heard: time.Now(),
	}
	co.subscription, err = c.conn.Subscribe(runSubjects+co.id+".*", co.receive)
	if err != nil {
		return nil, err
	}
	co.watchdog = time.AfterFunc(quietWarning, func() {
		c.log.Warn("no worker has answered yet; start one with crawl worker", zap.String("site", plan.Site.Name))
	})
	return co, nil
}

type coordinator struct {
	*Cluster
	id           string
	site         []byte
	patience     time.Duration
	subscription *nats.Subscription
	watchdog     *time.Timer

	tasksMu sync.Mutex
	lastID  uint64
	open    map[uint64]*openTask
	heard   time.Time // of the last answer
}

// An openTask waits for its first whole answer.
type openTask struct {
	task    []byte
	partial map[uint64][]byte // by sender
	answer  chan []byte
}

func (c *coordinator) Close() error {
	c.watchdog.Stop()
	_ = c.subscription.Unsubscribe() // it ends with the connection anyway
	return nil
}

func (c *coordinator) Visit(ctx context.Context, t *crawler.Task) (*crawler.Result, error) {
	open := &openTask{task: pack(c.codec, t), answer: make(chan []byte, 1)}
	o := order{Coordinator: c.id, ID: c.add(open)}
	defer c.remove(o.ID)
	if len(open.task) <= room(c.conn) {
		o.Task = open.task
	}
	data := encode(c.codec, &o)

	for began := time.Now(); time.Since(began) < c.patience || c.silence() < c.patience; {
		reconnected, wait := c.nextReconnection(), min(taskLifetime, c.patience)
		if _, err := c.js.Publish(ctx, taskSubject, data); err != nil {
			_, _ = c.declare(ctx) // the queue may be gone; if not, the next try tells
			wait = retryWait
		}
		select {
		case packed := <-open.answer:
			a, err := unpack[answer](c.codec, packed)
			if err != nil {
				return nil, err
			}
			return a.result()
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-reconnected: // the task or its answer may have been lost meanwhile
		case <-time.After(wait):
		}
	}
	return nil, fmt.Errorf("no worker has answered for %s; check the NATS server, and start crawl worker", c.patience)
}

func (c *coordinator) add(open *openTask) uint64 {
	c.tasksMu.Lock()
	defer c.tasksMu.Unlock()
	c.lastID++
	c.open[c.lastID] = open
	return c.lastID
}

func (c *coordinator) remove(id uint64) {
	c.tasksMu.Lock()
	defer c.tasksMu.Unlock()
	delete(c.open, id)
}

func (c *coordinator) silence() time.Duration {
	c.tasksMu.Lock()
	defer c.tasksMu.Unlock()
	return time.Since(c.heard)
}

// receive serves the workers. One that gets no reply leaves its task in the queue.
func (c *coordinator) receive(m *nats.Msg) {
	var reply []byte
	if m.Subject[len(runSubjects)+len(c.id):] == getSubject {
		q, err := decode[query](c.codec, m.Data)
		if err != nil {
			return
		}
		reply = encode(c.codec, cut(c.conn, q.ID, c.lookUp(q.ID), q.Offset))
	} else if p, err := decode[part](c.codec, m.Data); err != nil || !c.collect(p) {
		return
	}
	_ = m.Respond(reply) // as above
}

func (c *coordinator) lookUp(id uint64) []byte {
	if id == 0 {
		c.watchdog.Stop()
		return c.site
	}
	c.tasksMu.Lock()
	defer c.tasksMu.Unlock()
	if open := c.open[id]; open != nil {
		return open.task
	}
	return nil
}

// collect takes a part of an answer, and is false if an earlier part is missing.
// Parts for a task that has been answered are dropped, so it counts once.
func (c *coordinator) collect(p *part) bool {
	c.tasksMu.Lock()
	defer c.tasksMu.Unlock()
	c.heard = time.Now()
	open := c.open[p.ID]
	if open == nil {
		return true
	}
	if p.Offset != len(open.partial[p.Sender]) {
		return false
	}
	whole := p.Data
	if p.Offset > 0 {
		whole = open.partial[p.Sender]
		whole = append(whole, p.Data...)
	}
	if len(whole) < p.Size {
		if open.partial == nil {
			open.partial = map[uint64][]byte{}
		}
		open.partial[p.Sender] = whole
		return true
	}
	delete(c.open, p.ID)
	open.answer <- whole
	return true
}
