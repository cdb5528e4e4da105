// Package archive keeps a crawl's pages as WARC 1.1 files, and serves them
// again to a replay.
//
// A record holds a reply's status, its decompressed body and a short list of
// headers. No request, cookie or other secret is written. Each record is a gzip
// member of its own, so a killed run leaves a file that is whole up to its last.
package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/sites"
)

const (
	folder = "archive"
	suffix = ".warc.gz"
)

// Files lists the archive of a run in a site's folder, in the order written. A
// run has a file for each time that it was started or resumed.
func Files(dir, run string) []string {
	entries, _ := os.ReadDir(filepath.Join(dir, folder)) // no folder, no files
	var files []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), run+"-") && strings.HasSuffix(entry.Name(), suffix) {
			files = append(files, filepath.Join(dir, folder, entry.Name()))
		}
	}
	return files
}

// RunOf is the run that a file's name says it belongs to.
func RunOf(file string) string {
	run, _, _ := strings.Cut(filepath.Base(file), "-")
	return run
}

// Recorder archives the replies of a run whose site's folder is dir. It leaves
// out the gate's controls, which give no rows, and may show a broken site.
func Recorder(dir string) crawler.VisitorFunc {
	return func(_ context.Context, next crawler.Visitor, _ *sites.Plan, run string) (crawler.Visitor, error) {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o777); err != nil {
			return nil, err
		}
		name := fmt.Sprintf("%s-%04d%s", run, len(Files(dir, run))+1, suffix)
		file, err := os.OpenFile(filepath.Join(dir, folder, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return nil, err
		}
		r := &recorder{next: next, file: file, compressors: sync.Pool{New: func() any { return gzip.NewWriter(nil) }}}
		if err := r.write(infoRecord(name)); err != nil {
			return nil, errors.Join(err, file.Close())
		}
		return r, nil
	}
}

type recorder struct {
	next        crawler.Visitor
	compressors sync.Pool

	mu     sync.Mutex
	file   *os.File
	broken error // a write failed, so nothing that followed could be read
}

func (r *recorder) Close() error { return errors.Join(r.file.Sync(), r.file.Close()) }

func (r *recorder) Visit(ctx context.Context, t *crawler.Task) (*crawler.Result, error) {
	if t.Request.Fresh {
		return r.next.Visit(ctx, t)
	}
	keeping := *t
	keeping.Keep = true
	result, err := r.next.Visit(ctx, &keeping)
	if err != nil {
		return nil, err
	}
	if err := r.write(visitRecord(t.Request, result)); err != nil {
		return nil, fmt.Errorf("archiving: %w", err)
	}
	if !t.Keep {
		result.ContentType, result.Body = "", nil
	}
	return result, nil
}

func (r *recorder) write(builder gowarc.WarcRecordBuilder) error {
	record, _, err := builder.Build()
	if err != nil {
		return err
	}
	defer record.Close() //nolint:errcheck // frees a buffer
	var member bytes.Buffer
	compressor := r.compressors.Get().(*gzip.Writer)
	defer r.compressors.Put(compressor)
	compressor.Reset(&member)
	if _, _, err := gowarc.NewMarshaler().Marshal(compressor, record, 0); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken == nil {
		_, r.broken = r.file.Write(member.Bytes())
	}
	return r.broken
}
