package gate

import (
	"slices"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A tally counts one kind's pages and rows over a run.
type tally struct {
	Read     int           `json:"read"`
	Empty    int           `json:"empty"` // read, and empty as may_be_empty allows
	Failed   int           `json:"failed"`
	Rows     int           `json:"rows"`
	Rejected int           `json:"rejected"`
	Columns  []columnTally `json:"-"` // saved by name, with each column's version
}

type columnTally struct {
	Rows    int `json:"rows"` // fewer than the kind's, if the rule was edited midway
	Found   int `json:"found"`
	Invalid int `json:"invalid"`
}

func (c columnTally) share() float64 { return float64(c.Found) / float64(max(c.Rows, 1)) }

func (t *tally) add(table *extract.Table, p *Page) {
	if p.Outcome != Read {
		t.Failed++
		return
	}
	t.Read++
	if table.MayBeEmpty && isEmptyPage(p) {
		t.Empty++
	}
	for i := range p.Found.Rows {
		t.Rows++
		if p.rejected(i) {
			t.Rejected++
		}
		values := p.Found.Rows[i].Values
		for j := range values {
			column := &t.Columns[j]
			column.Rows++
			switch values[j].State {
			case extract.Found:
				column.Found++
			case extract.Invalid:
				column.Invalid++
			}
		}
	}
}

// isEmptyPage reports whether a page has no rows and no links.
func isEmptyPage(p *Page) bool {
	if len(p.Found.Rows) > 0 {
		return false
	}
	return !slices.ContainsFunc(p.Found.Links, func(links []string) bool { return len(links) > 0 })
}

// A Point is the coverage of a stretch of rows.
type Point struct {
	From  int       `json:"from"` // the number of rows before it
	Rows  int       `json:"rows"`
	At    time.Time `json:"at"`    // when its first row was fetched
	Found []int     `json:"found"` // for each field, the rows that have it
}

const (
	maxPoints = 64
	firstStep = 10
)

// A series is a run's coverage in at most maxPoints stretches, which double
// in length as the run grows.
type series struct {
	Step   int     `json:"step"`
	Points []Point `json:"points"`
}

func (s *series) add(row *extract.Row, at time.Time) {
	s.Step = max(s.Step, firstStep)
	if len(s.Points) == maxPoints && s.Points[maxPoints-1].Rows >= s.Step {
		s.halve()
	}
	if n := len(s.Points); n == 0 || s.Points[n-1].Rows >= s.Step {
		s.Points = append(s.Points, Point{From: s.rows(), At: at, Found: make([]int, len(row.Values))})
	}
	last := &s.Points[len(s.Points)-1]
	last.Rows++
	for i := range row.Values {
		if row.Values[i].State == extract.Found {
			last.Found[i]++
		}
	}
}

func (s *series) rows() int {
	if len(s.Points) == 0 {
		return 0
	}
	last := s.Points[len(s.Points)-1]
	return last.From + last.Rows
}

func (s *series) halve() {
	for i := range maxPoints / 2 {
		merged, next := s.Points[2*i], s.Points[2*i+1]
		merged.Rows += next.Rows
		for j, found := range next.Found {
			merged.Found[j] += found
		}
		s.Points[i] = merged
	}
	s.Points = s.Points[:maxPoints/2]
	s.Step *= 2
}
