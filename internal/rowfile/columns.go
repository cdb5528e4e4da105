package rowfile

import (
	"strings"
	"unicode"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// A JSON file can have new keys without end, so what is kept of them is bounded.
const (
	maxRemembered = 1000
	maxOthers     = 20
)

// columns matches a file's names to the ones asked for.
type columns struct {
	names      []string
	remembered map[string]match
	seen       []bool
	others     []string
}

// A match says which column a name means. An exact one wins over one that differs in spelling.
type match struct {
	column int // -1 for none
	exact  bool
}

func newColumns(names []string) *columns {
	return &columns{names: names, remembered: map[string]match{}, seen: make([]bool, len(names))}
}

// find looks a name up.
func (c *columns) find(name string) match {
	found, loose := match{column: -1}, loosely(name)
	for i, wanted := range c.names {
		if wanted == strings.TrimSpace(name) {
			return match{i, true}
		}
		if found.column < 0 && loose != "" && loosely(wanted) == loose {
			found.column = i
		}
	}
	return found
}

// note is find for a name that the file has as a column.
func (c *columns) note(name string) match {
	found, known := c.remembered[name]
	if known {
		return found
	}
	found, name = c.find(name), strings.Clone(name)
	if len(c.remembered) < maxRemembered {
		c.remembered[name] = found
	}
	if found.column >= 0 {
		c.seen[found.column] = true
	} else if len(c.others) < maxOthers && strings.TrimSpace(name) != "" {
		c.others = append(c.others, name)
	}
	return found
}

// count returns how many different columns the names mean.
func (c *columns) count(names []string) int {
	found := map[int]bool{}
	for _, name := range names {
		if m := c.find(name); m.column >= 0 {
			found[m.column] = true
		}
	}
	return len(found)
}

// loosely makes "In Stock", "inStock" and "in_stock" one name. "_url" is not
// "url", nor "price %" "price".
func loosely(name string) string {
	name = strings.TrimSpace(clean.Fold(name))
	rest := strings.TrimLeft(name, "_")
	return name[:len(name)-len(rest)] + strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("_-.:*#", r) {
			return -1
		}
		return r
	}, rest)
}
