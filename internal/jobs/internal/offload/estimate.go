package offload

import (
	"os"
	"path/filepath"
	"strings"
)

// mostLooks bounds the files that an estimate looks at.
const mostLooks = 256

// EstimateBytes guesses the size of a job's inputs from a sample of their files.
// It reads no pipe, and leaves errors for the listing to find.
func EstimateBytes(arguments []string) float64 {
	return sample(arguments, mostLooks, func(argument string, looks int) float64 {
		list, isList := strings.CutPrefix(argument, "@")
		if info, err := os.Stat(list); !isList || err != nil || !info.Mode().IsRegular() {
			return patternBytes(argument, looks)
		}
		lines, _ := os.ReadFile(list)
		return sample(strings.FieldsFunc(string(lines), func(r rune) bool { return r == '\n' || r == '\r' }), looks, patternBytes)
	})
}

func patternBytes(pattern string, looks int) float64 {
	if _, err := os.Stat(pattern); err == nil {
		return pathBytes(pattern, looks)
	}
	matches, _ := filepath.Glob(pattern)
	return sample(matches, looks, pathBytes)
}

// A link that leads round in a circle ends at the system's limit on links.
func pathBytes(path string, looks int) float64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	if !info.IsDir() {
		return float64(info.Size())
	}
	folder, err := os.Open(path)
	if err != nil {
		return 0
	}
	names, _ := folder.Readdirnames(0)
	folder.Close()
	return sample(names, looks, func(name string, looks int) float64 {
		if name[0] == '.' {
			return 0
		}
		return pathBytes(filepath.Join(path, name), looks)
	})
}

// sample measures evenly spaced names, sharing the looks among them, and scales up.
func sample(names []string, looks int, measure func(name string, looks int) float64) (total float64) {
	taken := min(len(names), looks)
	for k := range taken {
		total += measure(names[k*len(names)/taken], looks/taken) * float64(len(names)) / float64(taken)
	}
	return total
}
