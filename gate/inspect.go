package gate

import (
	"bytes"
	"net/http"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"
)

// A Look is what a troubled page looks like, apart from the rules.
type Look struct {
	Challenge bool // a bot check or a denial, whatever its status
	Login     bool // little more than a form that asks for a password
	Title     string

	// Fingerprint is the same for pages that show the same words, whatever
	// their numbers, addresses and tokens.
	Fingerprint uint64
}

const (
	wallText     = 1500    // a wall says little: at most this many bytes of visible text
	inspectBytes = 1 << 20 // some walls carry large inline images, but none this large
)

// wallTitles are whole titles or headings, or a part of one between separators.
var wallTitles = []string{
	"access denied", "access to this page has been denied", "403 forbidden", "attention required",
	"just a moment", "pardon our interruption", "robot check", "robot or human", "security check",
	"human verification", "request rejected", "too many requests", "429 too many requests",
	"you have been blocked", "ddos-guard", "zugriff verweigert", "accès refusé", "acceso denegado",
}

var wallPhrases = []string{
	"not a robot", "are you a robot", "you are a human", "you are human", "you're human", "prove your humanity",
	"checking your browser", "checking if the site connection is secure", "enable javascript and cookies to continue",
	"complete the security check", "unusual traffic from", "you have been blocked", "your request has been blocked",
	"request was blocked", "requested url was rejected", "you don't have permission to access",
	"disable any ad blocker", "incapsula incident", "enter the characters you see",
}

// wallMarkup appears only on vendors' challenge pages, unlike their sensor
// scripts, which are on every page that they protect.
var wallMarkup = []string{
	"__cf_chl_", "_cf_chl_opt", "/cdn-cgi/l/chk_", "captcha-delivery.com", "px-captcha", "window.gokuProps",
	"/errors/validateCaptcha", "sec-if-cpt-container", "anubis_challenge",
}

// Inspect looks at a page that was refused, or in which the rules found
// little. A page with Challenge set is to be observed as Refused, without rows.
func Inspect(status int, body []byte) Look {
	body = body[:min(len(body), inspectBytes)]
	s := skim(body)
	text := strings.ReplaceAll(strings.ToLower(s.text.String()), "’", "'")
	look := Look{Title: shorten(s.title, 120), Fingerprint: fingerprint(text)}
	if len(text) > wallText || status == http.StatusNotFound || status == http.StatusGone {
		return look
	}
	look.Login = s.password
	// A login form may well ask whether you are a robot.
	look.Challenge = !s.password && (isWallTitle(s.title) || isWallTitle(s.heading) && s.links < 10 ||
		containsAny(text, wallPhrases) && s.links < 20 || containsAny(string(body), wallMarkup))
	return look
}

func isWallTitle(title string) bool {
	for part := range strings.FieldsFuncSeq(strings.ToLower(title), func(r rune) bool { return strings.ContainsRune("|:.!?…", r) }) {
		for _, known := range wallTitles {
			if strings.TrimSpace(part) == known {
				return true
			}
		}
	}
	return false
}

func fingerprint(text string) uint64 {
	hash := uint64(1)
	// Compact JSON has no spaces, and would be one word with a digit in it.
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, `"`, " ")) {
		if !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsDigit(r) || r == '/' }) {
			hash = xxh3.HashStringSeed(word, hash)
		}
	}
	return hash
}

// A skimmed page is what a visitor would see first.
type skimmed struct {
	title, heading string
	text           strings.Builder
	links          int
	password       bool
}

// skim reads a page until it has shown more text than any wall does.
func skim(body []byte) *skimmed {
	var s skimmed
	tokens := html.NewTokenizer(bytes.NewReader(body))
	inside := ""
	for s.text.Len() <= 2*wallText {
		switch tokens.Next() {
		case html.ErrorToken:
			return &s
		case html.StartTagToken, html.SelfClosingTagToken:
			name, more := tokens.TagName()
			switch inside = string(name); inside {
			case "a":
				s.links++
			case "noscript":
				tokens.NextIsNotRawText()
			}
			for inside == "input" && more {
				var key, value []byte
				key, value, more = tokens.TagAttr()
				s.password = s.password || string(key) == "type" && bytes.EqualFold(value, []byte("password"))
			}
		case html.TextToken:
			if inside != "script" && inside != "style" {
				s.add(inside, tokens.Text())
			}
		default:
			inside = ""
		}
	}
	return &s
}

func (s *skimmed) add(inside string, raw []byte) {
	text := strings.ToValidUTF8(string(bytes.Join(bytes.Fields(raw), []byte(" "))), "?")
	switch {
	case text == "":
		return
	case inside == "title" && s.title == "":
		s.title = text
	case inside == "h1" && s.heading == "":
		s.heading = text
	}
	s.text.WriteString(text)
	s.text.WriteByte(' ')
}
