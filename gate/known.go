package gate

import "strings"

// A Witness is a page whose right values the gate knows.
type Witness struct {
	Kind, URL string
	Task      []byte // repeats the request

	// Rows are a few of its rows, and Links a few of each follow rule's links,
	// by the names that Halt.Fields uses. A rule edited since is left out.
	Rows  []map[string]Known
	Links map[string][]string
}

// A Known is a value that a rule found when it worked.
type Known struct {
	Text  string   // as written to the dataset
	Items []string // of a list
	Cut   bool     // only the start of the text, or the first items, were kept
}

// Witnesses returns the pages that the gate would use as controls. Those that
// showed the change behind the last halt are among them.
func (g *Gate) Witnesses() []Witness {
	var all []Witness
	for _, k := range g.kinds {
		for _, w := range k.witnesses() {
			all = append(all, k.export(w))
		}
	}
	return all
}

func (k *kind) export(w *witness) Witness {
	out := Witness{Kind: k.table.Kind, URL: w.url, Task: w.task, Links: map[string][]string{}}
	for _, r := range k.rules {
		for row, s := range w.readings[r.slot].Sights {
			switch {
			case !s.Found:
			case r.sort == followRule:
				out.Links[r.name] = s.Items
			case r.perRow():
				for len(out.Rows) <= row {
					out.Rows = append(out.Rows, map[string]Known{})
				}
				known := Known{Text: s.Text, Items: s.Items, Cut: s.Cut}
				if s.Cut {
					known.Text = strings.TrimSuffix(s.Text, "…")
				}
				out.Rows[row][r.name] = known
			}
		}
	}
	return out
}
