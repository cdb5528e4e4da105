package extract

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// String returns the source much as it is written in a site file.
func (s Source) String() string {
	var parts []string
	add := func(prefix, text string) {
		if text != "" {
			parts = append(parts, prefix+text)
		}
	}
	add("", s.CSS)
	add("", s.XPath)
	add("json: ", s.JSON)
	add("structured: ", s.Structured)
	add("value: ", s.Value)
	if s.URL {
		add("", "url")
	}
	if s.Self {
		add("", "self")
	}
	add("@", s.Attr)
	return strings.Join(parts, " ")
}

// An identity lists what decides a rule's result. Versions are stored, so it
// names only the settings that are in use: adding a key changes no version.
type identity []string

func (id *identity) add(key, value string) {
	if value != "" && value != "0" && value != "false" {
		*id = append(*id, key+"="+value)
	}
}

// text adds a setting that may well be "0" or "false".
func (id *identity) text(key, value string) {
	if value != "" {
		id.add(key, fmt.Sprintf("%q", value))
	}
}

func version(id identity) string {
	sum := sha256.Sum256([]byte(strings.Join(id, "\n")))
	return fmt.Sprintf("%x", sum[:8])
}

func (s *Source) identity() (id identity) {
	id.text("css", s.CSS)
	id.text("xpath", s.XPath)
	id.text("json", s.JSON)
	id.text("structured", s.Structured)
	id.text("value", s.Value)
	id.text("attr", s.Attr)
	id.text("without", s.Without)
	id.text("capture", s.Capture)
	id.add("url", fmt.Sprint(s.URL))
	id.add("self", fmt.Sprint(s.Self))
	id.add("page", fmt.Sprint(s.Page))
	return id
}

func (l *Link) identity() identity {
	id := l.Source.identity()
	id.text("url_pattern", l.URLPattern)
	id.text("template", l.Template)
	id.text("param", l.Param)
	id.add("step", fmt.Sprint(l.Step))
	return id
}

func (c *compiler) fieldRule(f *Field, each *Source) Rule {
	id, texts := f.identity(), []string{cmp.Or(f.String(), f.Name)}
	for i := range f.Or {
		id.add("or", version(f.Or[i].identity()))
		texts = append(texts, f.Or[i].String())
	}
	if each != nil {
		id.add("each", version(each.identity()))
	}
	if f.Currency != nil {
		id.add("currency", version(f.Currency.identity()))
	}
	for _, from := range slices.Sorted(maps.Keys(f.Map)) {
		id.add("map", fmt.Sprintf("%q %q", from, f.Map[from]))
	}
	if f.Round != nil {
		id.text("round", fmt.Sprint(*f.Round))
	}
	if f.Default != nil {
		id.text("default", *f.Default)
	}
	id.text("type", string(f.Type))
	id.text("format", f.Format)
	id.add("list", fmt.Sprint(f.List))
	id.add("truncate", fmt.Sprint(f.Truncate))
	id.add("clamp", fmt.Sprint(f.Clamp))
	id.add("volatile", fmt.Sprint(f.Volatile))

	// Checks decide whether a value is invalid.
	id.text("min", f.Min)
	id.text("max", f.Max)
	id.text("gt", f.GT)
	id.text("lt", f.LT)
	id.add("min_length", fmt.Sprint(f.MinLength))
	id.add("max_length", fmt.Sprint(f.MaxLength))
	id.text("pattern", f.Pattern)
	id.text("one_of", strings.Join(f.OneOf, "\n"))

	id.text("locale", c.Locale)
	id.text("encoding", c.Encoding)
	if f.Type.dated() && c.Zone != nil && c.Zone != time.UTC {
		id.text("timezone", c.Zone.String())
	}
	return Rule{Text: strings.Join(texts, " or "), Version: version(id)}
}
