package compare

import "github.com/rankfold/rankfold/internal/engine"

// The stages, whose ids checkpoints hold.
const (
	spreadStage   engine.StageID = 1
	usesStage     engine.StageID = 2
	keyWordsStage engine.StageID = 3

	// With --html, the page's stages come before that of the key words.
	overusedStage          engine.StageID = 3
	shownOverusedStage     engine.StageID = 4
	frequentStage          engine.StageID = 5
	shownFrequentStage     engine.StageID = 6
	spectraStage           engine.StageID = 7
	sightingsStage         engine.StageID = 8
	shownSightingsStage    engine.StageID = 9
	keyWordsAfterPageStage engine.StageID = 10
)
