package mapreduce

// This file has what package mapreducetest asks for, and a real run is spared.

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rankfold/rankfold/internal/driver"
	"github.com/rankfold/rankfold/internal/engine"
)

// foldAsTold combines each key's values in the order that a test has asked for.
func (p *plan[K, V]) foldAsTold(task *engine.Task, in *engine.Records) error {
	combine := p.combiner()
	for in.NextGroup() {
		var values [][]byte
		for in.NextInGroup() {
			values = append(values, bytes.Clone(in.Value()))
		}
		if p.fold == driver.FoldBackwards {
			slices.Reverse(values)
		}
		for len(values) > 1 {
			total := combine(in.Group(), values[0], values[1])
			if p.fold == driver.FoldInPairs {
				values = append(values[2:], total)
			} else {
				values[1], values = total, values[1:]
			}
		}
		task.Emit(in.Group(), values[0])
	}
	return nil
}

// prefixCheck holds a job with GroupPrefix to its promise, which would otherwise
// be broken in silence: records in the wrong order or group.
type prefixCheck struct {
	groupPrefix func([]byte) int

	mutex sync.Mutex
	keys  map[string]bool
}

func (c *prefixCheck) add(key []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.keys[string(key)] = true
}

func (c *prefixCheck) verify() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var last, lastGroup string
	for i, key := range slices.Sorted(maps.Keys(c.keys)) {
		size := c.groupPrefix([]byte(key))
		if size < 0 || size > len(key) {
			return fmt.Errorf("GroupPrefix returns %d for the key %q, which has %d bytes", size, key, len(key))
		}
		group := key[:size]
		if i > 0 && strings.HasPrefix(key, last) {
			return fmt.Errorf("with GroupPrefix no key may be the start of another, as %q is of %q; end each with a mark, or use a struct and GroupBy", last, key)
		}
		if i > 0 && group != lastGroup && (strings.HasPrefix(group, lastGroup) || strings.HasPrefix(lastGroup, group)) {
			return fmt.Errorf("GroupPrefix gives the groups %q and %q, but neither may be the start of the other; let it take in the mark that ends them", lastGroup, group)
		}
		last, lastGroup = key, group
	}
	return nil
}
