//go:build !race

package memory

func noteLent[T any](any, []T) {}

func noteReturned[T any](any, []T) {}
