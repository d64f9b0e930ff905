//go:build !linux

package stream

import "os"

func resize(*os.File, int) {}
