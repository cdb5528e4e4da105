package store

import (
	"errors"
	"strconv"
	"testing"
)

func benchStore(b *testing.B, d Dataset) *Store {
	s, err := Open(b.TempDir(), []Dataset{d}, Options{})
	check(b, err)
	b.Cleanup(func() { check(b, errors.Join(s.Commit(), s.Close())) })
	s.Begin("run")
	b.ReportAllocs()
	b.ResetTimer()
	return s
}

func commitEvery(b *testing.B, s *Store, i, every int) {
	if i%every == every-1 {
		check(b, s.Commit())
	}
}

const benchRow = "sku;Copper Stovetop Kettle;19.90;4.5;true;2026-03-03;Kitchen;A kettle for every kind of hob"

func benchItems() Dataset {
	return items("*sku", "name", "price:price", "rating:number", "stock:bool", "added:date", "category", "about")
}

// BenchmarkPage is all that the Store does for one page of a crawl.
func BenchmarkPage(b *testing.B) {
	s, row := benchStore(b, benchItems()), rowOf(benchRow)
	for i := range b.N + 1000 {
		url := "https://shop.example/catalogue/product-" + strconv.Itoa(i)
		_, err := s.Push("shop.example", url, []byte(url))
		if i >= 1000 {
			task, _, nextErr := s.Next("shop.example")
			row.Values[0].Text = strconv.Itoa(i)
			_, lastErr := s.Last("item", row)
			_, addErr := s.Add("item", row)
			err = errors.Join(err, nextErr, lastErr, addErr, s.Done(task))
		}
		if err != nil {
			b.Fatal(err)
		}
		commitEvery(b, s, i, 300)
	}
}

func BenchmarkImport(b *testing.B) {
	for _, runs := range []int{1, 2} {
		b.Run("runs="+strconv.Itoa(runs), func(b *testing.B) {
			s, row := benchStore(b, benchItems()), rowOf(benchRow)
			for run := range runs {
				s.Begin(strconv.Itoa(run))
				for i := range b.N {
					row.Values[0].Text = strconv.Itoa(i)
					_, lastErr := s.Last("item", row)
					if _, err := s.Add("item", row); err != nil || lastErr != nil {
						b.Fatal(lastErr, err)
					}
					commitEvery(b, s, i, 2500)
				}
			}
		})
	}
}
