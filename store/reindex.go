package store

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gatecrawl/gatecrawl/extract"
)

// rowsPerStep bounds what is not yet committed while a file is indexed.
const rowsPerStep = 4096

// openDataset brings the index of a dataset up to date with its file.
func (s *Store) openDataset(spec Dataset) error {
	kind := spec.Table.Kind
	file, intact, err := s.openLineFile(kind + ".jsonl")
	if err != nil {
		return err
	}
	d := &dataset{
		index: index{file: file, table: spec.Table, kept: map[digest]bucket{}},
		shape: newShape(spec.Table),
	}
	s.datasets[kind] = d
	for space, table := range map[byte]**hashTable{spaceKey: &d.keys, spaceNear: &d.titles, spaceCarried: &d.carried} {
		if *table, err = s.db.hashTable(section(space, kind)); err != nil {
			return err
		}
	}
	scheme := d.shape.scheme()
	if spec.NearDuplicates != nil {
		if d.near, err = newNearIndex(d.titles, spec); err != nil {
			return err
		}
		scheme += fmt.Sprintf(" near %q", spec.NearDuplicates.Field)
	}

	why := "was not known to state/"
	switch {
	case !intact:
		why = "was changed since the last run"
		s.db.set([]byte{spaceEdited}, nil)
	case file.Scheme != "" && file.Scheme != scheme:
		why = "has a new key or new fields"
	case file.Scheme == scheme && file.Rebuilding:
		why = "was only partly indexed"
	}
	if !intact || file.Scheme != scheme {
		if err := s.forgetIndex(d); err != nil {
			return err
		}
		file.Scheme = scheme
	}
	found, err := s.indexTail(d)
	if err != nil {
		return err
	}
	switch {
	case !intact && file.Length == 0:
		s.notice("%s was moved, deleted or emptied since the last run: it starts afresh", file.name)
	case found.rows+found.unreadable == 0:
	case file.Rebuilding:
		s.notice("%s %s: indexed it afresh (rows: %d)", file.name, why, found.rows)
	default:
		s.notice("%s: kept the rows written after the last commit (rows: %d)", file.name, found.rows)
	}
	if found.unreadable > 0 {
		s.notice("%s: kept but ignored what is not a row (lines: %d); the first, at byte %d, is %s", file.name, found.unreadable, found.firstAt, found.first)
	}
	if !file.Rebuilding {
		return nil
	}
	file.Rebuilding, file.unsynced = false, true
	return d.carried.clear()
}

// forgetIndex empties the index. When each key was last seen is not in the
// file, so that is set aside first, under the hash of the key's latest line.
// An interruption loses nothing, as the file's record changes only at the end.
func (s *Store) forgetIndex(d *dataset) error {
	if err := errors.Join(s.db.commit(), d.keys.settle()); err != nil {
		return err
	}
	for start := d.keys.prefix; start != nil; {
		from := start
		start = nil
		var buckets []bucket
		var damage error
		err := s.db.scan(d.keys.prefix, from, func(key, value []byte) bool {
			if len(buckets) == rowsPerStep {
				start = append(start, key...)
				return false
			}
			var b bucket
			b, damage = decodeBucket(value)
			buckets = append(buckets, b)
			return damage == nil
		})
		for _, b := range buckets {
			for i := range b {
				d.carried.put(carriedKey(b[i].lineHash), b[i].appendSighting(nil))
			}
		}
		if err := errors.Join(err, damage, s.db.commit()); err != nil {
			return err
		}
	}
	d.file.rewind()
	return errors.Join(d.keys.clear(), d.titles.clear())
}

func carriedKey(lineHash uint64) digest {
	return digestOf(string(binary.BigEndian.AppendUint64(nil, lineHash)))
}

type tailCount struct {
	rows, unreadable int
	firstAt          int64
	first            string
}

func (s *Store) indexTail(d *dataset) (found tailCount, err error) {
	err = s.readTail(d.file, func(data []byte, offset int64) error {
		text := bare(data)
		if len(text) == 0 {
			return nil
		}
		line, err := d.table.ParseLine(text)
		if err != nil {
			if found.unreadable++; found.unreadable == 1 {
				found.firstAt, found.first = offset, fmt.Sprintf("%.40q", text)
			}
			return nil
		}
		found.rows++
		if err := s.indexLine(d, &line, data, offset); err != nil || found.rows%rowsPerStep != 0 {
			return err
		}
		d.file.Modified = 0
		return s.commit()
	})
	return found, err
}

func (s *Store) indexLine(d *dataset, line *extract.Line, data []byte, offset int64) error {
	key, at := d.shape.storedKey(line), line.FetchedAt.Unix()
	b, err := d.take(key.folded)
	if err != nil {
		return err
	}
	b, e := b.point(key, data, offset, at)
	e.see(s.runs.id(s.db, line.Run), at, unclaimed)
	if d.file.Rebuilding {
		carried, err := d.carried.get(carriedKey(e.lineHash))
		if err != nil {
			return err
		}
		if carried != nil {
			e.sighting = (&decoder{rest: carried}).sighting()
		}
	}
	d.put(key.folded, b)
	if d.near == nil {
		return nil
	}
	return d.near.add(d.near.title(&line.Row), key.folded)
}
