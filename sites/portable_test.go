package sites_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/gatecrawl/gatecrawl/sites"
)

func everyVariable(string) (string, bool) { return "hunter2", true }

func TestPortableRoundTrip(t *testing.T) {
	text := edited(t, "delay: 1s", `{delay: 0s, robots: false, max_body: 5MB, cookies: {lang: en}, headers: {Authorization: "Bearer ${TOKEN}"}}`)
	text = strings.Replace(text, "start:", "x-start:", 1)
	plan := mustOpen(t, text+"gate: {halt: false}\n", sites.Options{Env: everyVariable, Start: []string{"https://b.example/1", "https://b.example/2", "https://c.example/"}})
	plan.Site.Alerts.Webhook = "https://chat.example/hunter2"
	data, err := plan.Portable()
	if err != nil || bytes.Contains(data, []byte("hunter2")) {
		t.Fatalf("got %s, %v", data, err)
	}
	remote, err := sites.Receive(data, sites.Options{Env: everyVariable})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(contents(remote.Site), contents(plan.Site)) || !remote.InScope("https://c.example/x") {
		t.Errorf("got %+v", remote.Site)
	}
	if _, err := sites.Receive(data, sites.Options{Env: noEnv}); err == nil || !strings.Contains(err.Error(), "TOKEN") {
		t.Errorf("without the variable: %v", err)
	}
	if _, err := sites.Receive([]byte(`{"Format":2}`), sites.Options{}); err == nil {
		t.Error("a newer format was accepted")
	}
}

func TestPortableRefusesWrittenSecrets(t *testing.T) {
	for _, tc := range [][2]string{
		{"https://", "https://me:hunter2@"},
		{"page=1", "api_key=hunter2"},
		{"delay: 1s", "headers: {Authorization: hunter2}"},
		{"delay: 1s", "cookies: {z: hunter2hunter2hunter2}"},
		{"delay: 1s", "proxies: http://me:hunter2@proxy.example:8080"},
		{"delay: 1s", "login: {bearer: hunter2}"},
		{"delay: 1s", "login: {basic: {user: me, password: hunter2}}"},
		{"delay: 1s", "login: {url: https://shop.example/in, fields: {kennwort: hunter2}}"},
		{"delay: 1s", "via: {service: sparkproxy, key: hunter2}"},
	} {
		_, err := mustOpen(t, edited(t, tc[0], tc[1]), sites.Options{}).Portable()
		if err == nil || !strings.HasPrefix(err.Error(), "s.yaml:") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", tc[1], err)
		}
	}
}
