package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// rows holds each row's values by its URL.
type rows map[string]map[string]text

// A text is a JSON value without its spaces, which scrapers place differently.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var one string
	var many []string
	var err error
	switch data[0] {
	case '"', 'n':
		err = json.Unmarshal(data, &one)
	case '[':
		err = json.Unmarshal(data, &many)
	default:
		one = string(data) // a number or a boolean
	}
	*t = text(strings.Join(strings.Fields(one+strings.Join(many, "")), ""))
	return err
}

func readRows(path string) (rows, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	found := rows{}
	for lines := json.NewDecoder(file); lines.More(); {
		var row map[string]text
		if err := lines.Decode(&row); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		found[string(row["_url"])] = row
	}
	return found, nil
}

// An agreement counts the values that either of two scrapers found.
type agreement struct {
	same, compared int
	difference     string // one example
}

func compare(ours, theirs rows, fields map[string]field) (a agreement) {
	for url, row := range theirs {
		for name, f := range fields {
			cleaned, raw := string(ours[url][name]), string(row[name])
			if cleaned == "" && raw == "" {
				continue
			}
			if a.compared++; agree(cleaned, raw, f.Type) {
				a.same++
			} else {
				a.difference = fmt.Sprintf("%s of %s is %.60q, but %.60q for Gatecrawl", name, url, raw, cleaned)
			}
		}
	}
	return a
}

// agree allows for the typing that only Gatecrawl does.
func agree(cleaned, raw, fieldType string) bool {
	switch {
	case cleaned == "" || raw == "":
		return false
	case fieldType == "url":
		return strings.HasSuffix(cleaned, strings.TrimLeft(raw, "./"))
	case fieldType == "price" || fieldType == "number" || fieldType == "int":
		return digits(cleaned) == digits(raw)
	}
	return cleaned == raw
}

func digits(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' }), "")
}
