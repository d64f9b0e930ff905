package stream

import (
	"os"

	"golang.org/x/sys/unix"
)

func resize(pipe *os.File, size int) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, size) // the usual size works too
}
