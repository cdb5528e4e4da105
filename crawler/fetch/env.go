package fetch

import (
	"fmt"
	"regexp"
	"strings"
)

// An Env looks up an environment variable, as os.LookupEnv does.
type Env func(name string) (value string, ok bool)

var variablePattern = regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

// replaceVariables replaces each ${NAME} in text by with(NAME).
func replaceVariables(text string, with func(name string) string) string {
	return variablePattern.ReplaceAllStringFunc(text, func(variable string) string {
		return with(variable[2 : len(variable)-1])
	})
}

// value drops the line ending that a value read from a file often keeps.
func (env Env) value(name string) string {
	value, _ := env(name)
	return strings.TrimRight(value, "\r\n")
}

// Expand fills in each ${NAME}. The result may be a secret.
func (env Env) Expand(text string) string {
	return replaceVariables(text, env.value)
}

// Missing returns a message for each ${NAME} in text that is not set, or is
// empty. A nil Env misses nothing.
func (env Env) Missing(text string) []string {
	if env == nil {
		return nil
	}
	var messages []string
	replaceVariables(text, func(name string) string {
		if env.value(name) == "" {
			messages = append(messages, fmt.Sprintf("the environment variable %s is not set, or is empty; set it with: export %[1]s=...", name))
		}
		return ""
	})
	return messages
}

// ExpandHost fills in the variables that stand for a URL's scheme, host or
// port, as in ${SHOP}/list. Those say where requests go, and are no secrets.
func (env Env) ExpandHost(rawURL string) string {
	if at := variablePattern.FindStringIndex(rawURL); at != nil && at[0] == 0 {
		rawURL = env.Expand(rawURL[:at[1]]) + rawURL[at[1]:]
	}
	parts := splitURL(rawURL)
	parts.host = env.Expand(parts.host)
	return parts.String()
}

// HostVariables returns those of a URL's variables that ExpandHost fills in.
func HostVariables(rawURL string) (variables string) {
	Env(func(name string) (string, bool) {
		variables += "${" + name + "}"
		return "//host", true
	}).ExpandHost(rawURL)
	return variables
}

// urlParts is a URL cut at its delimiters, which a parser would refuse or
// rewrite while it still holds variables. Each part keeps its delimiter.
type urlParts struct {
	scheme, user, host, path, query, fragment string
}

var urlPattern = regexp.MustCompile(`(?s)^([^/?#]*//)?([^/?#]*@)?([^/?#]*)([^?#]*)(\?[^#]*)?(#.*)?$`)

func splitURL(rawURL string) urlParts {
	m := urlPattern.FindStringSubmatch(rawURL) // every string matches
	return urlParts{m[1], m[2], m[3], m[4], m[5], m[6]}
}

func (p urlParts) String() string {
	return p.scheme + p.user + p.host + p.path + p.query + p.fragment
}
