package learn

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract"
)

// run gives each page's rows, with one value for each candidate.
func (s *search) run(candidates []*Candidate, pages []*Page) [][]extract.Row {
	fields := make([]extract.Field, len(candidates))
	for i, c := range candidates {
		fields[i] = s.Field
		fields[i].Source, fields[i].Or = c.Source, c.Or
	}
	return s.learner.rows(pages, s.Each, fields)
}

// Values gives a page's rows under some fields, whatever their names.
func (l Learner) Values(p *Page, each *extract.Source, fields []extract.Field) []extract.Row {
	return l.rows([]*Page{p}, each, fields)[0]
}

// rows runs the extractor on each page. A field that does not compile finds nothing.
func (l Learner) rows(pages []*Page, each *extract.Source, fields []extract.Field) [][]extract.Row {
	rows := make([][]extract.Row, len(pages))
	if len(fields) == 0 {
		return rows
	}
	kind := extract.Kind{Name: probeKind, Each: each, Fields: slices.Clone(fields)}
	for i := range fields {
		kind.Fields[i].Name = "f" + strconv.Itoa(i)
	}
	rules := l.compile(kind, func(name string) {
		if i, err := strconv.Atoi(strings.TrimPrefix(name, "f")); err == nil {
			kind.Fields[i] = extract.Field{Name: name, Source: nothing}
		}
	})
	for i, p := range pages {
		if rules != nil {
			found, _ := rules.Extract(probeKind, p.Document) // a page that cannot be read gives no rows
			rows[i] = found.Rows
		}
	}
	return rows
}

// links gives, for each page, the links of each rule. A rule that does not compile finds none.
func (l Learner) links(pages []*Page, follow []extract.Link) [][][]string {
	for i := range follow {
		follow[i].To = probeKind
	}
	rules := l.compile(extract.Kind{Name: probeKind, Follow: follow}, func(index string) {
		if i, err := strconv.Atoi(index); err == nil {
			follow[i].Source = nothing
		}
	})
	links := make([][][]string, len(pages))
	for i, p := range pages {
		links[i] = make([][]string, len(follow))
		if rules != nil {
			found, _ := rules.Extract(probeKind, p.Document) // a page that cannot be read gives no links
			copy(links[i], found.Links)
		}
	}
	return links
}

// nothing is a source that matches nothing.
var nothing = extract.Source{CSS: "no-such-element"}

// compile compiles a kind of candidates, calling disable with the name or index of each that is refused.
func (l Learner) compile(kind extract.Kind, disable func(string)) *extract.Rules {
	rules, problems := extract.Compile([]extract.Kind{kind}, l.Options)
	if len(problems) == 0 {
		return rules
	}
	for _, problem := range problems {
		if len(problem.Path) > 3 {
			disable(problem.Path[3])
		}
	}
	if rules, problems = extract.Compile([]extract.Kind{kind}, l.Options); len(problems) > 0 {
		return nil
	}
	return rules
}
