package vocab_test

import (
	"slices"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract/vocab"
)

func TestWords(t *testing.T) {
	want := []string{"span", "offer", "price", "old", "größe", "2", "xl"}
	if got := vocab.Words("span.offerPrice--OLD Größe2xl"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamesOldPrice(t *testing.T) {
	for text, want := range map[string]bool{
		"span.price--was": true, "oldPrice": true, "line-through": true, "preis alt": true,
		"span.price.bold": false, "tr.alt": false, "dishwasher": false, "": false,
	} {
		if vocab.NamesOldPrice(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}
