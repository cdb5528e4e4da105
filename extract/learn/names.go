package learn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

const otherWords = `related recommended recommendation recommendations similar upsell upsells crosssell
	also recently viewed suggested suggestions sponsored advert ads minicart
	shipping delivery postage versand versandkosten livraison envio spedizione verzendkosten`

var (
	// looks are the words of class names that say how a thing looks, not what it is.
	looks = vocab.Of(`col cols row container wrap wrapper inner outer grid flex block inline clearfix clear
		left right center centered top bottom middle pull push float span offset column columns
		xs sm md lg xl xxl small medium large big mobile desktop tablet full half wide narrow fluid
		m mt mb ml mr mx my p pt pb pl pr px py w h d u is has js no not gap space pad padding margin
		text font bold italic uppercase lowercase underline muted light dark bg border rounded shadow leading tracking
		red green blue grey gray black white primary secondary default striped bordered
		active selected current open visible hidden show hide first last odd even loaded lazy lazyload
		relative absolute fixed sticky justify items align auto max min btn button icon fa base prose`)

	// otherThings are the words that mark a part of a page as being about other things than its subject.
	otherThings = vocab.Of(otherWords)

	// elsewhere adds the parts that mostly are, though a redesign may move the subject's price there.
	elsewhere = vocab.Of(otherWords + " popular trending promo sidebar footer basket comments")

	// variants are the words that make a value a near relative of another: a date modified, a price without tax.
	variants = vocab.Of("modified updated min max low high list regular unit member excl net total")

	// kin are groups of words that sites use for one thing.
	kin = []vocab.Set{
		vocab.Of("title headline hed heading name"),
		vocab.Of("author byline writer creator"),
		vocab.Of("description summary intro abstract dek subtitle standfirst about"),
		vocab.Of("price amount cost preis prix precio prezzo prijs pris cena"),
		vocab.Of("date published time datetime"),
		vocab.Of("stock availability available"),
		vocab.Of("rating stars score"),
		vocab.Of("image img photo picture thumbnail"),
	}
)

func letters(text string) string { return strings.Join(vocab.Words(text), "") }

// textKey is equal for texts that differ only as typesetting makes them: in
// spacing, letter case and the shape of quotes and dashes.
func textKey(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return -1
		case strings.ContainsRune("‘’“”\"", r):
			return '\''
		case r == '–' || r == '—':
			return '-'
		}
		return r
	}, clean.Fold(text))
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// generated reports whether a class or id looks made by a build tool or from a
// database id, so that it will not outlive the next release or the next page.
func generated(name string) bool {
	for _, prefix := range []string{"css-", "sc-", "jsx-", "svelte-", "ng-", "emotion-", "data-react", "data-v-"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return styled.MatchString(name) || slices.ContainsFunc(strings.FieldsFunc(name, isSeparator), random)
}

// styled matches the classes of CSS-in-JS tools whose hash could pass for a word: "HeroTitle-fkdeqx", "eCEced".
var styled = regexp.MustCompile(`^(?:((?:[A-Z][a-z]+){2,})-[A-Za-z]{5,6}|[a-z][A-Z][A-Za-z]{3,4}|[a-z]{2}[A-Z][A-Za-z]{3})$`)

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == ':' }

// random reports whether one part of a name looks like a hash or a serial number.
func random(part string) bool {
	pieces := vocab.Words(part)
	digits, short := 0, 0
	for _, piece := range pieces {
		switch {
		case hasDigit(piece):
			digits += len(piece)
		case len(piece) <= 2 || !strings.ContainsAny(piece, "aeiouy"):
			short++
		}
	}
	shouts := strings.ToUpper(part) != part && strings.ToUpper(part[len(part)/2:]) == part[len(part)/2:]
	return digits >= 3 || digits > 0 && len(pieces) > 2 ||
		len(part) >= 5 && len(pieces) >= 2 && (short >= 2 || short >= 1 && digits == 0 && shouts)
}

// stem is the part that a person named in a class such as "Hero_title__QhCLR", or "".
func stem(class string) string {
	if match := styled.FindStringSubmatch(class); match != nil && !presentational(match[1]) {
		return match[1]
	}
	end := 0
	for part := range strings.FieldsFuncSeq(class, isSeparator) {
		at := end + strings.Index(class[end:], part)
		if random(part) || part == "sc" {
			break
		}
		end = at + len(part)
	}
	if end < 5 || end == len(class) || generated(class[:end]) || presentational(class[:end]) {
		return ""
	}
	return class[:end]
}

// presentational reports whether a class only says how its element looks.
func presentational(class string) bool {
	if strings.ContainsAny(class, ":/[.!") {
		return true
	}
	all := vocab.Words(class)
	if len(all) > 1 && slices.Contains([]string{"text", "bg", "font", "col", "border", "is", "has"}, all[0]) {
		return true
	}
	return !slices.ContainsFunc(all, func(word string) bool { return !looks[word] && !hasDigit(word) })
}

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// names is all that the markup calls an element.
func names(n *html.Node) string {
	if isJSON(n) {
		return n.Data
	}
	return attr(n, "id") + " " + attr(n, "class") + " " + attr(n, "itemprop") + " " + attr(n, "data-testid")
}

// aside reports whether n is in a part of top that is about other things than
// the page's subject. A word among hints is the subject.
func aside(n, top *html.Node, hints vocab.Set) bool { return marks(elsewhere, n, top, hints) }

// marks reports whether n is in a part of top that is named by one of the words, or headed as a list of other items.
func marks(v vocab.Set, n, top *html.Node, hints vocab.Set) bool {
	marked := func(w string) bool { return v[w] && !hints[w] }
	for ; n != nil && n != top && n.Data != "body" && n.Data != "main"; n = n.Parent {
		if v["footer"] && (n.Data == "aside" || n.Data == "footer") ||
			(slices.ContainsFunc(vocab.Words(names(n)), marked) || slices.ContainsFunc(vocab.Words(othersHeading(n)), marked)) && !describesLayout(n) {
			return true
		}
	}
	return false
}

var headsOthers = regexp.MustCompile(`(?i)^\s*(recommendations|recently viewed|(related|similar|recommended)( \w+s| for you)?|.{0,40}\balso (like|bought|viewed))\W*$`)

// othersHeading gives the heading with which n starts, if that is one such as "Related products".
func othersHeading(n *html.Node) string {
	for child := range n.ChildNodes() {
		if child.Type != html.ElementNode || child.FirstChild == nil {
			continue
		}
		if isHeading(child) && headsOthers.MatchString(child.FirstChild.Data) {
			return child.FirstChild.Data
		}
		break
	}
	return ""
}

// describesLayout reports whether n wraps the page's content, so that a name
// such as "has-sidebar" says what is around that, not what n is.
func describesLayout(n *html.Node) bool {
	if slices.ContainsFunc(vocab.Words(names(n)), func(w string) bool { return w == "has" || w == "with" || w == "no" || w == "layout" }) {
		return true
	}
	seen := 0
	for inner := range n.Descendants() {
		if seen++; inner.Type == html.ElementNode && (inner.Data == "h1" || inner.Data == "main") || seen == 2000 {
			return seen < 2000
		}
	}
	return false
}

// hintsFor gives the words that a rule for the named field is likely to hold.
func hintsFor(name string) vocab.Set {
	hints := vocab.Of(name)
	for _, group := range kin {
		if group.AnyIn(name) {
			for word := range group {
				hints[word] = true
			}
		}
	}
	return hints
}
