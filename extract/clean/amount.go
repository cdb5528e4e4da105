package clean

import (
	"strings"

	"github.com/shopspring/decimal"
)

// An Amount is an exact decimal number in plain form, with its decimals as
// they were written: "-1299.00". It is a valid JSON number.
type Amount string

// String returns the amount as it is written.
func (a Amount) String() string { return string(a) }

// Decimal returns the amount for arithmetic. A string that is no number gives zero.
func (a Amount) Decimal() decimal.Decimal {
	d, _ := decimal.NewFromString(string(a)) // zero on error
	return d
}

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b. "19.9" equals "19.90".
func (a Amount) Cmp(b Amount) int { return a.Decimal().Cmp(b.Decimal()) }

// Round rounds half away from zero. An amount with no more than that many decimals stays as it is.
func (a Amount) Round(places int) Amount {
	if _, decimals, _ := strings.Cut(string(a), "."); len(decimals) <= places {
		return a
	}
	return Amount(a.Decimal().StringFixed(int32(places)))
}

// Money is a price.
type Money struct {
	Amount   Amount
	Currency string // ISO 4217, or "" if the text and the locale do not tell
}
