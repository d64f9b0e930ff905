package stream

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets the two sides of a pipe work longer between switches. It stays well
// under Linux's 64 MiB for all of a user's pipes, even with a hundred threads.
func widen(pipe *os.File) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 2*blockSize) // the usual size works too
}
