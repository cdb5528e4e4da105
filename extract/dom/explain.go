package dom

import (
	"fmt"
	"regexp"
	"strings"
)

// explain says what is wrong with a selector that cascadia refused, and how to
// mend it. Most such selectors are right in a browser, jQuery or Scrapy.
func explain(css string, cause error) string {
	bare := strings.TrimSpace(masked(css))
	for _, mistake := range []struct{ pattern, message string }{
		{`^\(*\.{0,2}/`, `looks like XPath; give it as xpath instead of css`},
		{`::text\b`, `uses ::text; remove it, since a field reads the text by default`},
		{`::attr\(\s*([^)\s]*)`, `uses ::attr; remove it and add "attr: $1"`},
		{`::?(before|after)\b`, `uses ::$1, which is drawn by a style sheet and is not in the page; select the element itself`},
		{`:(is|where|any)\(`, `uses :$1(), which is not supported; list the alternatives with commas, as in "h1 a, h2 a"`},
		{`:scope\b|^[>+~]`, `starts from the current element, which is not supported; name that element, as in "li > a", or use "self: true" for the element itself`},
		{`:has\(\s*>`, `uses :has(> x), which is not supported; write :haschild(x)`},
		{`:has\(\s*[+~]`, `looks at later siblings in :has(), which is not supported; use xpath with following-sibling::`},
		{`:(first|last)($|[^-\w])`, `uses jQuery's :$1; write :$1-child or :$1-of-type (a field takes the first match anyway)`},
		{`:(eq|gt|lt|nth)\(`, `uses jQuery's :$1(); write :nth-child() or :nth-of-type(), which count from 1`},
		{`:(even|odd)\b`, `uses jQuery's :$1; write :nth-child($1), which counts from 1`},
		{`:(visible|hidden)\b`, `uses jQuery's :$1, which needs a browser's layout; test an attribute, as in :not([hidden])`},
		{`:(has-text|text|-soup-contains)\(`, `uses :$1(); write :contains()`},
		{`:nth-[\w-]+\([^)]*\sof\s`, `uses "of" in :nth-child(), which is not supported; use :nth-of-type() or xpath`},
		{`\[\s*([\w-]+)\s*([~|^$*!]?=)\s*(-?\d[^\]]*|[^\]"']*[^\]"'\w\s-][^\]"']*|[\w-]+ [\w -]{2,})\]`, `needs quotes around the value; write [$1$2"$3"]`},
		{`\[\s*@([\w-]+)`, `has an @, as XPath does; write [$1] without it`},
		{`\.(\d[\w-]*)`, `has a class that starts with a digit; write [class~="$1"]`},
		{`[,>+~]$`, `ends with "$0"; remove it, or add what should follow`},
	} {
		pattern := regexp.MustCompile(mistake.pattern)
		if at := pattern.FindStringSubmatchIndex(bare); at != nil {
			return string(pattern.ExpandString(nil, mistake.message, bare, at))
		}
	}
	if missing := unclosed(bare); missing != "" {
		return fmt.Sprintf("is unfinished; add %s", missing)
	}
	if strings.Contains(cause.Error(), "unknown pseudo") || strings.Contains(cause.Error(), "left over") {
		if class := regexp.MustCompile(`\.([\w-]+[:/][\w:/-]+)`).FindStringSubmatch(bare); class != nil {
			return fmt.Sprintf(`is not valid: %v; if %q is one class, write [class~=%[2]q]`, cause, class[1])
		}
	}
	return fmt.Sprintf("is not valid: %v", cause)
}

// masked returns css without its escapes and the contents of its strings, so
// that neither is taken for syntax.
func masked(css string) string {
	var out []byte
	var quote byte
	for i := 0; i < len(css); i++ {
		switch c := css[i]; {
		case c == '\\':
			i++
		case quote == 0:
			out = append(out, c)
			if c == '"' || c == '\'' {
				quote = c
			}
		case c == quote:
			out, quote = append(out, c), 0
		}
	}
	return string(out)
}

// unclosed returns the quotes and brackets that a masked selector lacks at its end.
func unclosed(bare string) string {
	const openers, closers = `(["'`, `)]"'`
	missing := ""
	for _, c := range bare {
		if rest, closed := strings.CutPrefix(missing, string(c)); closed {
			missing = rest
		} else if i := strings.IndexRune(openers, c); i >= 0 {
			missing = closers[i:i+1] + missing
		}
	}
	return missing
}
