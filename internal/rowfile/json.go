package rowfile

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatecrawl/gatecrawl/extract/structured"
)

func openJSON(name string, text *bufio.Reader, h head, c *columns) (func() (Row, error), error) {
	objects := &objects{columns: c, exact: make([]bool, len(c.names))}
	whole, all := countObjectLines(h)
	byLine := whole*2 >= all && (whole > 0 || IsJSON(name) && !strings.EqualFold(filepath.Ext(name), ".json"))
	first, _ := h.lines().next() // "" if there is none
	d := &document{text: text, objects: objects, line: 1}
	if at, depth := findRows(h.text, c); depth > 0 && (whole < 2 || !gjson.Valid(first)) {
		d.line, d.wrappers = 1+strings.Count(h.text[:at], "\n"), depth
		_, err := text.Discard(at)
		return d.read, err
	}
	if byLine {
		return objects.byLine(newLines(text)), nil
	}
	return d.read, nil
}

// countObjectLines counts the head's lines that stand for a whole object, sound
// or broken, and all that have content. After a line that opens a bracket, an
// indented object is part of another.
func countObjectLines(h head) (whole, all int) {
	nested := false
	for lines := h.lines(); ; {
		line, err := lines.next()
		if err != nil {
			return whole, all
		}
		object := bareObject(line)
		if object == "" {
			continue
		}
		all++
		isWhole := object[0] == '{' && gjson.Valid(object)
		nested = nested || !isWhole && strings.ContainsAny(object[len(object)-1:], "{[")
		if isWhole && (!nested || line[0] == '{') || !isWhole && !nested && line[0] == '{' && all > 1 {
			whole++
		}
	}
}

// bareObject strips a line of what surrounds an object in an array that has one to a line. A comment gives "".
func bareObject(line string) string {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	if strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") || strings.HasPrefix(line, fence) {
		return ""
	}
	if inner := strings.TrimRight(strings.TrimLeft(line, "[, \x1e"), "], \x1a"); inner == "" || inner[0] == '{' && inner[len(inner)-1] == '}' {
		return inner
	}
	return line
}

// findRows looks in a document such as {"total": 2, "data": {"items": [...]}} for
// the array of rows. It returns its offset, and how many objects are around it.
func findRows(text string, c *columns) (at, depth int) {
	const maxDepth = 4
	best := 0
	var search func(object gjson.Result, level int)
	search = func(object gjson.Result, level int) {
		best = max(best, c.count(keysOf(object)))
		object.ForEach(func(_, value gjson.Result) bool {
			if value.IsArray() {
				if found := c.count(keysOf(value.Get("0"))); found > best {
					best, at, depth = found, value.Index, level
				}
			} else if value.IsObject() && level < maxDepth {
				search(value, level+1)
			}
			return true
		})
	}
	if root := gjson.Parse(text); root.IsObject() {
		search(root, 1)
	}
	return at, depth
}

func keysOf(object gjson.Result) (keys []string) {
	if object.IsObject() {
		object.ForEach(func(key, _ gjson.Result) bool {
			keys = append(keys, key.Str)
			return true
		})
	}
	return keys
}

// objects makes rows of JSON objects.
type objects struct {
	columns *columns
	exact   []bool // for each cell of the current row, whether its key was the column's very name
}

func (o *objects) byLine(l *lines) func() (Row, error) {
	return func() (Row, error) {
		for {
			line, err := l.next()
			if err != nil {
				return Row{}, err
			}
			if object := bareObject(line); object != "" {
				return o.row(object, l.number), nil
			}
		}
	}
}

func (o *objects) row(text string, line int) Row {
	if problem := objectProblem(text); problem != "" {
		mended := mendJSON(text)
		if objectProblem(mended) != "" {
			return Row{Line: line, Problem: problem, Text: text}
		}
		text = mended
	}
	row := Row{Line: line, Cells: make([]string, len(o.exact)), JSON: true}
	gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
		m := o.columns.note(key.Str)
		switch {
		case m.column < 0:
		case row.Cells[m.column] == "", m.exact && !o.exact[m.column]:
			row.Cells[m.column], o.exact[m.column] = value.Raw, m.exact
		case m.exact == o.exact[m.column] && row.Cells[m.column] != value.Raw:
			row = Row{Line: line, Problem: fmt.Sprintf("the object has two different values for %s", o.columns.names[m.column]), Text: text}
			return false
		}
		return true
	})
	return row
}

// slips matches a string, to pass over it, or a slip that has only one meaning.
var slips = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\bNaN\b|,\s*[}\]]`)

// mendJSON takes the NaN that Python writes for null, and drops commas before closing brackets.
func mendJSON(text string) string {
	return slips.ReplaceAllStringFunc(text, func(found string) string {
		if found == "NaN" {
			return "null"
		}
		return strings.TrimPrefix(found, ",")
	})
}

func objectProblem(text string) string {
	switch {
	case structured.TooDeep(text):
		return "the JSON is nested too deeply"
	case !gjson.Valid(text):
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
			return fmt.Sprintf("not valid JSON at byte %d of the row: %v", syntax.Offset, syntax)
		}
		return "not valid JSON"
	case text[0] != '{':
		return `a row must be a JSON object, as in {"name": "Kettle"}`
	}
	return ""
}
