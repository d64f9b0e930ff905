package dedup

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"
)

// plainSignature follows docs/dedup.md, step by step.
func plainSignature(b banding, words []string) []uint32 {
	signature := slices.Repeat([]uint32{math.MaxUint32}, b.bands*b.rows)
	length := min(b.ngram, len(words))
	for start := 0; start+length <= len(words); start++ {
		var sum uint64
		for _, word := range words[start : start+length] {
			sum = sum*golden + xxh3.HashString(word)
		}
		run := mix(sum)
		for i := range signature {
			signature[i] = min(signature[i], uint32(mix(uint64(i+1)*golden)*run+run>>32))
		}
	}
	return signature
}

// sign gives a signer a document in pieces of so many words.
func sign(s *signer, words []string, piece int) []uint32 {
	var numbers []uint32
	var hashes []uint64
	for i, word := range words {
		numbers, hashes = append(numbers, uint32(i)), append(hashes, hashWord([]byte(word)))
	}
	s.begin()
	for some := range slices.Chunk(numbers, piece) {
		s.add(some, hashes)
	}
	s.end()
	return slices.Clone(s.least[:s.bands*s.rows])
}

func TestSignaturesEqualThePlainOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := banding{rapid.IntRange(1, 7).Draw(t, "ngram"), rapid.IntRange(1, 20).Draw(t, "bands"), rapid.IntRange(1, 9).Draw(t, "rows")}
		s := newSigner(b)
		for range 3 {
			words := rapid.SliceOfN(rapid.StringMatching("[a-c]{1,2}"), 1, 30).Draw(t, "words")
			if got, want := sign(s, words, rapid.IntRange(1, 12).Draw(t, "piece")), plainSignature(b, words); !slices.Equal(got, want) {
				t.Fatalf("got %x, want %x", got, want)
			}
		}
	})
}

func TestVectorCodeEqualsItsTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hashes := rapid.SliceOfN(rapid.Uint32(), 2*blockSize, 2*blockSize)
		got, multipliers, runs := hashes.Draw(t, "least"), hashes.Draw(t, "multipliers"), rapid.SliceOf(rapid.Uint64()).Draw(t, "runs")
		want := slices.Clone(got)
		lower(got, multipliers, runs)
		lowerPlainly(want, multipliers, runs)
		if !slices.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
	})
}

func TestHashesNeverChange(t *testing.T) {
	s := newSigner(fineWeb)
	signature := sign(s, strings.Fields("we hold these truths to be self evident"), 3)
	got := fmt.Sprintf("%08x %08x %08x %x", signature[0], signature[1], signature[111], s.band(13).Bytes())
	if want := "8165335b 1a77f2cf 80475b3e 527b2d15a62ef7470e5d3c6a3f457475"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func bandsOf(s *signer, words []string) (bands []xxh3.Uint128) {
	sign(s, words, len(words))
	for band := range s.bands {
		bands = append(bands, s.band(band))
	}
	return bands
}

// The second document of a pair is the start of the first, so its share of the runs is their similarity.
func TestPairsAreFoundAsTheBandingFormulaSays(t *testing.T) {
	const pairs = 2000
	random, s := rand.New(rand.NewPCG(1, 1)), newSigner(fineWeb)
	for _, runs := range []int{10, 100} {
		for tenths := 3; tenths <= 9; tenths++ {
			found := 0.0
			for range pairs {
				words := make([]string, runs+s.ngram-1)
				for i := range words {
					words[i] = string(rune(0x4E00 + random.IntN(2000)))
				}
				whole, start := bandsOf(s, words), bandsOf(s, words[:runs*tenths/10+s.ngram-1])
				if slices.ContainsFunc(whole, func(band xxh3.Uint128) bool { return slices.Contains(start, band) }) {
					found++
				}
			}
			chance := 1 - math.Pow(1-math.Pow(float64(tenths)/10, float64(s.rows)), float64(s.bands))
			t.Logf("%d runs, similarity 0.%d: found %.3f, by the formula %.3f", runs, tenths, found/pairs, chance)
			if deviation := math.Sqrt(pairs * chance * (1 - chance)); math.Abs(found-pairs*chance) > 3.5*deviation+1 {
				t.Error("that is too far apart")
			}
		}
	}
}

// With 32 bits for a word or a run, about ten pairs would.
func TestShortDocumentsDoNotCollide(t *testing.T) {
	s, seen := newSigner(fineWeb), map[xxh3.Uint128]bool{}
	const documents = 300_000
	for i := range documents {
		sign(s, []string{fmt.Sprint(i)}, 1)
		seen[s.band(0)] = true
	}
	if len(seen) != documents {
		t.Errorf("%d different words have %d different bands", documents, len(seen))
	}
}

func BenchmarkLower(b *testing.B) {
	s, runs := newSigner(fineWeb), make([]uint64, 500)
	for name, code := range map[string]func([]uint32, []uint32, []uint64){"vector": lower, "plain": lowerPlainly} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				code(s.least, s.multipliers, runs)
			}
		})
	}
}
