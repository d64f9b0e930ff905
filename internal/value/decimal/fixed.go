package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Fixed is a number with at most eight digits either side of the mark, in units
// of 10⁻⁸. Most numbers in tables are, and they add and compare as integers.
type Fixed int64

// NotFixed stands for a text that is left to Number.Parse.
const NotFixed Fixed = math.MinInt64

const (
	fixedPlaces = 8
	fixedOne    = 1e8
	fixedReach  = 18 // the bytes of a sign, a mark and all the digits

	ones = 0x0101010101010101
)

// ParseFixed reads a plain number, such as -12.5, or returns NotFixed. It is
// quickest if text has spare capacity, which it reads but ignores.
func ParseFixed(text []byte, mark Mark) Fixed {
	if cap(text) < fixedReach {
		var padded [fixedReach]byte
		text = padded[:copy(padded[:], text)]
	}
	// The signs and lengths of real numbers are too random to branch on, so the
	// digits on each side of the mark are read as one word.
	reach := (*[fixedReach]byte)(text[:fixedReach])
	minus := 0
	if reach[0] == '-' {
		minus = 1
	}
	whole := binary.LittleEndian.Uint64(reach[minus:]) ^ '0'*ones
	width := min(bits.TrailingZeros64(nonDigits(whole))>>3, len(text)-minus)
	at := minus + width
	places := max(len(text)-at-1, 0)
	if width <= 0 || places > fixedPlaces || at < len(text) && reach[at] != mark.Usual() {
		return NotFixed
	}
	fraction := (binary.LittleEndian.Uint64(reach[at+1:]) ^ '0'*ones) & firstBytes[places]
	if nonDigits(fraction) != 0 {
		return NotFixed
	}
	size := eightDigits(whole<<(uint(-8*width)&63))*fixedOne + eightDigits(fraction)
	return Fixed(int64(size) ^ int64(-minus) + int64(minus))
}

var firstBytes = [...]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// nonDigits sets the top bit of the lowest byte of word that is above 9, and of
// none below it.
func nonDigits(word uint64) uint64 { return (word + (0x80-10)*ones | word) & (0x80 * ones) }

// eightDigits returns the number whose digits are the bytes of word, lowest first.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	word = word * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return word * (10000<<32 + 1) >> 32
}

// FixFloats gives the shortest decimal of each float where that is a Fixed of up to 15
// digits, of which only one reads as the float, and NotFixed elsewhere.
func FixFloats(into []Fixed, floats []float64) (allFixed bool) {
	const rounder = 0x1.8p52 // adding it leaves no bits for a fraction
	const largest = 1e15 - 1
	allFixed, into = true, into[:len(floats)]
	for i, value := range floats {
		rounded := value*fixedOne + rounder
		units := Fixed(math.Float64bits(rounded) - math.Float64bits(rounder))
		into[i] = units
		if (rounded-rounder)/fixedOne != value || uint64(units+largest) > 2*largest {
			into[i], allFixed = NotFixed, false
		}
	}
	return allFixed
}

// Float returns the float64 nearest to f.
func (f Fixed) Float() float64 {
	sign := uint64(f >> 63)
	return nearest(uint64(f)^sign-sign, fixedPlaces, sign)
}

// FixedSum is a sum of Fixed numbers, in 128 bits. Its zero value is zero.
type FixedSum struct{ low, high uint64 }

// Plus returns s + f.
func (s FixedSum) Plus(f Fixed) FixedSum {
	low, carry := bits.Add64(s.low, uint64(f), 0)
	high, _ := bits.Add64(s.high, uint64(f>>63), carry)
	return FixedSum{low, high}
}

// Sum returns s as a sum in band 0.
func (s FixedSum) Sum() Sum {
	const scale = 1e18 / fixedOne
	carried, low := bits.Mul64(s.low, scale)
	high, middle := bits.Mul64(s.high, scale)
	extension := uint64(int64(s.high) >> 63) // the third word of s
	return Sum{low, carried, extension * scale}.Plus(Sum{0, middle, high})
}
