package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract/dom"
	"github.com/gatecrawl/gatecrawl/extract/prune"
	"github.com/gatecrawl/gatecrawl/extract/structured"
)

// A source is a compiled Source.
type source struct {
	Source
	inRow    bool // it looks in the each element, and not in the page
	shallow  bool // it reads nothing inside its matches, so pruning keeps only their tags
	slot     int  // of its CSS selector in the page's or the row's Set
	selector *dom.Selector
	xpath    *xpathExpr
	path     structured.Path
	without  *dom.Selector
	capture  *regexp.Regexp
}

// A use is what a source is for.
type use uint8

const (
	forText   use = iota // a field or a link
	forNumber            // a field whose match may be a wrapper around a struck-through number
	forEach
)

// A reach is all that a kind's sources read of a page.
type reach struct {
	page, row *dom.Set
	plan      *prune.Plan

	baseSlot       int
	structuredSlot int // the first of structured.Selectors, or -1 if no rule needs them

	selectors     []*dom.Selector // of the page, by slot
	wanted        prune.Wanted
	omitted       []*dom.Selector // those of without
	structured    bool            // some source is a structured path
	comparedProps []string        // what the fields with a role are compared with
}

func (r *reach) add(s *source) {
	selectors, xpaths := &r.wanted.Selectors, &r.wanted.XPaths
	if s.inRow {
		selectors, xpaths = &r.wanted.InnerSelectors, &r.wanted.InnerXPaths
	}
	if s.shallow {
		selectors = &r.wanted.Shallow
	}
	if selector := s.selector; selector != nil {
		if s.slot = len(*selectors); !s.inRow {
			s.slot, r.selectors = len(r.selectors), append(r.selectors, selector)
		}
		*selectors = append(*selectors, selector)
	}
	if s.xpath != nil {
		*xpaths = append(*xpaths, s.XPath)
	}
	if s.without != nil {
		r.omitted = append(r.omitted, s.without)
	}
	r.structured = r.structured || s.Structured != ""
}

func (r *reach) finish() {
	r.baseSlot, r.structuredSlot = len(r.selectors), -1
	own := []string{"base[href]"}
	if r.structured || len(r.comparedProps) > 0 {
		if r.structured {
			r.comparedProps = nil
		}
		r.structuredSlot = r.baseSlot + 1
		own = append(own, structured.Selectors(r.comparedProps...)...)
	}
	for _, css := range own {
		selector, err := dom.Compile(css)
		if err != nil {
			panic(err) // these selectors are not the user's
		}
		r.wanted.Unlabelled = append(r.wanted.Unlabelled, selector)
	}
	r.page = dom.NewSet(slices.Concat(r.selectors, r.wanted.Unlabelled)...)
	if len(r.wanted.InnerSelectors) > 0 {
		r.row = dom.NewSet(r.wanted.InnerSelectors...)
	}
	r.wanted.InnerSelectors = slices.Concat(r.wanted.InnerSelectors, r.omitted)
	r.plan = prune.New(r.wanted)
}

// keys names the places that the source says to look in.
func (s *Source) keys() []string {
	var keys []string
	add := func(key string, set bool) {
		if set {
			keys = append(keys, key)
		}
	}
	add("css", s.CSS != "")
	add("xpath", s.XPath != "")
	add("json", s.JSON != "" && s.CSS == "" && s.XPath == "" && !s.Self)
	add("structured", s.Structured != "")
	add("url", s.URL)
	add("self", s.Self)
	add("value", s.Value != "")
	return keys
}

// source compiles a source that stands under the given each rule, or none.
func (c *compiler) source(at path, rule Source, u use, r *reach, each *source) *source {
	s := &source{Source: rule, inRow: each != nil && !rule.Page}
	s.Attr = strings.ToLower(strings.TrimPrefix(s.Attr, "@"))
	s.shallow = u == forText && s.CSS != "" && s.Attr != "" && !s.inRow
	s.capture = c.pattern(at.to("capture"), rule.Capture)
	c.checkSource(at, s, u, each)

	var err error
	if s.CSS != "" {
		if s.selector, err = dom.Compile(s.CSS); err != nil {
			c.problem(at.to("css"), "%v", err)
		}
	}
	if s.Without != "" {
		if s.without, err = dom.Compile(s.Without); err != nil {
			c.problem(at.to("without"), "%v", err)
		}
	}
	if s.XPath != "" {
		if s.xpath, err = compileXPath(s.XPath); err != nil {
			c.problem(at.to("xpath"), "%v", err)
		}
	}
	if s.Structured != "" {
		c.structuredPath(at.to("structured"), s, u, each)
	}
	if advice := jsonPathAdvice(s.JSON); advice != "" {
		c.problem(at.to("json"), "%q is not a gjson path; %s", s.JSON, advice)
	}
	r.add(s)
	return s
}

func (c *compiler) checkSource(at path, s *source, u use, each *source) {
	inElement := s.CSS != "" || s.XPath != ""
	switch keys := s.keys(); {
	case len(keys) == 0:
		c.problem(at, "it does not say where to look; add css, xpath, json or structured")
	case len(keys) > 1:
		c.problem(at.to(keys[1]), "%s conflict; keep one (a field can list others under or:)", strings.Join(keys, " and "))
	case u == forEach && (s.URL || s.Self || s.Value != ""):
		c.problem(at.to(keys[0]), "each cannot use %s; use css, xpath, json or structured", keys[0])
	case u == forEach && (s.Capture != "" || s.Attr != "" && s.JSON == ""):
		c.problem(at, "each picks elements, not text; move attr and capture to a field with self: true")
	case s.Self && !s.inRow:
		c.problem(at.to("self"), "self is the each element, and there is none here; use css")
	case s.Attr != "" && !inElement && !s.Self && (s.JSON == "" || !s.inRow):
		c.problem(at.to("attr"), "attr needs an element, and %s gives none; remove it, or use css", keys[0])
	case s.Without != "" && (u == forEach || !inElement && !s.Self || s.Attr != "" || s.JSON != ""):
		c.problem(at.to("without"), "without cuts parts from an element's text, and none is read here; remove it, or to pass over whole elements, use :not(...)")
	case s.Page && each == nil:
		c.problem(at.to("page"), "page is for the fields of a kind with each; remove it")
	case s.inRow && inElement && (each.JSON != "" || each.Structured != ""):
		c.problem(at.to(keys[0]), "each gives data, not elements, so %q can find nothing; write json: or structured: as each does, or add page: true", s.CSS+s.XPath)
	}
}

func (c *compiler) structuredPath(at path, s *source, u use, each *source) {
	var err error
	if s.path, err = structured.ParsePath(s.Structured); err != nil {
		c.problem(at, "structured path %q: %v", s.Structured, err)
		return
	}
	s.inRow = s.inRow && each.Structured != ""
	switch {
	case s.path.Type == "" && !s.inRow:
		c.problem(at, "structured path %q does not start with a type, which has a capital letter; write it like Product.offers.price", s.Structured)
	case len(s.path.Props) == 0 && u != forEach:
		c.problem(at, "structured path %q names a type but no property; write it like %s.name", s.Structured, s.Structured)
	}
}

var (
	jsonPathIndex = regexp.MustCompile(`[\w\]]\[(\d+|\*)?\]`)
	jsonPathQuery = regexp.MustCompile(`"(\\.|[^"])*"|\\.`)
)

// jsonPathAdvice catches the mistakes that gjson would answer with silence.
func jsonPathAdvice(text string) string {
	bare := jsonPathQuery.ReplaceAllString(text, "_")
	switch {
	case strings.HasPrefix(bare, "$.") || bare == "$" || strings.HasPrefix(bare, ".") && !strings.HasPrefix(bare, ".."):
		return `start with the first key, as in data.items, or write "@this" for the whole value`
	case jsonPathIndex.MatchString(bare):
		return "write items.0 for the first item and items.#.name for the name of each"
	case strings.Count(bare, "(") != strings.Count(bare, ")"):
		return "close each ( with a )"
	}
	return ""
}
