package extract

import "testing"

func TestTurn(t *testing.T) {
	const api = "https://shop.test/api"
	for _, tc := range []struct {
		name              string
		rule              Follow
		query, body, link string
		want              string
	}{
		{"a GET", Follow{Param: "after"}, "", "", "?after=a", "?after=a "},
		{"a parameter of the URL", Follow{Param: "page"}, "?page=1", "q=a", "?page=2", "?page=2 q=a"},
		{"a form", Follow{Param: "page", Step: 1}, "", "q=a%20b&page=7", "?page=2", " q=a%20b&page=8"},
		{"a JSON number", Follow{Param: "from", Step: 20}, "", `{"from": 40, "q": 1}`, "?from=20", ` {"from": 60, "q": 1}`},
		{"a number in a JSON string", Follow{Param: "page", Step: 1}, "", `{"page":"2"}`, "?page=2", ` {"page":"3"}`},
		{"a number that is not there yet", Follow{Param: "page", Step: 1}, "", `{"q":1}`, "?page=2", ` {"q":1,"page":2}`},
		{"a nested cursor", Follow{Param: "vars.after"}, "", `{"vars":{"after":null}}`, "?vars.after=a%22%2B", ` {"vars":{"after":"a\"+"}}`},
		{"a cursor of digits", Follow{Param: "after"}, "", `{"after":""}`, "?after=007", ` {"after":"007"}`},
	} {
		url, body, ok := tc.rule.Turn(api+tc.query, tc.body, api+tc.link)
		if got := url + " " + body; !ok || got != api+tc.want {
			t.Errorf("%s: got %s, %t", tc.name, got, ok)
		}
	}
	if _, body, ok := (&Follow{Param: "page", Step: 1}).Turn(api, "page=last", api+"?page=2"); ok {
		t.Errorf("a word was counted up to %s", body)
	}
}
