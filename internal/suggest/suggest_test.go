package suggest

import "testing"

func TestClosest(t *testing.T) {
	choices := []string{"optional", "css", "product", "products"}
	for _, tc := range []struct{ name, word, want string }{
		{"a dropped letter", "optonal", "optional"},
		{"swapped letters are one slip", "scs", "css"},
		{"letter case", "CSS", "css"},
		{"the nearer of two", "productss", "products"},
		{"nothing is near", "url", ""},
	} {
		if got := Closest(tc.word, choices); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
