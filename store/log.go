package store

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"github.com/zeebo/xxh3"
)

// A LogFile is a JSONL file of what did not reach a dataset.
type LogFile string

// The logs.
const (
	Rejected   LogFile = "rejected.jsonl"
	Failed     LogFile = "failed.jsonl"
	duplicates LogFile = "duplicates.jsonl"
)

// Every log line ends in this member, so that it can be recognised after a crash.
const idMember, idEnd = `"_id":"`, `"}`

type lineID [8]byte

type logFile struct {
	*lineFile

	// recovered counts, by id, the lines that a crash left past the last
	// commit and that the run has yet to log again.
	recovered map[lineID]uint64
}

func (s *Store) openLog(name LogFile) error {
	file, intact, err := s.openLineFile(string(name))
	if err != nil {
		return err
	}
	log := &logFile{file, map[lineID]uint64{}}
	s.logs[name] = log
	prefix := section(spaceLogged, log.name)
	if !intact {
		// The recovered lines may have gone with the rest.
		if err := s.db.clear(prefix); err != nil {
			return err
		}
	}
	err = s.db.scan(prefix, prefix, func(key, value []byte) bool {
		log.recovered[lineID(key[len(prefix):])], _ = binary.Uvarint(value)
		return true
	})
	if err != nil {
		return err
	}
	err = s.readTail(file, func(line []byte, _ int64) error {
		if id, ok := idOf(bare(line)); ok && !log.Rebuilding {
			log.setRecovered(s.db, id, log.recovered[id]+1)
		}
		return nil
	})
	log.Rebuilding = false
	return err
}

func idOf(line []byte) (id lineID, ok bool) {
	at := len(line) - len(idEnd) - hex.EncodedLen(len(id))
	if at < 0 || !bytes.HasSuffix(line[:at], []byte(idMember)) {
		return id, false
	}
	_, err := hex.Decode(id[:], line[at:len(line)-len(idEnd)])
	return id, err == nil
}

func (l *logFile) setRecovered(db *database, id lineID, count uint64) {
	key := append(section(spaceLogged, l.name), id[:]...)
	if count == 0 {
		delete(l.recovered, id)
		db.delete(key)
		return
	}
	l.recovered[id] = count
	db.set(key, binary.AppendUvarint(nil, count))
}

// Log appends line, a JSON object, and adds an "_id" member to it. The id
// names what the line is about, such as a page and a row's number, and must be
// the same when the run repeats the work after a crash: the line is then not
// written twice. It need not be unique.
func (s *Store) Log(file LogFile, id string, line []byte) error {
	log := s.logs[file]
	if log == nil {
		return fmt.Errorf("there is no log %q", file)
	}
	line = bytes.TrimSpace(line)
	if !bytes.HasPrefix(line, []byte("{")) || !bytes.HasSuffix(line, []byte("}")) || bytes.IndexByte(line, '\n') >= 0 {
		return fmt.Errorf("a line of %s must be one JSON object, not %.40q", file, line)
	}
	return s.fail(s.log(log, id, bytes.TrimSpace(line[:len(line)-1])))
}

// log takes the object without its closing brace.
func (s *Store) log(log *logFile, about string, object []byte) error {
	if err := s.db.failure(); err != nil {
		return err
	}
	var id lineID
	binary.BigEndian.PutUint64(id[:], xxh3.HashString(s.run+"\x00"+about))
	if count := log.recovered[id]; count > 0 {
		log.setRecovered(s.db, id, count-1)
		return nil
	}
	log.pending = append(log.pending, object...)
	if len(object) > len("{") {
		log.pending = append(log.pending, ',')
	}
	log.pending = append(hex.AppendEncode(append(log.pending, idMember...), id[:]), idEnd+"\n"...)
	return log.spill()
}
