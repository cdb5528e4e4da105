package clean_test

import (
	"bytes"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// each times read on the inputs in turn, so that the figure is for one value.
func each[T any](b *testing.B, read func(string) (T, error), inputs ...string) {
	b.Helper()
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, err := read(inputs[i%len(inputs)]); err != nil {
			b.Fatal(inputs[i%len(inputs)], err)
		}
	}
}

func BenchmarkPrice(b *testing.B) {
	auto := locale(b, "auto")
	each(b, func(s string) (clean.Money, error) { return clean.Price(s, auto) },
		"$24.95", "£1,024.00", "24,95 €", "2 480,50 zł", "18.00", "EUR 1.024,00", "From $18", "4 990 руб.", "CHF 1'024.50", "R$ 64,90", "¥2,480", "310")
}

func BenchmarkNumber(b *testing.B) {
	l := locale(b, "en-US")
	each(b, func(s string) (clean.Amount, error) { return clean.Number(s, l) }, "4.5", "1,250", "37 reviews", "-12", "(208)")
}

func BenchmarkText(b *testing.B) {
	each(b, clean.Text, "Stainless steel kettle with temperature control, 1.7 l", "\n   Cast iron teapot\n  ", "KT-20418",
		"Théière en fonte émaillée – 1,2 l", "Wasserkocher für große Küchen", "Чайник электрический", "電気ケトル 1.2リットル", "Green tea")
}

func BenchmarkMojibake(b *testing.B) {
	each(b, clean.Text, "ThÃ©iÃ¨re en fonte Ã©maillÃ©e â€“ 1,2 l", "Р§Р°Р№РЅРёРє", "gro√üe K√ºchen")
}

func BenchmarkMarkup(b *testing.B) {
	each(b, func(s string) (string, error) { return clean.Markup(s), nil }, "<p>Cast iron <b>teapot</b></p>", "Tea &amp; cake")
}

func BenchmarkBool(b *testing.B) {
	each(b, clean.Bool, "true", "In stock", "https://schema.org/OutOfStock", "In stock (7 available)", "Ausverkauft")
}

func BenchmarkDate(b *testing.B) {
	dates := clean.Dates{Locale: locale(b, "en-GB")}
	each(b, func(s string) (clean.Time, error) { return dates.Parse(s, now) },
		"2026-05-04", "2026-05-04T08:15:30+02:00", "04/05/2026", "4 May 2026", "May 4, 2026 at 8:15 pm", "Mon, 04 May 2026 08:15:30 GMT",
		"4. März 2026", "3 hours ago", "hace 3 días", "1777882530")
}

func BenchmarkResolve(b *testing.B) {
	base, _ := clean.NewBase(pageURL)
	each(b, base.Resolve, "/p/sencha-100g", "../../cups/index.html", "?page=3", "https://shop.example/p/matcha?size=30&ref=list")
}

func BenchmarkCanonicalURL(b *testing.B) {
	each(b, clean.CanonicalURL, "https://shop.example/p/sencha-100g", "https://shop.example/tea?page=3",
		"https://shop.example/p/matcha?size=30&colour=green&utm_source=mail#buy", "https://shop.example/th%c3%a9")
}

func BenchmarkDecode(b *testing.B) {
	page := bytes.Repeat(append(bytes.Repeat([]byte(`<li class="card"><a href="/p/1">Kettle</a></li>`), 40), "24,95 €"...), 320)
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		if _, err := clean.Decode(page, "text/html; charset=utf-8", ""); err != nil {
			b.Fatal(err)
		}
	}
}
