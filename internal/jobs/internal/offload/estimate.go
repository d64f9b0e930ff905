package offload

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/input/list"
)

// EstimateBytes returns the size of a job's inputs, or infinity if they are too
// many to list quickly. It reads no pipe, and leaves errors for the job to find.
func EstimateBytes(arguments []string) float64 {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	return bytesOf(ctx, slices.DeleteFunc(slices.Clone(arguments), isPipedList))
}

func bytesOf(ctx context.Context, arguments []string) (total float64) {
	files, _, _ := list.List(ctx, arguments, list.Options{Measure: list.Measure})
	if ctx.Err() != nil {
		return math.Inf(1)
	}
	for _, file := range files.From(0) {
		total += float64(file.Size)
	}
	return total
}

func isPipedList(argument string) bool {
	path, isList := strings.CutPrefix(argument, "@")
	info, err := os.Stat(path)
	return isList && err == nil && !info.Mode().IsRegular()
}
