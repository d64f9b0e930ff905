//go:build !linux

package stream

import "os"

func widen(*os.File) {}
