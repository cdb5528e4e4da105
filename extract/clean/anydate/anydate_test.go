package anydate_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/clean/anydate"
)

func TestReader(t *testing.T) {
	helsinki, err := time.LoadLocation("Europe/Helsinki")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, 1, 6, 12, 0, 0, 0, time.UTC) // a Wednesday
	for _, tc := range []struct {
		name, locale, text, want string // no want: refused
		relative                 bool
	}{
		{"summer time in the site's zone", "", "4. toukokuuta 2026 12:00", "2026-05-04T09:00:00Z", false},
		{"a relative phrase", "", "3 päivää sitten", "2027-01-03T12:00:00Z", true},
		{"a weekday is the latest one", "", "Monday 10:00", "2027-01-04T08:00:00Z", true},
		{"a missing year near New Year", "fi-FI", "30. joulukuuta", "2026-12-29T22:00:00Z", false},
		{"a month by the locale's language", "hr-HR", "4. listopada 2026", "2026-10-03T21:00:00Z", false},
		{"the same name in another", "pl-PL", "4 listopada 2026", "2026-11-03T22:00:00Z", false},
		{"ISO order in a day-first locale", "fi-FI", "2026-05-04 klo 12:00", "2026-05-04T09:00:00Z", false},
		{"the locale's order", "fi-FI", "04/05/2026 klo 12:00", "2026-05-04T09:00:00Z", false},
		{"Thai years", "th-TH", "4 พฤษภาคม 2569", "2026-05-03T21:00:00Z", false},
		{"English tells no order", "", "04/05/2026 12:00 NPT", "", false},
		{"no day", "", "toukokuu 2026", "", false},
		{"a bare number", "", "4.5", "", false},
		{"a range of times", "", "4 May 2026 10:00 - 12:00", "", false},
		{"a range of days", "", "3-5 days", "", false},
		{"a range of dates", "", "3-5 March 2026", "", false},
		{"a range of dates in German", "", "3.-5. März 2026", "", false},
		{"a Korean afternoon", "", "2026년 5월 4일 오후 2:30", "2026-05-04T11:30:00Z", false},
		{"a Japanese afternoon", "", "2026年5月4日 午後2時30分", "2026-05-04T11:30:00Z", false},
		{"a moment ago", "", "a few seconds ago", "2027-01-06T12:00:00Z", true},
		{"a week number", "", "2026-W10-2", "", false},
		{"a word that is a date somewhere", "", "no", "", false},
		{"a weight", "", "12 oz", "", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			locale, err := clean.ParseLocale(tc.locale)
			if err != nil {
				t.Fatal(err)
			}
			read, err := clean.Dates{Locale: locale, Zone: helsinki, Fallback: anydate.New()}.Parse(tc.text, now)
			got := ""
			if err == nil {
				got = read.Format(time.RFC3339)
			}
			if got != tc.want || read.Relative != tc.relative {
				t.Errorf("got %q, relative %v, %v; want %q, %v", got, read.Relative, err, tc.want, tc.relative)
			}
		})
	}
}
