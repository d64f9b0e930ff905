package unpack

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/s2"
)

// mixture has what compressors treat differently: words, runs with short periods,
// noise, and bytes so skewed that some get the longest codes.
func mixture(seed uint64, size int) (data []byte) {
	random := rand.New(rand.NewPCG(seed, 0))
	for len(data) < size {
		length := 1 + random.IntN(1<<random.IntN(17))
		switch kind := random.IntN(5); {
		case kind == 0 && len(data) > 0:
			back := 1 + random.IntN(min(len(data), 1<<random.IntN(17)))
			for range length {
				data = append(data, data[len(data)-back])
			}
		case kind == 1:
			for range length {
				data = append(data, byte(random.Uint32()))
			}
		case kind == 2:
			for range length {
				data = append(data, byte(2*random.ExpFloat64()))
			}
		default:
			for range length / 4 {
				data = fmt.Appendf(data, "w%d ", random.IntN(1<<random.IntN(12)))
			}
		}
	}
	return data[:size]
}

func gzipped(data []byte, level int, header gzip.Header) []byte {
	var stored bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&stored, level)
	writer.Header = header
	_, _ = writer.Write(data[:len(data)/3])
	_ = writer.Flush()
	_, _ = writer.Write(data[len(data)/3:])
	_ = writer.Close()
	return stored.Bytes()
}

func gunzip(d *Decompressor, stored io.Reader) ([]byte, error) {
	unpacked, err := d.Open(Gzip, stored)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacked)
}

func TestGzipGivesBackWhatWasPacked(t *testing.T) {
	var d Decompressor
	headers := []gzip.Header{{}, {Name: "name", Comment: "comment", Extra: make([]byte, 40_000)}}
	for seed := range 36 {
		data := mixture(uint64(seed), []int{0, 1, 300, 70_000, 600_000, 5}[seed/6])
		stored := gzipped(data, []int{gzip.HuffmanOnly, gzip.NoCompression, 1, 2, 4, 6}[seed%6], headers[seed%2])
		got, err := gunzip(&d, iotest.HalfReader(bytes.NewReader(bytes.Repeat(stored, 2))))
		if err != nil || !bytes.Equal(got, bytes.Repeat(data, 2)) {
			t.Errorf("seed %d: got %d bytes of %d, %v", seed, len(got), 2*len(data), err)
		}
	}
}

func TestEveryTruncationOfGzipIsAnError(t *testing.T) {
	var d Decompressor
	for _, level := range []int{gzip.NoCompression, gzip.DefaultCompression} {
		stored := gzipped(mixture(7, 1500), level, gzip.Header{Name: "name", Extra: []byte("extra")})
		for length := 1; length < len(stored); length++ {
			if _, err := gunzip(&d, bytes.NewReader(stored[:length])); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%d of %d bytes give %v", length, len(stored), err)
			}
		}
	}
}

// mostOutput keeps the fuzzers from spending their time on bombs.
const mostOutput = 1 << 20

// FuzzInflate demands the standard library's verdict and bytes.
func FuzzInflate(f *testing.F) {
	for _, level := range []int{gzip.HuffmanOnly, gzip.NoCompression, gzip.DefaultCompression} {
		f.Add(gzipped(mixture(1, 400), level, gzip.Header{})[10:])
	}
	oracle := flate.NewReader(nil)
	f.Fuzz(func(t *testing.T, stored []byte) {
		_ = oracle.(flate.Resetter).Reset(bytes.NewReader(stored), nil)
		want, wantErr := io.ReadAll(io.LimitReader(oracle, mostOutput))
		ours := Inflate(bytes.NewReader(stored))
		defer ours.Close()
		got, err := io.ReadAll(io.LimitReader(ours, mostOutput))
		if len(want) < mostOutput && ((err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want)) {
			t.Errorf("got %d bytes and %v, want %d and %v", len(got), err, len(want), wantErr)
		}
	})
}

func unsnap(s *Snappy, block []byte) ([]byte, error) {
	s.Reset(iotest.HalfReader(bytes.NewReader(block)))
	return io.ReadAll(s)
}

// SnappyInSteps packs as Google's compressor does, 64 KiB at a time.
func SnappyInSteps(data []byte) []byte {
	block := binary.AppendUvarint(nil, uint64(len(data)))
	for step := range slices.Chunk(data, snappyHistory) {
		packed := s2.EncodeSnappy(nil, step)
		_, sizeLength := binary.Uvarint(packed)
		block = append(block, packed[sizeLength:]...)
	}
	return block
}

func TestSnappyGivesBackWhatWasPacked(t *testing.T) {
	var s Snappy
	for seed := range 20 {
		data := mixture(uint64(seed), []int{0, 1, 300, 70_000, 600_000}[seed%5])
		block := SnappyInSteps(data)
		if got, err := unsnap(&s, block); err != nil || !bytes.Equal(got, data) {
			t.Errorf("seed %d: got %d bytes of %d, %v", seed, len(got), len(data), err)
		}
		if _, err := unsnap(&s, block[:len(block)-1]); err == nil {
			t.Errorf("seed %d: a block that is cut short was accepted", seed)
		}
	}
	far := bytes.Repeat(mixture(1, 300_000), 2)
	if got, err := unsnap(&s, s2.EncodeSnappyBetter(nil, far)); !errors.Is(err, ErrFarCopy) || !bytes.HasPrefix(far, got) {
		t.Errorf("a far copy gives %v", err)
	}
}

// FuzzSnappy demands the library's bytes from whatever it accepts. The library
// accepts more, since it also reads S2.
func FuzzSnappy(f *testing.F) {
	f.Add(SnappyInSteps(mixture(1, 400)))
	f.Add(SnappyInSteps(mixture(4, 400)))
	var s Snappy
	f.Fuzz(func(t *testing.T, block []byte) {
		if got, err := unsnap(&s, block); err == nil && len(got) > 0 {
			if want, err := s2.Decode(nil, block); err != nil || !bytes.Equal(got, want) {
				t.Errorf("got %q, want %q, %v", got, want, err)
			}
		}
		if got, err := unsnap(&s, SnappyInSteps(block)); err != nil || !bytes.Equal(got, block) {
			t.Errorf("%q came back as %q, %v", block, got, err)
		}
	})
}
