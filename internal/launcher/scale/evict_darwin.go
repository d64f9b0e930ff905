package scale

import "os"

// evict reports that it cannot: macOS lets only root empty the cache.
func evict(*os.File) bool { return false }
