// Launcher runs rankfold jobs on a cluster: through a hostfile, as a batch job
// or as a scaling experiment. It needs no cgo. See docs/cluster.md.
package main

import (
	"github.com/rankfold/rankfold/internal/launcher"
	"github.com/rankfold/rankfold/internal/launcher/doctor"
	"github.com/rankfold/rankfold/internal/launcher/run"
	"github.com/rankfold/rankfold/internal/launcher/scale"
	"github.com/rankfold/rankfold/internal/launcher/submit"
)

func main() {
	launcher.Main(
		run.Command(),
		scale.Command(),
		scale.CacheCommand(),
		submit.Command(),
		doctor.Command(),
	)
}
