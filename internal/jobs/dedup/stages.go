package dedup

import "github.com/rankfold/rankfold/internal/engine"

// The stages, whose ids checkpoints hold.
const (
	digestsStage      engine.StageID = 1
	exactRepeatsStage engine.StageID = 2

	cleanStage engine.StageID = 3

	// With --near.
	bandsStage       engine.StageID = 11
	linksStage       engine.StageID = 12
	nearRepeatsStage engine.StageID = 13
)

// roundStages returns the ids of a round of clustering, counted from 0.
func roundStages(round int) (check, large, small engine.StageID) {
	first := engine.StageID(100 + 10*round)
	return first, first + 1, first + 2
}
