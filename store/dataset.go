package store

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/gatecrawl/gatecrawl/extract"
)

// An Outcome says what became of a row.
type Outcome uint8

// The Outcomes.
const (
	Written   Outcome = iota + 1 // appended: a new key, or a new version of one
	Unchanged                    // an earlier run stored the same
	Duplicate                    // this run has had it, or it is a near-duplicate
)

// A dataset is the file of one kind, and its indexes.
type dataset struct {
	index
	shape   *shape
	titles  *hashTable // the pages of near
	carried *hashTable // sightings by line, while the index is rebuilt
	near    *nearIndex // nil without near_duplicates
}

// datasetFor checks what a caller can get wrong, which does not stop the Store.
func (s *Store) datasetFor(kind string, row *extract.Row) (*dataset, error) {
	d := s.datasets[kind]
	if d == nil {
		return nil, fmt.Errorf("kind %q has no dataset", kind)
	}
	if row != nil && len(row.Values) != len(d.table.Columns) {
		return nil, fmt.Errorf("a row of kind %q has %d values for %d fields", kind, len(row.Values), len(d.table.Columns))
	}
	return d, nil
}

// Last returns the latest stored version of the row's key, or nil. The caller
// must not change it.
func (s *Store) Last(kind string, row *extract.Row) (*extract.Row, error) {
	d, err := s.datasetFor(kind, row)
	if err != nil {
		return nil, err
	}
	key := d.shape.key(row)
	b, err := d.take(key.folded)
	if err != nil {
		return nil, s.fail(err)
	}
	d.keep(key.folded, b)
	e := b.find(key)
	if e == nil {
		return nil, nil
	}
	line, err := d.read(e)
	if err != nil {
		return nil, s.fail(err)
	}
	return &line.Row, nil
}

// Add appends a valid row to its kind's dataset, unless it is there already.
// A duplicate that differs from the row that was kept goes to duplicates.jsonl.
func (s *Store) Add(kind string, row *extract.Row) (Outcome, error) {
	d, err := s.datasetFor(kind, row)
	if err != nil {
		return 0, err
	}
	a := addition{store: s, dataset: d, row: row, key: d.shape.key(row), run: s.runs.id(s.db, s.run), at: row.FetchedAt.Unix()}
	outcome, err := a.decide()
	if err != nil {
		return 0, s.fail(err)
	}
	return outcome, nil
}

// Sight notes that this run found the key of a row that it rejected, so that
// the stored row is not taken for gone. Its time of last seeing stays.
func (s *Store) Sight(kind string, row *extract.Row) error {
	d, err := s.datasetFor(kind, row)
	if err != nil {
		return err
	}
	key, run := d.shape.key(row), s.runs.id(s.db, s.run)
	b, err := d.take(key.folded)
	if e := b.find(key); e != nil && e.run != run {
		e.see(run, e.at, byReject)
		d.put(key.folded, b)
	}
	return s.fail(err)
}

// An addition is one call of Add.
type addition struct {
	*dataset
	store  *Store
	row    *extract.Row
	key    rowKey
	run    runID
	at     int64
	bucket bucket
}

func (a *addition) decide() (_ Outcome, err error) {
	if a.bucket, err = a.take(a.key.folded); err != nil {
		return 0, err
	}
	own := a.bucket.find(a.key)
	if own == nil {
		return a.addNewKey()
	}
	if own.run != a.run && a.repeats(own, a.row) {
		a.see(own, byItself)
		return Unchanged, nil
	}
	stored, err := a.read(own)
	if err != nil {
		return 0, err
	}
	same, thisRun := a.shape.same(a.row, &stored.Row), own.run == a.run
	switch {
	case thisRun && own.claim == byItself:
		return Duplicate, a.drop(stored, 0)
	case thisRun && own.claim == unclaimed:
		// The line outlived a crash, and the count of it did not.
		a.see(own, byItself)
		return Written, a.drop(stored, 0)
	case thisRun && same && own.claim == byStandIn: // its stand-in came first, and was counted for it
		a.see(own, byItself)
		return Duplicate, nil
	case same:
		a.see(own, byItself)
		return Unchanged, nil
	}
	twin, line, err := a.twin()
	if err != nil {
		return 0, err
	}
	if twin != nil && twin != own && twin.run == a.run {
		return Duplicate, a.drop(line, 0)
	}
	return Written, a.write(&stored.Row)
}

func (a *addition) addNewKey() (Outcome, error) {
	twin, line, err := a.twin()
	switch {
	case err != nil:
		return 0, err
	case twin != nil && twin.run == a.run:
		return Duplicate, a.drop(line, 0)
	case twin != nil:
		// Which spelling comes first is chance, so it must not decide what is stored.
		a.see(twin, byStandIn)
		return Unchanged, nil
	}
	if a.near != nil {
		if dropped, err := a.dropIfNear(); dropped || err != nil {
			return Duplicate, err
		}
	}
	return Written, a.write(nil)
}

// twin finds another key that, like its content, differs only in letter case.
func (a *addition) twin() (*entry, *extract.Line, error) {
	for i := range a.bucket {
		e := &a.bucket[i]
		if e.exact == a.key.exact {
			continue
		}
		line, err := a.read(e)
		if err != nil || a.shape.sameButForCase(a.row, &line.Row) {
			return e, line, err
		}
	}
	return nil, nil, nil
}

// dropIfNear drops the row if a stored one has nearly its title.
func (a *addition) dropIfNear() (dropped bool, err error) {
	title := a.near.title(a.row)
	matches, err := a.near.search(title)
	if err != nil {
		return false, err
	}
	for _, m := range matches {
		b, err := a.take(m.owner)
		if err != nil {
			return false, err
		}
		for i := range b {
			e := &b[i]
			line, err := a.read(e)
			if err != nil {
				return false, err
			}
			if a.near.title(&line.Row) != m.title {
				continue // the title of an earlier version
			}
			if e.run != a.run {
				if a.key.hashed && m.title == title {
					return false, nil // without a key, this is how a new version looks
				}
				e.see(a.run, a.at, byStandIn)
				a.put(m.owner, b)
			}
			return true, a.drop(line, m.similarity)
		}
	}
	return false, nil
}

func (a *addition) see(e *entry, how claim) {
	e.see(a.run, a.at, how)
	a.put(a.key.folded, a.bucket)
}

func (a *addition) write(previous *extract.Row) error {
	offset, start := a.file.end(), len(a.file.pending)
	a.file.pending = a.table.AppendLine(a.file.pending, a.row, a.store.run, a.key.text)
	var e *entry
	a.bucket, e = a.bucket.point(a.key, a.file.pending[start:], offset, a.at)
	a.see(e, byItself)
	if a.near != nil {
		if title := a.near.title(a.row); previous == nil || title != a.near.title(previous) {
			if err := a.near.add(title, a.key.folded); err != nil {
				return err
			}
		}
	}
	return a.file.spill()
}

// drop logs the row as a duplicate of kept, unless nothing would be lost with it.
func (a *addition) drop(kept *extract.Line, similarity float64) error {
	if a.shape.same(a.row, &kept.Row) {
		return nil
	}
	why, err := json.Marshal(struct {
		Kind       string  `json:"_kind"`
		Of         string  `json:"_duplicate_of"`
		Similarity float64 `json:"_similarity,omitempty"`
	}{a.table.Kind, a.shape.storedKey(kept).text, math.Round(similarity*10) / 10})
	if err != nil {
		return err
	}
	line := a.table.AppendLine(nil, a.row, a.store.run, a.key.text)
	line = append(append(line[:len(line)-len("}\n")], ','), why[1:len(why)-1]...)
	return a.store.log(a.store.logs[duplicates], a.table.Kind+"\x00"+a.key.text+"\x00"+a.row.URL, line)
}
