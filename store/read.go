package store

import (
	"errors"
	"iter"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A Version is one line of a dataset, with what is known of its key. Its Key
// follows the table's present key, whatever the line's _key says.
type Version struct {
	extract.Line
	Latest bool // no later line has the key

	// These describe the key, so all of its versions share them.
	FirstSeen, LastSeen time.Time
	LastRun             string // the latest run that saw the key
	RunBefore           string // the one that saw it before that, or ""
}

var errStopped = errors.New("stopped")

// Versions streams the lines of a dataset in the order they were written,
// skipping those that are not rows. It ends after an error. Do not Add meanwhile.
func (s *Store) Versions(kind string) iter.Seq2[*Version, error] {
	return func(yield func(*Version, error) bool) {
		d, err := s.datasetFor(kind, nil)
		if err != nil {
			yield(nil, err)
			return
		}
		if err = s.db.failure(); err == nil {
			err = d.file.flush()
		}
		if err == nil {
			err = d.file.eachLine(0, d.file.Length, func(data []byte, offset int64) error {
				v, err := s.version(d, data, offset)
				if v != nil && !yield(v, nil) {
					return errStopped
				}
				return err
			})
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, s.fail(err))
		}
	}
}

func (s *Store) version(d *dataset, data []byte, offset int64) (*Version, error) {
	line, err := d.table.ParseLine(bare(data))
	if err != nil {
		return nil, nil // Open reported it
	}
	key := d.shape.storedKey(&line)
	b, err := d.take(key.folded)
	if err != nil {
		return nil, err
	}
	e := b.find(key)
	if e == nil {
		return nil, d.distrust()
	}
	line.Key = key.text
	return &Version{
		Line: line, Latest: e.offset == offset,
		FirstSeen: time.Unix(e.firstSeen, 0).UTC(), LastSeen: time.Unix(e.at, 0).UTC(),
		LastRun: s.runs.names[e.run], RunBefore: s.runs.names[e.before],
	}, nil
}
