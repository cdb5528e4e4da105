// Package cluster hands a crawl's visits to workers on other machines, through
// a NATS JetStream work queue.
//
// The coordinator keeps the frontier, politeness, the gate and the store. A
// worker gets the site from it, and secrets from its own environment. A task
// may be visited twice, as when its worker dies, but only one result counts.
//
// Whoever can publish to the server can make a worker fetch any URL with any
// of its environment, so the server must admit only machines that you trust.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/golang/snappy"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gatecrawl/gatecrawl/crawler"
)

// The names carry the version of the messages, so that versions which cannot
// understand each other never meet.
const (
	streamName   = "GATECRAWL_1"
	consumerName = "workers"
	taskSubject  = "gatecrawl.1.tasks"
	runSubjects  = "gatecrawl.1.run." // then a coordinator's id, and one of the next two

	getSubject    = ".get"
	resultSubject = ".result"
)

const (
	// The queue drops a task after taskLifetime, and its coordinator, if it is
	// alive, sends it again. So a dead run leaves nothing behind.
	taskLifetime = 2 * time.Minute

	replyWait = 5 * time.Second
	retryWait = 250 * time.Millisecond
	pullWait  = 500 * time.Millisecond // the life of a worker's request for tasks

	// envelopeRoom is what a message's own fields may take of the size limit.
	envelopeRoom = 512
)

// An order is a task in the queue. One that is too large for a message has no
// Task, and its worker asks for it in parts.
type order struct {
	_           struct{} `cbor:",toarray"`
	Coordinator string
	ID          uint64
	Task        []byte
}

// A query asks for the part of a task that begins at Offset. ID 0 is the site.
type query struct {
	_      struct{} `cbor:",toarray"`
	ID     uint64
	Offset int
}

// A part is a piece of a task, a site or an answer. Size is that of the whole,
// and 0 for a task that is no longer wanted.
type part struct {
	_            struct{} `cbor:",toarray"`
	ID           uint64
	Sender       uint64 // tells apart two visits to one task
	Offset, Size int
	Data         []byte
}

// An answer is a Result, or why the worker cannot work for this site at all.
type answer struct {
	_      struct{} `cbor:",toarray"`
	Result *crawler.Result
	Values tape // of Result's rows
	Error  string
}

// answerWith takes r apart.
func answerWith(r *crawler.Result) *answer {
	return &answer{Result: r, Values: takeValues(r.Found.Rows)}
}

func (a *answer) result() (*crawler.Result, error) {
	switch {
	case a.Result == nil:
		return nil, errors.New(a.Error)
	case !giveValues(a.Values, a.Result.Found.Rows):
		return nil, errUnreadable
	}
	return a.Result, nil
}

var errUnreadable = errors.New("a message cannot be read; run the same version on every machine")

type message interface {
	order | query | part | answer | crawler.Task
}

// A codec writes messages as CBOR, which costs a coordinator far less than JSON.
type codec struct {
	enc cbor.EncMode
	dec cbor.DecMode
}

func newCodec() codec {
	// Fixed, valid options cannot fail.
	enc, _ := cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.EncMode()
	dec, _ := cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: 1 << 26}.DecMode()
	return codec{enc, dec}
}

func encode[M message](c codec, m *M) []byte {
	data, _ := c.enc.Marshal(m) // plain data cannot fail
	return data
}

func decode[M message](c codec, data []byte) (*M, error) {
	m := new(M)
	if err := c.dec.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return m, nil
}

// pack compresses what may hold a whole page.
func pack[M message](c codec, m *M) []byte { return snappy.Encode(nil, encode(c, m)) }

func unpack[M message](c codec, data []byte) (*M, error) {
	data, err := snappy.Decode(nil, data)
	if err != nil {
		return nil, err
	}
	return decode[M](c, data)
}

// cut returns the part of whole that begins at offset and fits in a message.
func cut(conn *nats.Conn, id uint64, whole []byte, offset int) *part {
	offset = min(max(offset, 0), len(whole))
	return &part{ID: id, Offset: offset, Size: len(whole), Data: whole[offset:min(len(whole), offset+room(conn))]}
}

func room(conn *nats.Conn) int { return max(int(conn.MaxPayload())-envelopeRoom, envelopeRoom) }

// declare creates the queue unless it is there. It lives in the server's
// memory, since the coordinator's frontier is the durable copy.
func (c *Cluster) declare(ctx context.Context) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	stream, err := c.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: streamName, Subjects: []string{taskSubject},
		Retention: jetstream.WorkQueuePolicy, Storage: jetstream.MemoryStorage, MaxAge: taskLifetime,
	})
	if err != nil {
		return nil, fmt.Errorf("creating the work queue (does the server run with --jetstream?): %w", err)
	}
	return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: consumerName, AckPolicy: jetstream.AckExplicitPolicy, AckWait: c.ackWait, MaxAckPending: -1,
	})
}
