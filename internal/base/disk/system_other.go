//go:build !linux

package disk

import "os"

// Reserve gives file its size.
func Reserve(file *os.File, size int64) error { return file.Truncate(size) }

func uncache(*os.File, int64) {}
