package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCompare(t *testing.T) {
	fields := map[string]field{"title": {}, "price": {Type: "price"}, "tags": {List: true}, "image": {Type: "url"}}
	read := func(line string) rows {
		path := filepath.Join(t.TempDir(), "rows.jsonl")
		if err := os.WriteFile(path, []byte(line), 0o644); err != nil {
			t.Fatal(err)
		}
		found, err := readRows(path)
		if err != nil {
			t.Fatal(err)
		}
		return found
	}
	ours := read(`{"_url":"u","title":"A lamp","price":"19.90","tags":["a","b"],"image":"http://shop.test/i.jpg"}`)
	for _, tc := range []struct {
		name, theirs string
		same         int
	}{
		{"spacing and typing do not count", `{"_url":["u"],"title":[" A\n lamp"],"price":["€19.90"],"tags":["a","b"],"image":["/i.jpg"]}`, 4},
		{"other values do", `{"_url":"u","title":"A lamb","price":"€119.90","tags":["a"],"image":"/j.jpg"}`, 0},
		{"missing values do", `{"_url":"u","title":null,"tags":[]}`, 0},
	} {
		if got := compare(ours, read(tc.theirs), fields); got.same != tc.same || got.compared != len(fields) {
			t.Errorf("%s: got %+v", tc.name, got)
		}
	}
}
