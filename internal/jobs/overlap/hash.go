package overlap

// multiplier makes the hash of words w₁ … wₙ, which is w₁·mⁿ + … + wₙ·m of their weights.
const multiplier = 0x9E3779B97F4A7C15

func weight(word uint32) uint64 { return uint64(word) + 1 }

func hashOf(words []uint32) (hash uint64) {
	for _, word := range words {
		hash = (hash + weight(word)) * multiplier
	}
	return hash
}

// window is a number of consecutive words.
type window struct {
	length int
	oldest uint64 // the factor of the first word in a hash
}

func newWindow(length int) window {
	w := window{oldest: 1}
	for w.length < length {
		w = w.longer()
	}
	return w
}

func (w window) longer() window { return window{w.length + 1, w.oldest * multiplier} }

// hashAll fills room with the hash at each place of the window in some words.
func (w window) hashAll(room []uint64, words []uint32) []uint64 {
	hash, newest := hashOf(words[:w.length-1]), words[w.length-1:]
	hashes, oldest := room[:len(newest)], words[:len(newest)]
	for i, word := range newest {
		hash = (hash + weight(word)) * multiplier
		hashes[i] = hash
		hash -= weight(oldest[i]) * w.oldest
	}
	return hashes
}

// scale maps a hash to one of so many places, by its upper half.
func scale(hash uint64, places int) int { return int(hash >> 32 * uint64(places) >> 32) }
