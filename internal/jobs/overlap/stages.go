package overlap

import "github.com/rankfold/rankfold/internal/engine"

// The stages, whose ids checkpoints hold.
const (
	testSetStage engine.StageID = 1
	rowsStage    engine.StageID = 2
	droppedStage engine.StageID = 3
	cleanStage   engine.StageID = 4
)

// passStages are those of one pass over the inputs.
type passStages struct{ items, hits, totals, dropped engine.StageID }

// stagesOf counts the passes from 0.
func stagesOf(pass int) passStages {
	first := engine.StageID(10 + 10*pass)
	return passStages{first, first + 1, first + 2, first + 3}
}
