// Package version names this build.
package version

import (
	"runtime/debug"
	"strings"
)

// The Makefile sets these; go install leaves them to the build information.
var release, commit string

// String returns, for example, "1.0.0 (3f2a9c1)".
func String() string {
	name, revision := release, commit
	if info, ok := debug.ReadBuildInfo(); ok {
		if name == "" && strings.HasPrefix(info.Main.Version, "v") {
			name = info.Main.Version[1:]
		}
		for _, setting := range info.Settings {
			if revision == "" && setting.Key == "vcs.revision" {
				revision = setting.Value[:min(7, len(setting.Value))]
			}
		}
	}
	if name == "" {
		name = "development"
	}
	if revision == "" {
		return name
	}
	return name + " (" + revision + ")"
}
