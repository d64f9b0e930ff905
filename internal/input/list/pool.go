package list

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// pool shares a few goroutines among loops that may be nested.
type pool struct {
	ctx   context.Context
	slots chan struct{}
}

// newPool allows more goroutines than cores, since listing a network file
// system is mostly waiting, but few enough for the limit on open files.
func newPool(ctx context.Context) *pool {
	helpers := max(2*runtime.GOMAXPROCS(0), 16)
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil {
		helpers = int(min(uint64(helpers), limit.Cur/16))
	}
	return &pool{ctx: ctx, slots: make(chan struct{}, helpers)}
}

// run calls work for 0 to n-1, and returns the error of the lowest index that failed.
func (p *pool) run(n int, work func(i int) error) error {
	var (
		next     atomic.Int64
		group    sync.WaitGroup
		mutex    sync.Mutex
		failedAt = n
		failure  error
	)
	step := func() bool {
		i := int(next.Add(1) - 1)
		if i >= n {
			return false
		}
		err := p.ctx.Err()
		if err == nil {
			err = work(i)
		}
		if err != nil {
			next.Store(int64(n))
			mutex.Lock()
			defer mutex.Unlock()
			if i < failedAt {
				failedAt, failure = i, err
			}
		}
		return true
	}
	for more := true; more; more = step() {
		if int64(n)-next.Load() < 2 {
			continue
		}
		select {
		case p.slots <- struct{}{}:
			group.Go(func() {
				for step() {
				}
				<-p.slots
			})
		default:
		}
	}
	group.Wait()
	return failure
}

// InParallel calls work for 0 to n-1 on as many goroutines as suit waiting for a
// file system. It returns the error of the lowest index that failed.
func InParallel(ctx context.Context, n int, work func(i int) error) error {
	return newPool(ctx).run(n, work)
}
