package crawler

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
)

// Nearly every control reads as it did the first time, and then it cannot be
// what halts the crawl. Digests let only the others cost a full parse.

const maxDigests = 1 << 14

// digests holds the digests of recent pages, by a hash of their stored tasks.
type digests map[uint64]uint64

func (d digests) note(task []byte, found *extract.Page) {
	if len(d) >= maxDigests {
		clear(d)
	}
	d[xxh3.Hash(task)] = digest(found)
}

// of returns 0 for a page that is not known.
func (d digests) of(task []byte) uint64 { return d[xxh3.Hash(task)] }

// digest hashes a page's values, and how many matches each rule had and where.
func digest(p *extract.Page) (sum uint64) {
	add := func(s string) { sum = xxh3.HashStringSeed(s, sum+1) }
	addOrigin := func(o *extract.Origin) {
		var numbers [5 * binary.MaxVarintLen64]byte
		packed := numbers[:0]
		for _, n := range [...]int{o.Matches, o.Source, o.Inner, int(o.Structured)} {
			packed = binary.AppendVarint(packed, int64(n))
		}
		if o.Struck {
			packed = append(packed, 's')
		}
		if o.Hidden {
			packed = append(packed, 'h')
		}
		sum = xxh3.HashSeed(packed, sum)
		add(o.Element)
		add(o.Parent)
		add(o.Label)
	}
	addOrigin(&p.Each)
	for i := range p.Follow {
		addOrigin(&p.Follow[i])
	}
	for _, row := range p.Rows {
		for i := range row.Values {
			add(row.Values[i].Raw)
			add(row.Values[i].Text)
			addOrigin(&row.Values[i].Origin)
		}
	}
	return sum
}
