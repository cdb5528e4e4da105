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
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/sites"
)

const (
	folder = "archive"
	suffix = ".warc.gz"

	// variantField tells apart requests to one URL that differ in body or headers.
	variantField = "Gatecrawl-Request-Digest"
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

// Recorder archives every reply of a run whose site's folder is dir.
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
		return &recorder{next: next, file: file, compressors: sync.Pool{New: func() any { return gzip.NewWriter(nil) }}}, nil
	}
}

type recorder struct {
	next        crawler.Visitor
	file        *os.File // its writes do not interleave
	compressors sync.Pool
}

func (r *recorder) Close() error { return errors.Join(r.file.Sync(), r.file.Close()) }

func (r *recorder) Visit(ctx context.Context, t *crawler.Task) (*crawler.Result, error) {
	keeping := *t
	keeping.Keep = true
	result, err := r.next.Visit(ctx, &keeping)
	if err != nil || result.Status == 0 {
		return result, err
	}
	if err := r.write(t.Request, result); err != nil {
		return nil, fmt.Errorf("archiving: %w", err)
	}
	if !t.Keep {
		result.ContentType, result.Body = "", nil
	}
	return result, nil
}

func (r *recorder) write(request fetch.Request, result *crawler.Result) error {
	record, err := responseRecord(request, result)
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
	_, err = r.file.Write(member.Bytes())
	return err
}

func responseRecord(request fetch.Request, result *crawler.Result) (gowarc.WarcRecord, error) {
	header := http.Header{"Content-Length": {strconv.Itoa(len(result.Body))}}
	for name, value := range map[string]string{"Content-Type": result.ContentType, "Location": result.Location} {
		if value != "" {
			header.Set(name, value)
		}
	}
	builder := gowarc.NewRecordBuilder(gowarc.Response, gowarc.WithAddMissingDigest(true), inMemory())
	builder.AddWarcHeader(gowarc.WarcTargetURI, request.URL)
	builder.AddWarcHeaderTime(gowarc.WarcDate, result.FetchedAt.UTC())
	builder.AddWarcHeader(gowarc.ContentType, "application/http;msgtype=response")
	if v := variant(request); v != "" {
		builder.AddWarcHeader(variantField, v)
	}
	var head bytes.Buffer
	fmt.Fprintf(&head, "HTTP/1.1 %d %s\r\n", result.Status, http.StatusText(result.Status))
	_ = header.Write(&head) // a Buffer cannot fail
	head.WriteString("\r\n")
	for _, part := range [][]byte{head.Bytes(), result.Body} {
		if _, err := builder.Write(part); err != nil {
			return nil, errors.Join(err, builder.Close())
		}
	}
	record, _, err := builder.Build()
	return record, err
}

// inMemory keeps pages, which are in memory already, out of temporary files.
func inMemory() gowarc.WarcRecordOption { return gowarc.WithBufferMaxMemBytes(1 << 30) }

// variant is "" for a plain GET.
func variant(r fetch.Request) string {
	post := r.Body != "" || r.Method == http.MethodPost
	if !post && len(r.Headers) == 0 {
		return ""
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%t %q", post, r.Body)
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		fmt.Fprintf(digest, " %q %q", name, r.Headers[name])
	}
	return fmt.Sprintf("sha256:%x", digest.Sum(nil))
}
