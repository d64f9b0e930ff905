package count

import "github.com/rankfold/rankfold/internal/engine"

// The stages, whose ids checkpoints hold. Each block is one way through the job.
const (
	wordsStage  engine.StageID = 1
	rankedStage engine.StageID = 2

	// With --documents.
	spreadStage       engine.StageID = 1
	spreadTotalsStage engine.StageID = 2
	spreadRankedStage engine.StageID = 3

	// With --by-document, and from the second on only for a matrix.
	cellsStage        engine.StageID = 1
	columnLabelsStage engine.StageID = 2
	transposedStage   engine.StageID = 3
	rowLabelsStage    engine.StageID = 4
)
