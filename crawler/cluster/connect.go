package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"
)

// Options says how to reach the NATS server.
type Options struct {
	URL         string // nats:// or tls://, with user:password@ or token@ if need be; several are separated by commas
	Credentials string // a .creds file
	CA          string // a PEM file of authorities; "" trusts the system's
	Cert, Key   string // a client certificate

	Logger *zap.Logger // nil discards logs

	timing timing // zero is the usual; tests shorten it
}

type timing struct {
	// A task whose worker is silent for ackWait goes to another.
	ackWait time.Duration

	// A run fails when no worker has answered it for patience, beyond the time
	// that a page may take, so that it does not hang for ever under cron.
	patience time.Duration
}

// A Cluster is a connection to NATS, for coordinators or a worker. It
// reconnects for as long as it is open, and is safe for concurrent use.
type Cluster struct {
	conn  *nats.Conn
	js    jetstream.JetStream
	codec codec
	log   *zap.Logger
	timing

	mu          sync.Mutex
	reconnected chan struct{} // closed and replaced at each reconnection
}

// Connect connects, and creates the work queue if it is not there.
func Connect(ctx context.Context, o Options) (*Cluster, error) {
	c := &Cluster{codec: newCodec(), log: cmp.Or(o.Logger, zap.NewNop()), reconnected: make(chan struct{})}
	c.timing = timing{ackWait: cmp.Or(o.timing.ackWait, 5*time.Second), patience: cmp.Or(o.timing.patience, 10*time.Minute)}
	options := []nats.Option{
		nats.Name("gatecrawl"), nats.MaxReconnects(-1), nats.ReconnectWait(retryWait), nats.NoCallbacksAfterClientClose(),
		nats.ReconnectBufSize(-1), // what was not sent is sent afresh, if it is still wanted
		nats.DisconnectErrHandler(func(*nats.Conn, error) { c.log.Warn("lost the NATS server; reconnecting") }),
		nats.ReconnectHandler(func(*nats.Conn) { c.noteReconnection() }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.log.Warn("NATS", zap.Error(err)) }),
	}
	if o.Credentials != "" {
		options = append(options, nats.UserCredentials(o.Credentials))
	}
	if o.CA != "" {
		options = append(options, nats.RootCAs(o.CA))
	}
	if o.Cert != "" || o.Key != "" {
		options = append(options, nats.ClientCert(o.Cert, o.Key))
	}
	if !wellFormed(o.URL) {
		return nil, errors.New("the NATS URL is not valid; write nats://user:password@host:4222, and percent-encode the password")
	}
	var err error
	if c.conn, err = nats.Connect(o.URL, options...); err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	if c.js, err = jetstream.New(c.conn); err == nil {
		_, err = c.declare(ctx)
	}
	if err != nil {
		c.conn.Close()
		return nil, err
	}
	return c, nil
}

// wellFormed is false where a library's error would quote a password, or part
// of one would be taken for a host and sent to a name server.
func wellFormed(urls string) bool {
	for one := range strings.SplitSeq(urls, ",") {
		if one = strings.TrimSpace(one); !strings.Contains(one, "://") {
			one = "nats://" + one
		}
		if u, err := url.Parse(one); err != nil || u.Host == "" || u.User == nil && strings.Contains(one, "@") {
			return false
		}
	}
	return true
}

// Close ends the connection.
func (c *Cluster) Close() { c.conn.Close() }

func (c *Cluster) noteReconnection() {
	c.log.Info("reconnected to the NATS server")
	// A restarted server has forgotten the queue. If this fails, the next use tries again.
	_, _ = c.declare(context.Background())
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.reconnected)
	c.reconnected = make(chan struct{})
}

func (c *Cluster) nextReconnection() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reconnected
}
