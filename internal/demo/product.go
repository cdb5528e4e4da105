package demo

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// A Product is the truth about one product.
type Product struct {
	ID      int
	SKU     string
	Name    string
	Pence   int
	InStock bool
	Grower  string
	Added   time.Time
	Rating  string // "" if nobody has rated it
}

// Path is where the shop serves the product.
func (p Product) Path() string { return "/products/" + strconv.Itoa(p.ID) }

// Price is the price as a dataset has it, such as "12.50".
func (p Product) Price() string { return pounds(p.Pence) }

func pounds(pence int) string { return fmt.Sprintf("%d.%02d", pence/100, pence%100) }

func generate(n int, seed uint64) []Product {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices string) string {
		words := strings.Split(choices, ", ")
		return words[random.IntN(len(words))]
	}
	products := make([]Product, n)
	for i := range products {
		products[i] = Product{
			ID:  i,
			SKU: fmt.Sprintf("FF-%05d", 1000+i),
			Name: fmt.Sprintf("%s %s, %d cm pot",
				pick("Alpine, Blushing, Dwarf, Evening, Frosted, Golden, Himalayan, Scented, Silver, Trailing, Velvet, Woodland"),
				pick("aster, bellflower, clematis, fern, foxglove, hellebore, iris, jasmine, maple, primrose, sage, thyme"),
				9+random.IntN(22)),
			Pence:   (3+random.IntN(8)*random.IntN(12))*100 + []int{0, 50, 95, 99}[random.IntN(4)],
			InStock: random.IntN(8) > 0,
			Grower:  pick("Ashcombe Nursery, Côte Fleurie, Holt & Daughters, Kew Lane, Møllegård, Tamar Valley"),
			Added:   time.Date(2024, 1, 1+random.IntN(700), 0, 0, 0, 0, time.UTC),
		}
		if random.IntN(4) > 0 {
			products[i].Rating = fmt.Sprintf("%d.%d", 2+random.IntN(3), 1+random.IntN(9))
		}
	}
	return products
}

// Verify returns an error unless a line of product.jsonl, as SiteFile's rules
// write it, is the truth about a product.
func (s *Shop) Verify(line []byte) error {
	type values struct {
		SKU, Name, Price, Grower, Added string
		Currency                        string `json:"price_currency"`
		InStock                         bool   `json:"in_stock"`
		Rating                          json.Number
	}
	var row struct {
		values
		URL string `json:"_url"`
	}
	if err := json.Unmarshal(line, &row); err != nil {
		return fmt.Errorf("reading a row: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id, err := strconv.Atoi(row.URL[strings.LastIndexByte(row.URL, '/')+1:])
	if err != nil || id < 0 || id >= len(s.products) {
		return fmt.Errorf("the shop has no product at %q", row.URL)
	}
	p := s.products[id]
	if want := (values{p.SKU, p.Name, p.Price(), p.Grower, p.Added.Format(time.DateOnly), "GBP", p.InStock, json.Number(p.Rating)}); row.values != want {
		return fmt.Errorf("the row of %s is %+v, but the truth is %+v", row.URL, row.values, want)
	}
	return nil
}
