package wordcount

import (
	"fmt"
	"os"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/words"
)

// NewRule makes the rule of a word job. Every rank reads the stop words, so they
// cannot come through a pipe: under MPICH, the other ranks' standard input never ends.
func NewRule(options words.Options) (*words.Rule, error) {
	info, err := os.Stat(options.Stopwords)
	if err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 && cluster.Launched().Size != 1 {
		return nil, fmt.Errorf("--stopwords %s is a pipe, which only one rank could read; name a regular file that is the same on every host", options.Stopwords)
	}
	return options.Rule()
}
