package runs

import (
	"golang.org/x/sys/unix"
)

func punchHole(file SpillFile, offset, size int64) {
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size)
}
