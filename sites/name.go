package sites

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

const maxNameLength = 100

var (
	safeName   = regexp.MustCompile(`^[\pL\pN]([\pL\pN\pM._-]*[\pL\pN\pM_-])?$`)
	unsafeRun  = regexp.MustCompile(`[^\pL\pN\pM._-]+`)
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`) // no folder on Windows
)

// defaultName is the name of a site whose file gives none.
func defaultName(file string) string {
	base := filepath.Base(file)
	return tidyName(strings.TrimSuffix(base, filepath.Ext(base)))
}

func tidyName(name string) string {
	return strings.Trim(unsafeRun.ReplaceAllString(name, "-"), "._-")
}

// nameProblem says why a name cannot be a folder's on every system, or "".
func nameProblem(name string) string {
	switch {
	case name == "":
		return "the site needs a name, for its output folder"
	case len(name) > maxNameLength:
		return fmt.Sprintf("the name is over %d bytes; shorten it", maxNameLength)
	case deviceName.MatchString(name):
		return fmt.Sprintf("name %q cannot be a folder on Windows; choose another", name)
	case !safeName.MatchString(name):
		problem := fmt.Sprintf("name %q cannot name the output folder; use letters and digits, with . _ or - between them", name)
		if tidy := tidyName(name); tidy != "" {
			problem += fmt.Sprintf(", as in %q", tidy)
		}
		return problem
	}
	return ""
}

// Distinct refuses plans that would share an output folder. Letter case does
// not tell names apart, as on many disks it does not.
func Distinct(plans []*Plan) error {
	var problems []Problem
	first := map[string]*Site{}
	for _, plan := range plans {
		site, folded := plan.Site, clean.Fold(plan.Site.Name)
		other, taken := first[folded]
		if !taken {
			first[folded] = site
			continue
		}
		at, _ := site.Position("name")
		owner := "another site"
		if otherAt, _ := other.Position("name"); otherAt.File != "" {
			owner = otherAt.File
		}
		problems = append(problems, problemAt(at, "name %q is also the name of %s, so they would share an output folder; give each its own name", site.Name, owner))
	}
	return newError(problems)
}
