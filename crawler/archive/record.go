package archive

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/nlnwa/gowarc/v3"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
)

// variantField tells apart requests to one URL that differ in body or headers.
const variantField = "Gatecrawl-Request-Digest"

// gowarcSetup is global because what it guards is: each of gowarc's
// constructors writes a variable of package uuid, which uuid.New reads.
var gowarcSetup sync.Mutex

// inMemory keeps pages, which are in memory already, out of temporary files.
// So writing to a builder cannot fail.
func inMemory() gowarc.WarcRecordOption { return gowarc.WithBufferMaxMemBytes(2<<30 - 1) }

func newReader(file string, offset int64) (*gowarc.WarcFileReader, error) {
	gowarcSetup.Lock()
	defer gowarcSetup.Unlock()
	return gowarc.NewWarcFileReader(file, offset, inMemory(), gowarc.WithSyntaxErrorPolicy(gowarc.ErrFail))
}

func newRecord(recordType gowarc.RecordType, contentType string, at time.Time) gowarc.WarcRecordBuilder {
	gowarcSetup.Lock()
	record := gowarc.NewRecordBuilder(recordType, inMemory(), gowarc.WithAddMissingDigest(true), gowarc.WithAddMissingContentLength(true))
	gowarcSetup.Unlock()
	record.AddWarcHeader(gowarc.WarcRecordID, "<"+uuid.Must(uuid.NewRandomFromReader(rand.Reader)).URN()+">")
	record.AddWarcHeaderTime(gowarc.WarcDate, at)
	record.AddWarcHeader(gowarc.ContentType, contentType)
	return record
}

func infoRecord(file string) gowarc.WarcRecordBuilder {
	record := newRecord(gowarc.Warcinfo, gowarc.ApplicationWarcFields, time.Now())
	record.AddWarcHeader(gowarc.WarcFilename, file)
	fmt.Fprint(record, "software: Gatecrawl\r\nformat: WARC File Format 1.1\r\n")
	return record
}

// visitRecord is a response record or, if no reply came, a metadata record that says why.
func visitRecord(request fetch.Request, result *crawler.Result) gowarc.WarcRecordBuilder {
	var record gowarc.WarcRecordBuilder
	if result.Status == 0 {
		record = newRecord(gowarc.Metadata, gowarc.ApplicationWarcFields, result.FetchedAt)
		fmt.Fprintf(record, "fetch-error: %q\r\n", result.Failure)
	} else {
		record = newRecord(gowarc.Response, "application/http;msgtype=response", result.FetchedAt)
		writeReply(record, result)
	}
	record.AddWarcHeader(gowarc.WarcTargetURI, request.URL)
	if v := variant(request); v != "" {
		record.AddWarcHeader(variantField, v)
	}
	return record
}

func writeReply(record gowarc.WarcRecordBuilder, result *crawler.Result) {
	header := http.Header{"Content-Length": {strconv.Itoa(len(result.Body))}}
	for name, value := range map[string]string{"Content-Type": result.ContentType, "Location": result.Location} {
		if value != "" {
			header.Set(name, value)
		}
	}
	fmt.Fprintf(record, "HTTP/1.1 %d %s\r\n", result.Status, http.StatusText(result.Status))
	_ = header.Write(record)
	fmt.Fprint(record, "\r\n")
	_, _ = record.Write(result.Body)
}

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
