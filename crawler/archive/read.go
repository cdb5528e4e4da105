package archive

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/nlnwa/gowarc/v3"
	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/sites"
)

// An Archive finds the replies in some WARC files. It keeps only their places
// in memory, and is safe for concurrent use.
type Archive struct {
	files  []string
	places map[xxh3.Uint128]place

	// Breaks says where files break off, as a killed run's may. The pages
	// before a break are served.
	Breaks []error
}

type place struct {
	offset     int64
	at         int64 // when it was fetched, in Unix nanoseconds
	file       int32
	unanswered bool
	failed     bool // unanswered, or the server was in trouble
}

// supersedes prefers the later reply, since a resumed run fetches again the
// pages that the gate doubted. Within a file, a failure replaces only a failure.
func (p place) supersedes(q place) bool {
	if p.file == q.file && p.failed != q.failed {
		return q.failed
	}
	return p.at >= q.at
}

func key(url, variant string) xxh3.Uint128 {
	if canonical, err := clean.CanonicalURL(url); err == nil {
		// It has no fragment, and a request has one only if it names a view of an app.
		_, view, _ := strings.Cut(url, "#")
		url = canonical + "#" + view
	}
	return xxh3.HashString128(url + " " + variant)
}

// Open indexes files that a Recorder wrote. Of several replies to one request,
// the latest counts.
func Open(ctx context.Context, files []string) (*Archive, error) {
	a := &Archive{files: files, places: map[xxh3.Uint128]place{}}
	for i := range files {
		if err := a.index(ctx, i); err != nil {
			return nil, err
		}
	}
	if len(a.places) == 0 {
		return nil, errors.New("the archive holds no page")
	}
	return a, nil
}

func (a *Archive) index(ctx context.Context, file int) error {
	name := a.files[file]
	reader, err := newReader(name, 0)
	if err != nil {
		return err
	}
	defer reader.Close() //nolint:errcheck // only read
	for record, err := range reader.Records() {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			a.add(record, file)
			_ = record.Close() // frees a buffer
		case record.Offset > 0, errors.Is(err, io.ErrUnexpectedEOF):
			a.Breaks = append(a.Breaks, fmt.Errorf("%s breaks off at byte %d: %w", name, record.Offset, err))
		default:
			return fmt.Errorf("%s is not a WARC file: %w", name, err)
		}
	}
	return nil
}

func (a *Archive) add(record gowarc.Record, file int) {
	header := record.WarcRecord.WarcHeader()
	at, _ := header.GetTime(gowarc.WarcDate) // without one, it loses to any other
	found := place{offset: record.Offset, at: at.UnixNano(), file: int32(file)}
	if reply, ok := record.WarcRecord.Block().(gowarc.HttpResponseBlock); ok {
		found.failed = reply.HttpStatusCode() >= http.StatusInternalServerError || reply.HttpStatusCode() == http.StatusTooManyRequests
	} else if record.WarcRecord.Type() == gowarc.Metadata {
		found.unanswered, found.failed = true, true
	} else {
		return
	}
	k := key(header.Get(gowarc.WarcTargetURI), header.Get(variantField))
	if earlier, ok := a.places[k]; !ok || found.supersedes(earlier) {
		a.places[k] = found
	}
}

// Fetcher serves a replay. It is a [crawler.FetcherFunc].
func (a *Archive) Fetcher(client *fetch.Client, _ *sites.Plan) (fetch.Fetcher, error) {
	return player{client, a}, nil
}

// A player keeps the client only to conceal requests as the crawl did.
type player struct {
	*fetch.Client
	archive *Archive
}

func (p player) Fetch(_ context.Context, r fetch.Request) (*fetch.Response, error) {
	at, ok := p.archive.places[key(r.URL, variant(r))]
	if !ok || at.unanswered {
		return nil, fmt.Errorf("%w, because the archive does not have it", crawler.ErrSkipped)
	}
	file := p.archive.files[at.file]
	response, err := readResponse(file, at.offset)
	if err != nil {
		return nil, fmt.Errorf("%s, at byte %d: %w", file, at.offset, err)
	}
	response.URL = r.URL
	return response, nil
}

func readResponse(file string, offset int64) (*fetch.Response, error) {
	reader, err := newReader(file, offset)
	if err != nil {
		return nil, err
	}
	defer reader.Close() //nolint:errcheck // only read
	record, err := reader.Next()
	if err != nil {
		return nil, err
	}
	defer record.Close() //nolint:errcheck // frees a buffer
	fetchedAt, err := record.WarcRecord.WarcHeader().GetTime(gowarc.WarcDate)
	if err != nil {
		return nil, err
	}
	raw, err := record.WarcRecord.Block().RawBytes()
	if err != nil {
		return nil, err
	}
	reply, err := http.ReadResponse(bufio.NewReader(raw), nil)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close() //nolint:errcheck // only read
	body, err := io.ReadAll(reply.Body)
	return &fetch.Response{Status: reply.StatusCode, Header: reply.Header, Body: body, FetchedAt: fetchedAt, Location: reply.Header.Get("Location")}, err
}
