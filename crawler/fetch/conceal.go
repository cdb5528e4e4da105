package fetch

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Conceal returns r with each ${NAME}, and each password or token written out
// in its URL, headers or body, replaced by a placeholder that may be stored.
// It also makes r's origin one of the site's own, which get the site's headers,
// cookies and login. Fetch fills a placeholder in for that origin only.
//
// Call it for every request that the user wrote, and never for one that a page gave.
func (c *Client) Conceal(r Request) Request {
	parts := splitURL(c.secrets.env.ExpandHost(strings.TrimSpace(r.URL)))
	user := strings.TrimSuffix(parts.user, "@")
	parts.user = ""
	u, err := parseURL(parts.scheme + parts.host)
	if err != nil { // Fetch will refuse it
		name, _, _ := strings.Cut(parts.host, ":") // the rest may be a password with a stray / or #
		return Request{URL: "unreadable:" + name}
	}
	c.secrets.mu.Lock()
	defer c.secrets.mu.Unlock()
	hide := concealer{c.secrets, c.secrets.adopt(originOf(u))}
	parts.user = hide.user(user)
	parts.path = hide.variables(parts.path, "")
	if query, ok := strings.CutPrefix(parts.query, "?"); ok {
		parts.query = "?" + hide.form(query)
	}
	r.URL = parts.String()
	r.Body = hide.body(r.Body)
	r.Headers = maps.Clone(r.Headers)
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		r.Headers[name] = hide.value(name, r.Headers[name], r.Headers[name], "")
	}
	return r
}

// A concealer takes the secrets out of one request. Its caller holds the lock.
type concealer struct {
	*secrets
	vaults []*vault // of the origins that may have them
}

// user turns user:password into the origin's basic authentication, which takes
// it out of the URL. Only a second user of one origin needs a placeholder.
func (c concealer) user(written string) string {
	if written == "" {
		return ""
	}
	credentials := c.env.Expand(unescape(url.PathUnescape, written))
	name, password, _ := strings.Cut(credentials, ":")
	header, placeholder := basicAuth(name, password), ""
	for _, v := range c.vaults {
		if v.authorization == "" {
			v.authorization = header
		}
	}
	if c.vaults[0].authorization != header {
		placeholder = c.keep(c.numbered("user", header), secret{value: header}) + "@"
	}
	c.echoes.anywhere(secret{value: strings.TrimPrefix(header, "Basic ")}, "~hidden.basic~")
	for _, spelling := range []string{credentials, url.UserPassword(name, password).String()} {
		c.echoes.add(echo{lead: spelling + "@", after: []string{"//", `\/\/`}}, spelling+"@", placeholder)
	}
	return placeholder
}

func basicAuth(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// form conceals a query or a form's body.
func (c concealer) form(text string) string {
	pairs := strings.Split(text, "&")
	for i, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok {
			pairs[i] = c.variables(name, "") + "=" + c.value(name, value, unescape(url.QueryUnescape, value), value)
		} else {
			pairs[i] = c.variables(pair, "")
		}
	}
	return strings.Join(pairs, "&")
}

var jsonMember = regexp.MustCompile(`"([\w-]+)"\s*:\s*"((?:[^"\\]|\\.)*)"`)

func (c concealer) body(text string) string {
	if !isJSON(text) {
		return c.form(text)
	}
	text = jsonMember.ReplaceAllStringFunc(text, func(member string) string {
		m := jsonMember.FindStringSubmatch(member)
		var value string
		if json.Unmarshal([]byte(`"`+m[2]+`"`), &value) != nil {
			return member
		}
		return strings.TrimSuffix(member, m[2]+`"`) + c.value(m[1], m[2], value, "") + `"`
	})
	return c.variables(text, "")
}

func isJSON(body string) bool {
	body = strings.TrimSpace(body)
	return strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[")
}

// value conceals the value of a parameter or header, given as it is written,
// as it is meant, and as a query spells it, if that is where it stands.
func (c concealer) value(name, written, meant, inQuery string) string {
	if variablePattern.MatchString(written) {
		return c.variables(written, name)
	}
	if placeholderPattern.FindString(written) == written { // empty, or concealed already
		return written
	}
	s := secret{value: meant, inQuery: inQuery}
	var placeholder string
	switch {
	case isCredential(name):
		placeholder = c.keep(c.numbered(name, meant), s)
		c.echoes.anywhere(s, placeholder)
	case mayBeCredential(name, meant):
		// It may be an item's id after all, so it gets a name that no other value will ever have.
		placeholder = c.keep(fmt.Sprintf("~hidden.%s.%.6x~", label(name), sha256.Sum256([]byte(meant))), s)
	default:
		return written
	}
	c.echoes.parameter(name, s, placeholder)
	return placeholder
}

// variables conceals each ${NAME} in text, which is the value of a parameter
// or header called place, if it is not "". A variable may well hold ordinary
// data, such as a category, and then the same word on a page is left alone.
func (c concealer) variables(text, place string) string {
	return replaceVariables(text, func(name string) string {
		s := secret{value: c.env.value(name)}
		placeholder := c.keep("~env."+name+"~", s)
		credential := isCredential(name) || mayBeCredential(name, s.value) || isCredential(place) || mayBeCredential(place, s.value)
		if credential {
			c.echoes.anywhere(s, placeholder)
		}
		if credential || isGibberish(s.value) {
			c.echoes.parameter(place, s, placeholder)
		}
		return placeholder
	})
}

func (c concealer) keep(placeholder string, s secret) string {
	for _, v := range c.vaults {
		v.secrets[placeholder] = s
	}
	return placeholder
}

// numbered names a credential by its order of appearance. The name tells
// nothing of the value, and stays the same when the credential is replaced.
func (c concealer) numbered(name, value string) string {
	name = label(name)
	if c.numbers[name] == nil {
		c.numbers[name] = map[string]int{}
	}
	numbers := c.numbers[name]
	if numbers[value] == 0 {
		numbers[value] = len(numbers) + 1
	}
	return fmt.Sprintf("~hidden.%s.%d~", name, numbers[value])
}

// label keeps a name's letters and digits, in lower case.
func label(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(name))
}

var (
	credentialName = regexp.MustCompile(`(^cookie|authorization|secret|password|passwd|pwd|jwt|credential|` +
		`(api|app|access|auth|secret|private|subscription|consumer|licen[cs]e)key|` +
		`(api|access|auth|private|refresh|security|session|bearer)token)$`)
	tokenName  = regexp.MustCompile(`(token|^x?auth|^pass)$`)
	cursorName = regexp.MustCompile(`page|next|continu|cursor`)
	keyName    = regexp.MustCompile(`(^x?key|^sig|signature|session|sessionid|sessid|^sid)$`)
)

// isCredential reports whether a name alone shows that its value is secret.
func isCredential(name string) bool { return credentialName.MatchString(label(name)) }

// mayBeCredential judges the names that ordinary data has too, as in key=price or token=BTC.
func mayBeCredential(name, value string) bool {
	name = label(name)
	return tokenName.MatchString(name) && !cursorName.MatchString(name) && len(value) >= 6 ||
		keyName.MatchString(name) && (looksRandom(value) || len(value) >= 20)
}

func looksRandom(value string) bool {
	return len(value) >= 8 && !strings.Contains(value, " ") &&
		strings.ContainsAny(value, "0123456789") && strings.ToLower(value) != strings.ToUpper(value)
}

var digitsInAWord = regexp.MustCompile(`[A-Za-z][0-9]+[A-Za-z]`)

// isGibberish is stricter than looksRandom, which a name such as iphone15pro passes.
func isGibberish(value string) bool {
	return looksRandom(value) && len(digitsInAWord.FindAllString(value, 2)) == 2
}

// unescape leaves a text with a stray percent sign as it is.
func unescape(decode func(string) (string, error), text string) string {
	if decoded, err := decode(text); err == nil {
		return decoded
	}
	return text
}
