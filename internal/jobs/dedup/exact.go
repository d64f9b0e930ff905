package dedup

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/chunk"
)

// byDigest brings equal texts together, the earliest first.
//
//	key             value
//	SHA-256 | ID    name
var byDigest = engine.Order{Group: func([]byte) int { return sha256.Size }, Combine: keepOne}

var anywhere = chunk.Between(func(_, _ rune) bool { return true })

func exactRepeats(job *engine.Job, plan *input.Plan) *engine.Dataset {
	digests := job.Map(digestsStage, plan, byDigest, func(t *engine.Task) (engine.Mapper, error) {
		return &digester{Reader: input.NewReader(plan, anywhere, t.Memory(), t), task: t, hash: sha256.New()}, nil
	})
	return digests.Then(exactRepeatsStage, byDocument, emitCopies)
}

type digester struct {
	*input.Reader
	task      *engine.Task
	hash      hash.Hash
	key, name []byte
}

func (d *digester) Map(split int) error {
	for document, err := range d.Documents(split) {
		if err == nil {
			err = d.digest(document)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *digester) digest(document *input.Document) error {
	d.hash.Reset()
	for d.task.Err() == nil {
		text, err := document.Next()
		if errors.Is(err, io.EOF) {
			d.key, d.name = document.ID.Append(d.hash.Sum(d.key[:0])), append(d.name[:0], document.Name()...)
			d.task.EmitRare(d.key, d.name)
			return nil
		} else if err != nil {
			return err
		}
		d.hash.Write(text)
	}
	return d.task.Err()
}

func (*digester) Flush() error { return nil }

func emitCopies(t *engine.Task, in *engine.Records) error {
	var original, key []byte
	var repeats, clusters int64
	for in.NextGroup() && in.NextInGroup() {
		original = append(original[:0], in.Value()...)
		before := repeats
		for ; in.NextInGroup(); repeats++ {
			id := in.Key()[sha256.Size:]
			key = append(append(key[:0], id...), originalMark)
			t.EmitRare(id, in.Value())
			t.EmitRare(key, original)
		}
		if repeats > before {
			clusters++
		}
	}
	t.Count(repeatsCounter, repeats)
	t.Count(clustersCounter, clusters)
	return nil
}
