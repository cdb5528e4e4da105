package sites

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/suggest"
	"github.com/gatecrawl/gatecrawl/store"
)

// Options is what a program adds to a site. The zero value prepares a crawl.
type Options struct {
	Dates  clean.DateReader                  // reads the dates that the built-in forms do not; may be nil
	Types  map[extract.Type]extract.TypeFunc // the program's own field types
	Checks []gate.RowCheck                   // the program's own row checks

	// Start replaces the site's start and sitemaps, and adds to its scope.
	// StartKind is the kind of these pages; "" means that of a start URL without to.
	Start     []string
	StartKind string

	StartOptional bool // accept a site with nowhere to begin
	NoEnv         bool // accept a ${NAME} that is not set, since nothing will be sent
	Offline       bool // both, and accept fields without a source, since nothing will be crawled

	// NoSecrets is for a process that plans requests and sends none, as a
	// coordinator and a replay do. Only a ${NAME} in a host must then be set.
	NoSecrets bool

	Env      fetch.Env                         // nil means os.LookupEnv
	ReadFile func(name string) ([]byte, error) // for Open; nil reads the disk
}

// A Plan is a checked site, ready to run. It is safe for concurrent use.
type Plan struct {
	Site      *Site
	Rules     *extract.Rules
	Validator *gate.Validator
	Fetch     fetch.Options // with its defaults filled in
	Sitemaps  []PlannedSitemap

	// StartKind is the kind of a start URL without to, or "" if that cannot be told.
	StartKind string

	// GivenStarts says that Options.Start replaced the site's own, so that a
	// run covers only part of the site.
	GivenStarts bool

	starts  []plannedStart
	given   []string // with GivenStarts: the URLs, each requested as the one of starts is
	scope   scope
	own     ownership
	options Options
}

// Datasets lists the tables that are written, as the store takes them.
func (p *Plan) Datasets() []store.Dataset {
	var datasets []store.Dataset
	for _, page := range p.Site.Pages {
		if table := p.Rules.Table(page.Name); table.Written() {
			datasets = append(datasets, store.Dataset{Table: table, NearDuplicates: page.NearDuplicates})
		}
	}
	return datasets
}

// Render says how a kind's pages are rendered, or is nil if they are not.
func (p *Plan) Render(kind string) *fetch.Render {
	render := p.Fetch.Render
	for _, page := range p.Site.Pages {
		if page.Name == kind && page.Render != nil {
			render = page.Render
		}
	}
	if !render.On() {
		return nil
	}
	return render
}

// Compile checks a site and prepares it to run. An error is an *Error.
func (s *Site) Compile(o Options) (*Plan, error) {
	plan, found := s.compile(o)
	if err := newError(s.locate(found)); err != nil {
		return nil, err
	}
	return plan, nil
}

// A compiler builds a plan, and goes on past each mistake.
type compiler struct {
	site     *Site
	options  Options
	env      fetch.Env // nil when offline
	secrets  fetch.Env // env, or nil when secrets need not be set
	plan     *Plan
	problems extract.Problems

	brokenRules bool // so a link may be misspelt, and the start kind unknown only for that
}

func (c *compiler) fail(path []string, format string, args ...any) {
	c.problems = append(c.problems, extract.Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

// include takes fetch's problems, whose messages leave the key unsaid.
func (c *compiler) include(problems []fetch.Problem, under ...string) {
	for _, p := range problems {
		path := slices.Concat(under, p.Path)
		if c.site.places != nil {
			p.Message = strings.Join(path, ".") + ": " + p.Message
		}
		c.fail(path, "%s", p.Message)
	}
}

func at(path ...string) []string { return path }

func (s *Site) compile(o Options) (*Plan, extract.Problems) {
	c := &compiler{site: s, options: o, plan: &Plan{Site: s, Fetch: s.Fetch.WithDefaults(), scope: newScope(), options: o}}
	if !o.Offline && !o.NoEnv {
		if c.env = o.Env; c.env == nil {
			c.env = os.LookupEnv
		}
		if !o.NoSecrets {
			c.secrets = c.env
		}
	}
	if problem := nameProblem(s.Name); problem != "" {
		c.fail(at("name"), "%s", problem)
	}
	if s.Extends != "" {
		c.fail(at("extends"), "only a site file can extend another; in code, Load the shared file and change what it returns")
	}
	c.rules()
	c.starts()
	c.include(s.Fetch.Check(c.secrets), "fetch")
	c.problems = append(c.problems, s.Gate.Check()...)
	c.webhook()
	return c.plan, c.problems
}

func (c *compiler) rules() {
	s, o := c.site, c.options
	kinds := make([]extract.Kind, len(s.Pages))
	for i, page := range s.Pages {
		kinds[i] = page.Kind
		c.include(page.Render.Check(), "pages", page.Name, "render")
	}
	rules, problems := extract.Compile(kinds, extract.Options{Locale: s.Locale, Zone: c.zone(), Encoding: s.Encoding, Dates: o.Dates, Types: o.Types})
	c.problems, c.brokenRules = append(c.problems, problems...), len(problems) > 0
	if !slices.ContainsFunc(kinds, func(k extract.Kind) bool { return len(k.Fields) > 0 }) {
		c.fail(at("pages"), "the site would write nothing; under pages, name a kind of page and give it fields, as in product: {fields: {title: h1}}")
	}
	c.plan.Rules = rules
	c.plan.Validator, problems = gate.NewValidator(rules.Tables(), o.Checks...)
	c.problems = append(c.problems, problems...)
	if !o.Offline && len(s.Start)+len(s.Sitemaps)+len(o.Start) > 0 {
		c.problems = append(c.problems, rules.Sourceless()...)
	}
	for _, page := range s.Pages {
		if table := rules.Table(page.Name); table != nil && page.NearDuplicates != nil {
			c.nearDuplicates(page.NearDuplicates, table)
		}
	}
}

func (c *compiler) nearDuplicates(near *store.NearDuplicates, table *extract.Table) {
	under := func(key string) []string { return at("pages", table.Kind, "near_duplicates", key) }
	var names []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	switch {
	case !table.Written():
		c.fail(under("field"), "kind %q writes no rows; move near_duplicates to the kind that does", table.Kind)
	case !slices.Contains(names, near.Field):
		c.fail(under("field"), "near_duplicates needs field, the name of a field to compare%s", hint(near.Field, names))
	}
	if near.Threshold != 0 && (near.Threshold <= 1 || near.Threshold > 100) {
		c.fail(under("threshold"), "threshold is a percentage, such as 90, not %v", near.Threshold)
	}
}

// hint ends a message with the nearest choice, or all of them.
func hint(word string, choices []string) string {
	return cmp.Or(suggest.Hint(word, choices), "; use one of "+strings.Join(choices, ", "))
}

func (c *compiler) zone() *time.Location {
	name := c.site.Timezone
	zone, err := time.LoadLocation(name)
	// Local would differ between machines, and CET or EST mean summer time to some people only.
	if err != nil || name != "" && name != "UTC" && name != "GMT" && !strings.Contains(name, "/") {
		c.fail(at("timezone"), "unknown timezone %q; use a name from the tz database, such as Europe/London, America/New_York or UTC", name)
		return time.UTC
	}
	return zone
}

func (c *compiler) webhook() {
	if url := c.site.Alerts.Webhook; url != "" && !c.options.NoSecrets {
		c.address(url, at("alerts", "webhook"))
	}
}
