//go:build cuda

package gpu

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var openOnce = sync.OnceValues(func() (*Device, error) { return Open(0) })

func device(t testing.TB) *Device { return must(openOnce())(t) }

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tally is the plain version of kernels/tokens.cu.
type tally struct {
	counts   map[string]uint64
	keepCase bool
	handed   int // bytes that came as text
}

func newTally(keepCase bool) *tally { return &tally{counts: map[string]uint64{}, keepCase: keepCase} }

func (s *tally) AddToken(token []byte, count uint64) { s.counts[string(token)] += count }

func (s *tally) Add(text []byte) error {
	s.handed += len(text)
	at := func(k int) byte {
		if k < 0 || k >= len(text) {
			return ' '
		}
		return text[k]
	}
	plain := func(b byte) bool { return b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' }
	alone := func(k int) bool { return at(k) >= 0xE4 && at(k) <= 0xE9 || at(k) == 0xE3 && at(k+1) == 0x81 }
	var token []byte
	for k := range len(text) + 1 {
		b := at(k)
		inside := plain(b) || strings.IndexByte("'.,", b) >= 0 && plain(at(k-1)) && plain(at(k+1)) && !alone(k+1)
		if (!inside || alone(k)) && len(token) > 0 {
			for n, letter := range token {
				if !s.keepCase && letter >= 'A' && letter <= 'Z' && (n+1 == len(token) || token[n+1] < 0x80) {
					token[n] |= 0x20
				}
			}
			s.counts[string(token)]++
			token = token[:0]
		}
		if inside {
			token = append(token, b)
		}
	}
	return nil
}

// awkwardTexts returns texts of about size bytes, by name.
func awkwardTexts(size int) map[string][]byte {
	random := rand.New(rand.NewPCG(3, 4))
	repeat := func(piece func() string) (text []byte) {
		for len(text) < size {
			text = append(text, piece()...)
		}
		return text
	}
	pieces := []string{"a", "Z", "9", "é", "É", " ", " ", "'a", ".B", ",1", ".. ", "' ", "-", "中", "の", "ア", "\n", "@[`{/:", "\u0301"}
	return map[string][]byte{
		"mixed":    repeat(func() string { return pieces[random.IntN(len(pieces))] }),
		"bytes":    repeat(func() string { return string([]byte{byte(random.Uint32())}) }),
		"distinct": repeat(func() string { return fmt.Sprintf("%x ", random.Uint32()) }),
		"one word": repeat(func() string { return "the " }),
		"lengths":  repeat(func() string { return strings.Repeat("x", random.IntN(130)) + " " }),
		"prefixes": repeat(func() string { return fmt.Sprintf("samebegi%08d%d ", random.IntN(9), random.IntN(99)) }),
		"huge":     repeat(func() string { return strings.Repeat("Ab", random.IntN(9000)) + " and " }),
		"han":      repeat(func() string { return string(rune(0x4E00+random.IntN(3000))) + " "[:random.IntN(50)/49] }),
	}
}

func TestTokenCounterAgreesWithThePlainVersion(t *testing.T) {
	for _, shape := range []struct {
		name               string
		ring, batch, slots int
		keepCase           bool
	}{
		{"roomy", 2 << 20, 1 << 20, 1 << 18, false},
		{"many edges", 8 << 10, 16 << 10, 1 << 12, true},
		{"crowded table", 8 << 10, 256 << 10, 64, false},
	} {
		got := newTally(shape.keepCase)
		counter := must(device(t).newTokenCounter(got, shape.keepCase, shape.ring, shape.batch, shape.slots))(t)
		defer counter.Close()
		for name, text := range awkwardTexts(400 << 10) {
			want := newTally(shape.keepCase)
			for _, piece := range [][]byte{text[:1], nil, text[1:4096], text[4096:]} {
				check(t, want.Add(piece))
				check(t, counter.Add(piece))
			}
			check(t, counter.Flush())
			if !maps.Equal(want.counts, got.counts) {
				t.Errorf("%s, %s: %.1000s", shape.name, name, cmp.Diff(want.counts, got.counts))
			}
			if shape.name == "roomy" && (name == "distinct" || name == "prefixes" || name == "han") && got.handed > 0 {
				t.Errorf("%s: the device left %d bytes to the host", name, got.handed)
			}
			*got = *newTally(shape.keepCase)
		}
	}
}
