package tokens

// lookUpKeys stores the ids of keys, up to the first that is new or has several
// words. It reads lookAhead keys past the last.
//
//go:noescape
func lookUpKeys(slots *slot, mask uint64, keys *slot, count int, ids *uint32) (done, kept int)
