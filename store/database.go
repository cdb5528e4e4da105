package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/zeebo/xxh3"
)

// The first byte of a key says what it holds. docs/durability.md has the layouts.
// The large tables sort apart from what every commit changes, which spares them most compactions.
const (
	spaceCarried = 'C'
	spaceKey     = 'K'
	spaceNear    = 'N'
	spaceSeen    = 'S'

	spaceBlob     = 'b'
	spaceEdited   = 'e'
	spaceFile     = 'f'
	spaceJournal  = 'j'
	spaceLogged   = 'l'
	spaceSequence = 'q'
	spaceRun      = 'r'
	spaceTask     = 't'
	spaceBegun    = 'u'
)

// A digest stands for a key or a URL. At 128 bits, collisions do not happen by chance.
type digest [16]byte

func digestOf(s string) digest { return xxh3.HashString128(s).Bytes() }

func spaceKeyOf(space byte, name string) []byte { return append([]byte{space}, name...) }

// section is the prefix of all keys in a space that belong to name.
func section(space byte, name string) []byte { return append(spaceKeyOf(space, name), 0) }

// A Cache is the memory that the Stores of a process share.
type Cache struct {
	blocks      *pebble.Cache
	memTable    uint64
	tableBudget int // the bytes that each hash table may keep in memory
}

// NewCache returns a Cache for the given number of Stores open at once.
func NewCache(stores int) *Cache {
	const kB, MB = 1 << 10, 1 << 20
	stores = max(stores, 1)
	memTable := max(2*MB/stores, 256*kB)
	// Pebble charges each Store's two memtables to the cache.
	return &Cache{pebble.NewCache(int64(8*MB + 2*memTable*stores)), uint64(memTable), max(6*MB/stores, 256*kB)}
}

// Close gives the memory back once the Stores that use it are closed too.
func (c *Cache) Close() { c.blocks.Unref() }

// A database is Pebble with one open batch, which reads see.
type database struct {
	fuse   *fuse
	pebble *pebble.DB
	batch  *pebble.Batch
	value  []byte

	tables      []*hashTable
	tableBudget int
}

func openDatabase(d disk, dir string, cache *Cache) (*database, error) {
	if cache == nil {
		cache = NewCache(1)
		defer cache.Close()
	}
	db := &database{fuse: &fuse{FS: d}, tableBudget: cache.tableBudget}
	options := &pebble.Options{
		FS:                    db.fuse,
		Logger:                fuseLogger{db.fuse},
		Cache:                 cache.blocks,
		MemTableSize:          cache.memTable,
		FormatMajorVersion:    pebble.FormatTableFormatV6,
		DisableTableStats:     true,
		L0CompactionThreshold: 12, // half the rewriting of the default, for a few more filters to ask
		// A commit must not wait for compactions, which fail for good once the fuse has blown.
		L0StopWritesThreshold: math.MaxInt32,
		EventListener: &pebble.EventListener{
			BackgroundError: func(err error) {
				if !errors.Is(err, pebble.ErrCancelledCompaction) {
					db.fuse.blow(explain(err))
				}
			},
			DataCorruption: func(info pebble.DataCorruptionInfo) { db.fuse.blow(damaged(info.Details)) },
		},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // the other levels inherit from the first
	options.Levels[0].BlockSize = 2 << 10                   // a lookup reads a whole block
	options.Levels[0].IndexBlockSize = 256 << 10
	options.Levels[0].Compression = func() *sstable.CompressionProfile { return sstable.NoCompression }

	var err error
	if db.pebble, err = pebble.Open(dir, options); err != nil {
		db.fuse.blow(explain(err))
		return nil, db.failure()
	}
	db.batch = db.pebble.NewIndexedBatch()
	return db, nil
}

// explain adds the remedy to an error of Pebble's that is not the system's.
func explain(err error) error {
	if errors.Is(err, fs.ErrNotExist) || !errors.As(err, new(syscall.Errno)) {
		return damaged(err)
	}
	return err
}

// failure is the error that stopped the database, or nil.
func (db *database) failure() error {
	err := db.fuse.err()
	if err != nil && (errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)) {
		return fmt.Errorf("%w; free some space or raise the limit, then run again: nothing is lost", err)
	}
	return err
}

// get returns the value of key, which is valid until the next get, or nil.
func (db *database) get(key []byte) ([]byte, error) { return db.getFrom(db.batch, key) }

func (db *database) getFrom(from pebble.Reader, key []byte) ([]byte, error) {
	if err := db.failure(); err != nil {
		return nil, err
	}
	value, closer, err := from.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	db.value = append(db.value[:0], value...)
	if db.value == nil {
		db.value = []byte{}
	}
	return db.value, closer.Close()
}

// scan visits the keys that have prefix, from the key start on, until visit
// returns false. The slices are valid only during the call.
func (db *database) scan(prefix, start []byte, visit func(key, value []byte) bool) error {
	if err := db.failure(); err != nil {
		return err
	}
	it, err := db.batch.NewIter(&pebble.IterOptions{LowerBound: start, UpperBound: after(prefix)})
	if err != nil {
		return err
	}
	for ok := it.First(); ok && visit(it.Key(), it.Value()); {
		ok = it.Next()
	}
	return it.Close()
}

// after returns the least key above all that have prefix. No space is 0xff, so there is one.
func after(prefix []byte) []byte {
	end := bytes.Clone(prefix)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}

// write changes the batch. An error shows at the next read or commit.
func (db *database) write(change func() error) { _ = db.fuse.change(change) }

func (db *database) set(key, value []byte) {
	db.write(func() error { return db.batch.Set(key, value, nil) })
}

func (db *database) delete(key []byte) {
	db.write(func() error { return db.batch.Delete(key, nil) })
}

// clear deletes the keys that have prefix. A range tombstone slows every
// read, so none is written where there is nothing to delete.
func (db *database) clear(prefix []byte) error {
	found := false
	err := db.scan(prefix, prefix, func(_, _ []byte) bool { found = true; return false })
	if found {
		db.write(func() error { return db.batch.DeleteRange(prefix, after(prefix), nil) })
	}
	return err
}

// apply commits a batch of its own, ahead of the open one.
func (db *database) apply(sync *pebble.WriteOptions, fill func(*pebble.Batch) error) {
	db.write(func() error {
		batch := db.pebble.NewBatch()
		err := fill(batch)
		if err == nil {
			err = batch.Commit(sync)
		}
		return errors.Join(err, batch.Close())
	})
}

func (db *database) commit() error {
	for _, t := range db.tables {
		t.save()
	}
	db.write(func() error {
		if db.batch.Empty() {
			return nil
		}
		err := errors.Join(db.batch.Commit(pebble.Sync), db.batch.Close())
		db.batch = db.pebble.NewIndexedBatch()
		return err
	})
	for _, t := range db.tables {
		if db.failure() == nil && t.weight() > db.tableBudget {
			_ = t.settle() // its error is the database's
		}
	}
	return db.failure()
}

func (db *database) close() error {
	if db.pebble == nil {
		return nil
	}
	err := errors.Join(db.batch.Close(), db.pebble.Close())
	db.pebble = nil
	db.fuse.blow(fs.ErrClosed)
	return err
}

// fuseLogger keeps Pebble quiet, and turns its fatal errors into the Store's.
type fuseLogger struct{ fuse *fuse }

func (fuseLogger) Infof(string, ...any)  {}
func (fuseLogger) Errorf(string, ...any) {}

func (l fuseLogger) Fatalf(format string, args ...any) {
	l.fuse.blow(damaged(fmt.Errorf(format, args...)))
}
