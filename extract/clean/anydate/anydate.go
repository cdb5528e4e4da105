// Package anydate reads the long tail of dates, in some 200 languages.
package anydate

import (
	"time"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	dateparser "github.com/markusmobius/go-dateparser"
)

// A Reader is a clean.DateReader.
type Reader struct{ parser dateparser.Parser }

// New returns a Reader, which is safe for concurrent use.
func New() *Reader { return &Reader{} }

// ReadDate implements clean.DateReader.
func (r *Reader) ReadDate(s string, _ *clean.Locale, now time.Time) (clean.Time, error) {
	d, err := r.parser.Parse(&dateparser.Configuration{CurrentTime: now}, s)
	return clean.Time{Time: d.Time.UTC()}, err
}
