//go:build !amd64

package json

func unescapeFast(_, _ []byte) (written, read int) { return 0, 0 }
