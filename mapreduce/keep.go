package mapreduce

import (
	"errors"
	"reflect"
)

// Keep gives a mapper state that outlasts its split, such as a model that is slow
// to load. A thread keeps one value of each type for each input: its first call
// makes the value with create, and later ones return that. Call it in NewMapper.
//
// Which splits a thread gets varies, so no result may depend on what the state has
// seen. In a job with Combine it may hold totals back, if it has a method Flush()
// that emits them all. That is called before the thread's splits count as done.
func Keep[T any](task *Task, create func() (T, error)) (state T, err error) {
	if task.kept == nil {
		return state, errors.New("only a mapper may call Keep; a reducer keeps its state in NewReducer")
	}
	if known, found := task.kept[reflect.TypeFor[T]()]; found {
		state, _ = known.(T) // it fails only for a nil interface, which state is already
		return state, nil
	}
	if state, err = create(); err == nil {
		task.kept[reflect.TypeFor[T]()] = state
	}
	return state, err
}

func (t *Task) flushKept() error {
	for _, state := range t.kept {
		if totals, holdsBack := state.(interface{ Flush() }); holdsBack {
			totals.Flush()
		}
	}
	return nil
}
