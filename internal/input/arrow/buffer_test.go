package arrow

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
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
	withLZ4 := bytes.NewBuffer(bytes.Clone(length))
	writer := lz4.NewWriter(withLZ4)
	_, _ = writer.Write(plain)
	_ = writer.Close()
	encoder, _ := zstd.NewWriter(nil)
	for name, stored := range map[string][]byte{
		"plain": plain, "lz4": withLZ4.Bytes(), "zstd": encoder.EncodeAll(plain, length),
		"left": append(bytes.Repeat([]byte{0xFF}, 8), plain...),
	} {
		for round := range 10 {
			b := buffer{size: int64(len(stored)), isCompressed: name != "plain", isLZ4: name == "lz4"}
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
