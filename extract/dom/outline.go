package dom

import (
	"strconv"
	"strings"
)

// A Chain outlines one selector from left to right; its last Step is the
// match. Every match fits the outline, but not all that fits is a match.
type Chain []Step

// A Step is what one element of a Chain must be.
type Step struct {
	Relation Relation // to the element of the step before
	Tag      string   // in lower case; "" for any
	Tests    []Test
	Reads    Reads
	Nth      int    // its place among its parent's elements, from 1; 0 if that is not fixed
	Text     string // in its text, in any case
}

// A Relation is a CSS combinator.
type Relation uint8

// The Relations. The first step of a Chain is a Descendant, of the document.
const (
	Descendant Relation = iota
	Child
	NextSibling
	LaterSibling
)

// A Test is a condition on one attribute.
type Test struct {
	Attr  string // in lower case
	Op    Op
	Value string
}

// An Op says how a Test compares an attribute with its Value.
type Op uint8

// The Ops.
const (
	Present Op = iota
	Equals
	HasWord
	Contains
	ContainsAnyCase
	Absent
)

// Reads says what else decides a Step, besides the tags and attributes of the
// element and its ancestors.
type Reads uint8

// The bits of Reads.
const (
	Position Reads = 1 << iota // which elements are its siblings
	Content                    // its text or descendants
)

// outline returns the chains of a selector list that cascadia has accepted,
// or nil. Cascadia keeps its own syntax tree private.
func outline(css string) []Chain {
	o := outliner{rest: css}
	chains := o.list()
	if o.lost || o.rest != "" {
		return nil
	}
	return chains
}

type outliner struct {
	rest string
	lost bool // the text holds something that an outline cannot tell
}

func (o *outliner) take(prefix string) (found bool) {
	o.rest, found = strings.CutPrefix(o.rest, prefix)
	return found
}

func (o *outliner) expect(prefix string) {
	o.skipSpaces()
	o.lost = !o.take(prefix) || o.lost
}

func (o *outliner) skipSpaces() { o.rest = strings.TrimLeft(o.rest, spaces) }

func (o *outliner) list() []Chain {
	chains := []Chain{o.chain()}
	for !o.lost && o.take(",") {
		chains = append(chains, o.chain())
	}
	return chains
}

func (o *outliner) chain() Chain {
	var chain Chain
	for o.skipSpaces(); !o.lost && o.rest != "" && o.rest[0] != ',' && o.rest[0] != ')'; o.skipSpaces() {
		relation := Descendant
		switch {
		case o.take(">"):
			relation = Child
		case o.take("+"):
			relation = NextSibling
		case o.take("~"):
			relation = LaterSibling
		}
		o.skipSpaces()
		before := len(o.rest)
		chain = append(chain, o.step(relation))
		o.lost = o.lost || len(o.rest) == before
	}
	return chain
}

func (o *outliner) step(relation Relation) Step {
	step := Step{Relation: relation}
	if !o.take("*") {
		step.Tag = o.lowerName()
	}
	for !o.lost {
		switch {
		case o.take("."):
			step.Tests = append(step.Tests, Test{"class", HasWord, o.name()})
		case o.take("#"):
			step.Tests = append(step.Tests, Test{"id", Equals, o.name()})
		case o.take("["):
			step.Tests = append(step.Tests, o.attribute()...)
		case o.take(":not(["):
			o.negatedAttribute(&step)
		case o.take(":"):
			step.Reads |= o.pseudoClass(&step)
		default:
			return step
		}
	}
	return step
}

func (o *outliner) attribute() []Test {
	o.skipSpaces()
	attr := o.lowerName()
	if o.skipSpaces(); o.take("]") {
		return []Test{{Attr: attr}}
	}
	operator, rest, _ := strings.Cut(o.rest, "=")
	o.rest = rest
	value := o.value()
	o.skipSpaces()
	anyCase := o.take("i") || o.take("I")
	o.expect("]")
	switch {
	case operator == "#": // a regular expression, which value cannot read
		o.lost = true
		return nil
	case operator == "!":
		return nil
	case value == "":
		return []Test{{Attr: attr}}
	case anyCase:
		return []Test{{attr, ContainsAnyCase, value}}
	case operator == "":
		return []Test{{attr, Equals, value}}
	case operator == "~":
		return []Test{{attr, HasWord, value}}
	}
	return []Test{{attr, Contains, value}}
}

// negatedAttribute reads on from ":not([". Only the plainest form is a Test.
func (o *outliner) negatedAttribute(step *Step) {
	argument := "([" + o.rest
	if attr := o.lowerName(); o.take("])") {
		step.Tests = append(step.Tests, Test{Attr: attr, Op: Absent})
		return
	}
	o.rest = argument
	step.Reads |= o.argument()
}

func (o *outliner) pseudoClass(step *Step) Reads {
	switch name := o.lowerName(); name {
	case "root", "link", "input", "checked":
		return 0
	case "empty":
		return Content
	case "first-child":
		step.Nth = 1
		return Position
	case "last-child", "only-child", "first-of-type", "last-of-type", "only-of-type":
		return Position
	case "nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type":
		rest := strings.TrimLeft(o.rest, spaces+"(+-0123456789nNoOdDeEvV")
		if nth, err := strconv.Atoi(strings.Trim(o.rest[:len(o.rest)-len(rest)], spaces+"(")); err == nil && name == "nth-child" {
			step.Nth = nth
		}
		o.rest = rest
		o.expect(")")
		return Position
	case "contains", "containsown":
		o.expect("(")
		step.Text = o.value()
		o.expect(")")
		return Content
	case "not":
		return o.argument()
	case "has", "haschild":
		o.argument()
		return Content
	}
	o.lost = true
	return 0
}

// argument reads the selectors in :not() or :has(), and returns what they read
// of the element that they are tried on. Of others, they may only test ancestors.
func (o *outliner) argument() (reads Reads) {
	o.expect("(")
	for _, chain := range o.list() {
		for i, step := range chain {
			reads |= step.Reads
			if step.Relation > Child || step.Reads != 0 && i < len(chain)-1 {
				o.lost = true
			}
		}
	}
	o.expect(")")
	return reads
}

// value reads a string or a name.
func (o *outliner) value() string {
	o.skipSpaces()
	for _, quote := range []string{`"`, `'`} {
		if o.take(quote) {
			text := o.unescape(func(c byte) bool { return c != quote[0] })
			o.expect(quote)
			return text
		}
	}
	return o.name()
}

func (o *outliner) name() string {
	return o.unescape(func(c byte) bool {
		return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c >= 0x80
	})
}

// lowerName lowers only ASCII letters, as HTML does.
func (o *outliner) lowerName() string {
	name := []byte(o.name())
	for i, c := range name {
		if 'A' <= c && c <= 'Z' {
			name[i] = c | 0x20
		}
	}
	return string(name)
}

// unescape reads escapes, and bytes for as long as they belong.
func (o *outliner) unescape(belongs func(byte) bool) string {
	var text strings.Builder
	for o.rest != "" {
		escaped := o.take(`\`)
		digits := min(6, len(o.rest)-len(strings.TrimLeft(o.rest, "0123456789abcdefABCDEF")))
		switch {
		case escaped && digits > 0:
			code, _ := strconv.ParseInt(o.rest[:digits], 16, 32) // six hex digits always fit
			text.WriteRune(rune(code))
			o.rest = o.rest[digits:]
			_ = o.take(" ") || o.take("\r\n") || o.take("\r") || o.take("\n") || o.take("\t") || o.take("\f")
		case escaped && (o.rest == "" || o.rest[0] < ' '): // a continued line
			o.lost = true
			return ""
		case escaped || belongs(o.rest[0]):
			text.WriteByte(o.rest[0])
			o.rest = o.rest[1:]
		default:
			return text.String()
		}
	}
	return text.String()
}
