package count

import (
	"os"
	"strings"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/text"
)

// Work returns what counting that many bytes of prose costs on the CPU.
func Work(bytes float64) offload.Work {
	const bytesPerSecond = 400e6
	return offload.Work(bytes / bytesPerSecond)
}

// spared returns how much of the CPU's work on a plan a GPU could take over,
// going by the middle of its largest file.
func spared(plan *input.Plan) offload.Work {
	work := Work(float64(plan.Bytes()))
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
	return work * offload.Work(likenessToProse(sample))
}

// likenessToProse is 1 for English. The CPU pays for each word, so text with
// fewer to the byte is less work; and it must handle each new word in any case.
func likenessToProse(sample []byte) float64 {
	const proseWordsPerByte, mostlyNew = 0.13, 0.7
	words, distinct := 0.0, map[string]bool{}
	for word := range text.Words(sample) {
		if words++; !distinct[word] {
			distinct[strings.Clone(word)] = true
		}
	}
	if float64(len(distinct)) >= mostlyNew*words {
		return 0
	}
	return min(1, words/float64(len(sample))/proseWordsPerByte)
}
