package crawler

import (
	"context"
	"sync"

	"github.com/gatecrawl/gatecrawl/store"
)

// A Pool is what sites that run side by side share: each host's limits, the
// stores' memory, and a bound on how many run at once.
type Pool struct {
	running chan struct{}
	cache   *store.Cache
	hosts   *hosts
}

// NewPool returns a Pool in which at most the given number of sites run at
// once. The others wait their turn in [Run].
func NewPool(sites int) *Pool {
	sites = max(sites, 1)
	return &Pool{running: make(chan struct{}, sites), cache: store.NewCache(sites), hosts: newHosts()}
}

// Close gives back the stores' memory once the runs have ended.
func (p *Pool) Close() { p.cache.Close() }

func (p *Pool) enter(ctx context.Context) error {
	select {
	case p.running <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Pool) leave() { <-p.running }

// hosts finds each host's pace by its name.
type hosts struct {
	mu     sync.Mutex
	byName map[string]*host
}

func newHosts() *hosts { return &hosts{byName: map[string]*host{}} }

func (hs *hosts) host(name string) *host {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.byName[name] == nil {
		hs.byName[name] = newHost()
	}
	return hs.byName[name]
}
