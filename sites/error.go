package sites

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/sites/internal/strict"
)

// A Problem is one mistake in a site, with its likely fix. If the site was
// built in code, it has no position and its message starts with the path.
type Problem = strict.Problem

// An Error lists every mistake in a site, in the order of its files.
type Error struct {
	Problems []Problem
}

// mostShown keeps the message short when a file is no site file at all.
const mostShown = 100

func (e *Error) Error() string {
	var lines []string
	for _, p := range e.Problems[:min(len(e.Problems), mostShown)] {
		lines = append(lines, p.String())
	}
	if more := len(e.Problems) - mostShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// newError returns nil if there are no problems.
func newError(problems []Problem) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return &Error{slices.Compact(problems)}
}

func problemAt(at Position, format string, args ...any) Problem {
	return Problem{Position: at, Message: fmt.Sprintf(format, args...)}
}

// locate gives problems their positions, and leaves out those that only echo
// a value that could not be decoded.
func (s *Site) locate(found extract.Problems) []Problem {
	var problems []Problem
	for _, p := range found {
		switch {
		case p.Path == nil:
			problems = append(problems, Problem{Message: p.Message})
		case s.places == nil:
			problems = append(problems, Problem{Message: extract.Problems{p}.Error()})
		case !s.places.Echoes(p.Path):
			place, _ := s.places.Find(p.Path)
			problems = append(problems, Problem{Position: place.Position, Message: p.Message})
		}
	}
	return problems
}
