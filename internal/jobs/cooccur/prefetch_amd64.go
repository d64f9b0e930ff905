package cooccur

// prefetchAround starts to load what a gatherer copies for a token.
//
//go:noescape
func prefetchAround(token *uint32, before int)
