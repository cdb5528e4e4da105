package extract

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html/atom"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// A field is a compiled Field.
type field struct {
	Field
	sources []*source
	cells   *source // what is left of the first source for a file's cell: its capture
	locale  *clean.Locale
	dates   clean.Dates
	custom  TypeFunc
	mapping map[string]string // by folded text

	currency       string
	currencySource *source

	least, most clean.Amount // what clamp keeps to
	preset      Value        // the default, read
	role        role
	ofPage      bool // no source looks in the each element, so all rows have one value
}

var builtinTypes = []Type{Text, HTML, Int, Number, Price, Bool, Date, DateTime, URL}

func (t Type) numeric() bool { return t == Int || t == Number || t == Price }
func (t Type) dated() bool   { return t == Date || t == DateTime }

func (c *compiler) field(at path, rule Field, k *kind) *field {
	rule.Type = cmp.Or(rule.Type, Text)
	f := &field{Field: rule, locale: c.locale, dates: clean.Dates{Locale: c.locale, Zone: c.Zone, Format: rule.Format, Fallback: c.Dates}}
	if strings.TrimSpace(f.Name) == "" || strings.HasPrefix(f.Name, "_") {
		c.problem(at, `field %q: a name cannot be empty or start with "_", which is kept for _url and the like; rename it`, f.Name)
	}
	purpose := forText
	if f.Type.numeric() {
		purpose = forNumber
	}
	f.cells = &source{}
	switch {
	case len(f.keys()) > 0:
		f.sources = append(f.sources, c.source(at, f.Source, purpose, &k.reach, k.each))
		f.cells.capture = f.sources[0].capture
	case len(f.Or) == 0:
		f.cells.capture = c.pattern(at.to("capture"), f.Capture)
		advice := "add css, xpath, json or structured"
		if f.Attr != "" && k.each != nil {
			advice = "add self: true to read the each element's attribute"
		}
		c.rules.sourceless = append(c.rules.sourceless, Problem{Path: at, Message: "the field does not say where to look; " + advice})
	case f.Attr != "" || f.Capture != "" || f.Without != "":
		c.problem(at, "attr, without and capture belong to one source; move them into the entries of or:")
	}
	for i, fallback := range f.Or {
		f.sources = append(f.sources, c.source(at.to("or", strconv.Itoa(i)), fallback, purpose, &k.reach, k.each))
	}
	for _, s := range f.sources {
		if s.xpath != nil && !f.List && s.capture == nil && len(f.Map) == 0 && outwards.MatchString(s.XPath) {
			s.xpath.most = nearMatches
		}
	}
	if f.Currency != nil {
		c.currency(at.to("currency"), f, k)
	}
	inRow := func(s *source) bool { return s != nil && s.inRow }
	f.ofPage = !slices.ContainsFunc(f.sources, inRow) && !inRow(f.currencySource)
	before := len(c.problems)
	c.fieldType(at.to("type"), f)
	if len(c.problems) == before {
		c.shaping(at, f)
	}
	if len(c.problems) == before {
		c.constants(at, f)
	}
	return f
}

func (c *compiler) fieldType(at path, f *field) {
	if slices.Contains(builtinTypes, f.Type) {
		return
	}
	if f.custom = c.Types[f.Type]; f.custom != nil {
		return
	}
	var names []string
	for _, t := range slices.Concat(builtinTypes, slices.Sorted(maps.Keys(c.Types))) {
		names = append(names, string(t))
	}
	elsewhere := map[Type]Type{
		"string": Text, "str": Text, "integer": Int, "float": Number, "decimal": Number,
		"boolean": Bool, "money": Price, "currency": Price, "timestamp": DateTime, "link": URL,
	}
	c.problem(at, "unknown type %q%s", f.Type, hint(string(cmp.Or(elsewhere[f.Type], f.Type)), names))
}

// bareWord matches a code, a symbol or a name, and of selectors only a lone tag.
var bareWord = regexp.MustCompile(`^[\pL\p{Sc}]+$`)

// currency reads a bare word, which a site file gives as a selector, as the
// currency that it names, unless it is one of HTML's tags.
func (c *compiler) currency(at path, f *field, k *kind) {
	rule := *f.Currency
	bare := rule == Source{CSS: rule.CSS} && bareWord.MatchString(rule.CSS) && atom.Lookup([]byte(rule.CSS)) == 0
	if !bare && rule != (Source{Value: rule.Value}) {
		f.currencySource = c.source(at, rule, forText, &k.reach, k.each)
		return
	}
	var err error
	if f.currency, err = clean.Currency(strings.ToUpper(rule.CSS+rule.Value), c.locale); err != nil {
		c.problem(at, "%q does not name one currency; write an ISO 4217 code such as EUR, or a source such as {css: .currency}", rule.CSS+rule.Value)
	}
}

func (c *compiler) shaping(at path, f *field) {
	needs := func(key string, set, fits bool, types string) bool {
		if set && !fits {
			c.problem(at.to(key), "%s is for %s, and this field is %s; set type, or remove %s", key, types, f.Type, key)
		}
		return set && fits
	}
	if f.OnInvalid == "warn" && !f.Optional {
		c.problem(at.to("on_invalid"), "on_invalid: warn writes null, which a required field cannot be; add optional: true")
	}
	needs("currency", f.Currency != nil, f.Type == Price, "a price")
	if needs("format", f.Format != "", f.Type.dated(), "a date or datetime") {
		if err := clean.CheckFormat(f.Format); err != nil {
			c.problem(at.to("format"), "%v", err)
		}
	}
	if needs("truncate", f.Truncate != 0, f.Type == Text, "text") && f.Truncate < 0 {
		c.problem(at.to("truncate"), "truncate must be 1 or more")
	}
	if needs("round", f.Round != nil, f.Type.numeric(), "a number or price") {
		if *f.Round < 0 || *f.Round > 20 || f.Type == Int && *f.Round != 0 {
			c.problem(at.to("round"), "round must be from 0 to 20, and 0 for an int")
		}
	}
	if needs("clamp", f.Clamp, f.Type.numeric(), "an int, number or price") {
		// The gate, which owns the bounds, reports one that is no number.
		f.least, _ = clean.MachineNumber(f.Min)
		f.most, _ = clean.MachineNumber(f.Max)
		if f.Min == "" && f.Max == "" {
			c.problem(at.to("clamp"), "clamp has no bound to keep to; add min or max")
		}
		if f.Type == Int && strings.Contains(f.Min+f.Max, ".") {
			c.problem(at.to("clamp"), "an int can only be clamped to whole numbers; change min and max")
		}
	}
}

// constants reads the values that the site file itself gives.
func (c *compiler) constants(at path, f *field) {
	read := func(at path, text string) (v Value) {
		rd := reading{url: "https://example.com/", now: time.Unix(0, 0)}
		if rd.add(f, &v, match{text: text, form: machineText}, text, ""); v.Fault != nil {
			c.problem(at, "%q is not a valid %s: %s", text, f.Type, v.Fault.Message)
		}
		return v
	}
	mapping := map[string]string{}
	for _, from := range slices.Sorted(maps.Keys(f.Map)) {
		text, _ := clean.Text(from)
		key, to := clean.Fold(text), strings.TrimSpace(f.Map[from])
		if other, ok := mapping[key]; ok && other != to {
			c.problem(at.to("map", from), "map has %q twice, apart from letter case and spaces; keep one", from)
		}
		if mapping[key] = to; to != "" {
			read(at.to("map", from), to)
		}
	}
	if f.Default != nil && *f.Default != "" {
		f.preset = read(at.to("default"), *f.Default)
		if f.Type == URL && !strings.Contains(*f.Default, "://") || f.preset.Volatile {
			c.problem(at.to("default"), "the default %q is relative; write it in full", *f.Default)
		}
	}
	for _, s := range f.sources {
		if s.Value != "" && s.capture == nil && len(mapping) == 0 {
			read(at.to("value"), s.Value)
		}
	}
	f.mapping = mapping
}
