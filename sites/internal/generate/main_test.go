package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/sites/bundled"
)

func mustGenerate(t *testing.T) map[string][]byte {
	t.Helper()
	files, err := generated()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestDocsAreCurrent(t *testing.T) {
	for name, want := range mustGenerate(t) {
		if got, err := os.ReadFile(filepath.Join("../../../docs", name)); !bytes.Equal(got, want) {
			t.Errorf("docs/%s is stale; run go generate ./sites (%v)", name, err)
		}
	}
}

func TestEveryKeyIsExplained(t *testing.T) {
	if row := regexp.MustCompile(`(?m)^.*\|  \|$`).Find(mustGenerate(t)["site-file.md"]); row != nil {
		t.Errorf("no doc tag for %s", row)
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	files := mustGenerate(t)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(files["site.schema.json"]))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("site.json", document) != nil {
		t.Fatal("the schema is not JSON: ", err)
	}
	schema := compiler.MustCompile("site.json")

	valid := map[string]bool{
		"x-a: 1\nfetch: {render: true, via: sparkproxy, delay: 0, max_body: 5MB, retries: null}": true,
		"pages: {p: {key: a, follow: {css: a, to: p}, fields: {a: null, b: {min: 0.5}}}}":        true,

		"pages: {p: {fields: {a: {optonal: true}}}}":    false,
		"pages: {p: {fields: {a: {on_invalid: skip}}}}": false,
		"pages: [p]":                 false,
		"fetch: {delay: 200}":        false,
		"fetch: {concurrency: many}": false,
		"start: [{link: x}]":         false,
	}
	for _, name := range bundled.Names() {
		text, err := os.ReadFile("../../bundled/" + name + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		valid[string(text)] = true
	}
	for _, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(files["site-file.md"], -1) {
		valid[strings.Replace(string(example[1]), "extends: common.yaml\n", "", 1)] = true
	}
	file := filepath.Join(t.TempDir(), "site.yaml")
	for text, want := range valid {
		asJSON, err := yaml.YAMLToJSON([]byte(text))
		if err != nil || os.WriteFile(file, []byte(text), 0o644) != nil {
			t.Fatal(text, err)
		}
		instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON)) // it was just written as JSON
		_, loadErr := sites.Load(file)
		if schemaErr := schema.Validate(instance); (schemaErr == nil) != want || (loadErr == nil) != want {
			t.Errorf("%s\nvalid should be %v; the schema says %v, and the loader %v", text, want, schemaErr, loadErr)
		}
	}
}
