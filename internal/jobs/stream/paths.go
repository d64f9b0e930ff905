package stream

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

// localPath accepts a plain path or a file: URL.
func localPath(flag, path string) (string, error) {
	if rest, found := strings.CutPrefix(path, "file:"); found && strings.HasPrefix(rest, "/") {
		return "/" + strings.TrimLeft(strings.TrimPrefix(rest, "//localhost/"), "/"), nil
	}
	if regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+:/`).MatchString(path) && !disk.Exists(path) {
		return "", fault.Usagef("%s %s is not supported: copy the data to a mounted file system and give its path",
			flag, path)
	}
	if path == "" {
		return "", fault.Usagef("%s has an empty path", flag)
	}
	return path, nil
}

// inputPaths reads the values of -input, in which commas separate paths and
// braces hold alternatives.
func inputPaths(values []string) (paths []string, _ error) {
	for _, value := range values {
		listed := []string{value}
		if !disk.Exists(value) {
			listed = splitOutsideBraces(value)
		}
		for _, pattern := range listed {
			path, err := localPath("-input", pattern)
			if err != nil {
				return nil, err
			}
			paths = append(paths, expandBraces(path)...)
		}
	}
	return paths, nil
}

func splitOutsideBraces(text string) (items []string) {
	depth, start := 0, 0
	for at, c := range text {
		switch {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			items, start = append(items, text[start:at]), at+1
		}
	}
	return append(items, text[start:])
}

func expandBraces(pattern string) (patterns []string) {
	open := strings.IndexByte(pattern, '{')
	if open < 0 || disk.Exists(pattern) {
		return []string{pattern}
	}
	for end, depth := open, 0; end < len(pattern); end++ {
		switch pattern[end] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			for _, choice := range splitOutsideBraces(pattern[open+1 : end]) {
				patterns = append(patterns, expandBraces(pattern[:open]+choice+pattern[end+1:])...)
			}
			return patterns
		}
	}
	return []string{pattern}
}

// isHiddenFile catches what the shell has made of a pattern such as out/*. The
// listing skips such names in folders and in patterns of its own.
func isHiddenFile(path string) bool {
	if name := filepath.Base(path); name[0] != '_' && name[0] != '.' {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// absolute returns a path that holds in the commands' working folder too.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
