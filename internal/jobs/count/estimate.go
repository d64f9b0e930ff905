package count

import (
	"os"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/text"
)

// work returns how much of the CPU's work on that many bytes of prose a GPU takes over. The
// rates come from the sizes at which both take equally long.
func (o Options) work(bytes float64) offload.Work {
	bytesPerSecond := 720e6
	switch {
	case o.needsCensus() && (o.countsDocuments() || o.Groups.IsSet()), o.ByDocument && o.needsRowCount():
		return 0 // the passes that measure documents stay on the CPU
	case o.wantsFewGrams():
		bytesPerSecond = 95e6
	case o.Lengths.Longest() > 1:
		bytesPerSecond = 65e6
	case o.ByDocument:
		bytesPerSecond = 200e6
	case o.countsDocuments() || o.Groups.IsSet():
		bytesPerSecond = 110e6
	}
	return offload.Work(bytes / bytesPerSecond)
}

// spared returns how much of the CPU's work on a plan a GPU could take over,
// going by the middle of its largest file.
func (c counting) spared() offload.Work {
	plan := c.Plan
	work := c.work(float64(offload.TextBytes(plan)))
	if c.job.Output().Format() == output.MatrixMarket { // the GPU counts only its vocabulary
		work = min(work, Options{}.work(float64(offload.TextBytes(plan))))
	}
	var largest input.File
	for _, file := range plan.Files() {
		if file.Size > largest.Size {
			largest = file
		}
	}
	sample := make([]byte, 128<<10)
	if largest.Size < int64(len(sample)) {
		return work
	}
	file, err := os.Open(largest.Path)
	if err != nil { // it may lie on another host
		return work
	}
	defer file.Close()
	if _, err := file.ReadAt(sample, (largest.Size-int64(len(sample)))/2); err != nil {
		return work
	}
	return work * offload.Work(likenessToProse(sample, c.Lengths.Longest()))
}

// likenessToProse is 1 for English. The CPU pays for each word, so text with
// fewer to the byte is less work. Single characters, as of Chinese, are few enough
// to stay in the cache, but their n-grams are not.
func likenessToProse(sample []byte, gramLength int) float64 {
	const proseWordsPerByte, costOfCharacter = 0.13, 0.3
	words := 0.0
	for word := range text.Words(sample) {
		if gramLength == 1 && utf8.RuneCountInString(word) == 1 {
			words += costOfCharacter
		} else {
			words++
		}
	}
	return min(1, words/float64(len(sample))/proseWordsPerByte)
}
