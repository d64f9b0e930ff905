package engine

import (
	"cmp"

	"github.com/rankfold/rankfold/internal/engine/profile"
)

// profiled returns work that is recorded for --profile, also when it fails.
func profiled(work Work) Work {
	return func(j *Job) (err error) {
		recording, err := profile.Start(j.options.Profile, j.comm.Rank())
		if err != nil {
			return err
		}
		defer func() {
			stopErr := recording.Stop()
			err = cmp.Or(err, stopErr)
		}()
		for _, path := range recording.Paths() {
			if err := j.Output().Alongside("--profile", path); err != nil {
				return err
			}
		}
		return work(j)
	}
}
