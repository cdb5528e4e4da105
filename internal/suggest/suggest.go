// Package suggest finds the word that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"strings"
)

// Hint returns `; did you mean "x"?` to end a message with, or "" if no choice
// is close to word.
func Hint(word string, choices []string) string {
	if choice := Closest(word, choices); choice != "" {
		return fmt.Sprintf("; did you mean %q?", choice)
	}
	return ""
}

// Closest returns the choice that is the fewest slips away from word, or "" if
// each is more than one slip in three letters away. Letter case is ignored.
func Closest(word string, choices []string) string {
	typed := []rune(strings.ToLower(word))
	best, fewest := "", max(1, len(typed)/3)+1
	for _, choice := range choices {
		meant := []rune(strings.ToLower(choice))
		if len(typed)-len(meant) >= fewest || len(meant)-len(typed) >= fewest {
			continue
		}
		if n := slips(typed, meant); n < fewest {
			best, fewest = choice, n
		}
	}
	return best
}

// slips counts the letters added, dropped, changed or swapped between a and b.
func slips(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
