//go:build !linux

package runs

import (
	"errors"
	"os"
)

// InMemory reports whether files in folder take up memory and not disk.
func InMemory(string) bool { return false }

func openUnnamed(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func punchHole(SpillFile, int64, int64) {}
