package run

import (
	"strings"
	"testing"
)

func TestArgumentsSet(t *testing.T) {
	for given, want := range map[string]string{
		"":                       "-o new",
		"count a":                "count -o new a",
		"--top 3 a":              "-o new --top 3 a",
		"count a -o old":         "count a -o new",
		"count --output=old":     "count --output=new",
		"count -oold":            "count -oold -o new",
		"-order=3 a -- b":        "-order=3 a -o new -- b",
		"-order 3 a":             "-order 3 a -o new",
		"stream -outputformat x": "stream -o new -outputformat x",
		"count -- -o old":        "count -o new -- -o old",
	} {
		if got := strings.Join(Arguments(strings.Fields(given)).Set("new", "-o", "--output"), " "); got != want {
			t.Errorf("%q became %q", given, got)
		}
	}
}

func TestArgumentsReadStdin(t *testing.T) {
	for given, want := range map[string]bool{
		"count -":                         true,
		"count a --stop-words=/dev/stdin": true,
		"compare old=a new=-":             true,
		"count a -o -":                    false,
		"count a -o-":                     false,
		"stats a --separator -":           false,
		"stream -D separator=- -input a":  false,
	} {
		if got := Arguments(strings.Fields(given)).ReadsStdin(); got != want {
			t.Errorf("%q: got %v", given, got)
		}
	}
}
