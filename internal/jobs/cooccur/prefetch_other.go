//go:build !amd64

package cooccur

func prefetchAround(*uint32, int, *byte) {}
