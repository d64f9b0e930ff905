//go:build !amd64

package tokens

func lookUpKeys(*slot, uint64, *slot, int, *uint32) (done, kept int) { return 0, 0 }
