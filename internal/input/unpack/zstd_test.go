package unpack

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/klauspost/compress/zstd"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// zstded packs as from a pipe, so that the frame declares its whole window.
func zstded(data []byte, window int) []byte {
	var stored bytes.Buffer
	writer, _ := zstd.NewWriter(&stored, zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1))
	_, _ = writer.Write(data[:len(data)/3])
	_ = writer.Flush()
	_, _ = writer.Write(data[len(data)/3:])
	_ = writer.Close()
	return stored.Bytes()
}

// withLongWindow returns a frame that declares a window of 16 MiB.
func withLongWindow(data []byte) []byte {
	const descriptor, logOfSmallest = 5, 10
	stored := zstded(data, 1<<20)
	stored[descriptor] = (24 - logOfSmallest) << 3
	return stored
}

func unzstd(d *Decompressor, stored []byte) ([]byte, error) {
	unpacked, err := d.Open(Zstd, iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(stored))))
	if err != nil {
		return nil, err
	}
	defer d.Finish()
	return io.ReadAll(unpacked)
}

const skippable = "\x50\x2a\x4d\x18\x03\x00\x00\x00abc"

func TestZstdGivesBackWhatWasPacked(t *testing.T) {
	d := new(Decompressor)
	defer d.Close()
	for seed, size := range []int{0, 1, 300, 70_000, 600_000} {
		data, zeros := mixture(uint64(seed), size), make([]byte, size)
		stored := slices.Concat(zstded(data, 1<<17), []byte(skippable), zstded(zeros, 1<<10), []byte(skippable))
		if got, err := unzstd(d, stored); err != nil || !bytes.Equal(got, slices.Concat(data, zeros)) {
			t.Errorf("got %d bytes of %d, %v", len(got), 2*size, err)
		}
	}
}

func TestDamagedZstdIsAnError(t *testing.T) {
	data := mixture(7, 1500)
	frame := zstded(data, 1<<16)
	stored := slices.Concat(frame, []byte(skippable), frame)
	d := new(Decompressor)
	defer d.Close()
	for length := 1; length < len(stored); length++ {
		isWhole := length == len(frame) || length == len(frame)+len(skippable)
		if _, err := unzstd(d, stored[:length]); errors.Is(err, io.ErrUnexpectedEOF) == isWhole {
			t.Fatalf("%d of %d bytes give %v", length, len(stored), err)
		}
	}
	for at := range frame {
		changed := slices.Clone(frame)
		changed[at] ^= 4
		if got, err := unzstd(d, changed); err == nil && !bytes.Equal(got, data) {
			t.Fatalf("a change at %d gives other text", at)
		}
	}
	if _, err := unzstd(d, append(frame, "and some more"...)); err == nil {
		t.Error("text after the last frame was accepted")
	}
}

func TestLongWindowsTakeTurns(t *testing.T) {
	stored := withLongWindow([]byte("some text"))
	synctest.Test(t, func(t *testing.T) {
		from := memory.NewBudget(40 << 20)
		lender := memory.NewLender(from)
		opened := make(chan *Decompressor, 3)
		for range 3 {
			go func() {
				d := &Decompressor{Budget: lender.NewBudget(0)}
				unpacked, _ := d.Open(Zstd, bytes.NewReader(stored))
				if _, err := unpacked.Read(make([]byte, 1)); err != nil {
					t.Error(err)
				}
				opened <- d
			}()
		}
		for _, want := range []int{2, 2, 1} {
			synctest.Wait()
			if len(opened) != want || from.Used() != 32<<20 {
				t.Errorf("%d files are open in %d bytes, want %d", len(opened), from.Used(), want)
			}
			(<-opened).Close()
		}
	})
}

func TestAWindowIsRefusedOnlyIfItIsFilled(t *testing.T) {
	const room = 300_000
	d := Decompressor{Budget: memory.NewLender(memory.NewBudget(room)).NewBudget(0)}
	defer d.Close()
	far := mixture(3, 2*room)
	for _, text := range [][]byte{far[:room+1], slices.Concat(far, far)} {
		_, err := unzstd(&d, withLongWindow(text))
		const want = "cannot read f: --memory has no room for its zstd window of 16M; give --memory 40M"
		if err == nil || !strings.HasPrefix(Damaged("f", Zstd, err).Error(), want) {
			t.Errorf("a text of %d bytes gives %v", len(text), err)
		}
	}
	text := slices.Concat(far[:room-1000], far[:1000])
	if got, err := unzstd(&d, withLongWindow(text)); err != nil || !bytes.Equal(got, text) {
		t.Errorf("a short text gives %d bytes, %v", len(got), err)
	}
}

// FuzzZstd demands that cutting a file into frames changes nothing for the library.
func FuzzZstd(f *testing.F) {
	f.Add(slices.Concat(zstded(mixture(1, 400), 1<<10), []byte(skippable), zstded(make([]byte, 3000), 1<<10)))
	oracle, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(usualWindow))
	var d Decompressor
	d.zstd.usual, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(usualWindow))
	f.Fuzz(func(t *testing.T, stored []byte) {
		ours, _ := d.Open(Zstd, bytes.NewReader(stored))
		got, err := io.ReadAll(io.LimitReader(ours, mostOutput))
		_ = oracle.Reset(bytes.NewReader(stored))
		want, wantErr := io.ReadAll(io.LimitReader(oracle, mostOutput))
		if err == nil && (wantErr != nil || !bytes.Equal(got, want)) {
			t.Errorf("got %d bytes, want %d and %v", len(got), len(want), wantErr)
		}
	})
}
