//go:build cgo

package cluster

import (
	"bytes"
	"testing"
)

func FuzzFragment(f *testing.F) {
	f.Add([]byte("some bytes"), uint16(9), uint32(1<<31), uint(77))
	f.Add([]byte{}, uint16(0), uint32(0), uint(3))
	f.Fuzz(func(t *testing.T, data []byte, nextTag uint16, remaining uint32, bit uint) {
		sent := fragment{int(nextTag), int(remaining), data}
		wire := sent.encode(make([]byte, shortFragment))
		got, intact := decodeFragment(wire)
		if !intact || got.nextTag != sent.nextTag || got.remaining != sent.remaining || !bytes.Equal(got.data, data) {
			t.Errorf("%v arrived as %v", sent, got)
		}
		if _, intact := decodeFragment(wire[:bit%fragmentHeader]); intact {
			t.Error("a part of the header was accepted")
		}
		wire[bit/8%uint(len(wire))] ^= 1 << (bit % 8)
		if _, intact := decodeFragment(wire); intact {
			t.Errorf("the flip of bit %d went unseen", bit)
		}
	})
}
