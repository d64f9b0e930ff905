//go:build !amd64

package tokens

var useVectors, useAVX512 bool

type vectorState struct{}

func (*vectorState) init() {}

func (c *cutter) endOfToken(start int) int { return c.tokenEnd(start) }

func prefetchSlots(*slot, uint64, *slot, int) {}

const noVectors = "tokens: no vector code for this processor"

func (*cutter) cutVector([]byte) int                   { panic(noVectors) }
func hashAES(*slot) uint64                             { panic(noVectors) }
func countKeys(*slot, uint64, *slot, int, *uint32) int { panic(noVectors) }

func (*cutter) mark([]byte) (int, int)                               { panic(noVectors) }
func packKeys(*cutter, int) int                                      { panic(noVectors) }
func hashSmall(*smallKey, int)                                       { panic(noVectors) }
func countSmall(*cutter, int, *smallKey, *bucket, uint64) (int, int) { panic(noVectors) }
