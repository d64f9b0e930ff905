package decimal

import (
	"math"
	"strconv"
)

// AppendShortest appends the shortest decimal that reads back as value in a float
// of so many bits, the way encoding/json prints it.
func AppendShortest(to []byte, value float64, bits int) []byte {
	if size := math.Abs(value); size == 0 || size >= 1e-6 && size < 1e21 {
		return strconv.AppendFloat(to, value, 'f', -1, bits)
	}
	to = strconv.AppendFloat(to, value, 'e', -1, bits)
	if n := len(to); to[n-3] == '-' && to[n-2] == '0' { // e-07 becomes e-7
		to = append(to[:n-2], to[n-1])
	}
	return to
}
