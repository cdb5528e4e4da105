package store

import "encoding/binary"

// A runID is short for a run's name. The zero runID is no run.
type runID uint32

// A runTable numbers the runs in the order that they first touched a key.
type runTable struct {
	names []string
	ids   map[string]runID
}

func (t *runTable) load(db *database) error {
	t.names, t.ids = []string{""}, map[string]runID{}
	prefix := []byte{spaceRun}
	return db.scan(prefix, prefix, func(_, name []byte) bool {
		t.add(string(name))
		return true
	})
}

func (t *runTable) add(name string) runID {
	id := runID(len(t.names))
	t.names, t.ids[name] = append(t.names, name), id
	return id
}

func (t *runTable) id(db *database, name string) runID {
	id, known := t.ids[name]
	if !known {
		id = t.add(name)
		db.set(binary.BigEndian.AppendUint32([]byte{spaceRun}, uint32(id)), []byte(name))
	}
	return id
}
