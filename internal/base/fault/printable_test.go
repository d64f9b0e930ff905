package fault

import "testing"

func TestPrintable(t *testing.T) {
	for message, want := range map[string]string{
		"a\nerror: b":              `a\nerror: b`,
		"a\rb\b\x7f":               `a\rb\b\x7f`,
		"\x1b]0;title\a\x1b[31m":   `\x1b]0;title\a\x1b[31m`,
		"\u009b31m \x9b31m":        `\u009b31m \x9b31m`,
		"a\u2028b\u202ec":          `a\u2028b\u202ec`,
		"two:\n  one\n\tand more":  "two:\n  one\n\tand more",
		"\"é\" 語 می\u200cرود \\ �": "\"é\" 語 می\u200cرود \\ �",
	} {
		if got := Printable(message); got != want {
			t.Errorf("%q gave %q, want %q", message, got, want)
		}
	}
}
