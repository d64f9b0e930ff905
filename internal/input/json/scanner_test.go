package json

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

// scanLine returns a record's members: strings decoded, other values as written.
func scanLine(line string) (map[string]string, error) {
	members := map[string]string{}
	var scanner Scanner
	for scanner.Reset([]byte(line)); scanner.NextRecord(); {
		for scanner.NextMember() {
			if name := string(scanner.Name()); scanner.IsString() {
				members[name] = string(scanner.AppendString(nil))
			} else {
				members[name] = string(scanner.Value())
			}
		}
	}
	return members, scanner.Err()
}

// checkAgainstLibrary demands the standard library's reading of any line that it accepts.
func checkAgainstLibrary(t *testing.T, line string) {
	t.Helper()
	got, err := scanLine(line)
	var values map[string]json.RawMessage
	if !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n") || strings.Count(line, "[")+strings.Count(line, "{") > deepest ||
		json.Unmarshal([]byte(line), &values) != nil || values == nil {
		return
	}
	want := map[string]string{}
	for name, value := range values {
		text := string(value)
		if value[0] == '"' {
			_ = json.Unmarshal(value, &text)
		}
		want[name] = text
	}
	if err != nil || !maps.Equal(got, want) {
		t.Fatalf("%.300s\ngives %.300q, %v\nwant  %.300q", line, got, err, want)
	}
}

func FuzzScanner(f *testing.F) {
	f.Add(`{"a": 1.5e-3, "te\u0078t": "x\ny", "b": [true, null, {"c": "\"}"}], "d": {}, "e": []}`)
	f.Add(`{"text":"` + strings.Repeat(`\u0416\u4e2d \ud83d\ude00\t`, 9) + `"}`)
	f.Fuzz(checkAgainstLibrary)
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{`{"a": [{"b": ["x", null]}, "y"]}`, `{"a":`, `{"a": {"b":`, `[{"a": {"b": `} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if text, isNull, isThere := NewPath("a.b").In(line); !isThere && !isNull {
			t.Errorf("%q lacks the field, but gives %q", line, text)
		}
	})
}

func TestStringsDecodeAsInTheStandardLibrary(t *testing.T) {
	atoms := []string{
		"a", "word ", strings.Repeat("x", 31), "é", "中", `\n`, `\"`, `\\`, `\/`, `\b\f\r\t`, `\u0000`, `\u007f`, `\u0080`,
		`\u07FF`, `\u0416`, `\u4E2d`, `\u003c`, `\\\\`, "u0041", "0", "d", `\u0800`, `\ud7ff`, `\uE000`, `\uffff`, `\ud83d\ude00`, `\ud83d`, `\ude00`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 4000 {
		var text strings.Builder
		atoms := atoms
		if round%3 == 0 {
			atoms = atoms[:9] // only two-byte escapes, which take another path
		}
		for range random.IntN(120) {
			text.WriteString(atoms[random.IntN(len(atoms))])
		}
		line := `{"skipped": ["` + text.String() + `"], "text": "` + text.String() + `"}`
		if !json.Valid([]byte(line)) {
			t.Fatalf("the test wrote a wrong line: %s", line)
		}
		checkAgainstLibrary(t, line)
	}
}

func TestEveryWrongEscapeIsAnError(t *testing.T) {
	for offset := range 70 {
		for _, escape := range []string{`\%c `, `\u%c123`, `\u1%c23`, `\u12%c3`, `\u123%c`} {
			for b := range rune(0x100) {
				line := `{"a": "` + strings.Repeat(" ", offset) + fmt.Sprintf(escape, b) + strings.Repeat(" ", 80) + `"}`
				if _, err := scanLine(line); (err == nil) != json.Valid([]byte(line)) {
					t.Fatalf("%q gives %v", line, err)
				}
			}
		}
	}
}

func TestEveryCharacterDecodes(t *testing.T) {
	var text strings.Builder
	for unit := range 0x10000 {
		fmt.Fprintf(&text, `\u%04x\u%04[1]X `, unit)
	}
	checkAgainstLibrary(t, `{"a": "`+text.String()+`"}`)
}

func TestEveryTruncationIsAnError(t *testing.T) {
	line := `{"a": [1, {"b": "\\"}], "text": "` + strings.Repeat(`caf\u00e9\n`, 12) + `", "c": true}`
	for length := 1; length < len(line); length++ {
		for _, rest := range []string{"", "\n" + line + "\n", "\r" + line} {
			if _, err := scanLine(line[:length] + rest); err == nil {
				t.Fatalf("%q was accepted", line[:length]+rest)
			}
		}
	}
	if _, err := scanLine("{\n"); !errors.Is(err, ErrUnfinished) {
		t.Errorf("a record over several lines gives %v", err)
	}
}

func TestWrongLinesNameThePlace(t *testing.T) {
	padding := strings.Repeat(" ", 100)
	for line, want := range map[string]string{
		`[1]`:                           `character 1 is '[' where { belongs`,
		`{'a': 1}`:                      `character 2 is '\'' where a name in quotes belongs`,
		`{"é": None}`:                   `character 7 is 'N' where a value belongs`,
		`{"a": 1},`:                     `character 9 is ',' where the end of the line belongs`,
		`{"a": [1}`:                     `where a comma or ] belongs`,
		`{"a": "\x"}` + padding:         `character 9 is 'x' where a JSON escape belongs`,
		`{"a": "\u12g4"}` + padding:     `where a JSON escape belongs`,
		strings.Repeat(`{"a":`, 50_000): `less deeply nested`,
	} {
		if _, err := scanLine(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gives %v, want %q", line, err, want)
		}
	}
}

func TestWhatPythonWritesIsAccepted(t *testing.T) {
	got, err := scanLine("\ufeff{\"a\": NaN, \"b\": -Infinity, \"c\": \"x\ty\"} \r\n\r\n\x1a")
	if want := map[string]string{"a": "NaN", "b": "-Infinity", "c": "x\ty"}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
