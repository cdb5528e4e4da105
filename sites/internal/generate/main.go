// Command generate writes the site file's reference and JSON Schema into a folder.
package main

import (
	"log"
	"os"
	"path/filepath"
	"reflect"

	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/sites/internal/describe"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FOLDER")
	}
	files, err := generated()
	if err != nil {
		log.Fatal(err)
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), data, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func generated() (map[string][]byte, error) {
	site := reflect.TypeFor[sites.Site]()
	schema, err := describe.Schema(site)
	return map[string][]byte{"site.schema.json": schema, "site-file.md": describe.Reference(site)}, err
}
