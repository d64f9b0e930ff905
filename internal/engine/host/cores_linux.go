package host

import (
	"fmt"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"
)

// allowedCores returns a number that is the same for ranks that are bound to the
// same cores.
func allowedCores() uint64 {
	var cores unix.CPUSet
	_ = unix.SchedGetaffinity(0, &cores) // on failure, all ranks count as unbound
	return xxh3.HashString(fmt.Sprint(cores))
}
