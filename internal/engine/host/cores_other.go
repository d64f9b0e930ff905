//go:build !linux

package host

// allowedCores is the same for all ranks, since this system does not bind them.
func allowedCores() uint64 { return 0 }
