package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/sites"
)

// DefaultConcurrency is how many visits a worker makes at once, unless told otherwise.
const DefaultConcurrency = 64

// WorkerOptions tunes a worker.
type WorkerOptions struct {
	Concurrency int           // zero is DefaultConcurrency
	Site        sites.Options // the types and checks that the coordinator has, and the environment
	Fetcher     crawler.FetcherFunc
}

type worker struct {
	*Cluster
	options WorkerOptions
	slots   chan struct{} // one for each task in hand
	visits  sync.WaitGroup

	guestsMu sync.Mutex
	guests   map[string]*guest // by coordinator
}

// Work visits tasks for any coordinator until ctx ends. The tasks that it has
// in hand then go back to the queue.
func (c *Cluster) Work(ctx context.Context, o WorkerOptions) {
	w := &worker{Cluster: c, options: o, slots: make(chan struct{}, cmp.Or(o.Concurrency, DefaultConcurrency)), guests: map[string]*guest{}}
	var queue jetstream.Consumer
	for ctx.Err() == nil {
		var err error
		if queue == nil {
			queue, err = c.declare(ctx)
		}
		if err == nil {
			err = w.pull(ctx, queue)
		}
		if err != nil {
			queue = nil
			c.log.Debug("waiting for the work queue", zap.Error(err))
			select {
			case <-time.After(retryWait):
			case <-ctx.Done():
			}
		}
		w.dismissGuests(guestIdle)
	}
	w.visits.Wait()
	w.dismissGuests(0)
}

// pull asks for no more tasks than it can begin, so that none waits here while
// another worker is free.
func (w *worker) pull(ctx context.Context, queue jetstream.Consumer) error {
	select {
	case w.slots <- struct{}{}:
		<-w.slots
	case <-ctx.Done():
		return nil
	}
	batch, err := queue.Fetch(cap(w.slots)-len(w.slots), jetstream.FetchMaxWait(pullWait))
	if err != nil {
		return err
	}
	for m := range batch.Messages() {
		w.slots <- struct{}{}
		w.visits.Go(func() {
			defer func() { <-w.slots }()
			w.handle(ctx, m)
		})
	}
	return batch.Error()
}

var errUnwanted = errors.New("the task has been answered already")

// handle acknowledges a task only once its coordinator has the answer.
func (w *worker) handle(ctx context.Context, m jetstream.Msg) {
	done := make(chan error, 1)
	go func() { done <- w.fulfil(ctx, m.Data()) }()
	heartbeat := time.NewTicker(w.ackWait / 3)
	defer heartbeat.Stop()
	// If one of these signals is lost, the task comes again, which is harmless.
	for {
		select {
		case <-heartbeat.C:
			_ = m.InProgress()
		case err := <-done:
			// A coordinator that is gone needs nothing, and one that is only cut off sends its tasks again.
			if err == nil || errors.Is(err, errUnwanted) || errors.Is(err, nats.ErrNoResponders) {
				_ = m.Ack()
			} else {
				w.log.Debug("giving a task back", zap.Error(err))
				_ = m.NakWithDelay(retryWait)
			}
			return
		}
	}
}

func (w *worker) fulfil(ctx context.Context, data []byte) error {
	o, err := decode[order](w.codec, data)
	if err != nil {
		return errUnwanted
	}
	if o.Task == nil {
		if o.Task, err = w.get(ctx, o.Coordinator, o.ID); err != nil {
			return err
		}
	}
	g, err := w.admit(ctx, o.Coordinator)
	if err != nil {
		return err
	}
	defer w.leave(g)

	var result *crawler.Result
	task, err := unpack[crawler.Task](w.codec, o.Task)
	if err = cmp.Or(g.refusal, err); err == nil {
		result, err = g.local.Visit(ctx, task)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		host, _ := os.Hostname() // the message is of use without it
		return w.put(ctx, o, &answer{Error: fmt.Sprintf("the worker on %s cannot crawl this site: %v", host, err)})
	}
	return w.put(ctx, o, answerWith(result))
}

func (w *worker) ask(ctx context.Context, coordinator, subject string, data []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	reply, err := w.conn.RequestWithContext(ctx, runSubjects+coordinator+subject, data)
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}

// get fetches a site or a large task, part by part.
func (w *worker) get(ctx context.Context, coordinator string, id uint64) ([]byte, error) {
	var whole []byte
	for {
		reply, err := w.ask(ctx, coordinator, getSubject, encode(w.codec, &query{ID: id, Offset: len(whole)}))
		if err != nil {
			return nil, err
		}
		p, err := decode[part](w.codec, reply)
		if err != nil || len(p.Data) == 0 {
			return nil, errUnwanted
		}
		if whole = append(whole, p.Data...); len(whole) >= p.Size {
			return whole, nil
		}
	}
}

// put sends an answer, part by part.
func (w *worker) put(ctx context.Context, o *order, a *answer) error {
	whole, sender := pack(w.codec, a), rand.Uint64()
	for offset := 0; offset < len(whole); {
		p := cut(w.conn, o.ID, whole, offset)
		p.Sender = sender
		if _, err := w.ask(ctx, o.Coordinator, resultSubject, encode(w.codec, p)); err != nil {
			return err
		}
		offset += len(p.Data)
	}
	return nil
}
