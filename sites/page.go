package sites

// startsSearched bounds the search for a URL among a site's ranges.
const startsSearched = 100_000

// ForPage returns a plan whose one start is a URL that a person wants to look
// at. If that is one of the site's own starts, it keeps its method, body and headers.
//
// The site's headers, cookies and login go only where a crawl would send them.
// For a URL anywhere else they are left out, and withheld is true.
func (p *Plan) ForPage(kind, url string) (one *Plan, withheld bool, err error) {
	site, o := *p.Site, p.options
	if f := &site.Fetch; hasCredentials(*f) && !p.own.has(url) {
		f.Headers, f.Cookies, f.Login, f.UserAgent, withheld = nil, nil, nil, p.Fetch.UserAgent, true
	}
	o.Start, o.StartKind = []string{url}, kind
	if one, err = site.Compile(o); err != nil {
		return nil, false, err
	}
	searched := 0
	for start := range p.Starts() {
		if start.URL == url {
			given := &one.starts[0]
			given.Method, given.Headers, given.body = start.Method, start.Headers, template{pieces: []string{start.Body}}
			break
		}
		if searched++; searched == startsSearched {
			break
		}
	}
	return one, withheld, nil
}
