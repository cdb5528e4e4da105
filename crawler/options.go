package crawler

import (
	"cmp"
	"path/filepath"
	"time"

	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/sites"
)

// Options tunes a run. The zero value crawls politely into out/, and resumes
// an unfinished run.
type Options struct {
	Out       string // holds a folder for each site; "" is "out"
	Fresh     bool   // begin a new pass even if a run could be resumed
	MaxPages  int    // zero keeps the site's limit
	FullParse bool   // never prune a page before parsing it

	Logger *zap.Logger // nil discards logs
	Pool   *Pool       // shared by sites that run side by side; nil for one site

	// OnRow gets each passing row once it is durable. OnProgress is called a
	// few times a second. The run waits for both.
	OnRow      func(Row)
	OnProgress func(Progress)

	Fetcher  FetcherFunc
	Visitors []VisitorFunc // each wraps the one before, and the first a Local

	// Replay says that Fetcher serves saved pages. They come with no pace,
	// robots.txt or retry, teach the gate nothing, and never replace newer rows.
	Replay bool

	backoff time.Duration // before the first retry; tests shorten it
}

// Dir is the folder that holds a site's output.
func (o Options) Dir(plan *sites.Plan) string {
	return filepath.Join(cmp.Or(o.Out, "out"), plan.Site.Name)
}

// A Row is a row that passed the gate.
type Row struct {
	extract.Row
	Table *extract.Table
	New   bool // it was appended; otherwise the dataset had it already
}

// Get returns a field's value. That of a field which the kind lacks is null.
func (r Row) Get(field string) extract.Value {
	for i := range r.Table.Columns {
		if r.Table.Columns[i].Name == field {
			return r.Values[i]
		}
	}
	return extract.Value{}
}

// Progress is how a run stands. Its rows include those that the gate holds.
type Progress struct {
	Pages PageCounts
	Rows  RowCounts

	Weakest  string  // the field that the fewest rows have; "" before any row
	Coverage float64 // the share of rows that have it
}
