//go:build !cgo

package icu

import "errors"

type iterator struct{}

func load() (string, error) {
	return "", errors.New("this program was built without cgo, so it cannot load one; install a C compiler, an MPI and ICU " +
		"(Debian and Ubuntu: gcc libopenmpi-dev libicu-dev), and build it again")
}

// NewBreaker must not be called, since Version fails.
func NewBreaker() *Breaker { panic("ICU is not loaded") }

func (*Breaker) cut([]byte) []int32 { panic("ICU is not loaded") }
