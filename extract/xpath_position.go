package extract

import (
	"fmt"
	"regexp"
	"strconv"
)

const xpathLiteral = `'[^']*'|"[^"]*"`

var (
	// It also matches literals, so that nothing in one is taken for a step.
	positionAfterTests = regexp.MustCompile(xpathLiteral +
		`|(^|[/(|\[\s])((?:[\pL_][\pL\d_.-]*(?::[\pL\d_.-]+)?|\*)((?:\[(?:[^]['"]|` + xpathLiteral + `)*\])+?))\[\s*([1-9]\d{0,8}|last\(\))\s*\]`)
	positionalTest = regexp.MustCompile(`\[\s*\d+\s*\]|position\(|last\(`)
)

// countAmongSiblings rewrites steps such as p[@id][2]. XPath counts that 2 among
// each parent's children, but the library counts it through the whole page.
func countAmongSiblings(text string) string {
	return positionAfterTests.ReplaceAllStringFunc(text, func(found string) string {
		m := positionAfterTests.FindStringSubmatch(found)
		before, step, tests, position := m[1], m[2], m[3], m[4]
		nth, _ := strconv.Atoi(position)
		switch {
		case step == "" || positionalTest.MatchString(tests):
			return found
		case position == "last()":
			return fmt.Sprintf("%s%s[not(following-sibling::%[2]s)]", before, step)
		case nth == 1:
			return fmt.Sprintf("%s%s[not(preceding-sibling::%[2]s)]", before, step)
		}
		return fmt.Sprintf("%s%s[preceding-sibling::%[2]s[%d]][not(preceding-sibling::%[2]s[%[4]d])]", before, step, nth-1, nth)
	})
}
