package prune

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract/dom"
)

// An XPath is understood if its paths go from the document down, or on to later
// siblings. The elements at the end of each path are kept whole, so whatever
// the expression then computes from them comes out the same.

var xpathToken = regexp.MustCompile(`"[^"]*"|'[^']*'|\d+\.?\d*|\.\d+|\.\.|//|@?[\pL_][\pL\d_.-]*(?:::|:[\w.-]+)?|\S`)

func xpathTokens(expression string) []string { return xpathToken.FindAllString(expression, -1) }

func isLiteral(token string) bool { return token[0] == '"' || token[0] == '\'' }

func isNumber(token string) bool {
	return strings.Trim(token, "0123456789.") == "" && strings.Trim(token, ".") != ""
}

func isPlainName(token string) bool {
	return token != "" && isLetter(token[0]) && isASCII([]byte(token)) && !strings.Contains(token, ":")
}

func isSign(token, signs string) bool { return len(token) == 1 && strings.ContainsAny(token, signs) }

func isOperator(token string) bool {
	return slices.Contains([]string{"and", "or", "div", "mod", "*"}, token)
}

// at returns tokens[i], or "" past either end.
func at(tokens []string, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i]
}

// xpathChains outlines the paths of an expression, or returns nil.
func xpathChains(expression string) (chains []dom.Chain) {
	tokens := xpathTokens(expression)
	for len(tokens) > 0 {
		token, length := tokens[0], 1
		switch {
		case token == "/" || token == "//" || token == ".":
			length = operandLength(tokens)
			chain := pathChain(tokens[:length])
			if chain == nil {
				return nil
			}
			chains = append(chains, chain)
		case token == ")": // predicates and steps may follow, as in (//a)[1]/@href
			if length += operandLength(tokens[1:]); !staysInside(tokens[:length]) {
				return nil
			}
		case isPlainName(token) && at(tokens, 1) == "(" && at(tokens, 2) != ")": // without arguments, it reads the whole page
		case token != "(" && token != "," && token != "|" && !isLiteral(token) && !isNumber(token):
			return nil
		}
		tokens = tokens[length:]
	}
	return chains
}

// operandLength counts the tokens up to the end of an argument or of one side of a union.
func operandLength(tokens []string) int {
	depth := 0
	for i, token := range tokens {
		switch {
		case token == "(" || token == "[":
			depth++
		case depth == 0 && (token == ")" || token == "]" || token == "," || token == "|"):
			return i
		case token == ")" || token == "]":
			depth--
		}
	}
	return len(tokens)
}

// predicateLength counts the tokens of the predicate that tokens start with, brackets included.
func predicateLength(tokens []string) int {
	length := 1
	for length < len(tokens) && tokens[length] != "]" {
		length += max(1, operandLength(tokens[length:]))
	}
	return min(length+1, len(tokens))
}

// pathChain outlines the element steps that a path starts with. The rest of it must stay inside them.
func pathChain(tokens []string) (chain dom.Chain) {
	if tokens[0] == "." {
		tokens = tokens[1:]
	}
	for len(tokens) > 0 {
		step, length := pathStep(tokens, len(chain) == 0)
		if length == 0 {
			break
		}
		last := countsAcrossParents(tokens[:length])
		if chain, tokens = append(chain, step), tokens[length:]; last {
			break
		}
	}
	outside := slices.ContainsFunc(tokens, func(token string) bool { return isSign(token, "=<>!+-") })
	if len(tokens) > 0 && (tokens[0] != "/" && tokens[0] != "//" || outside || !staysInside(append([]string{"."}, tokens...))) {
		return nil
	}
	return chain
}

// countsAcrossParents reports whether a step may have a position after another
// predicate. The XPath library can then count through the whole page, so all
// that fit the step must be kept, as those at the end of a chain are.
func countsAcrossParents(step []string) bool {
	for i := range step {
		if step[i] == "[" && at(step, i-1) == "]" && attributeTests(step[i+1:i+max(1, predicateLength(step[i:])-1)]) == nil {
			return true
		}
	}
	return false
}

// pathStep reads a slash or two, a test for elements, and its predicates.
func pathStep(tokens []string, first bool) (step dom.Step, length int) {
	length = 1
	switch {
	case tokens[0] == "/" && at(tokens, 1) == "following-sibling::" && !first:
		step.Relation, length = dom.LaterSibling, 2
	case tokens[0] == "/":
		step.Relation = dom.Child
	case tokens[0] != "//":
		return step, 0
	}
	switch name := at(tokens, length); {
	case isPlainName(name) && at(tokens, length+1) != "(":
		step.Tag = strings.ToLower(name)
	case name != "*":
		return step, 0
	}
	length++
	for firstPredicate := length; at(tokens, length) == "["; {
		end := length + predicateLength(tokens[length:])
		predicate := tokens[length+1 : max(length+1, end-1)]
		// In a later predicate, the XPath library counts text nodes too for these functions.
		counts := slices.Contains(predicate, "position") || slices.Contains(predicate, "last")
		if !staysInside(predicate) || counts && length > firstPredicate {
			return step, 0
		}
		// A test after a position is no test of the elements that are counted.
		if tests := attributeTests(predicate); tests != nil && step.Reads == 0 {
			step.Tests = append(step.Tests, tests...)
		} else if step.Reads |= dom.Position; readsContent(predicate) {
			step.Reads |= dom.Content
		}
		length = end
	}
	return step, length
}

var attributeForms = regexp.MustCompile(`^(?:@(?P<attr>[\w-]+)(?: = ['"](?P<equals>[^'"]+)['"])?` +
	`|(?:contains|starts-with) \( @(?P<attr>[\w-]+) , ['"](?P<part>[^'"]+)['"] \)` +
	`|contains \( concat \( ['"] ['"] , (?:normalize-space \( )?@(?P<attr>[\w-]+) (?:\) )?, ['"] ['"] \) , ['"] (?P<part>[^'" ]+) ['"] \))` +
	`(?: and |$)`)

// attributeTests returns the tests of a predicate that is made of nothing else, or nil.
func attributeTests(predicate []string) (tests []dom.Test) {
	for text := strings.Join(predicate, " "); text != ""; {
		match := attributeForms.FindStringSubmatchIndex(text)
		if match == nil {
			return nil
		}
		group := func(name string) string { return string(attributeForms.ExpandString(nil, name, text, match)) }
		test := dom.Test{Attr: strings.ToLower(group("$attr"))}
		if value := group("$equals"); value != "" {
			test.Op, test.Value = dom.Equals, value
		} else if value := group("$part"); value != "" {
			test.Op, test.Value = dom.Contains, value
		}
		tests, text = append(tests, test), text[match[1]:]
	}
	return tests
}

// readsContent reports whether a predicate may read more than attributes and a position.
func readsContent(predicate []string) bool {
	for i, token := range predicate {
		switch {
		case token == "position" || token == "last":
			if at(predicate, i+1) != "(" {
				return true
			}
		case isPlainName(token) && at(predicate, i+1) == "(":
			if at(predicate, i+2) == ")" {
				return true
			}
		case token == "and" || token == "or":
			if before := at(predicate, i-1); before == "" || before != ")" && before[0] != '@' && !isLiteral(before) && !isNumber(before) {
				return true
			}
		case token[0] != '@' && !isLiteral(token) && !isNumber(token) && !isSign(token, "(),=<>!+-"):
			return true
		}
	}
	return false
}

// leavesElement reports whether an expression may read outside the element that is its root.
func leavesElement(expression string) bool {
	tokens := xpathTokens(expression)
	if first := at(tokens, 0); first == "/" || first == "//" {
		tokens = slices.Insert(tokens, 0, ".")
	}
	return !staysInside(tokens)
}

// staysInside reports whether an expression reads only its context node and what that holds.
func staysInside(tokens []string) bool {
	for i, token := range tokens {
		before := at(tokens, i-1)
		switch {
		case token == ".." || token == ":" || token == "lang" || token == "id":
			return false
		case token == "/" || token == "//":
			// "div" and "*" are names after a slash. Elsewhere they may be operators, before an absolute path.
			operand := isPlainName(before) && !isOperator(before) || isOperator(before) && strings.Contains(at(tokens, i-2), "/") && len(tokens[i-2]) <= 2
			if !operand && before != "." && before != "]" && before != ")" {
				return false
			}
		case token == "following-sibling::" || token == "preceding-sibling::":
			if before != "/" || !endsInStep(tokens[:i-1]) {
				return false
			}
		case strings.HasSuffix(token, "::") && token != "child::" && token != "descendant::" && token != "attribute::":
			return false
		}
	}
	return true
}

// endsInStep reports whether tokens end in an element's name and any predicates.
func endsInStep(tokens []string) bool {
	for depth := 0; len(tokens) > 0; tokens = tokens[:len(tokens)-1] {
		switch last := tokens[len(tokens)-1]; {
		case last == "]":
			depth++
		case last == "[":
			depth--
		case depth == 0:
			return isPlainName(last) || last == "*"
		}
	}
	return false
}
