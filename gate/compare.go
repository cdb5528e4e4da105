package gate

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gatecrawl/gatecrawl/extract"
)

// A finding is what a control says of one rule.
type finding uint8

const (
	unusable  finding = iota
	unchanged         // the same value, in any markup
	news              // a new value that a working rule could give
	rewritten         // news overnight, but hardly on every page within the hour
	lost              // gone or invalid
	distorted         // a value that the page did not mean
)

func (f finding) broken() bool { return f >= lost }

const fromOtherMarkup = "now reads another value, from other markup"

// compare judges two sights of one value. Its second result says what is
// wrong, and continues a sentence that starts with the rule's name.
func (r *rule) compare(before, now *sight) (finding, string) {
	switch {
	case now.fault != "":
		return lost, "is no longer valid: " + now.fault
	case !now.Found:
		return lost, "is no longer found"
	case r.sort == detailRule:
		return unchanged, ""
	case r.sort != fieldRule:
		return r.compareLinks(before, now)
	case before.Agrees && now.Differs:
		return distorted, "no longer agrees with the page's structured data"
	case r.numeric() && !now.Agrees && isDemoted(before, now):
		return distorted, "now reads a price that the page shows as an old one"
	case before.Digest == now.Digest:
		return unchanged, ""
	case before.Volatile || now.Volatile:
		return news, ""
	}
	if why := r.unreasonable(before, now); why != "" {
		return distorted, why
	}
	if r.moved(before, now) && !r.isNews(before, now) {
		return distorted, fromOtherMarkup
	}
	switch {
	case r.is(extract.Price) && math.Abs(math.Log(amount(now)/amount(before))) > math.Log(3.5):
		return rewritten, "now reads another amount altogether"
	case !r.is(extract.Text) || r.isFlag(before, now):
	case hasGrown(before, now):
		return rewritten, "now takes in other text"
	case !shareWords(before.Text, now.Text):
		return rewritten, "now reads another text altogether"
	}
	return news, ""
}

// compareLinks judges a follow or each rule. Listings change all the time, so
// other links alone are news.
func (r *rule) compareLinks(before, now *sight) (finding, string) {
	switch {
	case before.Digest == now.Digest && before.Matches == now.Matches:
		return unchanged, ""
	case before.Matches-now.Matches >= max(3, before.Matches/4):
		return rewritten, fmt.Sprintf("finds %d where it found %d", now.Matches, before.Matches)
	case r.sort == followRule && now.Matches <= before.Matches && r.placeKey(before.origin()) != r.placeKey(now.origin()) &&
		urlForm(before.first()) != urlForm(now.first()):
		return distorted, "now finds other links, in other markup"
	}
	return news, ""
}

// isDemoted reports whether a price has become the one that a sale replaces.
func isDemoted(before, now *sight) bool {
	if isOldPrice(before.markup) {
		return false
	}
	return isOldPrice(now.markup) || now.Matches > before.Matches && listWords.AnyIn(now.Element) && !listWords.AnyIn(before.Element)
}

// moved reports whether a value sits somewhere else, and not just in another
// of its usual places, as a stock line does whose class says "in" or "out".
func (r *rule) moved(before, now *sight) bool {
	key := r.placeKey(now.origin())
	if key != r.placeKey(before.origin()) && !r.facets[place].find(key).established() {
		return true
	}
	key = r.sightLabel(now)
	if key == r.sightLabel(before) {
		return false
	}
	labels := &r.facets[label]
	seen := labels.find(key)
	return labels.orderly() && (!seen.established() || r.is(extract.Text) && seen.settled < 0.1*labels.total.settled)
}

func (r *rule) sightLabel(s *sight) uint64 { return r.labelKey(s.Label, cmp.Or(s.Raw, s.Text)) }

// isNews reports whether a new value explains its new markup.
func (r *rule) isNews(before, now *sight) bool {
	switch {
	case now.Agrees:
		return true
	case now.Hidden && !before.Hidden:
		return false
	case r.isFlag(before, now):
		return now.Matches <= max(before.Matches, 1)
	case !r.numeric():
		return false
	}
	if ratio := amount(now) / amount(before); ratio < 1 {
		return now.isReduced(before) && ratio >= 0.1 || r.isPromoted(now, before) && ratio >= 0.4
	}
	return (before.isReduced(now) || r.isPromoted(before, now) && amount(before) >= 0.4*amount(now)) &&
		!isOldPrice(now.markup) && now.Matches <= before.Matches
}

func amount(s *sight) float64 {
	number, _ := strconv.ParseFloat(s.Text, 64)
	return number
}

// unreasonable says why no site would change a value so, or returns "".
func (r *rule) unreasonable(before, now *sight) string {
	switch {
	case r.numeric():
		return unreasonableNumber(before, now, r.is(extract.Price))
	case r.is(extract.Date) || r.is(extract.DateTime):
		if a, b := before.Text, now.Text; len(a) >= 10 && len(b) >= 10 && a[:4] == b[:4] && a[5:7] == b[8:10] && a[8:10] == b[5:7] && a[:10] != b[:10] {
			return "has its day and month swapped"
		}
	case r.column.List && before.Size >= 3 && now.Size <= before.Size/2 && len(now.Items) <= len(before.Items) &&
		slices.Equal(now.Items, before.Items[:len(now.Items)]):
		return "is cut short"
	case r.isFlag(before, now):
	case !r.column.List && isCutShort(before, now):
		return "is cut short"
	case r.is(extract.Text) && now.Inner > before.Inner && hasGrown(before, now):
		return "now takes in the text of new elements"
	case classOf(before.first()) != classOf(now.first()):
		return fmt.Sprintf("was %s and is now %s", classOf(before.first()), classOf(now.first()))
	}
	return ""
}

func unreasonableNumber(before, now *sight, isPrice bool) string {
	was, is := amount(before), amount(now)
	if before.Currency != now.Currency && before.Currency != "" {
		return "is now in another currency, or in none"
	}
	if was == 0 || is == 0 {
		return ""
	}
	ratio := is / was
	power := math.Log10(math.Abs(ratio))
	switch {
	case ratio < 0 && isPrice:
		return "has changed its sign"
	case math.Abs(power) > 0.5 && math.Abs(power-math.Round(power)) < 1e-6, isPrice && math.Abs(power) > 1.3:
		return fmt.Sprintf("is now %.4g times what it was", ratio)
	case isPrice && is != was && is == math.Trunc(was) && !strings.Contains(now.Text, "."):
		return "has lost its decimals"
	case !isPrice && (was != math.Trunc(was) || is != math.Trunc(is)) && isRescaled(ratio):
		return fmt.Sprintf("is now %.4g times what it was", ratio)
	}
	return ""
}

// isRescaled reports a whole factor, as from five stars to a percentage. Doubling is too common to tell.
func isRescaled(ratio float64) bool {
	factor := max(ratio, 1/ratio)
	return factor > 3.5 && math.Abs(factor-math.Round(factor)) < 1e-9
}

func hasGrown(before, now *sight) bool {
	return now.Size > before.Size && strings.Contains(now.Text, trimEllipsis(before.Text))
}

func isCutShort(before, now *sight) bool {
	start, whole := trimEllipsis(now.Text), trimEllipsis(before.Text)
	if strings.HasPrefix(whole, start) {
		return now.Size < before.Size+3 && (len(start) < len(whole) || before.Cut && now.Size < before.Size*9/10)
	}
	const longestTail = 24 // such as "… Read more"
	tail := now.Size - sharedStart(start, whole)
	return tail <= min(longestTail, now.Size/3) && now.Size < before.Size*9/10
}

// sharedStart returns the length of the start that two strings have in common.
func sharedStart(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func trimEllipsis(text string) string {
	for _, end := range [...]string{"…", "..."} {
		if start, cut := strings.CutSuffix(text, end); cut {
			return strings.TrimRight(start, " ")
		}
	}
	return text
}

// A textClass is the broadest description of a text.
type textClass uint8

const (
	words textClass = iota
	figures
	address
	placeholder
	structure
)

func (c textClass) String() string {
	return [...]string{"text", "a number", "a URL", "a placeholder", "a JSON object or array"}[c]
}

func classOf(text string) textClass {
	switch inner := strings.TrimLeft(text, "[{ "); {
	case inner != text && strings.HasPrefix(inner, `"`):
		return structure
	case strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "/") ||
		!strings.Contains(text, " ") && strings.Contains(text, "/") && len(path.Ext(text)) > 3 && !strings.HasPrefix(text, "data:"):
		return address
	case strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "${") || strings.HasPrefix(text, "data:") ||
		text == "undefined" || text == "null" || text == "[object Object]":
		return placeholder
	case strings.ContainsFunc(text, unicode.IsLetter):
		return words
	}
	return figures
}

func shareWords(a, b string) bool {
	known := strings.Fields(strings.ToLower(a))
	shared := 0
	for word := range strings.FieldsSeq(strings.ToLower(b)) {
		if slices.Contains(known, word) {
			shared++
		}
	}
	return 2*shared >= len(known)
}
