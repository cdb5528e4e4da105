package store

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
)

// DefaultThreshold is the similarity at which titles are near-duplicates, unless told otherwise.
const DefaultThreshold = 90

// NearDuplicates drops rows whose field is almost that of a stored row.
type NearDuplicates struct {
	Field     string  `yaml:"field" short:"true" doc:"The field to compare, such as a title."`
	Threshold float64 `yaml:"threshold" doc:"The least similarity of a near-duplicate, up to 100. Default: 90."`
}

// Titles with the same numbers form a block, and only those are compared. A
// block's first titles are in one chain of pages, which a search reads whole.
// Later ones are filed in a short chain for each of their signatures, so a
// search does bounded work however large the block.
const (
	titlesPerPage  = 16
	blockPages     = 64
	signaturePages = 4

	// cachedBytes bounds the pages in memory.
	cachedBytes = 4 << 20
)

// A nearIndex finds the stored titles that are similar to a given one.
type nearIndex struct {
	table     *hashTable
	column    int
	threshold float64

	pages  map[pageID]*page
	cached int

	lastText  string
	lastTitle title
	data      []byte
}

type pageID struct {
	block     digest
	signature uint64 // 0 for the block's own chain
	number    uint8
}

type page struct {
	id     pageID
	titles []filedTitle
}

type filedTitle struct {
	sketch        sketch
	owner         digest // the folded key of its row
	words, sorted string // sorted is filled in when first needed
}

type match struct {
	title      title
	owner      digest
	similarity float64
}

func newNearIndex(table *hashTable, d Dataset) (*nearIndex, error) {
	column := slices.IndexFunc(d.Table.Columns, func(c extract.Column) bool { return c.Name == d.NearDuplicates.Field })
	if column < 0 {
		return nil, fmt.Errorf("near_duplicates: kind %q has no field %q", d.Table.Kind, d.NearDuplicates.Field)
	}
	return &nearIndex{
		table: table, column: column, pages: map[pageID]*page{},
		threshold: cmp.Or(d.NearDuplicates.Threshold, DefaultThreshold),
	}, nil
}

func (n *nearIndex) title(row *extract.Row) title {
	v := &row.Values[n.column]
	if text := v.Text + strings.Join(v.Items, " "); text != n.lastText {
		n.lastText, n.lastTitle = text, newTitle(text)
	}
	return n.lastTitle
}

// search returns the titles that reach the threshold: the best, and of equals the latest, first.
func (n *nearIndex) search(t title) ([]match, error) {
	if t.words == "" {
		return nil, nil
	}
	var matches []match
	var plain, sorted *pattern
	outline := sketchOf(t.words)
	err := n.walk(t, func(p *page, _ bool) {
		for i := range p.titles {
			other := &p.titles[i]
			if !outline.mayReach(&other.sketch, n.threshold) {
				continue
			}
			if plain == nil {
				plain, sorted = newPattern(t.words), newPattern(sortWords(t.words))
			}
			if other.sorted == "" {
				other.sorted = sortWords(other.words)
			}
			if similarity := max(plain.ratio(other.words), sorted.ratio(other.sorted)); similarity >= n.threshold {
				matches = append(matches, match{title{other.words, t.numbers}, other.owner, similarity})
			}
		}
	})
	slices.Reverse(matches)
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.similarity, a.similarity) })
	return matches, err
}

// add files a title. One that is filed already changes owner, so that the
// versions of a row do not pile up.
func (n *nearIndex) add(t title, owner digest) error {
	if t.words == "" {
		return nil
	}
	var withRoom []*page
	known := false
	err := n.walk(t, func(p *page, hasRoom bool) {
		if i := slices.IndexFunc(p.titles, func(f filedTitle) bool { return f.words == t.words }); i >= 0 {
			p.titles[i].owner, known = owner, true
			n.save(p)
		} else if hasRoom {
			withRoom = append(withRoom, p)
		}
	})
	if known || err != nil {
		return err
	}
	filed := filedTitle{sketch: sketchOf(t.words), owner: owner, words: t.words}
	for _, p := range withRoom {
		p.titles = append(p.titles, filed)
		n.cached += filed.weight()
		n.save(p)
	}
	return nil
}

// walk visits the pages on which a title like t may be.
func (n *nearIndex) walk(t title, visit func(p *page, hasRoom bool)) error {
	if n.cached > cachedBytes {
		clear(n.pages)
		n.cached = 0
	}
	chain := func(id pageID, pages uint8) (full bool, err error) {
		for ; id.number < pages; id.number++ {
			p, err := n.page(id)
			if err != nil {
				return false, err
			}
			hasRoom := len(p.titles) < titlesPerPage
			if visit(p, hasRoom); hasRoom {
				return false, nil
			}
		}
		return true, nil
	}
	block := digestOf(t.numbers)
	if full, err := chain(pageID{block: block}, blockPages); !full {
		return err
	}
	for _, signature := range signatures(t.words) {
		if _, err := chain(pageID{block: block, signature: signature | 1}, signaturePages); err != nil {
			return err
		}
	}
	return nil
}

func (f *filedTitle) weight() int { return 128 + 2*len(f.words) }

func (id pageID) digest() digest {
	key := binary.BigEndian.AppendUint64(append(make([]byte, 0, 32), id.block[:]...), id.signature)
	return xxh3.Hash128(append(key, id.number)).Bytes()
}

func (n *nearIndex) page(id pageID) (*page, error) {
	if p := n.pages[id]; p != nil {
		return p, nil
	}
	value, err := n.table.get(id.digest())
	if err != nil {
		return nil, err
	}
	p, d := &page{id: id}, decoder{rest: value}
	n.cached += 128
	for len(d.rest) > 0 {
		filed := filedTitle{owner: digest(d.bytes(len(digest{}))), words: string(d.sized())}
		filed.sketch = sketchOf(filed.words)
		p.titles = append(p.titles, filed)
		n.cached += filed.weight()
	}
	n.pages[id] = p
	return p, d.err()
}

func (n *nearIndex) save(p *page) {
	n.data = n.data[:0]
	for i := range p.titles {
		filed := &p.titles[i]
		n.data = appendSized(append(n.data, filed.owner[:]...), filed.words)
	}
	n.table.put(p.id.digest(), n.data)
}
