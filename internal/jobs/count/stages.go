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

	// With --group-field.
	groupCellsStage engine.StageID = 41
	byGroupStage    engine.StageID = 42

	// With measures, and limits other than --min-count.
	censusStage   engine.StageID = 51
	totalsStage   engine.StageID = 52
	measuredStage engine.StageID = 53

	// With --by-document, for --tfidf or a share of the documents.
	rowCountStage  engine.StageID = 54
	frequencyStage engine.StageID = 55
	scaledStage    engine.StageID = 56

	// For a matrix that is made row by row, with the one above that names the rows.
	vocabularyStage     engine.StageID = 5
	vocabularySizeStage engine.StageID = 6
	rowsStage           engine.StageID = 7
)

// Only where n-grams are pruned.
const (
	sketchStage    engine.StageID = 11
	histogramStage engine.StageID = 12
	filterStage    engine.StageID = 13
	proofStage     engine.StageID = 14
)

// wayIDs is added to the ids above. Each size of sketch has its own, since the counts
// that one lets through are of no use beside another's.
type wayIDs engine.StageID

const plainWay wayIDs = 0

func prunedWay(sketchBits int) wayIDs { return wayIDs(100 * sketchBits) }

func (w wayIDs) stage(id engine.StageID) engine.StageID { return engine.StageID(w) + id }
