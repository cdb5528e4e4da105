package crawler

import "strings"

const (
	// Real sites are not this many levels deep, each URL longer than the last.
	maxGrowth = 24

	// A trap that branches would fill the frontier long before maxGrowth, but
	// gives itself away sooner: a relative link repeats a part of its URL.
	maxRepeats = 3
)

// endless reports whether a task is a link in a chain of URLs that grow for ever.
func endless(t *Task) bool {
	if t.Growth < maxRepeats {
		return false
	}
	if t.Growth > maxGrowth {
		return true
	}
	seen := map[string]int{}
	for part := range strings.FieldsFuncSeq(t.Request.URL, func(r rune) bool { return strings.ContainsRune("/?&;", r) }) {
		if seen[part]++; seen[part] > maxRepeats {
			return true
		}
	}
	return false
}
