package store

import "bytes"

// Put keeps value under name, as of the next Commit.
func (s *Store) Put(name string, value []byte) error {
	s.db.set(spaceKeyOf(spaceBlob, name), value)
	return s.fail(s.db.failure())
}

// Get returns what was Put under name, committed or not, or nil.
func (s *Store) Get(name string) ([]byte, error) {
	value, err := s.db.get(spaceKeyOf(spaceBlob, name))
	return bytes.Clone(value), s.fail(err)
}

// Delete forgets what was Put under name, as of the next Commit.
func (s *Store) Delete(name string) error {
	s.db.delete(spaceKeyOf(spaceBlob, name))
	return s.fail(s.db.failure())
}

// List returns the names that begin with prefix, in order.
func (s *Store) List(prefix string) ([]string, error) {
	var names []string
	start := spaceKeyOf(spaceBlob, prefix)
	err := s.db.scan(start, start, func(key, _ []byte) bool {
		names = append(names, string(key[1:]))
		return true
	})
	return names, s.fail(err)
}
