package extract

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// nextPage counts a URL's parameter up.
func nextPage(pageURL, name string, step int) string {
	next, ok := countUp(queryOf(pageURL).Get(name), step)
	if !ok {
		return ""
	}
	return withParam(pageURL, name, next)
}

// countUp takes no number for page 1, or with a larger step, for offset 0.
func countUp(text string, step int) (next string, ok bool) {
	number, err := strconv.Atoi(text)
	if text == "" && step == 1 {
		number = 1
	}
	return strconv.Itoa(number + step), err == nil || text == ""
}

func queryOf(pageURL string) url.Values {
	pageURL, _, _ = strings.Cut(pageURL, "#")
	_, query, _ := strings.Cut(pageURL, "?")
	values, _ := url.ParseQuery(query) // the pairs that can be read are enough
	return values
}

// withParam sets one query parameter, and leaves the others as they are spelt.
func withParam(pageURL, name, value string) string {
	pageURL, _, _ = strings.Cut(pageURL, "#")
	address, query, _ := strings.Cut(pageURL, "?")
	return address + "?" + withPair(query, name, value)
}

func withPair(form, name, value string) string {
	pairs, set := strings.FieldsFunc(form, func(r rune) bool { return r == '&' }), false
	for i, pair := range pairs {
		key, _, _ := strings.Cut(pair, "=")
		if plain, _ := url.QueryUnescape(key); plain == name {
			pairs[i], set = key+"="+url.QueryEscape(value), true
		}
	}
	if !set {
		pairs = append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(value))
	}
	return strings.Join(pairs, "&")
}

// Turn gives the URL and body of the request that a link of a rule with a Param
// stands for, on a page that was asked for with pageURL and body. The parameter
// goes into the body, if there is one, unless the URL has it. It reports false
// if the body cannot take it.
func (f *Follow) Turn(pageURL, body, link string) (nextURL, nextBody string, ok bool) {
	if body == "" || queryOf(pageURL).Has(f.Param) {
		return link, body, true
	}
	isJSON := gjson.Valid(body)
	old := gjson.Result{Type: gjson.String, Str: queryOf("?" + body).Get(f.Param)}
	if isJSON {
		old = gjson.Get(body, f.Param)
	}
	value := queryOf(link).Get(f.Param)
	if f.Step > 0 {
		if value, ok = countUp(old.String(), f.Step); !ok {
			return "", "", false
		}
	}
	if !isJSON {
		return pageURL, withPair(body, f.Param, value), true
	}
	number, err := strconv.ParseInt(value, 10, 64)
	if err == nil && (old.Type == gjson.Number || f.Step > 0 && old.Type != gjson.String) {
		nextBody, err = sjson.Set(body, f.Param, number)
	} else {
		nextBody, err = sjson.Set(body, f.Param, value)
	}
	return pageURL, nextBody, err == nil
}
