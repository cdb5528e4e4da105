package sites

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Find replaces each folder among its arguments by the site files in it, and
// drops repeats. Files of shared settings are left out, whether a folder or a
// shell's *.yaml brought them in, unless there is nothing else.
func Find(args []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, arg := range args {
		found, err := expand(arg)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if id := identity(file); !seen[id] {
				seen[id] = true
				files = append(files, file)
			}
		}
	}
	if len(files) > 1 {
		if own := withoutShared(files); len(own) > 0 {
			return own, nil
		}
	}
	return files, nil
}

func expand(arg string) ([]string, error) {
	if info, err := os.Stat(arg); err != nil || !info.IsDir() {
		return []string{arg}, nil // Load says what is wrong with it
	}
	files, err := siteFilesIn(arg)
	switch {
	case err != nil:
		return nil, newError([]Problem{unreadable(arg, Position{}, err)})
	case len(files) > 0:
		return files, nil
	case isBundled(arg):
		return []string{arg}, nil
	}
	return nil, newError([]Problem{problemAt(Position{File: arg}, "this folder has no site files (*.yaml, *.yml or *.json)")})
}

// siteFilesIn skips hidden files, and those that start with _.
func siteFilesIn(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var files []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if !entry.IsDir() && strings.IndexAny(name, "._") != 0 && !strings.HasSuffix(name, ".schema.json") &&
			slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files, err
}

func identity(file string) string {
	if absolute, err := filepath.Abs(file); err == nil {
		return absolute
	}
	return file
}

// withoutShared leaves out each file that another extends and that could not
// run alone, and each that has settings but neither pages nor a start. A
// broken file stays, so that its mistakes are reported.
func withoutShared(files []string) []string {
	loaded := map[string]*Site{}
	extended := map[string]bool{}
	for _, file := range files {
		site, problems := load(file, readFile)
		if site == nil || len(site.Files) == 0 {
			continue
		}
		for _, parent := range site.Files[1:] {
			extended[identity(parent)] = true
		}
		if len(problems) == 0 {
			loaded[file] = site
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		site := loaded[file]
		if site == nil {
			return false
		}
		noStart, noPages := len(site.Start)+len(site.Sitemaps) == 0, len(site.Pages) == 0
		if extended[identity(file)] {
			return noStart || noPages
		}
		_, named := site.Position("name")
		return noStart && noPages && !named
	})
}
