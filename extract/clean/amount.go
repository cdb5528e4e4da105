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
func (a Amount) Cmp(b Amount) int {
	if a == b {
		return 0
	}
	return a.Decimal().Cmp(b.Decimal())
}

// Round rounds half away from zero. An amount with no more than that many decimals stays as it is.
func (a Amount) Round(places int) Amount {
	if _, decimals, _ := strings.Cut(string(a), "."); len(decimals) <= places {
		return a
	}
	return Amount(a.Decimal().StringFixed(int32(places)))
}

// Whole returns the amount without decimals, or an error if they are not all zero.
func (a Amount) Whole() (Amount, error) {
	whole, decimals, _ := strings.Cut(string(a), ".")
	if strings.Trim(decimals, "0") != "" {
		return "", unreadable(string(a) + " is not a whole number; use `type: number`")
	}
	return Amount(whole), nil
}

// shift multiplies by a power of ten.
func (a Amount) shift(power int) Amount {
	if power == 0 {
		return a
	}
	d := a.Decimal().Shift(int32(power))
	return Amount(d.StringFixed(max(-d.Exponent(), 0)))
}

func (a Amount) signed(negative bool) Amount {
	if negative && strings.Trim(string(a), "0.") != "" {
		return "-" + a
	}
	return a
}

// Money is a price.
type Money struct {
	Amount   Amount
	Currency string // ISO 4217, or "" if the text and the locale do not tell
}
