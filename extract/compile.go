package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/internal/suggest"
)

// Options are the settings that all of a site's rules share.
type Options struct {
	Locale   string           // a BCP 47 tag or "auto"; "" reads only what the text itself tells
	Zone     *time.Location   // for times that name none; nil is UTC
	Encoding string           // of pages that are not UTF-8; "" believes what they declare
	Dates    clean.DateReader // for uncommon forms of dates; nil refuses them
	Types    map[Type]TypeFunc
}

// A TypeFunc is a program's own field type. It gets the cleaned text, and
// returns the string to write or why the text is invalid. It is called from
// many goroutines at once.
type TypeFunc func(text string) (string, error)

// Rules are a site's compiled rules. They are safe for concurrent use.
type Rules struct {
	tables     []*Table
	kinds      map[string]*kind
	encoding   string
	sourceless Problems
}

// A kind is a compiled Kind.
type kind struct {
	table  *Table
	each   *source
	follow []*link
	detail *link
	fields []*field // one for each column; nil for a column that is only carried
	// readers has, for each column, the field that reads it here or on the listing.
	readers []*field
	shared  []bool // the columns that a listing may give
	reach   reach
}

// Tables returns the shape of each kind, in the order given to Compile.
func (r *Rules) Tables() []*Table { return r.tables }

// Table returns the shape of a kind, or nil if there is no such kind.
func (r *Rules) Table(kind string) *Table {
	if k := r.kinds[kind]; k != nil {
		return k.table
	}
	return nil
}

// Sourceless returns a Problem for each field that has no source. Record reads
// such a field by its name, but Extract can never find it.
func (r *Rules) Sourceless() Problems { return r.sourceless }

// A path is a Problem's Path.
type path []string

func (p path) to(keys ...string) path { return slices.Concat(p, keys) }

type compiler struct {
	Options
	locale   *clean.Locale
	names    []string // of the kinds
	rules    *Rules
	problems Problems
}

func (c *compiler) problem(at path, format string, args ...any) {
	c.problems = append(c.problems, Problem{Path: at, Message: fmt.Sprintf(format, args...)})
}

func (c *compiler) pattern(at path, text string) *regexp.Regexp {
	if text == "" {
		return nil
	}
	compiled, err := regexp.Compile(text)
	if err != nil {
		advice := "put a backslash before a bracket or sign that is meant literally"
		if strings.Contains(text, "(?=") || strings.Contains(text, "(?!") || strings.Contains(text, "(?<") {
			advice = "there is no look-ahead or look-behind, so match the text around it and put the part to keep in (...)"
		}
		c.problem(at, "pattern `%s`: %s; %s", text, strings.TrimPrefix(err.Error(), "error parsing regexp: "), advice)
	}
	return compiled
}

// Compile checks the rules and prepares them for use. It reports every problem.
// With any, the Rules still have Tables, so that others can check their part,
// but must not be used to extract.
func Compile(kinds []Kind, o Options) (*Rules, Problems) {
	c := compiler{Options: o, rules: &Rules{kinds: map[string]*kind{}, encoding: o.Encoding}}
	var err error
	if c.locale, err = clean.ParseLocale(o.Locale); err != nil {
		c.problem(path{"locale"}, "%v", err)
	}
	if _, err := clean.Decode(nil, "", o.Encoding); err != nil {
		c.problem(path{"encoding"}, "%v", err)
	}
	for _, k := range kinds {
		c.kindName(k.Name)
		c.names = append(c.names, k.Name)
	}
	var distinct []Kind
	for i := range kinds {
		if c.rules.kinds[kinds[i].Name] != nil {
			continue
		}
		distinct = append(distinct, kinds[i])
		compiled := c.kind(&kinds[i])
		c.rules.kinds[kinds[i].Name] = compiled
		c.rules.tables = append(c.rules.tables, compiled.table)
	}
	c.joinDetails(distinct)
	return c.rules, c.problems
}

var (
	safeName   = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM_-]{0,59}$`)
	deviceName = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`)
)

// kindName checks that the name can be that of a dataset file on any system.
func (c *compiler) kindName(name string) {
	at, lower := path{"pages", name}, strings.ToLower(name)
	switch {
	case !safeName.MatchString(name) || deviceName.MatchString(lower):
		c.problem(at, `kind %q cannot name a file; use up to 60 letters, digits, "_" and "-", starting with a letter or digit`, name)
	case slices.Contains([]string{"rejected", "duplicates", "held", "failed", "report", "runs", "state"}, lower):
		c.problem(at, "kind %q is named like one of the output files; rename it, to %q for instance", name, name+"_page")
	case slices.ContainsFunc(c.names, func(other string) bool { return strings.EqualFold(name, other) }):
		c.problem(at, "another kind is named %q too, apart from letter case, and they would share a file; rename one", name)
	}
}

func (c *compiler) kind(rules *Kind) *kind {
	at := path{"pages", rules.Name}
	k := &kind{table: &Table{Kind: rules.Name, RowPerPage: rules.Each == nil, MayBeEmpty: rules.MayBeEmpty}}
	if rules.Each != nil {
		k.each = c.source(at.to("each"), *rules.Each, forEach, &k.reach, nil)
		k.table.Each = Rule{Text: rules.Each.String(), Version: version(rules.Each.identity())}
	}
	for i := range rules.Follow {
		rule := &rules.Follow[i]
		k.follow = append(k.follow, c.link(at.to("follow", fmt.Sprint(i)), rule, &k.reach, nil))
		k.table.Follow = append(k.table.Follow, Follow{To: rule.To, Param: rule.Param, Step: rule.Step, Rule: Rule{Text: rule.String(), Version: version(rule.identity())}})
	}
	if rules.Detail != nil {
		k.detail = c.link(at.to("detail"), rules.Detail, &k.reach, k.each)
		k.table.Detail = rules.Detail.To
	}
	seen := map[string]bool{}
	for _, rule := range rules.Fields {
		if seen[rule.Name] {
			c.problem(at.to("fields", rule.Name), "field %q is there twice; rename or remove one", rule.Name)
			continue
		}
		seen[rule.Name] = true
		f := c.field(at.to("fields", rule.Name), rule, k)
		k.fields = append(k.fields, f)
		k.table.Columns = append(k.table.Columns, Column{Field: f.Field, Rule: c.fieldRule(&f.Field, rules.Each)})
	}
	k.readers = k.fields
	if k.each == nil {
		assignRoles(k.fields, &k.reach)
	}
	k.reach.finish()
	return k
}

func (c *compiler) target(at path, to string) {
	switch {
	case to == "":
		c.problem(at, "the link does not say what kind of page it leads to; add to: with one of %s", strings.Join(c.names, ", "))
	case !slices.Contains(c.names, to):
		c.problem(at.to("to"), "unknown page kind %q%s", to, hint(to, c.names))
	}
}

// hint ends a message about an unknown word with the nearest choice, or all of them.
func hint(word string, choices []string) string {
	if text := suggest.Hint(word, choices); text != "" || len(choices) == 0 {
		return text
	}
	return "; use one of " + strings.Join(choices, ", ")
}
