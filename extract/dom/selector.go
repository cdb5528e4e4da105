package dom

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

const maxSelectorBytes = 2000

// A Selector is a compiled CSS selector list. It is safe for concurrent use.
type Selector struct {
	text   string
	group  cascadia.SelectorGroup
	chains []Chain // one for each member of group, or nil
}

// Compile compiles a selector list. Its error quotes the selector and, for
// the usual mistakes, says what to write instead.
func Compile(css string) (*Selector, error) {
	if strings.TrimSpace(css) == "" {
		return nil, errors.New(`the selector is empty; write one such as "h1" or ".price"`)
	}
	if len(css) > maxSelectorBytes {
		return nil, fmt.Errorf("selector %.40q... is over %d bytes; name the element by fewer steps", css, maxSelectorBytes)
	}
	if strings.ContainsAny(masked(css), "“”‘’") { // cascadia takes them for letters
		return nil, fmt.Errorf("selector %q has curly quotes; use straight ones", css)
	}
	group, err := cascadia.ParseGroup(css)
	if err != nil {
		return nil, fmt.Errorf("selector %q %s", css, explain(css, err))
	}
	if state := regexp.MustCompile(`(?i):(hover|active|focus|visited|target)\b`).FindString(masked(css)); state != "" {
		return nil, fmt.Errorf(`selector %q uses %s, which no fetched page has; remove it or, in a class name, write "\%s"`, css, state, state)
	}
	return &Selector{text: css, group: group, chains: outline(css)}, nil
}

// String returns the selector as it was written.
func (s *Selector) String() string { return s.text }

// Match reports whether n is an element that the selector matches.
func (s *Selector) Match(n *html.Node) bool {
	return n.Type == html.ElementNode && s.group.Match(n)
}

// All returns the matches among root's descendants, in document order.
// To match several selectors, a Set is faster.
func (s *Selector) All(root *html.Node) []*html.Node { return cascadia.QueryAll(root, s) }

// Chains outlines each selector of the list. It returns nil if one of them
// depends on more than a Chain can tell. Callers must not change the result.
func (s *Selector) Chains() []Chain { return s.chains }
