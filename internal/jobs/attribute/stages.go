package attribute

import "github.com/rankfold/rankfold/internal/engine"

// The stages, whose ids checkpoints hold. Training takes one round or, leaving
// one out, as many as it needs; each further round moves the later ids on by two.
const (
	wordsStage    engine.StageID = 1
	rankedStage   engine.StageID = 2
	trainingStage engine.StageID = 3

	leftOutVerdictsStage engine.StageID = 4 // with --leave-one-out

	questionedStage engine.StageID = 4 // without it
	verdictsStage   engine.StageID = 5

	distancesStage engine.StageID = 1000 // beyond any round
)

// inRound returns a stage's id in a round of training, from 0, or after the last.
func inRound(stage engine.StageID, round int) engine.StageID { return stage + engine.StageID(2*round) }
