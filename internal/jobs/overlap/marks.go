package overlap

import "github.com/rankfold/rankfold/internal/base/memory"

// marks is a set of numbers below a bound, which is cleared in the time that its size takes.
type marks struct {
	budget *memory.Budget
	bits   []uint64
	list   []uint32
}

func newMarks(budget *memory.Budget, bound int) marks {
	return marks{budget: budget, bits: memory.Alloc[uint64](budget, bound/64+1)}
}

func (m *marks) add(number uint32) {
	if cell, bit := &m.bits[number/64], uint64(1)<<(number%64); *cell&bit == 0 {
		*cell |= bit
		m.list = memory.Append(m.budget, m.list, number)
	}
}

func (m *marks) clear() {
	for _, number := range m.list {
		m.bits[number/64] = 0
	}
	m.list = m.list[:0]
}

func (m *marks) close() {
	memory.Free(m.budget, m.bits)
	memory.Free(m.budget, m.list)
}
