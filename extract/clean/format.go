package clean

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const directives = "YymdejbBhaAHIMSfpzZsFT%"

// CheckFormat reports what is wrong with a [Dates] Format.
func CheckFormat(format string) error {
	namesDate := false
	for rest := format; rest != ""; {
		directive, size := nextDirective(rest)
		if rest[0] == '%' && strings.IndexByte(directives, directive) < 0 {
			return fmt.Errorf("format %q has the unknown directive %q; use %%Y %%y %%m %%b %%B %%d %%j %%a %%A %%H %%I %%M %%S %%f %%p %%z %%Z %%s %%F or %%T",
				format, rest[:size])
		}
		namesDate = namesDate || strings.IndexByte("YymjbBhsF", directive) >= 0
		rest = rest[size:]
	}
	if !namesDate {
		return fmt.Errorf("format %q names no year or month; write it like %%d.%%m.%%Y", format)
	}
	return nil
}

// nextDirective returns the letter of the directive that format starts with, or 0, and its length.
func nextDirective(format string) (directive byte, size int) {
	switch {
	case format[0] != '%' || len(format) == 1:
		return 0, 1
	case format[1] == '-' && len(format) > 2:
		return format[2], 3
	}
	return format[1], 2
}

// A formatted reads a text by a format. Parts that the format leaves out are the first of their kind.
type formatted struct {
	civil
	rest    string
	yearDay int
	unix    *time.Time
}

func readFormatted(s, format string, l *Locale, now time.Time) (Time, error) {
	f := formatted{rest: strings.ToLower(strings.TrimSpace(s)), civil: civil{month: 1, day: 1}}
	if !f.match(plain(strings.TrimSpace(format))) || f.rest != "" {
		return Time{}, unreadable(fmt.Sprintf("the date does not fit the format %q", format))
	}
	if f.unix != nil {
		return Time{Time: f.unix.In(now.Location())}, nil
	}
	if f.yearDay != 0 {
		if !f.hasYear {
			f.year, f.hasYear = now.Year(), true
		}
		t := time.Date(f.year, 1, f.yearDay, 0, 0, 0, 0, time.UTC)
		if t.Year() != f.year {
			return Time{}, unreadable(fmt.Sprintf("%d has no day %d", f.year, f.yearDay))
		}
		f.month, f.day = int(t.Month()), t.Day()
	}
	return f.moment(l, now)
}

func (f *formatted) match(format string) bool {
	for format != "" {
		directive, size := nextDirective(format)
		ok := true
		switch {
		case directive != 0:
			ok = f.matchDirective(directive)
		case format[0] == ' ':
			f.rest = strings.TrimLeft(f.rest, " ")
		default:
			size = 1 + strings.IndexAny(format[1:]+" ", "% ")
			f.rest, ok = strings.CutPrefix(f.rest, strings.ToLower(format[:size]))
		}
		if !ok {
			return false
		}
		format = format[size:]
	}
	return true
}

func (f *formatted) matchDirective(directive byte) (ok bool) {
	switch directive {
	case 'Y':
		f.hasYear = true
		return f.number(&f.year, 4, 4)
	case 'y':
		ok = f.number(&f.year, 2, 2)
		f.year, f.hasYear = fullYear(f.year), true
	case 'm':
		return f.number(&f.month, 1, 2)
	case 'd', 'e':
		return f.number(&f.day, 1, 2)
	case 'j':
		return f.number(&f.yearDay, 1, 3) && f.yearDay > 0
	case 'H', 'I':
		return f.number(&f.hour, 1, 2)
	case 'M':
		return f.number(&f.minute, 1, 2)
	case 'S':
		return f.number(&f.second, 1, 2)
	case 'f':
		size := skipDigits(f.rest, 0)
		f.nano, f.rest, ok = nanoseconds(f.rest[:size]), f.rest[size:], size > 0
	case 's':
		var seconds int
		ok = f.number(&seconds, 1, 11)
		f.unix = new(time.Unix(int64(seconds), 0))
	case 'b', 'B', 'h':
		f.month, ok = monthNames[f.word()]
	case 'a', 'A':
		return f.word() != ""
	case 'p':
		f.half, ok = halves[f.word()]
	case 'z', 'Z':
		return f.matchZone()
	case 'F':
		return f.match("%Y-%m-%d")
	case 'T':
		return f.match("%H:%M:%S")
	case '%':
		f.rest, ok = strings.CutPrefix(f.rest, "%")
	}
	return ok
}

func (f *formatted) number(into *int, least, most int) bool {
	size := min(skipDigits(f.rest, 0), most)
	*into, _ = strconv.Atoi(f.rest[:size]) // 0 for no digits
	f.rest = f.rest[size:]
	return size >= least
}

func (f *formatted) word() string {
	word, size := dateWord(f.rest)
	f.rest = f.rest[size:]
	return word
}

func (f *formatted) matchZone() bool {
	if f.zone = f.word(); f.zone != "" {
		_, known := zoneOffsets[f.zone]
		return known
	}
	size := len(f.rest) - len(strings.TrimLeft(f.rest, "+-:0123456789"))
	tokens, ok := tokenize(nil, f.rest[:size])
	f.rest, f.exact = f.rest[size:], true
	return ok && len(tokens) > 0 && f.readOffset(tokens) == len(tokens)
}
