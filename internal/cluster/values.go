package cluster

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
)

// BroadcastValue returns rank 0's value on every rank. T must suit encoding/gob.
func BroadcastValue[T any](ctx context.Context, c *Comm, value T) (T, error) {
	if c.size == 1 {
		return value, nil
	}
	data, err := encodeValue(value)
	if err == nil {
		data, err = c.Broadcast(ctx, data)
	}
	if err != nil || c.rank == 0 {
		return value, err
	}
	return decodeValue[T](data)
}

// GatherValues returns every rank's value, by rank, on rank 0, and nil elsewhere.
func GatherValues[T any](ctx context.Context, c *Comm, value T) ([]T, error) {
	if c.size == 1 {
		return []T{value}, nil
	}
	data, err := encodeValue(value)
	if err != nil {
		return nil, err
	}
	items, err := c.Gather(ctx, data)
	if err != nil || items == nil {
		return nil, err
	}
	values := make([]T, len(items))
	for rank, item := range items {
		if values[rank], err = decodeValue[T](item); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// ScatterValues returns this rank's value of those that rank 0 has, by rank.
func ScatterValues[T any](ctx context.Context, c *Comm, values []T) (own T, err error) {
	if c.size == 1 {
		return values[0], nil
	}
	items := make([][]byte, len(values))
	for rank, value := range values {
		if items[rank], err = encodeValue(value); err != nil {
			return own, err
		}
	}
	data, err := c.Scatter(ctx, items)
	if err != nil {
		return own, err
	}
	return decodeValue[T](data)
}

// AllGatherValues returns every rank's value, by rank, on every rank.
func AllGatherValues[T any](ctx context.Context, c *Comm, value T) ([]T, error) {
	// One encoding of the whole list is much quicker to read than one a rank.
	return Decide(ctx, c, value, func(byRank []T) []T { return byRank })
}

// Decide returns on every rank what rank 0 makes of all the ranks' values.
func Decide[T, Decision any](ctx context.Context, c *Comm, value T, decide func([]T) Decision) (d Decision, _ error) {
	byRank, err := GatherValues(ctx, c, value)
	if err != nil {
		return d, err
	}
	if c.rank == 0 {
		d = decide(byRank)
	}
	return BroadcastValue(ctx, c, d)
}

func encodeValue[T any](value T) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(struct{ Value T }{value})
	return data.Bytes(), err
}

func decodeValue[T any](data []byte) (T, error) {
	var decoded struct{ Value T }
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&decoded); err != nil {
		return decoded.Value, fmt.Errorf("%w (%w)", errOutOfStep, err)
	}
	return decoded.Value, nil
}
