package clean

import (
	"errors"
	"fmt"
	"time"
)

// maxDate is longer than any date, and bounds the work of a DateReader.
const maxDate = 200

// Dates reads dates and times. The zero value reads the common forms, in UTC.
type Dates struct {
	Locale *Locale
	Zone   *time.Location // for times that name none; nil is UTC

	// Format is the exact form, in strftime's notation: "%d.%m.%Y". With "", any form is read.
	Format string

	// Fallback reads the languages and forms that this package does not know. It may be nil.
	Fallback DateReader
}

// A DateReader reads the long tail of dates. Package anydate has one.
type DateReader interface {
	// ReadDate returns the time in the zone that s names, else in that of now.
	// It need not fill in Day.
	ReadDate(s string, l *Locale, now time.Time) (Time, error)
}

// A Time is a moment, in UTC.
type Time struct {
	time.Time
	Relative bool   // counted from now, so it differs from one reading to the next
	Day      string // the calendar day where the text was written, as 2026-03-03
}

// errUnknownForm hands a text on to the next reader. Other errors are final.
var errUnknownForm = unreadable("not a date in a known form; pick it out with `capture:`, or state its `format:`")

// Parse reads the date or time in s. Relative dates, bare durations (which are
// past) and missing years count from now. A date without a day is refused, and
// so is one whose day and month could change places, unless the locale or the
// text's language tells.
func (d Dates) Parse(s string, now time.Time) (Time, error) {
	if len(s) > maxDate {
		return Time{}, errUnknownForm
	}
	if d.Zone == nil {
		d.Zone = time.UTC
	}
	t, err := d.read(s, now.In(d.Zone))
	if err != nil {
		return Time{}, err
	}
	utc := t.UTC()
	year := t.Year()
	if min(year, utc.Year()) < 1 || max(year, utc.Year()) > 9999 {
		return Time{}, unreadable("the year is not between 1 and 9999")
	}
	solarHijri := year < 1500 && d.Locale.Language() == "fa"
	if !t.Relative && (isBuddhist(year) || solarHijri) {
		return Time{}, unreadable(fmt.Sprintf("the year %d is not of the Gregorian calendar; Thai years need `locale: th-TH`, and no others are read", year))
	}
	return Time{Time: utc, Relative: t.Relative, Day: t.Format(time.DateOnly)}, nil
}

func (d Dates) read(s string, now time.Time) (Time, error) {
	l := d.Locale.orNone()
	if d.Format != "" {
		return readFormatted(plain(s), d.Format, l, now)
	}
	tokens, ok := tokenize(make([]token, 0, maxTokens), s)
	if !ok {
		return d.fallBack(s, now)
	}
	t, err := readAbsolute(tokens, l, now)
	if errors.Is(err, errUnknownForm) {
		t, err = readRelative(tokens, l, now)
	}
	if errors.Is(err, errUnknownForm) && hasWord(tokens) { // of bare numbers, another reader could only guess
		return d.fallBack(s, now)
	}
	return t, err
}

func (d Dates) fallBack(s string, now time.Time) (Time, error) {
	if d.Fallback == nil {
		return Time{}, errUnknownForm
	}
	t, err := d.Fallback.ReadDate(s, d.Locale, now)
	if errors.Is(err, ErrUnreadable) {
		return Time{}, errUnknownForm
	}
	if year := gregorianYear(t.Year(), d.Locale); year != t.Year() && !t.Relative {
		t.Time = t.AddDate(year-t.Year(), 0, 0)
	}
	return t, err
}

func isBuddhist(year int) bool { return year >= 2400 && year < 2700 }

// gregorianYear converts Thailand's years. Its calendar differs in nothing else.
func gregorianYear(year int, l *Locale) int {
	if isBuddhist(year) && l.Language() == "th" {
		return year - 543
	}
	return year
}

// NearYear returns the year meant by a date that names none: this year, unless
// that puts it over six months ahead, or next year's is within 45 days.
func NearYear(month time.Month, day int, now time.Time) int {
	in := func(year int) time.Time { return time.Date(year, month, day, 0, 0, 0, 0, now.Location()) }
	switch year := now.Year(); {
	case in(year).After(now.AddDate(0, 6, 0)):
		return year - 1
	case in(year + 1).Before(now.AddDate(0, 0, 45)):
		return year + 1
	default:
		return year
	}
}

// A civil is a date and time as written. A part of the date that is not given is 0.
type civil struct {
	year, month, day int
	hasYear          bool
	clock
}

// moment checks the date, and places it in time.
func (c *civil) moment(l *Locale, now time.Time) (Time, error) {
	if !c.hasYear {
		c.year = NearYear(time.Month(c.month), c.day, now)
	}
	c.year = gregorianYear(c.year, l)
	if c.month < 1 || c.month > 12 {
		return Time{}, unreadable(fmt.Sprintf("there is no month %d", c.month))
	}
	if c.day < 1 || c.day > 28 && c.day > daysIn(c.year, time.Month(c.month)) {
		return Time{}, unreadable(fmt.Sprintf("%s %d has no day %d", time.Month(c.month), c.year, c.day))
	}
	t, err := c.on(c.year, time.Month(c.month), c.day, l, now.Location())
	return Time{Time: t}, err
}

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// fullYear reads two digits as POSIX does: 69 to 99 are in the 1900s.
func fullYear(year int) int {
	if year >= 69 {
		return 1900 + year
	}
	return 2000 + year
}
