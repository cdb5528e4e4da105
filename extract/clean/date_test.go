package clean_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

var now = time.Date(2027, 3, 31, 15, 0, 0, 0, time.UTC)

func stamp(t clean.Time, err error) (string, error) {
	return strings.TrimSuffix(t.Format("2006-01-02 15:04:05.999"), " 00:00:00"), err
}

func TestDates(t *testing.T) {
	runCases(t, []valueCase{
		{"ISO in any locale", "en-GB", "2026-05-04", "2026-05-04"},
		{"ISO with an offset", "", "2026-05-04T08:15:30.25-03:30", "2026-05-04 11:45:30.25"},
		{"ISO without seconds", "", "2026-05-04T08:15-03:00", "2026-05-04 11:15:00"},
		{"compact ISO", "", "20260504T081530+0100", "2026-05-04 07:15:30"},
		{"RFC 2822", "", "Mon, 4 May 2026 08:15:30 -0700", "2026-05-04 15:15:30"},
		{"ANSI C", "", "Mon May 4 08:15:30 UTC 2026", "2026-05-04 08:15:30"},
		{"JavaScript", "", "Mon May 04 2026 08:15:30 GMT+0200 (Central European Summer Time)", "2026-05-04 06:15:30"},
		{"Unix seconds", "", "1777882530", "2026-05-04 08:15:30"},
		{"Unix milliseconds", "", "1777882530500", "2026-05-04 08:15:30.5"},
		{"a label, an ordinal and noon", "", "Posted on May 4th, 2026 at 12 p.m.", "2026-05-04 12:00:00"},
		{"midnight", "", "4-May-26 12:05 AM", "2026-05-04 00:05:00"},
		{"Eastern time in summer", "", "May 4, 2026 8:00 ET", "2026-05-04 12:00:00"},
		{"Eastern time in winter", "", "Jan 4, 2026 8:00 ET", "2026-01-04 13:00:00"},
		{"a shared abbreviation", "", "4 May 2026 8:00 IST", ambiguous},
		{"a shared abbreviation by locale", "en-IN", "4 May 2026 8:00 IST", "2026-05-04 02:30:00"},
		{"German", "", "Montag, 4. Mai 2026 um 8.15 Uhr", "2026-05-04 08:15:00"},
		{"a weekday spelt like a month", "", "mar 5 mayo 2026", "2026-05-05"},
		{"Japanese", "", "2026年5月4日(月) 8時15分", "2026-05-04 08:15:00"},
		{"Thai years", "th-TH", "29/02/2567", "2024-02-29"},
		{"Persian years", "fa-IR", "۱۴۰۵/۰۲/۱۴", unreadable},
		{"day first", "en-GB", "04/05/2026", "2026-05-04"},
		{"month first", "en-US", "04/05/26", "2026-04-05"},
		{"year first", "ja-JP", "26/05/04", "2026-05-04"},
		{"no order", "", "04/05/2026", ambiguous},
		{"a locale that uses both", "en-CA", "04/05/2026", ambiguous},
		{"the numbers tell", "", "05/24/2026", "2026-05-24"},
		{"the language tells", "", "le 04/05/2026 à 8h15", "2026-05-04 08:15:00"},
		{"the locale says otherwise", "en-US", "24/05/2026", unreadable},
		{"no such day", "", "29 Feb 2026", unreadable},
		{"no such time", "", "4 May 2026 25:00", unreadable},
		{"no day", "", "May 2026", unreadable},
		{"a range", "", "4-16 May", unreadable},
		{"a range of times", "", "4 May 2026 10:00-12:00", unreadable},
		{"a rating", "en-US", "4.5", unreadable},
		{"a version", "en-GB", "1.2.3", unreadable},
		{"hours ago", "", "about an hour ago", "2027-03-31 14:00:00"},
		{"a bare duration is past", "", "3d", "2027-03-28 15:00:00"},
		{"the future", "", "dans 2 semaines", "2027-04-14 15:00:00"},
		{"a shorter month", "", "hace un mes", "2027-02-28 15:00:00"},
		{"months, not a Monday in August", "", "2 mon ago", "2027-01-31 15:00:00"},
		{"a named day with a time", "", "gestern um 9:30", "2027-03-30 09:30:00"},
		{"a range of days", "", "3-5 days", unreadable},
	}, func(s string, l *clean.Locale) (string, error) { return stamp(clean.Dates{Locale: l}.Parse(s, now)) })
}

func TestMissingYear(t *testing.T) {
	for _, tc := range []struct{ name, today, text, want string }{
		{"just after New Year", "2027-01-02", "30 Dec", "2026-12-30"},
		{"just before it", "2026-12-30", "2 Jan", "2027-01-02"},
		{"earlier this year", "2026-10-30", "2 Feb", "2026-02-02"},
		{"later this year", "2026-03-30", "2 June", "2026-06-02"},
	} {
		today, _ := time.Parse(time.DateOnly, tc.today)
		if got, err := (clean.Dates{}).Parse(tc.text, today); got.Day != tc.want || got.Relative {
			t.Errorf("%s: got %+v, %v; want %s", tc.name, got, err, tc.want)
		}
	}
}

func TestZoneMovesTheMomentButNotTheDay(t *testing.T) {
	kolkata, err := time.LoadLocation("Asia/Kolkata")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"4 May 2026", "4 May 2026 00:00 IST"} {
		got, err := clean.Dates{Zone: kolkata}.Parse(text, now)
		if got.Format(time.RFC3339) != "2026-05-03T18:30:00Z" || got.Day != "2026-05-04" {
			t.Errorf("%q gave %v on %s, %v", text, got.Time, got.Day, err)
		}
	}
	if got, _ := (clean.Dates{Zone: kolkata}).Parse("today", now.Add(5*time.Hour)); got.Day != "2027-04-01" || !got.Relative {
		t.Errorf("today is %s, relative %v", got.Day, got.Relative)
	}
}

func TestFormat(t *testing.T) {
	for _, tc := range []struct{ format, text, want string }{
		{"%y%m%d", "260504", "2026-05-04"},
		{"%m.%d.%Y %-I:%M %p", "5.4.2026 8:15 PM", "2026-05-04 20:15:00"},
		{"%B %Y", "März 2026", "2026-03-01"},
		{"Stand: %a, %d.%m.", "Stand: Mo, 15.03.", "2027-03-15"},
		{"%FT%T.%f%z", "2026-05-04T08:15:30.5-02:00", "2026-05-04 10:15:30.5"},
		{"%Y年 %j", "2026年 124", "2026-05-04"},
		{"%s", "86400", "1970-01-02"},
		{"%Y %j", "2026 366", unreadable},
		{"%d/%m/%Y", "2026-05-04", unreadable},
		{"%d/%m/%Y", "04/05/2026 late", unreadable},
	} {
		if err := clean.CheckFormat(tc.format); err != nil {
			t.Error(err)
		}
		if got := outcome(stamp(clean.Dates{Format: tc.format}.Parse(tc.text, now))); got != tc.want {
			t.Errorf("%q as %q gave %s, want %s", tc.text, tc.format, got, tc.want)
		}
	}
	for _, format := range []string{"DD.MM.YYYY", "%Y %Q", "%Y %", "%H:%M"} {
		if clean.CheckFormat(format) == nil {
			t.Errorf("format %q was accepted", format)
		}
	}
}

func FuzzDates(f *testing.F) {
	f.Add("Mon, 4 May 2026 08:15:30 -0700", "")
	f.Add("il y a 3 ans à 8h15", "")
	f.Add("20260504T081530Z", "")
	f.Add("4.5.26 +01", "%d.%m.%y %z")
	f.Fuzz(func(t *testing.T, s, format string) {
		got, err := clean.Dates{Format: format}.Parse(s, now)
		if err != nil {
			return
		}
		again, err := clean.Dates{}.Parse(got.Format(time.RFC3339Nano), now)
		if err == nil && !again.Equal(got.Time) {
			t.Errorf("%q gave %v, which reads back as %v", s, got.Time, again.Time)
		}
	})
}
