package store

import (
	"bytes"
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"
	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A claim says how the run that last saw a key came to.
type claim uint8

const (
	byItself  claim = iota // Add was given a row with the key
	byStandIn              // Add was given its variant in letter case, or a near-duplicate
	unclaimed              // Open found its line, which no committed Add accounts for
	byReject               // a row with the key was rejected
)

// A sighting is what is known of a key beyond its lines.
type sighting struct {
	at     int64 // Unix seconds
	run    runID // the latest run that saw the key
	before runID // the one before that
	claim  claim
}

func (s *sighting) see(run runID, at int64, how claim) {
	if s.run != run {
		s.before, s.run = s.run, run
	}
	s.at, s.claim = max(s.at, at), how
}

// An entry is the index of one key: where its latest version is.
type entry struct {
	exact     uint64
	lineHash  uint64 // of the bare line
	offset    int64
	length    int
	firstSeen int64
	sighting

	line *extract.Line // once it has been read
}

// A bucket is the entries whose keys differ only in letter case: nearly always one or none.
type bucket []entry

func (b bucket) find(key rowKey) *entry {
	for i := range b {
		if b[i].exact == key.exact {
			return &b[i]
		}
	}
	return nil
}

func (s *sighting) appendSighting(dst []byte) []byte {
	for _, n := range [...]int64{s.at, int64(s.run), int64(s.before), int64(s.claim)} {
		dst = binary.AppendVarint(dst, n)
	}
	return dst
}

func (b bucket) append(dst []byte) []byte {
	for i := range b {
		e := &b[i]
		dst = binary.BigEndian.AppendUint64(dst, e.exact)
		dst = binary.BigEndian.AppendUint64(dst, e.lineHash)
		for _, n := range [...]int64{e.offset, int64(e.length), e.firstSeen} {
			dst = binary.AppendVarint(dst, n)
		}
		dst = e.appendSighting(dst)
	}
	return dst
}

func decodeBucket(value []byte) (bucket, error) {
	var b bucket
	d := decoder{rest: value}
	for len(d.rest) > 0 {
		b = append(b, entry{
			exact: binary.BigEndian.Uint64(d.bytes(8)), lineHash: binary.BigEndian.Uint64(d.bytes(8)),
			offset: d.varint(), length: int(d.varint()), firstSeen: d.varint(), sighting: d.sighting(),
		})
	}
	return b, d.err()
}

// An index finds the latest version of each key of one dataset.
type index struct {
	file  *lineFile
	table *extract.Table
	keys  *hashTable

	// kept holds what Last looked up until Add needs it again.
	kept      map[digest]bucket
	keptBytes int

	value []byte
}

// keepAtMost bounds index.kept, in which the rows that are never added pile up.
const keepAtMost = 1 << 20

func (b bucket) weight() int {
	weight := 128
	for i := range b {
		weight += b[i].length
	}
	return weight
}

// take returns a bucket for the caller to change and put, or to keep.
func (x *index) take(folded digest) (bucket, error) {
	if b, ok := x.kept[folded]; ok {
		delete(x.kept, folded)
		x.keptBytes -= b.weight()
		return b, x.keys.db.failure()
	}
	value, err := x.keys.get(folded)
	if err != nil {
		return nil, err
	}
	return decodeBucket(value)
}

func (x *index) keep(folded digest, b bucket) {
	if x.keptBytes > keepAtMost {
		clear(x.kept)
		x.keptBytes = 0
	}
	x.kept[folded] = b
	x.keptBytes += b.weight()
}

func (x *index) put(folded digest, b bucket) {
	x.value = b.append(x.value[:0])
	x.keys.put(folded, x.value)
}

// point makes line, at offset, the latest version of key.
func (b bucket) point(key rowKey, line []byte, offset, at int64) (bucket, *entry) {
	e := b.find(key)
	if e == nil {
		b = append(b, entry{exact: key.exact, firstSeen: at, sighting: sighting{at: at}})
		e = &b[len(b)-1]
	}
	e.lineHash, e.offset, e.length, e.line = xxh3.Hash(bare(line)), offset, len(line), nil
	e.firstSeen = min(e.firstSeen, at)
	return b, e
}

// read returns the version that an entry points to.
func (x *index) read(e *entry) (*extract.Line, error) {
	if e.line != nil {
		return e.line, nil
	}
	data, err := x.file.read(e.offset, e.length)
	if err != nil {
		return nil, err
	}
	if data = bare(data); xxh3.Hash(data) != e.lineHash {
		return nil, x.distrust()
	}
	line, err := x.table.ParseLine(data)
	if err != nil {
		return nil, x.distrust()
	}
	e.line = &line
	return e.line, nil
}

// repeats reports whether an entry's version has the row's values letter for
// letter, which is quicker than to parse it. It leaves any error to read.
func (x *index) repeats(e *entry, row *extract.Row) bool {
	if e.line != nil {
		return false
	}
	data, err := x.file.read(e.offset, e.length)
	x.value = x.table.AppendFields(x.value[:0], row)
	return err == nil && bytes.HasPrefix(data, x.value) && xxh3.Hash(bare(data)) == e.lineHash
}

// distrust makes the next Open rebuild the index, even if the edit kept the
// file's length and time. It goes past the batch, which will not be committed.
func (x *index) distrust() error {
	x.keys.db.apply(pebble.Sync, func(batch *pebble.Batch) error {
		return batch.Delete(spaceKeyOf(spaceFile, x.file.name), nil)
	})
	return x.file.errChanged()
}
