package engine

import (
	"context"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input/list"
)

// filesPerMeasurer is the fewest files that are worth a message to another rank.
const filesPerMeasurer = 1000

// measureTogether is list.Measure for rank 0's files, shared among the ranks,
// since each answer of a parallel file system takes a round trip. It is
// collective; the other ranks pass and get nothing.
func (j *Job) measureTogether(ctx context.Context, files list.Files) (list.Files, error) {
	measurers, err := cluster.BroadcastValue(ctx, j.comm, min(files.Count/filesPerMeasurer, j.comm.Size()))
	if err != nil {
		return files, err
	}
	if measurers <= 1 {
		return list.Measure(ctx, files)
	}
	if j.comm.Rank() > 0 {
		return list.Files{}, j.measureForRankZero(ctx, measurers)
	}
	shares := make([]list.Files, measurers)
	for rank := 1; rank < measurers; rank++ {
		if err := j.sendFiles(ctx, rank, files.Share(rank, measurers)); err != nil {
			return files, err
		}
	}
	shares[0], err = list.Measure(ctx, files.Share(0, measurers))
	for rank := 1; rank < measurers && err == nil; rank++ {
		shares[rank], err = j.receiveFiles(ctx, rank)
	}
	return list.Concat(shares...), err
}

func (j *Job) measureForRankZero(ctx context.Context, measurers int) error {
	if j.comm.Rank() >= measurers {
		return nil
	}
	files, err := j.receiveFiles(ctx, 0)
	if err == nil {
		files, err = list.Measure(ctx, files)
	}
	if err != nil {
		return err
	}
	return j.sendFiles(ctx, 0, files)
}

func (j *Job) sendFiles(ctx context.Context, rank int, files list.Files) error {
	data, err := files.MarshalBinary()
	if err != nil {
		return err
	}
	return j.comm.Send(ctx, rank, cluster.TagListing, data)
}

func (j *Job) receiveFiles(ctx context.Context, rank int) (files list.Files, _ error) {
	data, _, err := j.comm.Receive(ctx, rank, cluster.TagListing, nil)
	if err == nil {
		err = files.UnmarshalBinary(data)
	}
	return files, err
}
