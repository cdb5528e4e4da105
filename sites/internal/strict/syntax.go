package strict

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The parser's cost is quadratic in each of these.
const (
	maxDepth     = 64
	maxBlockKeys = 4000
	maxKeyLength = 1024
)

// A longer line was written by a program, which quotes what it must.
const longestTypedLine = 4096

// oddSpace is a look-alike of a space in a line's indentation, or around its key.
var oddSpace = regexp.MustCompile(`^[ \t]*(?:- ?)?(?:[\w-]+:?)?([\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}])`)

// scan turns a file's bytes into tokens, or says why it cannot.
func (d *Document) scan(data []byte) (token.Tokens, bool) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		d.problem(Position{d.file, 1, 1}, "%v; save the file as UTF-8", err)
		return nil, false
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	d.lines = strings.Split(text, "\n")
	for i, line := range d.lines {
		if strings.Trim(line, " \t") == "" {
			d.lines[i] = "" // the scanner would refuse its tabs
		}
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			d.problem(Position{d.file, i + 1, 1}, "this line is not UTF-8 text; save the file as UTF-8")
			return nil, false
		}
		if odd := oddSpace.FindStringSubmatch(line); odd != nil {
			d.problem(Position{d.file, i + 1, 1}, "this line has %U where a space belongs, as text copied from a web page does; replace each with a plain space", []rune(odd[1])[0])
			return nil, false
		}
	}
	tokens := rejoinItems(lexer.Tokenize(strings.Join(d.lines, "\n")))
	if t, why := pastLimit(tokens); t != nil {
		d.problem(d.position(t), "%s", why)
		return nil, false
	}
	return tokens, true
}

// rejoinItems mends a slip of the scanner: in a list within braces, it cuts a
// plain item such as host:3128 into a key and a value.
func rejoinItems(tokens token.Tokens) (mended token.Tokens) {
	var open []token.Type
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, t.Type)
		case token.SequenceEndType, token.MappingEndType:
			open = open[:max(len(open)-1, 0)]
		}
		inList := len(open) > 0 && open[len(open)-1] == token.SequenceStartType
		if inList && i+2 < len(tokens) && t.Indicator == token.NotIndicator && tokens[i+1].Type == token.MappingValueType {
			if rest := tokens[i+2]; rest.Indicator == token.NotIndicator && strings.TrimLeft(rest.Origin, " \t\n") == rest.Origin {
				t = token.String(t.Value+":"+rest.Value, t.Origin+":"+rest.Origin, t.Position)
				i += 2
			}
		}
		mended.Add(t)
	}
	return mended
}

// pastLimit returns the first token that breaks a limit. Nesting by
// indentation takes so much text that a file's size bounds it.
func pastLimit(tokens token.Tokens) (*token.Token, string) {
	type block struct{ column, keys int }
	var blocks []block
	open, dashes, line := 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			dashes, line = 0, t.Position.Line
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open++
		case token.SequenceEndType, token.MappingEndType:
			open = max(open-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		}
		if open+dashes > maxDepth {
			return t, fmt.Sprintf("values are nested more than %d deep here", maxDepth)
		}
		isKey := t.NextType() == token.MappingValueType
		if isKey && len(t.Value) > maxKeyLength {
			return t, fmt.Sprintf("this key is over %d bytes; if it is a value, put it in quotes", maxKeyLength)
		}
		if open > 0 || !isKey && t.Type != token.SequenceEntryType {
			continue
		}
		for len(blocks) > 0 && blocks[len(blocks)-1].column > t.Position.Column {
			blocks = blocks[:len(blocks)-1]
		}
		if len(blocks) == 0 || blocks[len(blocks)-1].column < t.Position.Column {
			blocks = append(blocks, block{column: t.Position.Column})
		}
		if last := &blocks[len(blocks)-1]; isKey {
			if last.keys++; last.keys > maxBlockKeys {
				return t, fmt.Sprintf("this mapping has over %d keys; write so large a one in braces, as in {a: 1, b: 2}", maxBlockKeys)
			}
		}
	}
	return nil, ""
}

// plainScalar mends two slips of the scanner: it drops the tabs within a
// scalar, and adds the blanks after one to its column.
func (d *Document) plainScalar(n *node, t *token.Token) {
	if written := strings.TrimSpace(t.Origin); strings.Contains(written, "\t") && strings.ReplaceAll(written, "\t", "") == n.text {
		n.text = written
	}
	if line := d.line(n.at.Line); len(line) <= longestTypedLine {
		runes := []rune(line)
		upTo := string(runes[:min(len(runes), n.at.Column-1+utf8.RuneCountInString(n.text))])
		if i := strings.LastIndex(upTo, n.text); i >= 0 {
			n.at.Column = utf8.RuneCountInString(upTo[:i]) + 1
		}
	}
}

func (d *Document) line(number int) string {
	if number < 1 || number > len(d.lines) {
		return ""
	}
	return d.lines[number-1]
}

var (
	hashAfterSpace = regexp.MustCompile(`[\[{].*\s#[^\s#].*[\]}]`)
	bracketInValue = regexp.MustCompile(`[\[{].*[^\s\[{,:][\[{]`)
	keyWithNoSpace = regexp.MustCompile(`^\s*(- )?\w+(:[^\s/]|\s*=)`)
)

// syntaxError reports the parser's complaint with the fix that the line
// suggests. It never quotes the line, which may hold a secret.
func (d *Document) syntaxError(err error) {
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok {
		d.problem(Position{d.file, 1, 1}, "not valid YAML: %v", err)
		return
	}
	at, message := d.position(syntax.GetToken()), syntax.GetMessage()
	line := d.line(at.Line)
	fix := "check the indentation, and put a value in quotes if it has \": \" or starts with punctuation"
	switch {
	case strings.Contains(message, "tab character"), strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		message, fix = "a tab is used for indentation", "indent with spaces"
	case strings.HasPrefix(line, "```"):
		fix = "remove the ``` lines around the text"
	case strings.HasPrefix(strings.TrimSpace(line), "//"):
		fix = "a comment starts with #, not //"
	case strings.Contains(message, "escape"):
		fix = `use single quotes around a value with backslashes, as in '\d+'`
	case strings.Contains(message, "-quoted text"):
		fix = "close the quote"
	case keyWithNoSpace.MatchString(line):
		fix = "write a key, a colon, a space, then the value"
	case hashAfterSpace.MatchString(line):
		fix = `# starts a comment, so put a selector with # in quotes, as in "#price"`
	case strings.Contains(message, "must be specified"), strings.Contains(message, "not found"), strings.Contains(message, "flow map"):
		fix = "look for a missing comma or closing bracket, here or on the line before"
		if hashAfterSpace.MatchString(d.line(at.Line - 1)) {
			at, fix = Position{d.file, at.Line - 1, 1}, `# starts a comment, so put a selector with # in quotes, as in "#price"`
		} else if bracketInValue.MatchString(line) {
			fix = "inside [ ] or { }, put quotes around a value that has brackets, braces or commas"
		}
	}
	d.problem(at, "not valid YAML: %s; %s", message, fix)
}

var hashWord = regexp.MustCompile(`^["']?:?[ \t]+(#[^\s#]+)`)

// lostToComment returns the "#word" that follows text at a position. YAML
// drops it as a comment, though it was most likely an id selector.
func (d *Document) lostToComment(at Position, text string) string {
	line := d.line(at.Line)
	if len(line) > longestTypedLine {
		return ""
	}
	for rest, found := line, true; found && text != ""; {
		if _, rest, found = strings.Cut(rest, text); found {
			if match := hashWord.FindStringSubmatch(rest); match != nil {
				return match[1]
			}
		}
	}
	return ""
}
