// Package anydate reads the long tail of dates, in some 200 languages, as the
// Fallback of clean.Dates.
//
// It wraps go-dateparser, which fills whatever a text leaves out, and refuses
// the results that rest on such a guess. Importing it costs about 200 ms and
// 50 MB at every start of a program, and a date takes up to a few
// milliseconds, which is why it is a package of its own.
package anydate

import (
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	dateparser "github.com/markusmobius/go-dateparser"
	"github.com/markusmobius/go-dateparser/date"
)

// A Reader is a clean.DateReader. It is safe for concurrent use.
type Reader struct{}

// New returns a Reader.
func New() *Reader { return &Reader{} }

var (
	yearFirst = regexp.MustCompile(`\pN{4} ?[-/.] ?\pN{1,2} ?[-/.] ?\pN{1,2}`)
	numeric   = regexp.MustCompile(`\pN{1,2}(/\pN{1,2}|[-.] ?\pN{1,2}[-.] ?\pN{2,4})`)

	// The parser reads one end of a range, a week number as a month, and drops the 30 of "2 h 30".
	timeRange = regexp.MustCompile(`(?i)\pN:\pN\pN ?([ap]\.?m\.?)?( ?[–—~] ?| - | to | bis )\pN\pN?:\pN\pN|(^|[^:\pN])\pN\pN?:\pN\pN-\pN\pN?:`)
	dayRange  = regexp.MustCompile(`^\PN*\pN\pN?(\.|st|nd|rd|th)? ?([-–—~&]|to|and|bis|und|au|et|al) ?\pN\pN?(\.|st|nd|rd|th)?,? \PN*\pN{4}`)
	isoWeek   = regexp.MustCompile(`\d-?W\d\d`)
	spanRange = regexp.MustCompile(`\pN ?[-–~/] ?\pN|(?i:\d ?h ?\d\d?$)`)
)

// koreanPM is a word that the parser drops.
const koreanPM = "오후"

// ReadDate reads s in the locale's language or English; with no locale, in any language.
func (*Reader) ReadDate(s string, l *clean.Locale, now time.Time) (clean.Time, error) {
	if !strings.ContainsFunc(s, unicode.IsLetter) || timeRange.MatchString(s) || dayRange.MatchString(s) || isoWeek.MatchString(s) || strings.Contains(s, koreanPM) {
		return clean.Time{}, clean.ErrUnreadable
	}
	config := dateparser.Configuration{CurrentTime: now}
	if language := l.Language(); language != "" {
		config.Languages, config.UseGivenOrder = languages(language), true
	}
	order, orderMatters := l.DayOrder(), numeric.MatchString(s)
	if yearFirst.MatchString(s) {
		config.DateOrder, orderMatters = dateparser.YMD, false
	} else if orderMatters && order != "" {
		config.DateOrder = func(string) string { return string(order) }
	}
	found, ok := parse(config, s, dateparser.RelativeTime, dateparser.AbsoluteTime)
	if !ok {
		return clean.Time{}, clean.ErrUnreadable
	}
	config.Locales = []string{found.Locale} // the checks below need not find the language again
	if _, ok := parse(config, s, dateparser.RelativeTime); ok {
		// Among 200 languages, "no" and "oz" mean "now" in one or another.
		byChance := config.Languages == nil && found.Time.Equal(now) && (len(s) <= 2 || strings.ContainsAny(s, "123456789") && !strings.Contains(s, ":"))
		if byChance || spanRange.MatchString(s) {
			return clean.Time{}, clean.ErrUnreadable
		}
		return clean.Time{Time: found.Time, Relative: true}, nil
	}
	if orderMatters && order == "" && found.Locale == "en" {
		swapped := config
		swapped.DateOrder = dateparser.DMY
		if other, ok := parse(swapped, s, dateparser.AbsoluteTime); ok && !other.Time.Equal(found.Time) {
			return clean.Time{}, clean.ErrDayOrder
		}
	}
	return withoutGuesses(found, config, s)
}

// withoutGuesses reads s again as of another day, to see which parts the parser took from the clock.
func withoutGuesses(found date.Date, config dateparser.Configuration, s string) (clean.Time, error) {
	const daysBack = 214 * 7 // the same weekday, in another month, one leap year earlier
	now, t := config.CurrentTime, found.Time
	config.CurrentTime = now.AddDate(0, 0, -daysBack)
	again, ok := parse(config, s, dateparser.AbsoluteTime)
	switch {
	case !ok, found.Period == date.Month, found.Period == date.Year:
	case again.Time.Equal(t):
		return clean.Time{Time: t}, nil
	case again.Time.Month() == t.Month() && again.Time.Day() == t.Day():
		if moved := t.AddDate(clean.NearYear(t.Month(), t.Day(), now)-t.Year(), 0, 0); moved.Day() == t.Day() {
			return clean.Time{Time: moved}, nil
		}
	case again.Time.AddDate(0, 0, daysBack).YearDay() == t.YearDay():
		// A weekday or a time of day. Almost any short word is a weekday in some language.
		if strings.ContainsFunc(s, unicode.IsDigit) || utf8.RuneCountInString(s) > 5 {
			return clean.Time{Time: t, Relative: true}, nil
		}
	}
	return clean.Time{}, clean.ErrUnreadable
}

func parse(config dateparser.Configuration, s string, kinds ...dateparser.ParserType) (date.Date, bool) {
	parser := dateparser.Parser{ParserTypes: kinds} // a shared one would take a lock
	found, err := parser.Parse(&config, s)
	return found, err == nil && !found.IsZero()
}

// languages names a language as go-dateparser does, with English after it. For one that it lacks, all are tried.
func languages(language string) []string {
	switch language {
	case "en":
		return []string{"en"}
	case "no":
		return []string{"nb", "nn", "en"}
	case "zh":
		return []string{"zh", "zh-Hans", "zh-Hant", "yue", "en"}
	case "sr", "uz", "az", "bs":
		return []string{language, language + "-Latn", language + "-Cyrl", "en"}
	}
	if !dateparser.IsKnownLocale(language) {
		return nil
	}
	return []string{language, "en"}
}
