//go:build !amd64

package unpack

func (*Snappy) decodeUsual(at, to, _ uint) (nextAt, nextTo uint) { return at, to }
