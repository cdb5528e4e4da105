package extract

import (
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// A link is a compiled Link.
type link struct {
	*source
	pattern  *regexp.Regexp
	template string
	param    string
	step     int
}

func (c *compiler) link(at path, rule *Link, r *reach, each *source) *link {
	c.target(at, rule.To)
	switch {
	case rule.Template != "" && rule.Param != "":
		c.problem(at.to("param"), "template and param conflict; keep one")
	case rule.Template != "" && !strings.Contains(rule.Template, "{}"):
		c.problem(at.to("template"), "template %q has no place for the value; put {} where it goes", rule.Template)
	case rule.Step != 0 && rule.Param == "":
		c.problem(at.to("step"), "step needs the name of the parameter to count up; add one, as in param: page")
	case rule.Step < 0:
		c.problem(at.to("step"), "step must be 1 or more")
	case rule.Step > 0 && (rule.URL || rule.Value != ""):
		c.problem(at.to("step"), "this source always finds something, so the pages would never end; use one that finds the page's items")
	}
	return &link{
		source:   c.source(at, rule.Source, forText, r, each),
		pattern:  c.pattern(at.to("url_pattern"), rule.URLPattern),
		template: rule.Template, param: rule.Param, step: rule.Step,
	}
}

// links returns the URLs that a rule finds. The Origin counts only the matches
// that gave one, as a link that has lost its href is as good as gone.
func (rd *reading) links(l *link, in *scope, onlyFirst bool) ([]string, Origin) {
	found := rd.find(l.source, in)
	if found.len() == 0 && l.inRow && l.selector != nil && in.form == element && l.selector.Match(in.node) {
		found.nodes = []*html.Node{in.node} // the whole card is the link
	}
	var urls []string
	var origin Origin
	for i := range found.len() {
		m := found.at(i)
		ref := rd.reference(l, m)
		if ref == "" || ref[0] == '#' {
			continue
		}
		absolute, err := rd.resolve(ref)
		if err != nil || l.pattern != nil && !l.pattern.MatchString(absolute) {
			continue
		}
		if onlyFirst {
			return []string{absolute}, origin
		}
		if urls == nil {
			urls, origin = make([]string, 0, found.len()-i), l.describe(m.node, 0)
		}
		urls = append(urls, absolute)
		if l.step > 0 {
			break
		}
	}
	origin.Matches = len(urls)
	return urls, origin
}

// reference returns the URL that one match stands for, not yet absolute, or "".
func (rd *reading) reference(l *link, m match) string {
	switch {
	case m.form == literal && m.text == "false":
		return ""
	case l.step > 0:
		return nextPage(rd.url, l.param, l.step)
	case m.form == composite && m.item == nil:
		return ""
	case l.param != "" && m.form == jsonString: // a cursor must go back exactly as it came
	default:
		taken := rd.take(l.source, m, URL)
		if taken.text == "" && (l.template != "" || l.param != "" || l.capture != nil) && m.form == element {
			taken = rd.take(l.source, m, Text)
		}
		m = taken
	}
	text := l.captured(strings.TrimSpace(m.text))
	switch {
	case text == "":
		return ""
	case l.param != "":
		return withParam(rd.url, l.param, text)
	case l.template != "":
		return fill(l.template, text)
	case m.form == literal:
		return "" // a number is no URL
	}
	return text
}

// fill escapes the value for its place. In a path it keeps its slashes.
func fill(template, value string) string {
	before, _, _ := strings.Cut(template, "{}")
	switch {
	case strings.Contains(before, "?"):
		value = url.QueryEscape(value)
	case before != "":
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		if strings.HasSuffix(before, "/") {
			value = strings.TrimLeft(value, "/")
		}
		value = strings.ReplaceAll(url.PathEscape(value), "%2F", "/")
	}
	return strings.ReplaceAll(template, "{}", value)
}
