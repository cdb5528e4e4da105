package store

import (
	"time"

	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A Version is one line of a dataset, with what is known of its key.
type Version struct {
	extract.Line        // its Key follows the table's present key
	WrittenKey   string // the line's own _key
	Hash         uint64 // of the line as written
	Latest       bool   // no later line has the key

	// These describe the key, so all of its versions share them.
	FirstSeen, LastSeen time.Time
	LastRun             string // the latest run that saw the key
	RunBefore           string // the one that saw it before that, or ""
}

// Rows visits the rows of a dataset in the order they were written, until
// visit returns an error. It skips lines that are not rows. Do not Add meanwhile.
func (s *Store) Rows(kind string, visit func(*extract.Row) error) error {
	return s.eachRow(kind, func(_ *dataset, line *extract.Line, _ []byte, _ int64) error { return visit(&line.Row) })
}

// Versions is Rows, with a lookup in the index for each.
func (s *Store) Versions(kind string, visit func(*Version) error) error {
	return s.eachRow(kind, func(d *dataset, line *extract.Line, data []byte, offset int64) error {
		v, err := s.version(d, line, offset)
		if err != nil {
			return s.fail(err)
		}
		v.Hash = xxh3.Hash(data)
		return visit(v)
	})
}

func (s *Store) eachRow(kind string, visit func(d *dataset, line *extract.Line, data []byte, offset int64) error) error {
	d, err := s.datasetFor(kind, nil)
	if err != nil {
		return err
	}
	if err = s.db.failure(); err == nil {
		err = d.file.flush()
	}
	if err != nil {
		return s.fail(err)
	}
	return d.file.eachLine(0, d.file.Length, func(data []byte, offset int64) error {
		data = bare(data)
		line, err := d.table.ParseLine(data)
		if err != nil {
			return nil // Open reported it
		}
		return visit(d, &line, data, offset)
	})
}

func (s *Store) version(d *dataset, line *extract.Line, offset int64) (*Version, error) {
	key, written := d.shape.storedKey(line), line.Key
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
		Line: *line, WrittenKey: written, Latest: e.offset == offset,
		FirstSeen: time.Unix(e.firstSeen, 0).UTC(), LastSeen: time.Unix(e.at, 0).UTC(),
		LastRun: s.runs.names[e.run], RunBefore: s.runs.names[e.before],
	}, nil
}
