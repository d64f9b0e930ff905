package sortpartition

// prefetchAt asks for three cache lines from offset on, which may lie past data.
//
//go:noescape
func prefetchAt(data []byte, offset int)
