package clean_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/gatecrawl/gatecrawl/extract/clean"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// garble reads UTF-8 in a code page, as a careless program does.
func garble(s string, page *charmap.Charmap) string {
	var out strings.Builder
	for i := range len(s) {
		r := page.DecodeByte(s[i])
		if r == utf8.RuneError {
			r = rune(s[i])
		}
		out.WriteRune(r)
	}
	return out.String()
}

func TestText(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"collapses every kind of space", " a\t\n b\u00a0\u2009c\u3000 ", "a b c"},
		{"drops invisible characters", "\ufeffTee\u00adkanne \u200b mit\x00 Sieb\u200b", "Teekanne mit Sieb"},
		{"drops terminal colours", "\x1b[1;32mgreen\x1b[0m tea", "green tea"},
		{"keeps joiners", "می\u200cخواهم 👩\u200d🍳", "می\u200cخواهم 👩\u200d🍳"},
		{"composes, but keeps compatibility forms", "Cre\u0300me 10² ½ ™", "Crème 10² ½ ™"},
		{"mends one word among sound ones", "Müsli für das CafÃ©", "Müsli für das Café"},
		{"mends a no-break space that became plain", "pÃ¢te Ã tartiner", "pâte à tartiner"},
		{"mends a no-break space that was trimmed", "alta qualitÃ", "alta qualità"},
		{"keeps Portuguese às whole", "aberto Ã s segundas", "aberto às segundas"},
		{"restores a closing quote that lost a byte", "the â€œbestâ€? kettle", "the “best” kettle"},
		{"mends MacRoman at a word's start", "√áa va ¬© 2026", "Ça va © 2026"},
		{"mends an emoji in MacRoman", "tea \uf8ffüçµ", "tea 🍵"},
		{"mends Vietnamese in MacRoman", "Vi·ªát Nam", "Việt Nam"},
		{"mends a capital ligature", "Å’uf de caille", "Œuf de caille"},
		{"mends surrogate pairs", "tea í\u00a0¼í½µ", "tea 🍵"},
		{"reads Latin-1 controls as windows-1252", "it\u0092s \u00805", "it’s €5"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got, err := clean.Text(tc.text); got != tc.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestTextMendsEachCodePage(t *testing.T) {
	pages := []*charmap.Charmap{charmap.Windows1252, charmap.ISO8859_1, charmap.Windows1251, charmap.Windows1250, charmap.Macintosh, charmap.CodePage437}
	for _, text := range []string{"Größe für Füße", "théière émaillée", "Don’t miss it – only £5", "Электрический чайник",
		"電気ケトル一台", "żółty ręcznik", "Βραστήρας νερού", "غلاية كهربائية"} {
		for _, page := range pages {
			if got, err := clean.Text(garble(text, page)); got != text {
				t.Errorf("%v: got %q, %v; want %q", page, got, err, text)
			}
		}
		thrice := garble(garble(garble(text, charmap.Windows1252), charmap.Windows1252), charmap.Windows1252)
		if got, err := clean.Text(thrice); got != text {
			t.Errorf("three layers: got %q, %v; want %q", got, err, text)
		}
	}
}

func TestTextSparesWhatOnlyLooksLikeMojibake(t *testing.T) {
	for _, text := range []string{"BONCAFÉ™ Gold", "“ATÉ AMANHÃ”", "l’été à Noël…»", "Úžasný déšť a plášť", "PÄŤ KUSOV", "СІРІ ШТАНИ",
		"Рівне", "«про её»", "Лев’є", "220 В±10%", "2×£5", "Ø¼ inch", "5 Å²", "√ə", "┌─┐│─┤", "A Ã B", "MĂŞTI"} {
		if got, err := clean.Text(text); got != text {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}

func TestTextRefusesLostCharacters(t *testing.T) {
	for _, text := range []string{"caf\ufffd", "caf\xe9", "Ð¡Ñ‚Ð¾Ð» Ð?Ð¾Ð²Ñ‹Ð¹", "crÃ¨me Ã\ufffd"} {
		got, err := clean.Text(text)
		if !errors.Is(err, clean.ErrEncoding) || !strings.Contains(err.Error(), "encoding:") {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	for _, text := range []string{"Steel kettle, 1.7 l", "Théière émaillée – 1 l", "Чайник со свистком"} {
		if allocations := testing.AllocsPerRun(10, func() { _, _ = clean.Text(text) }); allocations > 0 {
			t.Errorf("%q took %v allocations", text, allocations)
		}
	}
}

func TestFold(t *testing.T) {
	if a, b := clean.Fold("STRASSE Ｎo ﬁve"), clean.Fold("Straße no five"); a != b {
		t.Errorf("%q and %q differ", a, b)
	}
}

func TestDecode(t *testing.T) {
	longHead := "<head><!--" + strings.Repeat("x", 3000) + "-->"
	for _, tc := range []struct{ name, page, savedAs, contentType, override string }{
		{"UTF-8 whatever it declares", `<meta charset="koi8-r">Grüße`, "utf-8", "text/html; charset=iso-8859-1", "big5"},
		{"header", "Чайник", "windows-1251", `text/html;Charset="CP1251"`, ""},
		{"late meta", longHead + `<meta charset=Shift_JIS>急須`, "shift_jis", "text/html", ""},
		{"http-equiv", `<meta http-equiv="Content-Type" content="text/html; charset=euc-kr">주전자`, "euc-kr", "", ""},
		{"XML declaration", `<?xml version="1.0" encoding="ISO-8859-2"?><a>żółć</a>`, "iso-8859-2", "text/xml", ""},
		{"meta over a false UTF-8 header", `<meta charset=gbk>水壶`, "gbk", "text/html; charset=utf-8", ""},
		{"meta over a default Latin-1 header", `<meta charset=windows-1251>Чайник`, "windows-1251", "text/html; charset=iso-8859-1", ""},
		{"header over a stale meta", `<meta charset=koi8-r>Чайник`, "windows-1251", "text/html; charset=windows-1251", ""},
		{"override over both", `<meta charset=koi8-r>Чайник`, "windows-1251", "text/html; charset=big5", "cp1251"},
		{"seven-bit Japanese", `<meta charset=iso-2022-jp>急須`, "iso-2022-jp", "", ""},
		{"UTF-8 mark", "\ufeffGrüße", "utf-8", "", ""},
		{"UTF-16 mark", "\ufeffGrüße", "utf-16le", "text/html; charset=windows-1252", ""},
		{"declared UTF-16", "<p>tea", "utf-16be", "text/html; charset=utf-16be", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			encoding, _ := charset.Lookup(tc.savedAs)
			body, _ := encoding.NewEncoder().Bytes([]byte(tc.page))
			got, err := clean.Decode(body, tc.contentType, tc.override)
			if want := strings.TrimPrefix(tc.page, "\ufeff"); string(got) != want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
}

func TestDecodeNeverGuesses(t *testing.T) {
	got, err := clean.Decode([]byte("<p>\xd7\xe0\xe9</p><b>12</b>"), "text/html", "")
	if err != nil || !bytes.Contains(got, []byte("\ufffd")) || !bytes.HasSuffix(got, []byte("<b>12</b>")) {
		t.Errorf("got %q, %v; want the unknown bytes marked, and the rest kept", got, err)
	}
	if _, err := clean.Decode(nil, "", "klingon"); err == nil {
		t.Error("an unknown encoding was accepted")
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{" a \u200b b ", "CafÃ© â€œxâ€", "Р§Р°Р№", "e\u0301\xff", "ðŸ\u008dµ Ã "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got, err := clean.Text(s)
		if err != nil {
			return
		}
		if !utf8.ValidString(got) || !norm.NFC.IsNormalString(got) || got != strings.Join(strings.Fields(got), " ") ||
			strings.ContainsFunc(got, unicode.IsControl) {
			t.Errorf("%q gave %q", s, got)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("<meta charset=sjis>\x8b}"), "text/html; charset=utf-16")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		if got, err := clean.Decode(body, contentType, ""); err != nil || !utf8.Valid(got) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
