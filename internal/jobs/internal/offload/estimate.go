package offload

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/list"
)

// EstimateBytes returns about how much text a job's inputs hold, or infinity if they are too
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
		total += float64(textBytes(file))
	}
	return total
}

// TextBytes returns about how much text a plan holds, without that of pipes.
func TextBytes(plan *input.Plan) int64 {
	var stored, text float64
	for _, file := range plan.Files() {
		stored, text = stored+float64(file.Size), text+float64(textBytes(file))
	}
	return int64(float64(plan.Bytes()) * (text / max(stored, 1))) // a plan may have copies
}

func textBytes(file list.File) int64 {
	switch last := strings.ToLower(filepath.Ext(file.Path)); {
	case last != list.Extension(file.Path): // it is compressed
		return 3 * file.Size
	case last == ".parquet":
		return 2 * file.Size
	}
	return file.Size
}

func isPipedList(argument string) bool {
	path, isList := strings.CutPrefix(argument, "@")
	info, err := os.Stat(path)
	return isList && err == nil && !info.Mode().IsRegular()
}
