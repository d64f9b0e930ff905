//go:build !amd64

package runs

func Prefetch([]byte, int) {}
