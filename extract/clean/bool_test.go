package clean_test

import (
	"strconv"
	"testing"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

func TestBool(t *testing.T) {
	for want, texts := range map[string][]string{
		"true": {"TRUE", "Ja", "1", "Yes!", "InStock", "https://schema.org/LimitedAvailability", "schema:InStock", "in_stock",
			"In stock (7 available)", "In stock (1,000 available)", "Only 2 left in stock - order soon.", "2 left", "In stock, 12 sold",
			"Availability: In stock", "Stock: 5", "Sold out: no", "✓ In stock", "Nur noch 2 auf Lager", "Sofort lieferbar",
			"Plus que 2 en stock", "Есть в наличии", "残り2点", "Plus de 10 en stock", "Solo queda(n) 2 en stock.", "In stock now", "Almost sold out"},
		"false": {"no", "0", "http://schema.org/SoldOut", "PreOrder", "Currently unavailable.", "0 in stock", "In stock (0)", "In stock: no",
			"Stock: 0", "Out of stock - email me when available", "Derzeit nicht verfügbar", "Épuisé", "ΕΞΑΝΤΛΉΘΗΚΕ", "売り切れ",
			"Plus disponible", "Plus en stock", "❌ Out of stock", "Bald wieder verfügbar", "Online nicht verfügbar"},
		unreadable: {"", "maybe", "7", "12 sold", "No. 5", "No reviews", "Available: 3 March", "Usually available", "✗ In stock", "In stock?",
			"https://schema.org/NewCondition"},
		ambiguous: {"In stock | Sold out", "Available (from 3 March)"},
	} {
		for _, text := range texts {
			if got, err := clean.Bool(text); outcome(strconv.FormatBool(got), err) != want {
				t.Errorf("%q gave %v, %v; want %s", text, got, err, want)
			}
		}
	}
}
