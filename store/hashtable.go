package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// A hashTable maps digests to values in the database.
//
// Keys in random order are the dearest thing to give Pebble, so new values are
// kept in memory, and committed as one piece of a journal. When they outgrow
// their budget they are settled: written under their own keys, in order, and
// the journal is deleted. A small site never gets that far.
type hashTable struct {
	db              *database
	prefix, journal []byte // of the keys of settled values, and of the journal's pieces

	records []byte         // the journal: digest, length, value, and so on
	recent  map[digest]int // where the latest length and value of each are
	saved   int            // how much of records is in pieces
	pieces  uint32

	settled bool   // some values are under their own keys
	filter  filter // of those, or nil if they were not all settled since Open
	key     []byte
}

func (db *database) hashTable(prefix []byte) (*hashTable, error) {
	t := &hashTable{db: db, prefix: prefix, journal: append([]byte{spaceJournal}, prefix...), recent: map[digest]int{}}
	db.tables = append(db.tables, t)
	err := errors.Join(
		db.scan(prefix, prefix, func(_, _ []byte) bool { t.settled = true; return false }),
		db.scan(t.journal, t.journal, func(_, piece []byte) bool {
			t.records = append(t.records, piece...)
			t.pieces++
			return true
		}))
	t.saved = len(t.records)
	d := decoder{rest: t.records}
	for len(d.rest) > 0 {
		key := digest(d.bytes(len(digest{})))
		t.recent[key] = len(t.records) - len(d.rest)
		d.sized()
	}
	return t, errors.Join(err, d.err())
}

func (t *hashTable) settledKey(key digest) []byte {
	t.key = append(append(t.key[:0], t.prefix...), key[:]...)
	return t.key
}

func (t *hashTable) pieceKey(n uint32) []byte {
	t.key = binary.BigEndian.AppendUint32(append(t.key[:0], t.journal...), n)
	return t.key
}

func (t *hashTable) valueAt(at int) []byte { return (&decoder{rest: t.records[at:]}).sized() }

// get returns the value of key, valid until the database is next used, or nil.
func (t *hashTable) get(key digest) ([]byte, error) {
	if at, ok := t.recent[key]; ok {
		return t.valueAt(at), t.db.failure()
	}
	if !t.settled || t.filter != nil && !t.filter.mayHave(key) {
		return nil, t.db.failure()
	}
	return t.db.getFrom(t.db.pebble, t.settledKey(key)) // settle goes past the batch
}

func (t *hashTable) put(key digest, value []byte) {
	t.records = append(t.records, key[:]...)
	t.recent[key] = len(t.records)
	t.records = appendSized(t.records, value)
}

// insert adds key to a table that is a set, and reports whether it is new.
func (t *hashTable) insert(key digest) (added bool, err error) {
	if _, ok := t.recent[key]; ok {
		return false, t.db.failure()
	}
	value, err := t.get(key)
	t.put(key, nil) // even if it is settled: what is asked twice will be asked again
	return value == nil && err == nil, err
}

// save adds what is new to the batch.
func (t *hashTable) save() {
	if t.saved < len(t.records) {
		t.db.set(t.pieceKey(t.pieces), t.records[t.saved:])
		t.saved = len(t.records)
		t.pieces++
	}
}

func (t *hashTable) weight() int { return len(t.records) + 32*len(t.recent) }

// settle must directly follow a commit. It only repeats what the journal
// says, so a crash may stop it anywhere.
func (t *hashTable) settle() error {
	if len(t.recent) == 0 {
		return nil
	}
	if !t.settled {
		t.settled, t.filter = true, make(filter, t.db.tableBudget/32)
	}
	keys := slices.AppendSeq(make([]digest, 0, len(t.recent)), maps.Keys(t.recent))
	slices.SortFunc(keys, func(a, b digest) int { return bytes.Compare(a[:], b[:]) })
	for part := range slices.Chunk(keys, 2048) {
		t.db.apply(pebble.NoSync, func(batch *pebble.Batch) (err error) {
			for _, key := range part {
				t.filter.add(key)
				err = errors.Join(err, batch.Set(t.settledKey(key), t.valueAt(t.recent[key]), nil))
			}
			return err
		})
	}
	// The log keeps its order, so no crash keeps these deletions without those values.
	t.db.apply(pebble.NoSync, func(batch *pebble.Batch) (err error) {
		for n := range t.pieces {
			err = errors.Join(err, batch.Delete(t.pieceKey(n), nil))
		}
		return err
	})
	t.forgetRecent()
	return t.db.failure()
}

func (t *hashTable) forgetRecent() {
	clear(t.recent)
	t.records, t.saved, t.pieces = t.records[:0], 0, 0
}

// clear empties the table, as of the next commit.
func (t *hashTable) clear() error {
	t.forgetRecent()
	t.settled, t.filter = false, nil
	return errors.Join(t.db.clear(t.prefix), t.db.clear(t.journal))
}

// A filter is a Bloom filter with four bits of one word for each key. Its size
// is fixed: with too many keys it saves fewer reads, and is still right.
type filter []uint64

func (f filter) place(key digest) (word *uint64, bits uint64) {
	for _, b := range key[8:12] {
		bits |= 1 << (b % 64)
	}
	return &f[binary.BigEndian.Uint64(key[:])%uint64(len(f))], bits
}

func (f filter) add(key digest) {
	if f != nil {
		word, bits := f.place(key)
		*word |= bits
	}
}

func (f filter) mayHave(key digest) bool {
	word, bits := f.place(key)
	return *word&bits == bits
}
