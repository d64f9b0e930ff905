package offload

import (
	"github.com/rankfold/rankfold/gpu"
	"github.com/rankfold/rankfold/internal/engine"
)

type closer interface{ Close() }

// Lane is one thread's use of the GPU, such as a *gpu.SeriesSummer.
type Lane[T closer] struct {
	gpu   *GPU // nil once the lane has been made, or cannot be
	task  *engine.Task
	open  func(*gpu.Device) (T, error)
	value T
	made  bool
}

// NewLane returns a lane that open fills when the device is ready. g may be nil.
func NewLane[T closer](g *GPU, task *engine.Task, open func(*gpu.Device) (T, error)) *Lane[T] {
	return &Lane[T]{gpu: g, task: task, open: open}
}

// Get never waits for the driver. While ready is false, the CPU must do the work.
func (l *Lane[T]) Get() (value T, ready bool, err error) {
	if g := l.gpu; g != nil {
		select {
		case <-g.settled:
			if l.gpu = nil; g.err == nil {
				l.value, err = l.open(g.device)
				l.made = err == nil
			}
		default:
		}
		if err != nil && g.optional {
			l.task.Warn("gpu", "a thread is running on the CPU: "+err.Error())
			err = nil
		}
	}
	return l.value, l.made, err
}

// Close frees what the lane holds.
func (l *Lane[T]) Close() {
	if l.made {
		l.value.Close()
	}
}
