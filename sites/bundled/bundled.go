// Package bundled holds the site files that are built into the command and run
// by name. Each has test cases beside it, on pages written for the purpose.
package bundled

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.yaml *.cases
var files embed.FS

// Files holds each site as NAME.yaml, and its test cases in NAME.cases.
func Files() fs.FS { return files }

// Names lists the bundled sites.
func Names() []string {
	names, _ := fs.Glob(files, "*.yaml") // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}
