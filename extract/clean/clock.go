package clean

import (
	"fmt"
	"strings"
	"time"
)

// A clock is a time of day as written, with its zone.
type clock struct {
	hour, minute, second, nano int
	hasTime                    bool
	exact                      bool // it has seconds, so what follows a dash is an offset, not the end of a range
	half                       int  // 1 for am, 2 for pm

	offset    int // seconds east of UTC
	hasOffset bool
	zone      string // an abbreviation, in lower case
}

// read takes a time, or a part of its zone, from the tokens. It returns how many it took.
func (c *clock) read(tokens cursor) int {
	t := tokens[0]
	switch {
	case t.number && !c.hasTime:
		return c.readTime(tokens)
	case t.number:
		return c.readOffset(tokens)
	case !c.hasTime && (t.text == "noon" || t.text == "midnight"):
		c.hasTime = true
		if t.text == "noon" {
			c.hour = 12
		}
		return 1
	case !c.hasTime && c.half == 0 && leadingHalves[t.text] != 0 && len(tokens) > 1:
		used := c.readTime(tokens[1:])
		if used == 0 {
			return 0
		}
		c.half = leadingHalves[t.text]
		return used + 1
	case c.hasTime && c.half == 0 && halves[t.text] != 0:
		c.half = halves[t.text]
		return 1
	case c.hasTime && (t.text == "uhr" || t.text == "uur" || t.text == "h" || t.text == "hs" || t.text == "hrs"):
		return 1
	}
	if _, known := zoneOffsets[t.text]; known && c.zone == "" && (c.hasTime || t.text == "utc" || t.text == "gmt") {
		c.zone = t.text
		return 1
	}
	return 0
}

var (
	halves        = wordTable(map[int]string{1: "am a.m a._m", 2: "pm p.m p._m"})
	leadingHalves = wordTable(map[int]string{1: "오전 午前", 2: "오후 午後"}) // before the time
)

func (c *clock) readTime(tokens cursor) (used int) {
	hour, next := tokens[0], tokens.peek(1)
	if len(hour.text) > 2 {
		return 0
	}
	closes := func(i int) bool {
		word := tokens.peek(i).text
		return halves[word] != 0 || word == "uhr" || word == "uur"
	}
	switch {
	case next.joined(':') && len(next.text) <= 2, next.joined('.') && len(next.text) == 2 && hour.mark != '.' && closes(2):
		c.minute, used = next.value, 2
	case next.text == "h" && len(tokens.peek(2).text) == 2 && tokens.peek(2).joined(0):
		c.minute, used = tokens[2].value, 3
	case (next.text == "時" || next.text == "时") && tokens.peek(2).number && tokens.peek(3).text == "分",
		next.text == "시" && tokens.peek(2).number && tokens.peek(3).text == "분":
		c.minute, used = tokens[2].value, 4
	case closes(1) && hour.mark != '.' && hour.mark != '/':
		used = 1
	default:
		return 0
	}
	c.hour, c.hasTime = hour.value, true
	if second := tokens.peek(used); used == 2 && second.joined(':') && len(second.text) <= 2 {
		c.second, c.exact, used = second.value, true, 3
		if fraction := tokens.peek(used); fraction.joined('.') || fraction.joined(',') && len(fraction.text) == 3 {
			c.nano, used = nanoseconds(fraction.text), 4
		}
	}
	return used
}

func nanoseconds(fraction string) (nano int) {
	for i := range 9 {
		nano *= 10
		if i < len(fraction) {
			nano += int(fraction[i] - '0')
		}
	}
	return nano
}

// readOffset reads +02:00, -0500 and the +2 of GMT+2.
func (c *clock) readOffset(tokens cursor) (used int) {
	t, next := tokens[0], tokens.peek(1)
	afterUTC := c.zone == "utc" || c.zone == "gmt"
	if c.hasOffset || !t.joined('+') && (!t.joined('-') || !c.exact && !afterUTC && len(t.text) != 4) {
		return 0
	}
	hours, minutes, used := t.value, 0, 1
	switch {
	case len(t.text) == 4:
		hours, minutes = t.value/100, t.value%100
	case next.joined(':'):
		minutes, used = next.value, 2
	}
	if hours > 14 || minutes%15 != 0 || minutes > 45 {
		return 0
	}
	c.offset, c.hasOffset = hours*3600+minutes*60, true
	if t.mark == '-' {
		c.offset = -c.offset
	}
	return used
}

// on returns the clock's time on a day. home is the zone for a clock that names none.
func (c *clock) on(year int, month time.Month, day int, l *Locale, home *time.Location) (time.Time, error) {
	hour := c.hour
	if c.half != 0 && hour <= 12 {
		hour = hour%12 + 12*(c.half-1)
	}
	endOfDay := hour == 24 && c.minute == 0 && c.second == 0
	if hour > 23 && !endOfDay || c.minute > 59 || c.second > 59 || c.half == 1 && c.hour > 12 {
		return time.Time{}, unreadable(fmt.Sprintf("%d:%02d:%02d is not a time of day", c.hour, c.minute, c.second))
	}
	in := func(zone *time.Location) time.Time {
		return time.Date(year, month, day, hour, c.minute, c.second, c.nano, zone)
	}
	if c.hasOffset {
		return in(time.FixedZone("", c.offset)), nil
	}
	t := in(home)
	if name, _ := t.Zone(); c.zone == "" || strings.EqualFold(name, c.zone) {
		return t, nil
	}
	minutes, err := zoneOffset(c.zone, in(time.UTC), l)
	return in(time.FixedZone("", minutes*60)), err
}

// zoneOffset returns the minutes east of UTC that an abbreviation means at a wall time.
func zoneOffset(name string, wall time.Time, l *Locale) (int, error) {
	if minutes, ok := localZoneOffsets[name+" "+l.region]; ok {
		return minutes, nil
	}
	switch name {
	case "ist", "ast":
		return 0, ambiguous(fmt.Sprintf("several zones are called %s; set `timezone:`", strings.ToUpper(name)))
	case "et", "ct", "mt", "pt":
		if americanSummer(wall) {
			return zoneOffsets[name] + 60, nil
		}
	}
	return zoneOffsets[name], nil
}

// americanSummer follows the rule in force since 2007.
func americanSummer(wall time.Time) bool {
	sundayFrom := func(month time.Month, day int) time.Time {
		t := time.Date(wall.Year(), month, day, 2, 0, 0, 0, time.UTC)
		return t.AddDate(0, 0, (7-int(t.Weekday()))%7)
	}
	return !wall.Before(sundayFrom(time.March, 8)) && wall.Before(sundayFrom(time.November, 1))
}

var zoneOffsets = wordTable(map[int]string{
	0: "z utc ut gmt wet ist ast", 60: "cet mez bst west wat", 120: "cest mesz eet sast cat", 180: "eest msk eat trt",
	300: "pkt", 420: "ict wib", 480: "hkt sgt awst pht", 540: "jst kst", 570: "acst", 600: "aest", 630: "acdt", 660: "aedt",
	720: "nzst", 780: "nzdt", -150: "ndt", -180: "adt brt art", -210: "nst", -240: "edt", -300: "est et cdt",
	-360: "cst ct mdt", -420: "mst mt pdt", -480: "pst pt akdt", -540: "akst", -600: "hst",
})

// localZoneOffsets are what an abbreviation means in one region.
var localZoneOffsets = map[string]int{
	"ist IN": 330, "ist IE": 60, "ist IL": 120, "cst CN": 480, "cst TW": 480, "bst BD": 360, "pst PH": 480, "pst PK": 300,
	"ast CA": -240, "ast US": -240, "ast PR": -240, "ast SA": 180, "est AU": 600,
}
