//go:build !linux

package runs

func punchHole(SpillFile, int64, int64) {}
