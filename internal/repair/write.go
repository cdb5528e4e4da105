package repair

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/internal/ruletext"
	"github.com/gatecrawl/gatecrawl/sites"
)

// A Patch is the edits to a site's files that make its repairs. It is known to
// load, and to change no rule but those.
type Patch struct {
	site  *sites.Site
	files map[string]*file
}

// A file is a site file's bytes, and its text before and after the edits.
type file struct {
	saved         []byte
	before, after string
}

// NewPatch works out the edits for the repaired findings. It writes nothing.
func NewPatch(site *sites.Site, o sites.Options, findings []Finding) (*Patch, error) {
	p := &Patch{site: site, files: map[string]*file{}}
	var repairs []Finding
	for _, f := range findings {
		if f.State != Repaired {
			continue
		}
		if err := p.edit(f); err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", f.Name, err)
		}
		repairs = append(repairs, f)
	}
	if len(repairs) == 0 {
		return p, nil
	}
	return p, p.check(o, repairs)
}

// edit turns a finding's old source into its new one, key by key, each in the file that has it.
func (p *Patch) edit(f Finding) error {
	old, to := ruletext.Pairs(f.Old), ruletext.Pairs(f.Result.Best.Source)
	keyIn := func(pairs []ruletext.Pair) func(ruletext.Pair) bool {
		return func(a ruletext.Pair) bool {
			return slices.ContainsFunc(pairs, func(b ruletext.Pair) bool { return a.Key == b.Key })
		}
	}
	spare := slices.DeleteFunc(slices.Clone(old), keyIn(to))
	home := old[0].Key // a key as the files had it, which says in which file new keys go
	var err error
	apply := func(fileOf string, edit func(*document) (string, error)) {
		if err == nil {
			err = p.apply(append(slices.Clone(f.Path), fileOf), edit)
		}
	}
	last := ""
	for _, pair := range to {
		replaced := pair.Key
		switch {
		case slices.Contains(old, pair):
			last = pair.Key
			continue
		case keyIn(old)(pair):
		case len(spare) > 0:
			replaced, spare = spare[0].Key, spare[1:]
		default:
			replaced = ""
		}
		if replaced != "" {
			apply(replaced, func(d *document) (string, error) { return d.setKey(f.Path, replaced, pair) })
		} else {
			apply(home, func(d *document) (string, error) {
				return d.addKey(f.Path, cmp.Or(last, home), pair.Key, func(s ruletext.Style) string { return s.Value(pair) })
			})
		}
		last = pair.Key
	}
	for _, pair := range spare {
		apply(pair.Key, func(d *document) (string, error) { return d.removeKey(f.Path, pair.Key) })
	}
	if code := f.Result.Best.Currency; code != "" {
		apply(home, func(d *document) (string, error) {
			return d.addKey(f.Path, last, "currency", func(s ruletext.Style) string { return s.Quote(code) })
		})
	}
	if added := f.Result.Best.Or[len(f.OldOr):]; len(added) > 0 {
		rule := func(s ruletext.Style) string { return s.Rule(ruletext.Pairs(added[0])) }
		if len(f.OldOr) > 0 {
			apply("or", func(d *document) (string, error) { return d.addItem(append(slices.Clone(f.Path), "or"), rule) })
		} else {
			apply(home, func(d *document) (string, error) {
				return d.addKey(f.Path, last, "or", func(s ruletext.Style) string { return "[" + rule(s) + "]" })
			})
		}
	}
	return err
}

// apply makes an edit in the file that gives the key at path.
func (p *Patch) apply(path []string, edit func(*document) (string, error)) error {
	at, _ := p.site.Position(path...)
	if !slices.Contains(p.site.Files, at.File) {
		return errors.New("the rule is in a bundled site; write a file that extends that site and gives the new rule")
	}
	f := p.files[at.File]
	if f == nil {
		saved, err := os.ReadFile(at.File)
		if err != nil {
			return err
		}
		f = &file{saved: saved, before: string(saved)}
		if wide := f.utf16(); wide != nil {
			if f.before, err = wide.NewDecoder().String(f.before); err != nil {
				return err
			}
		}
		f.after, p.files[at.File] = f.before, f
	}
	d, err := parseDocument(f.after)
	if err == nil {
		f.after, err = edit(d)
	}
	if err != nil {
		return fmt.Errorf("%s: %w; make the change by hand", at, err)
	}
	return nil
}

// utf16 gives the file's encoding if it is that, as Windows programs save text, else nil.
func (f *file) utf16() encoding.Encoding {
	switch {
	case bytes.HasPrefix(f.saved, []byte{0xFF, 0xFE}):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(f.saved, []byte{0xFE, 0xFF}):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

func (f *file) bytes() ([]byte, error) {
	if wide := f.utf16(); wide != nil {
		return wide.NewEncoder().Bytes([]byte(f.after))
	}
	return []byte(f.after), nil
}

// check loads the edited files, and compares their rules with those intended.
func (p *Patch) check(o sites.Options, repairs []Finding) error {
	o.ReadFile = func(name string) ([]byte, error) {
		if f := p.files[name]; f != nil {
			return f.bytes()
		}
		return os.ReadFile(name)
	}
	edited, err := sites.Open(p.site.Files[0], o)
	if err != nil {
		return fmt.Errorf("the edited file would not load, so make the changes by hand: %w", err)
	}
	intended := slices.Clone(p.site.Pages)
	for i := range intended {
		for _, f := range repairs {
			if f.Path[1] == intended[i].Name {
				intended[i].Kind = f.applied(intended[i].Kind)
			}
		}
	}
	if !reflect.DeepEqual(edited.Site.Pages, intended) {
		return errors.New("the edit would change other rules too, which share the text through an alias or extends; make the changes by hand")
	}
	return nil
}

// applied gives a kind with the finding's repair made, and leaves the one passed as it is.
func (f Finding) applied(kind extract.Kind) extract.Kind {
	best := f.Result.Best
	source := best.Source
	switch f.Path[2] {
	case "each":
		kind.Each = &source
	case "detail":
		detail := *kind.Detail
		detail.Source, kind.Detail = source, &detail
	case "follow":
		index, _ := strconv.Atoi(f.Path[3])
		kind.Follow = slices.Clone(kind.Follow)
		kind.Follow[index].Source = source
	case "fields":
		kind.Fields = slices.Clone(kind.Fields)
		field := &kind.Fields[slices.IndexFunc(kind.Fields, func(field extract.Field) bool { return field.Name == f.Path[3] })]
		if len(f.Path) > 4 {
			field.Currency = &source
		} else {
			field.Source, field.Or = source, best.Or
		}
		if best.Currency != "" {
			field.Currency = &extract.Source{CSS: best.Currency}
		}
	}
	return kind
}

// Files names the files that the patch changes.
func (p *Patch) Files() []string { return slices.Sorted(maps.Keys(p.files)) }

// Diff gives the patch as a unified diff, for reading.
func (p *Patch) Diff() string {
	var diff strings.Builder
	for _, name := range p.Files() {
		lines := strings.NewReplacer("\r\n", "\n", "\r", "\n")
		diff.WriteString(udiff.Unified(name, name, lines.Replace(p.files[name].before), lines.Replace(p.files[name].after)))
	}
	return diff.String()
}

// Write replaces each file whole. If one cannot be written, those before it are put back.
func (p *Patch) Write() error {
	names := p.Files()
	for i, name := range names {
		edited, err := p.files[name].bytes()
		if err == nil {
			err = replaceFile(name, p.files[name].saved, edited)
		}
		if err == nil {
			continue
		}
		for _, written := range names[:i] {
			edited, _ := p.files[written].bytes() // it was encoded a moment ago
			err = errors.Join(err, replaceFile(written, edited, p.files[written].saved))
		}
		return err
	}
	return nil
}

// replaceFile keeps the file's permissions, and a symbolic link to it.
func replaceFile(name string, expected, data []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only; make it writable, or apply the diff by hand", name)
	}
	if now, err := os.ReadFile(target); err != nil || !bytes.Equal(now, expected) {
		return errors.Join(err, fmt.Errorf("%s was edited meanwhile; run the repair again", name))
	}
	return maybe.WriteFile(target, data, info.Mode().Perm())
}
