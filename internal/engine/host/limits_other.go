//go:build !linux

package host

import "math"

// readLimits finds none, since this system does not tell how much is in use.
func readLimits(int64) limits {
	return limits{addresses: math.MaxInt64, tasks: math.MaxInt64, stack: 8 << 20}
}
