package bzip2

import (
	"bytes"
	library "compress/bzip2"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/cosnicolaou/pbzip2"

	"github.com/rankfold/rankfold/internal/harness"
)

func pack(t testing.TB, level string, text []byte) []byte {
	t.Helper()
	command := exec.Command("bzip2", level)
	if command.Err != nil {
		t.Skip("bzip2 is not installed")
	}
	command.Stdin = bytes.NewReader(text)
	packed, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func unpack(from io.Reader, width int) ([]byte, error) {
	reader := NewReader(from, width)
	defer reader.Close()
	return io.ReadAll(reader)
}

// randomRuns returns about size bytes of an alphabet, in runs of up to longest.
func randomRuns(size int, alphabet []byte, longest int) (text []byte) {
	random := rand.New(rand.NewPCG(uint64(size), uint64(longest)))
	for len(text) < size {
		text = append(text, bytes.Repeat([]byte{alphabet[random.IntN(len(alphabet))]}, 1+random.IntN(longest))...)
	}
	return text
}

// mimic returns text whose blocks list their bytes in use with the bits of the magic number.
func mimic(size int) []byte {
	var alphabet []byte
	for bit := range magicBits {
		if uint64(blockMagic)>>(magicBits-1-bit)&1 == 1 {
			alphabet = append(alphabet, byte(32+bit))
		}
	}
	text := randomRuns(size, alphabet, 1)
	return slices.Compact(text) // the length of a run would be one more byte in use
}

func TestTextsComeBack(t *testing.T) {
	var allBytes []byte
	for b := range 256 {
		allBytes = append(allBytes, byte(b))
	}
	var joined, allTexts []byte
	for name, text := range map[string][]byte{
		"empty":    nil,
		"one byte": {'a'},
		"four":     []byte("aaaa"),
		"zeros":    make([]byte, 6<<20),
		"periodic": bytes.Repeat([]byte("abc"), 11_000),
		"noise":    randomRuns(250_000, allBytes, 1),
		"short":    randomRuns(250_000, []byte("\x00\x01ab"), 6),
		"long":     randomRuns(500_000, allBytes, 600),
		"mimic":    mimic(350_000),
	} {
		packed := pack(t, "-1", text)
		joined, allTexts = append(joined, packed...), append(allTexts, text...)
		if got, err := unpack(bytes.NewReader(packed), 1); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%s: got %d of %d bytes, %v", name, len(got), len(text), err)
		}
	}
	full := randomRuns(largestBlock+1000, []byte("abcdefgh"), 1)
	joined, allTexts = append(joined, pack(t, "-9", full)...), append(allTexts, full...)
	if got, err := unpack(iotest.HalfReader(bytes.NewReader(joined)), 5); err != nil || !bytes.Equal(got, allTexts) {
		t.Errorf("joined: got %d of %d bytes, %v", len(got), len(allTexts), err)
	}
	if left := underWay.Load(); left != 0 {
		t.Errorf("%d blocks were not given back", left)
	}
}

func TestMimicMisleadsTheScanner(t *testing.T) {
	input, stretches := scanner{from: iotest.OneByteReader(bytes.NewReader(pack(t, "-1", mimic(1000))))}, 0
	for input.next(new(stretch)) {
		stretches++
	}
	if stretches != 3 {
		t.Errorf("got %d stretches, want the header and the two halves of one block", stretches)
	}
}

func TestDamageIsAnError(t *testing.T) {
	text := randomRuns(200, []byte("abc "), 7)
	one := pack(t, "-1", text)
	two, want := slices.Concat(one, one), slices.Concat(text, text)
	for size := range two {
		_, err := unpack(bytes.NewReader(two[:size]), 2)
		if size != len(one) && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut at %d: %v", size, err)
		}
		_, err = unpack(io.MultiReader(bytes.NewReader(two[:size]), iotest.ErrReader(iotest.ErrTimeout)), 2)
		if !errors.Is(err, iotest.ErrTimeout) {
			t.Errorf("failure at %d: %v", size, err)
		}
	}
	for bit := range 8 * len(two) {
		damaged := slices.Clone(two)
		damaged[bit/8] ^= 1 << (bit % 8)
		if got, err := unpack(bytes.NewReader(damaged), 2); err == nil && !bytes.Equal(got, want) {
			t.Errorf("bit %d went unnoticed", bit)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(pack(f, "-1", []byte("aaaaaaabanana")))
	f.Add(slices.Concat(pack(f, "-9", nil), pack(f, "-9", mimic(60)), pack(f, "-2", make([]byte, 999))))
	f.Fuzz(func(t *testing.T, packed []byte) {
		got, err := unpack(bytes.NewReader(packed), 2)
		want, libraryErr := io.ReadAll(library.NewReader(bytes.NewReader(packed)))
		if err == nil && libraryErr == nil && !bytes.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// BenchmarkBzip2BesideLibrary uses as many threads as -cpu says.
func BenchmarkBzip2BesideLibrary(b *testing.B) {
	text := harness.Prose(b)
	packed := pack(b, "-9", text)
	for name, read := range map[string]func(io.Reader) (int64, error){
		"ours": func(from io.Reader) (int64, error) {
			reader := NewReader(from, runtime.GOMAXPROCS(0)+2)
			defer reader.Close()
			return io.Copy(io.Discard, reader)
		},
		"library": func(from io.Reader) (int64, error) {
			return io.Copy(io.Discard, pbzip2.NewReader(context.Background(), from))
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if n, err := read(bytes.NewReader(packed)); err != nil || n != int64(len(text)) {
					b.Fatalf("read %d of %d bytes, %v", n, len(text), err)
				}
			}
		})
	}
}
