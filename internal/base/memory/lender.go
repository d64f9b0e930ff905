package memory

import "sync"

// Lender lends threads, in turns, what is too large for their own budgets.
type Lender struct {
	from *Budget

	mutex   sync.Mutex
	repaid  sync.Cond
	lent    int64
	charged int64 // the most that was lent at once
}

// NewLender returns a lender of up to a budget's limit. What it has once lent stays
// charged there, or the budget's other users would take it between two loans.
func NewLender(from *Budget) *Lender {
	l := &Lender{from: from}
	l.repaid.L = &l.mutex
	return l
}

// NewBudget returns a budget of limit bytes, which may borrow more.
func (l *Lender) NewBudget(limit int64) *Budget { return &Budget{limit: limit, lender: l} }

// ForThread returns a separate budget with the same lender. Threads that borrow need one each.
func ForThread(b *Budget, limit int64) *Budget { return &Budget{limit: limit, lender: b.lender} }

// Borrow waits until size bytes are free, or all that its lender has, and returns
// how many it got. A budget without a lender gets any size.
func Borrow(b *Budget, size int64) int64 {
	l := b.lender
	if l == nil {
		return size
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	size = min(size, l.from.limit)
	// A thread that waited with a loan in hand might wait for itself.
	for b.borrowed == 0 && l.lent+size > l.from.limit {
		l.repaid.Wait()
	}
	b.borrowed += size
	l.lent += size
	if l.lent > l.charged {
		l.from.Charge(l.lent - l.charged)
		l.charged = l.lent
	}
	return size
}

// Repay gives back what Borrow returned.
func Repay(b *Budget, size int64) {
	l := b.lender
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	b.borrowed -= size
	l.lent -= size
	l.repaid.Broadcast()
}
