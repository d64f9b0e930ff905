package cooccur

// prefetchAround starts to load what a gatherer reads for a token.
//
//go:noescape
func prefetchAround(token *uint32, before int, stops *byte)
