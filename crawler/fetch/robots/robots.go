// Package robots reads robots.txt files and matches URLs against them, as
// RFC 9309 describes, with the Crawl-delay and Sitemap lines besides.
//
// No file is an error: a line that cannot be understood is skipped, and only
// the first 500 KiB count. Fetching the file, and what its status means, are
// the caller's job.
package robots

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxSize  = 500 << 10
	maxDelay = 24 * time.Hour // keeps an absurd number from overflowing
)

// Rules is what one robots.txt asks of one crawler. The zero value allows
// everything. It is safe for concurrent use.
type Rules struct {
	Delay    time.Duration // the Crawl-delay, or zero
	Sitemaps []string      // as the file spells them

	rules []rule // in order of precedence
}

// Parse returns the rules that body has for a crawler with this User-Agent header.
func Parse(body []byte, userAgent string) *Rules {
	if len(body) > maxSize {
		// Half a line would be a shorter, and so a wider, rule.
		body = body[:bytes.LastIndexAny(body[:maxSize+1], "\r\n")+1]
	}
	p := parser{names: namesOf(userAgent)}
	text := strings.TrimPrefix(string(body), "\ufeff")
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		p.line(splitLine(line))
	}
	rules := p.anyone
	if p.named {
		rules = p.ours
	}
	rules.Sitemaps = p.sitemaps
	slices.SortStableFunc(rules.rules, byPrecedence)
	return &rules
}

// A parser gathers the groups that name the crawler, and those for anyone.
type parser struct {
	names        []string
	ours, anyone Rules
	named        bool // some group names the crawler
	sitemaps     []string

	group    []*Rules // which of the two the current group adds to
	hasRules bool     // so the next user-agent line starts a new group
}

func (p *parser) line(key, value string) {
	switch key {
	case "user-agent", "useragent", "user agent":
		p.agent(value)
	case "allow":
		p.rule(value, true)
	case "disallow", "dissallow", "disalow", "dissalow":
		p.rule(value, false)
	case "crawl-delay":
		for _, rules := range p.group {
			rules.Delay = max(rules.Delay, parseDelay(value))
		}
	case "sitemap":
		if value != "" {
			p.sitemaps = append(p.sitemaps, strings.Clone(value))
		}
	}
}

func (p *parser) agent(value string) {
	if p.hasRules {
		p.group, p.hasRules = nil, false
	}
	var rules *Rules
	switch name := productToken(value); {
	case value == "*" || strings.HasPrefix(value, "* "):
		rules = &p.anyone
	case name != "" && slices.Contains(p.names, name):
		rules, p.named = &p.ours, true
	}
	if rules != nil && !slices.Contains(p.group, rules) {
		p.group = append(p.group, rules)
	}
}

func (p *parser) rule(pattern string, allow bool) {
	p.hasRules = true
	if pattern == "" {
		return
	}
	for _, rules := range p.group {
		rules.rules = append(rules.rules, newRule(pattern, allow))
	}
}

func splitLine(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, found := strings.Cut(line, ":")
	if !found {
		if words := strings.Fields(line); len(words) == 2 { // the colon was forgotten
			key, value = words[0], words[1]
		}
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

// namesOf returns the names that a crawler answers to: its first word and, in
// the form "Mozilla/5.0 (compatible; Name/1.0)", the one after "compatible".
func namesOf(userAgent string) []string {
	_, inner, _ := strings.Cut(userAgent, "compatible;")
	return []string{productToken(userAgent), productToken(inner)}
}

// productToken returns the name at the start of s, in lower case. RFC 9309
// allows no digits in it, but real crawlers' names have them.
func productToken(s string) string {
	s = strings.ToLower(strings.TrimSpace(s))
	rest := strings.TrimLeft(s, "abcdefghijklmnopqrstuvwxyz0123456789_-")
	return s[:len(s)-len(rest)]
}

func parseDelay(value string) time.Duration {
	if delay, err := time.ParseDuration(value); err == nil {
		return min(delay, maxDelay)
	}
	number, _, _ := strings.Cut(value, " ")
	seconds, err := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64)
	if err != nil || cmp.Compare(seconds, 0) <= 0 { // NaN is less
		return 0
	}
	return time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second))
}
