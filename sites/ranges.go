package sites

import (
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
)

// maxRequests bounds what the ranges of one start may stand for.
const maxRequests = 10_000_000

var (
	rangeSyntax = regexp.MustCompile(`\{(\d+)\.\.(\d+)(?:\.\.(\d+))?\}`)
	nearlyRange = regexp.MustCompile(`\{\s*(\d+)\s*(?:[-–:…]|\.{2,}|to)\s*(\d+)\s*\}|\[(\d+)(?:-|\.\.)(\d+)\]|\{\d+\.\.\}`)
)

// A numberRange is one {first..last..step}. Its step is negative if it counts down.
type numberRange struct {
	first, step, count int64
	width              int // for zero padding
}

// A template is a text with ranges in it, between its pieces.
type template struct {
	pieces []string
	ranges []numberRange
}

func parseTemplate(text string) (template, error) {
	var t template
	if !strings.Contains(text, "..") {
		return template{pieces: []string{text}}, nil
	}
	t.pieces = rangeSyntax.Split(text, -1)
	for _, match := range rangeSyntax.FindAllStringSubmatch(text, -1) {
		r, err := parseRange(match[1], match[2], match[3])
		if err != nil {
			return template{}, fmt.Errorf("range %s %w", match[0], err)
		}
		t.ranges = append(t.ranges, r)
	}
	return t, nil
}

func parseRange(from, to, by string) (numberRange, error) {
	if by == "" {
		by = "1"
	}
	var numbers [3]int64
	for i, digits := range []string{from, to, by} {
		n, err := strconv.ParseInt(digits, 10, 62)
		if err != nil {
			return numberRange{}, fmt.Errorf("has a number that is too large: %s", digits)
		}
		numbers[i] = n
	}
	first, last, step := numbers[0], numbers[1], numbers[2]
	if step == 0 {
		return numberRange{}, fmt.Errorf("has a step of 0; write {%s..%s}", from, to)
	}
	if last < first {
		step = -step
	}
	r := numberRange{first: first, step: step, count: (last-first)/step + 1}
	for _, digits := range []string{from, to} {
		if len(digits) > 1 && digits[0] == '0' {
			r.width = max(len(from), len(to))
		}
	}
	return r, nil
}

// count is how many texts the template stands for, or maxRequests+1 if more.
func (t template) count() int64 {
	n := int64(1)
	for _, r := range t.ranges {
		n = min(n*min(r.count, maxRequests+1), maxRequests+1)
	}
	return n
}

// all yields every combination, with the last range changing fastest.
func (t template) all() iter.Seq[string] {
	return func(yield func(string) bool) {
		total := t.count()
		for n := range total {
			text, period := []byte(t.pieces[0]), total
			for i, r := range t.ranges {
				period /= r.count
				text = fmt.Appendf(text, "%0*d%s", r.width, r.first+n/period%r.count*r.step, t.pieces[i+1])
			}
			if !yield(string(text)) {
				return
			}
		}
	}
}

// misspeltRange returns the first thing in a URL that looks like a range but
// is none, or "". It would be requested as it stands, and all but one page lost.
func (t template) misspeltRange() string {
	return nearlyRange.FindString(strings.Join(t.pieces, "0"))
}
