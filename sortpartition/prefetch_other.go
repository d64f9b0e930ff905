//go:build !amd64

package sortpartition

func prefetchAt([]byte, int) {}
