package stream

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// dependOnMapSide tells a checkpoint what its work came from. It holds only what
// mappers and combiners wrote, so a reducer may be mended between two runs.
func (j *job) dependOnMapSide() error {
	err := j.DependsOn("streaming flags", func() string {
		settings := maps.Clone(j.properties)
		delete(settings, "mapreduce.task.timeout") // a job that met it is told to raise it
		text := fmt.Sprintf("%q", settings)
		for _, flag := range []string{"-mapper", "-combiner", "-partitioner", "-inputformat", "-cmdenv"} {
			text += fmt.Sprintf(" %s %q", flag, j.given.values[flag])
		}
		return text
	})
	if err != nil {
		return err
	}
	return j.DependsOn("mapper's and combiner's files", func() string {
		hash := xxh3.New()
		for _, file := range j.files {
			if !j.reducer.names(file.Name) || j.mapper.names(file.Name) || j.combiner.names(file.Name) {
				_, _ = fmt.Fprintln(hash, file.Name, file.Modified, xxh3.Hash(file.Content))
			}
		}
		for _, path := range slices.Concat(j.mapper.scripts(), j.combiner.scripts()) {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				_, _ = fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
			}
		}
		return fmt.Sprintf("%x", hash.Sum64())
	})
}

func (c *command) names(file string) bool {
	return c != nil && (slices.Contains(c.arguments, file) || slices.Contains(c.arguments, "./"+file))
}

// scripts returns the arguments that look like code, as in "awk -f count". Others
// may be files that the command writes.
func (c *command) scripts() (paths []string) {
	extensions := []string{".py", ".r", ".pl", ".rb", ".sh", ".awk", ".sed", ".js", ".jl", ".lua", ".php", ".jar"}
	for i := 0; c != nil && i < len(c.arguments); i++ {
		if i == 0 || c.arguments[i-1] == "-f" || slices.Contains(extensions, strings.ToLower(filepath.Ext(c.arguments[i]))) {
			paths = append(paths, c.arguments[i])
		}
	}
	return paths
}
