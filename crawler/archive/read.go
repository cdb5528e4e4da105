package archive

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/nlnwa/gowarc/v3"
	"github.com/zeebo/xxh3"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/sites"
)

// An Archive finds the replies in some WARC files. It takes about 60 bytes of
// memory a page, and is safe for concurrent use.
type Archive struct {
	files  []string
	places map[xxh3.Uint128]place

	// Torn names the files that break off, as a killed run's does.
	Torn []string
}

type place struct {
	offset int64
	file   int32
	failed bool // the server was in trouble, so any other reply is better
}

func key(url, variant string) xxh3.Uint128 {
	if canonical, err := clean.CanonicalURL(url); err == nil {
		url = canonical
	}
	return xxh3.HashString128(url + " " + variant)
}

// Open indexes files that a Recorder wrote. Of several replies to one request,
// the last one counts.
func Open(ctx context.Context, files []string) (*Archive, error) {
	a := &Archive{files: files, places: map[xxh3.Uint128]place{}}
	for i, file := range files {
		if err := a.index(ctx, i); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	if len(a.places) == 0 {
		return nil, errors.New("the archive holds no page")
	}
	return a, nil
}

func (a *Archive) index(ctx context.Context, file int) error {
	reader, err := gowarc.NewWarcFileReader(a.files[file], 0, inMemory())
	if err != nil {
		return err
	}
	defer reader.Close() //nolint:errcheck // only read
	for record, err := range reader.Records() {
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			a.Torn = append(a.Torn, a.files[file])
			return nil
		case err != nil:
			return fmt.Errorf("not a WARC file, or damaged at byte %d: %w", record.Offset, err)
		case ctx.Err() != nil:
			return ctx.Err()
		}
		if reply, ok := record.WarcRecord.Block().(gowarc.HttpResponseBlock); ok {
			header, status := record.WarcRecord.WarcHeader(), reply.HttpStatusCode()
			k := key(header.Get(gowarc.WarcTargetURI), header.Get(variantField))
			found := place{record.Offset, int32(file), status >= http.StatusInternalServerError || status == http.StatusTooManyRequests}
			if earlier, ok := a.places[k]; !ok || earlier.failed || !found.failed {
				a.places[k] = found
			}
		}
		if err := record.Close(); err != nil {
			return err
		}
	}
	return nil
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
	if !ok {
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
	reader, err := gowarc.NewWarcFileReader(file, offset, inMemory())
	if err != nil {
		return nil, err
	}
	defer reader.Close() //nolint:errcheck // only read
	record, err := reader.Next()
	if err != nil {
		return nil, err
	}
	defer record.Close() //nolint:errcheck // frees a buffer
	fetchedAt, err := time.Parse(time.RFC3339, record.WarcRecord.WarcHeader().Get(gowarc.WarcDate))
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
