package gate

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// shorten cuts text to at most limit bytes and an ellipsis. The result shares
// no memory with a long text.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// quote makes scraped text safe and short enough for a terminal.
func quote(text string) string { return strconv.Quote(shorten(text, 80)) }

// count gives "1 row" and "2 rows".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func containsAny(text string, parts []string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// printable keeps scraped markup from driving a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return utf8.RuneError
	}, shorten(text, 200))
}

func clock(at time.Time) string { return at.UTC().Format("15:04:05 UTC") }
