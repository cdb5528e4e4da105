package extract

import "strings"

// A Problem is a mistake in the rules.
type Problem struct {
	// Path leads to the mistake by site-file keys and list indexes, as in
	// pages, product, fields, price, css.
	Path    []string
	Message string // what is wrong, and the likely fix
}

// Problems is every mistake found, so that all can be fixed in one go.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = strings.Join(p.Path, ".") + ": " + p.Message
	}
	return strings.Join(lines, "\n")
}
