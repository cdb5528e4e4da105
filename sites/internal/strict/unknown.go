package strict

import (
	"reflect"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/internal/suggest"
)

// otherNames maps what other scrapers call a key to what it is called here.
var otherNames = map[string]string{
	"selector": "css", "select": "css", "attribute": "attr", "regex": "capture", "multiple": "list",
	"start_urls": "start", "start_url": "start", "urls": "start", "url": "start",
	"allowed_domains": "hosts", "domains": "hosts", "links": "follow", "enum": "one_of",
}

// unknownKey reports a key that a struct lacks, and returns the index of the
// key that was plainly meant, or -1.
func (d *decoder) unknownKey(s slot, e entry, keys []Key) int {
	report := func(format string, args ...any) { d.problem(e.at, format, args...) }
	// Such a key is a piece of a value, which may be a secret.
	if s.node.flow && e.value.kind == null && e.value.text == "" {
		report("this is not a key with a value; inside { }, put quotes around a value that has a comma")
		s.place.failed = true
		return -1
	}
	meant := suggest.Closest(e.key, names(keys))
	home := d.homeOf(e.key, d.root, "")
	if other := otherNames[e.key]; slices.Contains(names(keys), other) {
		meant = other
	} else if home != "" && meant != e.key+"s" {
		meant = "" // spelt right, but in the wrong place
	}
	switch {
	case meant != "":
		report("unknown key %q; did you mean %q?", e.key, meant)
		if !slices.ContainsFunc(s.node.entries, func(e entry) bool { return e.key == meant }) {
			return slices.Index(names(keys), meant)
		}
	case e.key == "required" && slices.Contains(names(keys), "optional"):
		report(`unknown key "required"; a field is required unless it has optional: true`)
	case home != "":
		report("unknown key %q here; it belongs %s, so check its indentation", e.key, home)
	default:
		report("unknown key %q; the keys here are %s", e.key, someNames(keys, len(keys)))
	}
	s.place.strayKey = true
	return -1
}

// homeOf says where else in t a key is known, or "".
func (d *decoder) homeOf(name string, t reflect.Type, path string) string {
	switch shape, t := ShapeOf(t); shape {
	case List:
		return d.homeOf(name, t.Elem(), path)
	case Named:
		return d.homeOf(name, t.Elem(), path+".NAME")
	case Struct:
		keys := d.keysOf(t)
		if slices.Contains(names(keys), name) {
			if path == "" {
				return "at the top level"
			}
			return "under " + path[1:]
		}
		best := ""
		for _, key := range keys {
			if home := d.homeOf(name, key.Type, path+"."+key.Name); home != "" && (best == "" || len(home) < len(best)) {
				best = home
			}
		}
		return best
	}
	return ""
}

func names(keys []Key) []string {
	all := make([]string, len(keys))
	for i, key := range keys {
		all[i] = key.Name
	}
	return all
}

func someNames(keys []Key, most int) string {
	return strings.Join(names(keys[:min(most, len(keys))]), ", ")
}
