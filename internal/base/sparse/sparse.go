// Package sparse has a set of small numbers that gives them back in order without a sort.
package sparse

import "math/bits"

// Set holds numbers below a limit: a bit for each, and a bit for each 64 of those.
type Set struct{ members, groups []uint64 }

// NewSet returns an empty set for the numbers below limit.
func NewSet(limit int) Set { return Set{make([]uint64, limit/64+1), make([]uint64, limit/64/64+1)} }

// Add puts a number in the set, which may hold it already.
func (s *Set) Add(n uint32) {
	s.members[n/64] |= 1 << (n % 64)
	s.groups[n/64/64] |= 1 << (n / 64 % 64)
}

// Drain appends the numbers in rising order, and empties the set.
func (s *Set) Drain(into []uint32) []uint32 {
	for i, groups := range s.groups {
		for ; groups != 0; groups &= groups - 1 {
			group := 64*i + bits.TrailingZeros64(groups)
			for members := s.members[group]; members != 0; members &= members - 1 {
				into = append(into, uint32(64*group+bits.TrailingZeros64(members)))
			}
			s.members[group] = 0
		}
		s.groups[i] = 0
	}
	return into
}
