package cooccur

import (
	"fmt"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// chooseMethod returns the same method on every rank: stripes, which are much
// faster, unless the user or a rank's memory calls for pairs.
func (m *matrixJob) chooseMethod() (method, error) {
	share := m.job.Memory().Available() / int64(m.job.Threads())
	stripes := m.newStripeMethod()
	need := stripes.leastMemory()
	var tooSmall int64
	if m.Method != Pairs && need > share {
		if !m.choosesBuckets() {
			return nil, fmt.Errorf("stripes of %d words need %s for each thread, and --memory %s leaves %s; "+
				"use --method auto, more --buckets or fewer --threads, "+
				"keep fewer words with --min-count or --max-vocab, or raise --memory",
				m.vocabulary.size(), memory.Size(need), m.job.MemoryLimit(), memory.Size(share))
		}
		tooSmall = 1
	}
	ranksTooSmall, err := m.job.Comm().Sum(m.job.Context(), tooSmall)
	if err != nil {
		return nil, err
	}
	if m.Method != Pairs && ranksTooSmall[0] == 0 {
		return stripes, nil
	}
	if ranksTooSmall[0] > 0 {
		m.job.LogOnce().Info().Msgf("counting by pairs, which is slower: "+
			"stripes of %d words need more --memory or fewer --threads", m.vocabulary.size())
	}
	return pairMethod{m}, nil
}
