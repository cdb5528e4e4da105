package fetch

import (
	"net/url"
	"strings"
)

const viaCannotInteract = "a scraping API can wait for a selector, but not scroll or click; remove those, or remove via"

func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
