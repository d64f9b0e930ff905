package runs

// Prefetch asks for three cache lines from offset on, which may lie past data.
//
//go:noescape
func Prefetch(data []byte, offset int)
