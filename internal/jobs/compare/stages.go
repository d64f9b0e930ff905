package compare

import "github.com/rankfold/rankfold/internal/engine"

// The stages, whose ids checkpoints hold. With --html, release 1.0.0 used 3 to 9 for another page.
const (
	spreadStage            engine.StageID = 1
	usesStage              engine.StageID = 2
	keyWordsStage          engine.StageID = 3
	keyWordsAfterPageStage engine.StageID = 10

	chosenSpreadStage engine.StageID = 11
	chosenUsesStage   engine.StageID = 12

	overusedStage       engine.StageID = 13
	shownOverusedStage  engine.StageID = 14
	frequentStage       engine.StageID = 15
	shownFrequentStage  engine.StageID = 16
	spectraStage        engine.StageID = 17
	sightingsStage      engine.StageID = 18
	shownSightingsStage engine.StageID = 19
)
