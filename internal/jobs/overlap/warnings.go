package overlap

import (
	"regexp"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

func warnOfSharedFile(job *engine.Job, testPlan, plan *input.Plan) {
	type identity struct {
		inode          uint64
		size, modified int64
	}
	isTest := map[identity]bool{}
	for _, file := range testPlan.Files() {
		isTest[identity{file.Inode, file.Size, file.Modified}] = !file.Stream
	}
	for _, file := range plan.Files() {
		if isTest[identity{file.Inode, file.Size, file.Modified}] {
			job.LogOnce().Warn().Msgf("%s is both in the test set and an input, so its items find themselves", file.Path)
			return
		}
	}
}

var tableName = regexp.MustCompile(`(?i)\.[ct]sv(\.\w+)?$`)

func warnOfTable(job *engine.Job, testPlan *input.Plan) {
	for _, file := range testPlan.Files() {
		if testPlan.Options.Field == "" && tableName.MatchString(file.Path) {
			job.LogOnce().Warn().Msgf("all of %s is read as one item; for an item a row, name a column with --against-field", file.Path)
			return
		}
	}
}
