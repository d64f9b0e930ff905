//go:build cuda

package gpu

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"gorgonia.org/cu"
)

// Linked reports whether this program was built with CUDA.
const Linked = true

var errDeviceFull = errors.New("the GPU is out of memory; " +
	"use fewer ranks or --threads on it, or end the programs that nvidia-smi lists")

type cudaDriver struct {
	context cu.CUContext
	loading sync.Mutex
	modules map[string]cu.Module // by their PTX
}

func open(localRank int) (*Device, error) {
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
		return nil, errDeviceFull
	} else if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w; "+
			"if nvidia-smi shows it in exclusive mode, run one rank for each GPU", name, err)
	}
	return &Device{&cudaDriver{context: context, modules: map[string]cu.Module{}}, name, processors}, nil
}

func explain(err error) error {
	const unsupportedPTXVersion = "UnknownErrorCode:222"
	switch {
	case err == nil:
		return nil
	case errors.Is(err, cu.OutOfMemory):
		return errDeviceFull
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

func (d *cudaDriver) freeBytes() (free int64, err error) {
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
	marks  [ringBuffers]cu.Event
	memory cu.DevicePtr
	pinned []byte
	err    error
}

func (d *cudaDriver) newQueue(ptx string, deviceBytes, pinnedBytes int) (queue, address, []byte, error) {
	q := &cudaQueue{driver: d}
	q.do(func() (err error) { q.module, err = d.load(ptx); return })
	q.do(func() (err error) { q.memory, err = cu.MemAlloc(int64(deviceBytes)); return })
	q.do(func() (err error) { q.pinned, err = allocatePinned(pinnedBytes); return })
	q.do(func() (err error) { q.stream, err = cu.MakeStream(cu.NonBlocking); return })
	for k := range q.marks {
		q.do(func() (err error) { q.marks[k], err = cu.MakeEvent(cu.DisableTiming); return })
	}
	q.zero(address(q.memory), deviceBytes)
	if q.err != nil {
		q.close()
		return nil, 0, nil, q.err
	}
	return q, address(q.memory), q.pinned, nil
}

func (q *cudaQueue) do(calls func() error) {
	if q.err == nil {
		q.err = q.driver.call(calls)
	}
}

func (q *cudaQueue) upload(to address, pinned []byte) {
	q.do(func() error {
		return cu.MemcpyHtoDAsync(cu.DevicePtr(to), unsafe.Pointer(&pinned[0]), int64(len(pinned)), q.stream)
	})
}

func (q *cudaQueue) download(pinned []byte, from address) {
	q.do(func() error {
		return cu.MemcpyDtoHAsync(unsafe.Pointer(&pinned[0]), cu.DevicePtr(from), int64(len(pinned)), q.stream)
	})
}

func (q *cudaQueue) zero(at address, bytes int) {
	q.do(func() error { return cu.MemsetD8Async(cu.DevicePtr(at), 0, int64(bytes), q.stream) })
}

func (q *cudaQueue) launch(kernel string, blocks, threads int, arguments ...uint64) {
	pointers := make([]unsafe.Pointer, len(arguments))
	for k := range arguments {
		pointers[k] = unsafe.Pointer(&arguments[k])
	}
	q.do(func() error {
		function, err := q.module.Function(kernel)
		if err != nil {
			return err
		}
		return function.Launch(blocks, 1, 1, threads, 1, 1, 0, q.stream, pointers)
	})
}

func (q *cudaQueue) mark(number int) {
	q.do(func() error { return q.marks[number].Record(q.stream) })
}

func (q *cudaQueue) waitForMark(number int) error {
	q.do(q.marks[number].Synchronize)
	return q.err
}

func (q *cudaQueue) wait() error {
	q.do(q.stream.Synchronize)
	return q.err
}

// close frees what it can: the results are already in, or a failure is known.
func (q *cudaQueue) close() {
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
		return cu.MemFree(q.memory)
	})
}
