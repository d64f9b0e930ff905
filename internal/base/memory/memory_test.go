package memory

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]Size{"256M": 256 << 20, "1.5gb": 3 << 29, "512 MiB": 512 << 20, "4096": 4096, "": 0, "-1G": 0, "G": 0, "nan": 0, "9999P": 0} {
		var got Size
		if err := got.Set(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gave %d (%v), want %d", text, got, err, want)
		}
	}
	if got := Size(3 << 29).String(); got != "1.5G" {
		t.Errorf("printed %s", got)
	}
}

func TestABudgetRefusesAndTakesBack(t *testing.T) {
	budget := NewBudget(5 << 20)
	values := TryAlloc[uint64](budget, 400_000)
	if values[len(values)-1]++; TryAlloc[uint64](budget, 400_000) != nil {
		t.Error("the budget was exceeded")
	}
	Free(budget, values[:1])
	pool, buffers := NewPool(budget, 1<<20), 0
	for pool.Get() != nil {
		buffers++
	}
	if pool.Close(); buffers != 5 || budget.Used() != 0 {
		t.Errorf("the pool gave %d buffers, and %d bytes are still held", buffers, budget.Used())
	}
}

func TestThreadsShareAPoolUpToItsBudget(t *testing.T) {
	const size, buffers = 64 << 10, 3000
	budget := NewBudget(size * buffers)
	pool := NewPool(budget, size)
	var starts sync.Map
	var given atomic.Int64
	var threads sync.WaitGroup
	for range 8 {
		threads.Go(func() {
			for buffer := pool.Get(); buffer != nil; buffer = pool.Get() {
				if _, isShared := starts.LoadOrStore(&buffer[0], true); !isShared {
					given.Add(1)
				}
			}
		})
	}
	threads.Wait()
	if pool.Close(); given.Load() != buffers || budget.Used() != 0 {
		t.Errorf("the pool gave %d different buffers, and %d bytes are still held", given.Load(), budget.Used())
	}
}
