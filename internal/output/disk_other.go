//go:build !linux

package output

import "os"

func reserve(file *os.File, size int64) error { return file.Truncate(size) }

func uncache(*os.File, int64) {}
