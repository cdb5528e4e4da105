package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"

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
}

// A Cluster is a connection to NATS, for coordinators or a worker. It
// reconnects for as long as it is open, and is safe for concurrent use.
type Cluster struct {
	conn  *nats.Conn
	js    jetstream.JetStream
	codec codec
	log   *zap.Logger

	mu          sync.Mutex
	reconnected chan struct{} // closed and replaced at each reconnection
}

// Connect connects, and creates the work queue if it is not there.
func Connect(ctx context.Context, o Options) (*Cluster, error) {
	c := &Cluster{codec: newCodec(), log: cmp.Or(o.Logger, zap.NewNop()), reconnected: make(chan struct{})}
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
	var err error
	if c.conn, err = nats.Connect(o.URL, options...); err != nil {
		if _, ok := errors.AsType[*url.Error](err); ok {
			err = errors.New("the URL is not valid") // its own text would quote the password
		}
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	if c.js, err = jetstream.New(c.conn); err == nil {
		_, err = declare(ctx, c.js)
	}
	if err != nil {
		c.conn.Close()
		return nil, err
	}
	return c, nil
}

// Close ends the connection.
func (c *Cluster) Close() { c.conn.Close() }

func (c *Cluster) noteReconnection() {
	c.log.Info("reconnected to the NATS server")
	// A restarted server has forgotten the queue. If this fails, the next use tries again.
	_, _ = declare(context.Background(), c.js)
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
