package mapreducetest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// fold is the order in which a combiner meets the values of a key.
type fold uint8

const (
	asTheyCome fold = iota // as in a real run, which has no audit
	forwards
	backwards
	inPairs
)

// audit looks into one run of a program, on one rank.
type audit struct {
	order  fold
	checks []*prefixCheck
}

func (a *audit) Fold(values [][]byte, combine func(total, value []byte) []byte) []byte {
	if a.order == backwards {
		slices.Reverse(values)
	}
	for len(values) > 1 {
		total := combine(values[0], values[1])
		if a.order == inPairs {
			values = append(values[2:], total)
		} else {
			values = values[1:]
			values[0] = total
		}
	}
	return values[0]
}

func (a *audit) WatchKeys(groupPrefix func([]byte) int) func([]byte) {
	check := &prefixCheck{groupPrefix: groupPrefix, keys: map[string]bool{}}
	a.checks = append(a.checks, check)
	return check.add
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
	var last, lastGroup string
	for i, key := range slices.Sorted(maps.Keys(c.keys)) {
		size := c.groupPrefix([]byte(key))
		if size < 0 || size > len(key) {
			return fmt.Errorf("GroupPrefix returns %d for the key %q, which has %d bytes", size, key, len(key))
		}
		group := key[:size]
		if i > 0 && strings.HasPrefix(key, last) {
			return fmt.Errorf("with GroupPrefix no key may be the start of another, as %q is of %q; "+
				"end each with a mark, or use a struct and GroupBy", last, key)
		}
		if i > 0 && group != lastGroup && (strings.HasPrefix(group, lastGroup) || strings.HasPrefix(lastGroup, group)) {
			return fmt.Errorf("GroupPrefix gives the groups %q and %q, but neither may be the start of the other; "+
				"let it take in the mark that ends them", lastGroup, group)
		}
		last, lastGroup = key, group
	}
	return nil
}
