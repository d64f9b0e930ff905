package arrow

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

func TestABufferGivesAnyOfItsBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	plain := make([]byte, 10*windowSize)
	for i := range plain {
		plain[i] = byte(random.IntN(4))
	}
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(plain)))
	linked := append(bytes.Clone(length), usualLZ4...)
	for at := 0; at < len(plain); at += lz4Block {
		size, block := 1<<31|lz4Block, plain[at:at+lz4Block]
		if at > 0 { // a copy of the last 1,000 bytes, again and again, and then 15 literals
			for i := range lz4Block - 15 {
				block[i] = plain[at+i-1000]
			}
			const more = lz4Block - 15 - 19
			copied := slices.Concat([]byte{0x0F, 1000 % 256, 1000 / 256}, bytes.Repeat([]byte{255}, more/255))
			block = slices.Concat(copied, []byte{more % 255, 0xF0, 0}, block[lz4Block-15:])
			size = len(block)
		}
		linked = append(binary.LittleEndian.AppendUint32(linked, uint32(size)), block...)
	}
	withLZ4 := bytes.NewBuffer(bytes.Clone(length))
	writer := lz4.NewWriter(withLZ4)
	_, _ = writer.Write(plain)
	_ = writer.Close()
	encoder, _ := zstd.NewWriter(nil)
	for name, stored := range map[string][]byte{
		"plain": plain, "lz4": withLZ4.Bytes(), "zstd": encoder.EncodeAll(plain, length),
		"linked": append(linked, 0, 0, 0, 0), "left": append(bytes.Repeat([]byte{0xFF}, 8), plain...),
	} {
		for round := range 10 {
			b := buffer{size: int64(len(stored)), isCompressed: name != "plain", isLZ4: name != "zstd"}
			isStream := round%2 == 0
			if isStream {
				b.stream = bytes.NewBuffer(stored)
			} else {
				b.stored = bytes.NewReader(stored)
			}
			for at, step := 0, 0; at < len(plain) && step < 300; step++ {
				size := min(random.IntN(1<<random.IntN(18)), len(plain)-at)
				if !bytes.Equal(b.at(int64(at), int64(size)), plain[at:at+size]) {
					t.Fatalf("%s: wrong bytes at %d", name, at)
				}
				at += random.IntN(1 << random.IntN(18))
				if !isStream && (at >= len(plain) || random.IntN(100) == 0) {
					b.rest()
					at = random.IntN(len(plain))
				}
			}
			b.close()
		}
	}
}
