package cluster

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
)

// Broadcast returns rank 0's data on every rank.
func (c *Comm) Broadcast(ctx context.Context, data []byte) (_ []byte, err error) {
	if c.rank != 0 {
		if data, err = c.take(ctx, c.parent()); err != nil {
			return nil, err
		}
	}
	for _, child := range c.children() {
		if err := c.pass(ctx, child, data); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// Gather returns every rank's data, by rank, on rank 0, and nil elsewhere.
func (c *Comm) Gather(ctx context.Context, data []byte) ([][]byte, error) {
	joined := AppendPrefixed(nil, data)
	for _, child := range c.children() {
		subtree, err := c.take(ctx, child)
		if err != nil {
			return nil, err
		}
		joined = append(joined, subtree...)
	}
	if c.rank == 0 {
		return SplitPrefixed(joined)
	}
	return nil, c.pass(ctx, c.parent(), joined)
}

// Scatter returns this rank's item of those that rank 0 has, by rank.
func (c *Comm) Scatter(ctx context.Context, items [][]byte) ([]byte, error) {
	own, parent := c.place()
	if c.rank != 0 {
		joined, err := c.take(ctx, parent)
		if err == nil {
			items, err = SplitPrefixed(joined)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(items) != own.end-own.root {
		return nil, errOutOfStep
	}
	for _, child := range own.children() {
		var joined []byte
		for _, item := range items[child.root-own.root : child.end-own.root] {
			joined = AppendPrefixed(joined, item)
		}
		if err := c.pass(ctx, child.root, joined); err != nil {
			return nil, err
		}
	}
	return items[0], nil
}

// Barrier returns once every rank has called it.
func (c *Comm) Barrier(ctx context.Context) error {
	_, err := c.Sum(ctx)
	return err
}

// Sum returns the sums of values over all ranks, element by element.
func (c *Comm) Sum(ctx context.Context, values ...int64) ([]int64, error) {
	total, _, err := c.sumSubtree(ctx, values)
	if err != nil {
		return nil, err
	}
	data, err := c.Broadcast(ctx, encodeIntegers(total))
	if err != nil {
		return nil, err
	}
	return addIntegers(make([]int64, len(values)), data)
}

// SumBefore returns the sums of values over the ranks below this one.
func (c *Comm) SumBefore(ctx context.Context, values ...int64) ([]int64, error) {
	_, beforeChild, err := c.sumSubtree(ctx, values)
	if err != nil {
		return nil, err
	}
	before := make([]int64, len(values))
	if c.rank != 0 {
		if before, err = c.receiveAndAdd(ctx, c.parent(), before); err != nil {
			return nil, err
		}
	}
	for i, child := range c.children() {
		for at := range before {
			beforeChild[i][at] += before[at]
		}
		if err := c.pass(ctx, child, encodeIntegers(beforeChild[i])); err != nil {
			return nil, err
		}
	}
	return before, nil
}

// sumSubtree passes this subtree's sum to the parent. It also returns, for each
// child, the part of that sum that comes from lower ranks.
func (c *Comm) sumSubtree(ctx context.Context, values []int64) (sum []int64, beforeChild [][]int64, err error) {
	sum = slices.Clone(values)
	for _, child := range c.children() {
		beforeChild = append(beforeChild, slices.Clone(sum))
		if sum, err = c.receiveAndAdd(ctx, child, sum); err != nil {
			return nil, nil, err
		}
	}
	if c.rank != 0 {
		err = c.pass(ctx, c.parent(), encodeIntegers(sum))
	}
	return sum, beforeChild, err
}

func (c *Comm) receiveAndAdd(ctx context.Context, from int, sum []int64) ([]int64, error) {
	data, err := c.take(ctx, from)
	if err != nil {
		return nil, err
	}
	return addIntegers(sum, data)
}

// encodeIntegers writes each as its difference from the one before, since long lists
// are positions that rise in small steps, or small counts.
func encodeIntegers(values []int64) (data []byte) {
	var last int64
	for _, value := range values {
		data, last = binary.AppendVarint(data, value-last), value
	}
	return data
}

func addIntegers(sum []int64, data []byte) ([]int64, error) {
	var value int64
	for i := range sum {
		step, n := binary.Varint(data)
		if n <= 0 {
			return nil, errOutOfStep
		}
		value, data = value+step, data[n:]
		sum[i] += value
	}
	if len(data) > 0 {
		return nil, errOutOfStep
	}
	return sum, nil
}

var errOutOfStep = errors.New("the ranks are out of step; " +
	"check that every host runs the same program with the same arguments")

func (c *Comm) pass(ctx context.Context, to int, data []byte) error {
	return c.Send(ctx, to, tagCollective, data)
}

func (c *Comm) take(ctx context.Context, from int) ([]byte, error) {
	data, _, err := c.Receive(ctx, from, tagCollective, nil)
	return data, err
}

// AppendPrefixed appends item with its length in front.
func AppendPrefixed(buffer, item []byte) []byte {
	return append(binary.AppendUvarint(buffer, uint64(len(item))), item...)
}

// SplitPrefixed returns the items that AppendPrefixed put in buffer.
func SplitPrefixed(buffer []byte) ([][]byte, error) {
	var items [][]byte
	for len(buffer) > 0 {
		size, n := binary.Uvarint(buffer)
		if n <= 0 || size > uint64(len(buffer)-n) {
			return nil, errOutOfStep
		}
		end := n + int(size)
		items, buffer = append(items, buffer[n:end:end]), buffer[end:]
	}
	return items, nil
}
