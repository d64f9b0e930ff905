package cooccur

import "github.com/rankfold/rankfold/internal/engine"

// The stages, whose ids checkpoints hold. Those of the later passes follow on from
// the stages that the flags call for.
const (
	wordsStage  engine.StageID = 1
	rankedStage engine.StageID = 2

	// With --node.
	nodeSumsStage  engine.StageID = 11
	nodeCellsStage engine.StageID = 12

	// pairsOffset keeps saved pairs apart from saved stripes, since the method can
	// change with the memory of the run that resumes.
	pairsOffset engine.StageID = 100
)

func (m *matrixJob) ranksWords() bool { return m.VocabFile == "" && (m.MaxVocab > 0 || m.writesIDs()) }

func (m *matrixJob) marginalsStage() engine.StageID {
	if m.ranksWords() {
		return rankedStage + 1
	}
	return wordsStage + 1
}

func (m *matrixJob) cellsStage(by method) engine.StageID {
	stage := m.marginalsStage()
	if m.needsMarginals() {
		stage++
	}
	if _, pairs := by.(pairMethod); pairs {
		stage += pairsOffset
	}
	return stage
}
