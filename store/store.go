package store

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/gatecrawl/gatecrawl/extract"
)

// ErrInUse means that another Store, in this process or another, has the folder open.
var ErrInUse = errors.New("the folder is in use by another run; wait for it to end, or use another output folder")

// A Dataset is a kind whose rows the Store keeps.
type Dataset struct {
	Table          *extract.Table
	NearDuplicates *NearDuplicates // nil drops exact duplicates only
}

// Options tunes a Store. The zero value suits a process with one Store.
type Options struct {
	Cache *Cache // nil gives the Store a cache of its own

	disk disk // nil is the operating system's
}

// A Store is one site's open folder.
type Store struct {
	dir     string
	disk    disk
	lock    io.Closer
	db      *database
	notices []string

	run      string
	runs     runTable
	datasets map[string]*dataset
	logs     map[LogFile]*logFile
	files    []*lineFile // those of the datasets and the logs
	frontier frontier
}

// Open opens or creates the folder dir, and brings the index up to date with
// the files in it. Tables that write no rows are ignored.
func Open(dir string, datasets []Dataset, o Options) (*Store, error) {
	s := &Store{dir: dir, disk: o.disk, datasets: map[string]*dataset{}, logs: map[LogFile]*logFile{}}
	if s.disk == nil {
		s.disk = systemDisk()
	}
	if err := s.open(datasets, o.Cache); err != nil {
		_ = s.Close() // the first error says more
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return s, nil
}

func (s *Store) open(datasets []Dataset, cache *Cache) (err error) {
	state := filepath.Join(s.dir, "state")
	if s.lock, err = claimState(s.disk, state); err != nil {
		return err
	}
	if s.db, err = openDatabase(s.disk, filepath.Join(state, "db"), cache); err != nil {
		return err
	}
	if err := errors.Join(s.runs.load(s.db), s.frontier.load(s.db)); err != nil {
		return err
	}
	for _, name := range []LogFile{Rejected, Failed, duplicates} {
		if err := s.openLog(name); err != nil {
			return err
		}
	}
	for _, d := range datasets {
		if !d.Table.Written() {
			continue
		}
		if err := s.openDataset(d); err != nil {
			return err
		}
	}
	return s.commit()
}

// Notices says what Open found changed, and what it did about it.
func (s *Store) Notices() []string { return s.notices }

func (s *Store) notice(format string, args ...any) {
	s.notices = append(s.notices, fmt.Sprintf(format, args...))
}

// Begin names the run that rows and log lines belong to from now on. To
// resume a run, give its name again; every other run needs a name of its own.
func (s *Store) Begin(run string) {
	s.run = run
	s.db.set(spaceKeyOf(spaceBegun, run), nil)
}

// Remembers reports whether the Store knows which keys a run saw. Of a run
// from before state/ was deleted, it knows only the lines that it wrote.
func (s *Store) Remembers(run string) (bool, error) {
	begun, err := s.db.get(spaceKeyOf(spaceBegun, run))
	return begun != nil, s.fail(err)
}

// Commit makes all that was done since the last Commit durable, as one step.
// It costs nothing if nothing was done.
func (s *Store) Commit() error { return s.fail(s.commit()) }

// commit syncs the files first, so the state never names a line that a crash could lose.
func (s *Store) commit() error {
	if err := s.db.failure(); err != nil {
		return err
	}
	for _, f := range s.files {
		if err := f.sync(s.db); err != nil {
			return err
		}
	}
	s.frontier.save(s.db)
	return s.db.commit()
}

// fail stops the Store at its first error, since half of an operation must
// never be committed.
func (s *Store) fail(err error) error {
	if err == nil {
		return nil
	}
	s.db.fuse.blow(err)
	return fmt.Errorf("%s: %w", s.dir, s.db.failure())
}

// Close releases the folder without committing. It may be called twice.
func (s *Store) Close() error {
	var errs []error
	for _, f := range s.files {
		errs = append(errs, f.close())
	}
	if s.db != nil {
		errs = append(errs, s.db.close())
	}
	if s.lock != nil {
		errs = append(errs, s.lock.Close())
		s.lock = nil
	}
	return errors.Join(errs...)
}
