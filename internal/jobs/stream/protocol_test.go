package stream

import (
	"bytes"
	"errors"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestCommandsSplitAsInHadoop(t *testing.T) {
	for text, want := range map[string][]string{
		"  cut   -f1 ":          {"cut", "-f1"},
		`awk '{print "a b"}'`:   {"awk", `{print "a b"}`},
		`sh -c "echo 'a'  b"`:   {"sh", "-c", "echo 'a'  b"},
		`cut -d' ' -f1`:         {"cut", "-d", " ", "-f1"},
		`a'b'c"d"'e'`:           {"a", "b", "c", "d", "e"},
		`echo '' "" a\ b $HOME`: {"echo", `a\`, "b", "$HOME"},
		"a\tb 'left open":       {"a\tb", "left open"},
		`'`:                     nil,
	} {
		if diff := cmp.Diff(want, splitCommand(text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

func TestInputPaths(t *testing.T) {
	got, err := inputPaths([]string{"a,b/{c,d{e,f}}/*", "file:///g", "file:/h,{i"})
	if want := []string{"a", "b/c/*", "b/de/*", "b/df/*", "/g", "/h", "{i"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzLinesEndAlikeHoweverTheyArrive(f *testing.F) {
	for _, text := range []string{"", "a", "a\r", "a\r\nb\r\rc\n\n\r\n", "\r\n\n\xff\x00", strings.Repeat("long", blockSize/2) + "\r\nb"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		want := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
		if want != "" && !strings.HasSuffix(want, "\n") {
			want += "\n"
		}
		for _, reader := range []io.Reader{iotest.DataErrReader(bytes.NewReader(text)), iotest.OneByteReader(bytes.NewReader(text))} {
			var got []byte
			err := new(lineReader).each(reader, func(block []byte) error {
				if got = append(got, block...); !bytes.HasSuffix(block, []byte("\n")) {
					return errors.New("a block ends within a line")
				}
				return nil
			})
			if err != nil || string(got) != want {
				t.Errorf("got %q, %v, want %q", got, err, want)
			}
		}
	})
}

func FuzzCommandLinesNeverPanic(f *testing.F) {
	f.Add("-input\n{a,b\n-mapper\n'\n-D\nmapred.text.key.comparator.options=-k 1.2n,3\n-Dmapred.output.key.comparator.class=KeyFieldBasedComparator\n-files\n#")
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Count(line, "{") > 8 {
			t.Skip("braces multiply")
		}
		if arguments, _, err := SplitArguments(strings.Split(line, "\n")); err == nil {
			if c, err := arguments.config(); err == nil && len(c.inputs) == 0 {
				t.Error("a job with no input was accepted")
			}
		}
	})
}

func TestKeySpecs(t *testing.T) {
	for _, c := range []struct{ options, separator, key, want string }{
		{"-k2,2", ".", "ab.cd.ef", "cd"},
		{"-k 2", ".", "ab.cd.ef", "cd.ef"},
		{"-k1.2,2.1", ".", "ab.cd.ef", "b.c"},
		{"-k1,1.4", ".", "ab.cd.ef", "ab.c"}, // a byte position runs on past its field
		{"-k2,9", ".", "ab.cd", "cd"},
		{"-k2,2", ".", "ab..ef", ""},
		{"-k2,1", ".", "ab.cd", ""},
		{"-k2,2", ".", "ab.", "missing"},
		{"-k3,3", ".", "ab.cd", "missing"},
		{"-nr", ".", "ab.cd", "ab.cd"},
		{"-k2,2", "::", "ab::cd::ef", "cd:"}, // Hadoop's slip with a long separator
	} {
		specs, err := parseKeySpecs(c.options)
		if err != nil {
			t.Fatal(err)
		}
		got, found := specs[0].cut([]byte(c.key), []byte(c.separator))
		if !found {
			got = []byte("missing")
		}
		if string(got) != c.want {
			t.Errorf("%s of %q is %q, want %q", c.options, c.key, got, c.want)
		}
	}
	got, _ := parseKeySpecs("-n -k1,1 -k2r,2")
	if want := []keySpec{{1, 1, 1, 0, true, false}, {2, 1, 2, 0, false, true}}; !slices.Equal(got, want) {
		t.Errorf("-n must reach only keys with no options of their own: got %v", got)
	}
	for _, options := range []string{"-k", "-k0", "-k1,2g", "k1", "-rn", "'-k1"} {
		if _, err := parseKeySpecs(options); err == nil {
			t.Errorf("%s was accepted", options)
		}
	}
}

// The hashes are worked out by hand from Java's definitions.
func TestPartitionsAreHadoops(t *testing.T) {
	const all = 1<<31 - 1
	second := []keySpec{{firstField: 2, firstByte: 1, lastField: 2}}
	for _, c := range []struct {
		partitioner
		key  string
		want int
	}{
		{partitioner{}, "", 1},
		{partitioner{}, "hello", 31*31*31*31*31 + 99162322},
		{partitioner{}, "é", (31-61)*31 - 87 + 1<<31},
		{partitioner{byFields: true}, "hello", 99162322},
		{partitioner{byFields: true}, "é😀", (0xe9*31+0xd83d)*31 + 0xde00},
		{partitioner{byFields: true}, "\xe2\x82a\xed\xa0\x80", (0xfffd*31+'a')*31 + 0xfffd},
		{partitioner{byFields: true, specs: second}, "x\thello\ty", 99162322},
		{partitioner{byFields: true, specs: second}, "x", 0},
		{partitioner{byFields: true, specs: second}, "x\t\xff", (-17*31-65)*31 - 67 + 1<<31},
	} {
		c.reducers, c.separator = all, []byte("\t")
		if got := c.of([]byte(c.key)); got != c.want {
			t.Errorf("%q goes to %d, want %d", c.key, got, c.want)
		}
	}
}

var leadingNumber = regexp.MustCompile(`^-?\d*(\.\d*)?`)

func plainNumber(text string) *big.Rat {
	if number, ok := new(big.Rat).SetString(leadingNumber.FindString(regexp.MustCompile(`^(-?)0+(\d)`).ReplaceAllString(text, "$1$2"))); ok {
		return number
	}
	return new(big.Rat)
}

func TestNumbersSortByValue(t *testing.T) {
	number := rapid.StringMatching(`-?[019]{0,3}(\.[015]{0,3})?[x.]?|-?1[01]{300}`)
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(number, 10, 10).Draw(t, "numbers")
		for _, a := range numbers {
			for _, b := range numbers {
				// What follows a key must not matter, unless the two are equal.
				got := bytes.Compare(append(appendNumber(nil, []byte(a)), 0xff), append(appendNumber(nil, []byte(b)), 0xff))
				if want := plainNumber(a).Cmp(plainNumber(b)); got != want {
					t.Fatalf("%s against %s is %d, want %d", a, b, got, want)
				}
			}
		}
	})
}
