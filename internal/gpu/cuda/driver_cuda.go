//go:build cuda

package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"

	"gorgonia.org/cu"
)

// Linked reports whether this program was built with CUDA.
const Linked = true

// ErrFull says that an allocation failed.
var ErrFull = errors.New("the GPU is out of memory; " +
	"use fewer ranks or --threads on it, or end the programs that nvidia-smi lists")

type cudaDriver struct {
	context cu.CUContext
	loading sync.Mutex
	modules map[string]cu.Module // by their PTX
	timers  *Timers
}

// Open starts the driver, and takes the device whose turn it is. A second call is quick.
func Open(localRank int) (*Device, error) {
	if err := startDriver(); err != nil {
		return nil, err
	}
	count, err := cu.NumDevices()
	if err != nil {
		return nil, fmt.Errorf("the NVIDIA driver finds no GPU: %w", err)
	}
	if count == 0 {
		return nil, errors.New("the NVIDIA driver finds no GPU")
	}
	number := localRank % count
	device, err := cu.GetDevice(number)
	if err != nil {
		return nil, explain(err)
	}
	model, nameErr := device.Name()
	processors, countErr := device.Attribute(cu.MultiprocessorCount)
	if err := errors.Join(nameErr, countErr); err != nil {
		return nil, explain(err)
	}
	name := fmt.Sprintf("%s (device %d)", strings.TrimRight(model, "\x00"), number)
	context, err := device.RetainPrimaryCtx()
	if errors.Is(err, cu.OutOfMemory) {
		return nil, ErrFull
	} else if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w; "+
			"if nvidia-smi shows it in exclusive mode, run one rank for each GPU", name, err)
	}
	driver := &cudaDriver{context: context, modules: map[string]cu.Module{}, timers: NewTimers()}
	return &Device{Driver: driver, Name: name, Processors: processors, Timers: driver.timers, onHost: count}, nil
}

func explain(err error) error {
	const unsupportedPTXVersion = "UnknownErrorCode:222"
	switch {
	case err == nil:
		return nil
	case errors.Is(err, cu.OutOfMemory):
		return ErrFull
	case errors.Is(err, cu.InvalidPtx), errors.Is(err, cu.NoBinaryForGpu), err.Error() == unsupportedPTXVersion:
		return fmt.Errorf("the GPU cannot load the kernels (%w); "+
			"they need compute capability 7.0 and driver 530 or later", err)
	}
	return fmt.Errorf("the GPU failed: %w", err)
}

// call runs driver calls, which find their context through the system thread.
func (d *cudaDriver) call(calls func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.SetCurrentContext(d.context); err != nil {
		return explain(err)
	}
	return explain(calls())
}

func (d *cudaDriver) FreeBytes() (free int64, err error) {
	err = d.call(func() (err error) { free, _, err = cu.MemInfo(); return })
	return free, err
}

func (d *cudaDriver) load(ptx string) (module cu.Module, err error) {
	d.loading.Lock()
	defer d.loading.Unlock()
	module, loaded := d.modules[ptx]
	if !loaded {
		if module, err = cu.LoadData(ptx); err == nil {
			d.modules[ptx] = module
		}
	}
	return module, err
}

type cudaQueue struct {
	driver *cudaDriver
	module cu.Module
	stream cu.Stream
	marks  [RingBuffers]cu.Event
	memory cu.DevicePtr
	pinned []byte
	held   map[Address]bool // from allocate
	err    error
}

func (d *cudaDriver) NewQueue(ptx string, deviceBytes, pinnedBytes int) (Queue, Address, []byte, error) {
	defer d.timers.OnHost("open a queue")()
	q := &cudaQueue{driver: d, held: map[Address]bool{}}
	q.do(func() (err error) { q.module, err = d.load(ptx); return })
	q.do(func() (err error) { q.memory, err = cu.MemAlloc(int64(deviceBytes)); return })
	q.do(func() (err error) { q.pinned, err = allocatePinned(pinnedBytes); return })
	q.do(func() (err error) { q.stream, err = cu.MakeStream(cu.NonBlocking); return })
	for k := range q.marks {
		q.do(func() (err error) { q.marks[k], err = cu.MakeEvent(cu.DisableTiming); return })
	}
	q.Zero(Address(q.memory), deviceBytes)
	if q.err != nil {
		q.Close()
		return nil, 0, nil, q.err
	}
	return q, Address(q.memory), q.pinned, nil
}

func (q *cudaQueue) do(calls func() error) {
	if q.err == nil {
		q.err = q.driver.call(calls)
	}
}

func (q *cudaQueue) Allocate(bytes int) (at Address) {
	defer q.driver.timers.OnHost("allocate")()
	q.do(func() error {
		memory, err := cu.MemAlloc(int64(max(bytes, 1)))
		if err == nil {
			at = Address(memory)
			q.held[at] = true
		}
		return err
	})
	return at
}

func (q *cudaQueue) Free(memory ...Address) {
	q.do(q.stream.Synchronize)
	defer q.driver.timers.OnHost("free")()
	for _, at := range memory {
		if q.held[at] && q.err == nil {
			delete(q.held, at)
			q.do(func() error { return cu.MemFree(cu.DevicePtr(at)) })
		}
	}
}

func (q *cudaQueue) Copy(to, from Address, bytes int) {
	q.do(func() error { return cu.MemcpyDtoDAsync(cu.DevicePtr(to), cu.DevicePtr(from), int64(bytes), q.stream) })
}

func (q *cudaQueue) Upload(to Address, pinned []byte) {
	q.do(func() error {
		return cu.MemcpyHtoDAsync(cu.DevicePtr(to), unsafe.Pointer(&pinned[0]), int64(len(pinned)), q.stream)
	})
}

func (q *cudaQueue) Download(pinned []byte, from Address) {
	q.do(func() error {
		return cu.MemcpyDtoHAsync(unsafe.Pointer(&pinned[0]), cu.DevicePtr(from), int64(len(pinned)), q.stream)
	})
}

func (q *cudaQueue) Zero(at Address, bytes int) {
	q.do(func() error { return cu.MemsetD8Async(cu.DevicePtr(at), 0, int64(bytes), q.stream) })
}

func (q *cudaQueue) Launch(kernel string, blocks, threads int, arguments ...uint64) {
	pointers := make([]unsafe.Pointer, len(arguments))
	for k := range arguments {
		pointers[k] = unsafe.Pointer(&arguments[k])
	}
	q.do(func() error {
		function, err := q.module.Function(kernel)
		if err != nil {
			return err
		}
		launch := func() error { return function.Launch(blocks, 1, 1, threads, 1, 1, 0, q.stream, pointers) }
		if q.driver.timers != nil {
			return q.timed(kernel, launch)
		}
		return launch()
	})
}

// timed waits for a launch between two of the device's own timers.
func (q *cudaQueue) timed(kernel string, launch func() error) error {
	start, startErr := cu.MakeEvent(cu.DefaultEvent)
	end, endErr := cu.MakeEvent(cu.DefaultEvent)
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	if err := cmp.Or(start.Record(q.stream), launch(), end.Record(q.stream), end.Synchronize()); err != nil {
		return err
	}
	milliseconds, err := start.Elapsed(end)
	q.driver.timers.Add("kernel: "+kernel, time.Duration(milliseconds*float64(time.Millisecond)))
	return cmp.Or(err, cu.DestroyEvent(&start), cu.DestroyEvent(&end))
}

func (q *cudaQueue) Mark(number int) {
	q.do(func() error { return q.marks[number].Record(q.stream) })
}

func (q *cudaQueue) WaitForMark(number int) error {
	q.do(q.marks[number].Synchronize)
	return q.err
}

func (q *cudaQueue) Wait() error {
	q.do(q.stream.Synchronize)
	return q.err
}

// Close frees what it can: the results are already in, or a failure is known.
func (q *cudaQueue) Close() {
	defer q.driver.timers.OnHost("close a queue")()
	_ = q.driver.call(func() error {
		if q.stream != (cu.Stream{}) {
			_ = q.stream.Synchronize()
			_ = q.stream.Destroy()
		}
		for k := range q.marks {
			if q.marks[k] != (cu.Event{}) {
				_ = cu.DestroyEvent(&q.marks[k])
			}
		}
		if q.pinned != nil {
			_ = cu.MemFreeHost(unsafe.Pointer(&q.pinned[0]))
		}
		for at := range q.held {
			_ = cu.MemFree(cu.DevicePtr(at))
		}
		return cu.MemFree(q.memory)
	})
}
