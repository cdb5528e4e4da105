package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func plainRatio(a, b []rune) float64 {
	row := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(row)
		for j, y := range b {
			if row[j+1] = max(row[j], above[j+1]); x == y {
				row[j+1] = above[j] + 1
			}
		}
	}
	return float64(200*row[len(b)]) / float64(len(a)+len(b))
}

func TestRatioAgreesWithThePlainTable(t *testing.T) {
	text := rapid.OneOf(rapid.StringMatching("[abé日 1]{1,8}"), rapid.StringMatching("[abcé日 1]{60,200}"))
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		want := plainRatio([]rune(a), []rune(b))
		if got := newPattern(a).ratio(b); got != want {
			t.Fatalf("%q and %q: got %v, want %v", a, b, got, want)
		}
		if sa, sb := sketchOf(a), sketchOf(b); !sa.mayReach(&sb, want-1e-9) {
			t.Fatalf("the sketches of %q and %q rule out their ratio, %v", a, b, want)
		}
	})
}

// wordyTitles returns titles without numbers, from a small vocabulary.
func wordyTitles(count int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := make([]string, 400)
	for i := range vocabulary {
		for range 2 + random.IntN(2) {
			vocabulary[i] += string("bcdfghklmnprstw"[random.IntN(15)]) + string("aeiou"[random.IntN(5)])
		}
	}
	titles := make([]string, count)
	for i := range titles {
		words := make([]string, 5+random.IntN(4))
		for j := range words {
			words[j] = vocabulary[random.IntN(len(vocabulary))]
		}
		titles[i] = strings.Join(words, " ")
	}
	return titles
}

func TestNearDuplicatesInALargeBlock(t *testing.T) {
	dir, d := t.TempDir(), near(items("*name"))
	titles := wordyTitles(3 * blockPages * titlesPerPage)
	if got, _ := wholeRun(t, dir, "one", d, titles...); strings.Count(got, "W") != len(titles) {
		t.Fatalf("%d of %d different titles were kept", strings.Count(got, "W"), len(titles))
	}
	var variants []string
	for i := 0; i < len(titles); i += 10 {
		title := titles[i]
		first, rest, _ := strings.Cut(title, " ")
		variants = append(variants, title[:1]+title[2:], rest+", "+first, title+" ok")
	}
	if got, _ := wholeRun(t, dir, "two", d, variants...); strings.Count(got, "D") != len(variants) {
		t.Errorf("%d of %d variants were caught", strings.Count(got, "D"), len(variants))
	}
}

func TestVeryLongTextsMatchOnlyByTheirWords(t *testing.T) {
	text := strings.Join(wordyTitles(50), " ")
	got, _ := wholeRun(t, t.TempDir(), "one", near(items("*name")), "one "+text, text+" (one)", text+" two")
	wantList(t, "outcomes", []string{got}, "WDW")
}

func BenchmarkNearDuplicates(b *testing.B) {
	for _, numbered := range []bool{true, false} {
		b.Run(fmt.Sprint("numbered=", numbered), func(b *testing.B) {
			titles := wordyTitles(b.N)
			s := benchStore(b, near(items("*name")))
			for i, title := range titles {
				if numbered {
					title += fmt.Sprint(" ", i%30011)
				}
				add(b, s, title)
				commitEvery(b, s, i, 2000)
			}
		})
	}
}
