package crawler

import (
	"slices"
	"strings"
)

const (
	// Real sites are not this many levels deep, each URL longer than the last.
	maxGrowth = 24

	// A trap that branches would fill the frontier long before maxGrowth, but
	// gives itself away sooner: a relative link repeats a part of its URL.
	maxRepeats = 3

	// One whose parts are ever new shows only in having no leaves: from a growth
	// of forkGrowth on, maxForks pages in a row each fork into longer URLs.
	forkGrowth = 6
	maxForks   = 500
)

// endless reports whether a task is a link in a chain of URLs that grow for ever.
func endless(t *Task) bool {
	if t.Growth < maxRepeats {
		return false
	}
	if t.Growth > maxGrowth {
		return true
	}
	seen, label := map[[2]string]int{}, ""
	for part := range strings.FieldsFuncSeq(t.Request.URL, func(r rune) bool { return strings.ContainsRune("/?&;", r) }) {
		key := [2]string{part}
		if strings.Trim(part, "0123456789") == "" { // the 1s of /shop/1/aisle/1 are no repeat
			key[1], label = label, ""
		} else {
			label = part
		}
		if seen[key]++; seen[key] > maxRepeats {
			return true
		}
	}
	return false
}

// withoutTraps returns the links of a rule that lead into no trap, and the first that does.
func (r *run) withoutTraps(e *entry, to string, links []string) (kept []string, dropped string) {
	from := &e.job.queued
	if from.Depth < maxRepeats {
		return links, ""
	}
	if k := r.kind(to); to == e.kind && from.Growth >= forkGrowth && k.forks >= maxForks {
		return split(links, func(link string) bool { return extends(link, e.result.URL) })
	}
	return withoutNesting(e.result.URL, links)
}

// countForks notes whether a deep page links to several of its own kind that extend its URL.
func (r *run) countForks(e *entry) {
	k := r.kind(e.kind)
	if e.job.queued.Growth < forkGrowth || e.result.Failure != "" || k.forks >= maxForks {
		return
	}
	follow, branches := r.plan.Rules.Table(e.kind).Follow, map[string]bool{}
	for i, links := range e.result.Found.Links {
		for _, link := range links {
			if follow[i].To == e.kind && extends(link, e.result.URL) {
				branches[link] = true
			}
		}
	}
	if k.forks++; len(branches) < 2 {
		k.forks = 0
	}
}

func extends(link, pageURL string) bool {
	return strings.HasPrefix(link, pageURL) && len(withoutFragment(link)) > len(pageURL)
}

// withoutNesting ends the trap of a site that answers any path with one page
// of relative links, where the paths multiply long before one repeats a part.
// If a page offers the very subfolders that its URL already ends in, maxRepeats
// times over, the links into them are dropped, and the first is returned.
func withoutNesting(pageURL string, links []string) (kept []string, dropped string) {
	folder := folderOf(pageURL)
	subfolder := func(link string) string {
		if rest, ok := strings.CutPrefix(folderOf(link), folder); ok {
			return rest
		}
		return ""
	}
	above := folder
	for range maxRepeats {
		i := slices.IndexFunc(links, func(link string) bool {
			sub := subfolder(link)
			return sub != "" && strings.HasSuffix(above, "/"+sub)
		})
		if i < 0 {
			return links, ""
		}
		above = strings.TrimSuffix(above, subfolder(links[i]))
	}
	return split(links, func(link string) bool { return subfolder(link) != "" })
}

func split(links []string, drop func(string) bool) (kept []string, dropped string) {
	for _, link := range links {
		if !drop(link) {
			kept = append(kept, link)
		} else if dropped == "" {
			dropped = link
		}
	}
	return kept, dropped
}

// folderOf is a URL up to the last slash of its path.
func folderOf(url string) string {
	if end := strings.IndexAny(url, "?#"); end >= 0 {
		url = url[:end]
	}
	return url[:strings.LastIndexByte(url, '/')+1]
}
