package csv

import "slices"

// targets are the bytes that find looks for; they may repeat.
type targets [4]byte

// find appends the position of each target in data[from:]. Readers then hop
// from one to the next, and never look at the bytes between.
func find(found []uint32, data []byte, from int, wanted targets) []uint32 {
	const (
		step  = 16 << 10 // so that one long cell does not reserve four times its size
		slack = 8        // findBlocks writes positions in eights
	)
	for from < len(data) {
		part := data[from:min(from+step, len(data))]
		found = slices.Grow(found, len(part)+slack)
		room := found[len(found):cap(found)]
		count, done := findBlocks(room, part, uint32(from), wanted)
		count += findPlainly(room[count:], part[done:], uint32(from+done), wanted)
		found, from = found[:len(found)+count], from+len(part)
	}
	return found
}

// findPlainly stores base plus the index of each target, and returns how many
// there are.
func findPlainly(found []uint32, data []byte, base uint32, wanted targets) (count int) {
	var isTarget [256]uint8
	for _, c := range wanted {
		isTarget[c] = 1
	}
	for i, c := range data {
		found[count] = base + uint32(i)
		count += int(isTarget[c])
	}
	return count
}
