package dedup

import (
	"bytes"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/engine"
)

// A graph is a dataset in the order byDocument. Each document has its name, and then
// its links, the earliest first:
//
//	key              value
//	ID               name
//	ID | other ID
//
// Clusters come from the large-star and small-star steps of Kiveris, Lattanzi, Mirrokni,
// Rastogi and Vassilvitskii, "Connected Components in MapReduce and Beyond". Each step
// streams through the graph, keeps what is connected, and adds no link. A round of both
// about halves a chain, until every cluster is a star around its first document.

// repeatsOf takes a graph that holds each link at both its ends.
func repeatsOf(job *engine.Job, graph *engine.Dataset) (*engine.Dataset, error) {
	var earlier *engine.Dataset
	for round := 0; ; round++ {
		check, large, small := roundStages(round)
		isDone, err := isAllStars(job, check, graph.Keep())
		if err != nil {
			return nil, err
		}
		if earlier != nil {
			earlier.Drop()
		}
		if isDone {
			return graph.Then(nearRepeatsStage, byDocument, emitStars), nil
		}
		earlier, graph = graph, graph.Then(large, byDocument, largeStar).Then(small, byDocument, smallStar)
	}
}

// isAllStars reports whether no document that is linked to an earlier one has a second link.
func isAllStars(job *engine.Job, stage engine.StageID, graph *engine.Dataset) (bool, error) {
	var others atomic.Int64
	err := graph.Each(stage, func(_ *engine.Task, in *engine.Records) error {
		documents := graphReader{Records: in}
		for others.Load() == 0 && documents.next() {
			if documents.hasEarlier() && documents.NextInGroup() {
				others.Add(1)
			}
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	total, err := job.Comm().Sum(job.Context(), others.Load())
	return err == nil && total[0] == 0, err
}

// largeStar links each document's later neighbours to the first of it and its neighbours.
// It leaves each link only at its later end, and drops the documents that have none.
func largeStar(t *engine.Task, in *engine.Records) error {
	documents, out := graphReader{Records: in}, newGraphWriter(t)
	defer out.close()
	for documents.next() {
		out.name(documents.id(), documents.name)
		first := documents.id()
		if documents.hasEarlier() {
			first = documents.firstLink
		}
		for more := true; more; more = documents.NextInGroup() {
			if bytes.Compare(documents.link(), documents.id()) > 0 {
				out.link(documents.link(), first)
			}
		}
	}
	return nil
}

// smallStar links each document and its earlier neighbours to the first of those, at both ends.
func smallStar(t *engine.Task, in *engine.Records) error {
	out := newGraphWriter(t)
	defer out.close()
	var first []byte
	for in.NextGroup() && in.NextInGroup() {
		id := in.Group()
		out.name(id, in.Value())
		if !in.NextInGroup() {
			continue
		}
		first = append(first[:0], in.Key()[len(id):]...)
		out.linkBoth(id, first)
		for in.NextInGroup() {
			out.linkBoth(in.Key()[len(id):], first)
		}
	}
	return nil
}

// emitStars makes repeats of a graph of stars.
func emitStars(t *engine.Task, in *engine.Records) error {
	documents, out := graphReader{Records: in}, newGraphWriter(t)
	defer out.close()
	var key []byte
	var repeats, clusters int64
	for documents.next() {
		if documents.hasEarlier() {
			out.name(documents.id(), documents.name)
			repeats++
			continue
		}
		clusters++
		for more := true; more; more = documents.NextInGroup() {
			key = append(append(key[:0], documents.link()...), originalMark)
			t.EmitRare(key, documents.name)
		}
	}
	t.Count(repeatsCounter, repeats)
	t.Count(clustersCounter, clusters)
	return nil
}

// graphReader reads the documents that have links.
type graphReader struct {
	*engine.Records
	name, firstLink []byte
}

// next moves to the first link of the next document.
func (r *graphReader) next() bool {
	for r.NextGroup() && r.NextInGroup() {
		r.name = append(r.name[:0], r.Value()...)
		if r.NextInGroup() {
			r.firstLink = append(r.firstLink[:0], r.link()...)
			return true
		}
	}
	return false
}

func (r *graphReader) id() []byte       { return r.Group() }
func (r *graphReader) link() []byte     { return r.Key()[len(r.Group()):] }
func (r *graphReader) hasEarlier() bool { return bytes.Compare(r.firstLink, r.id()) < 0 }

// graphWriter emits a graph's records. Names must come in order.
type graphWriter struct {
	task  *engine.Task
	names *engine.RunWriter
	key   []byte
}

func newGraphWriter(t *engine.Task) *graphWriter { return &graphWriter{task: t, names: t.NewRun()} }

func (w *graphWriter) name(id, name []byte) { w.names.Add(id, name) }

func (w *graphWriter) link(from, to []byte) {
	w.key = append(append(w.key[:0], from...), to...)
	w.task.Emit(w.key, nil)
}

func (w *graphWriter) linkBoth(one, other []byte) {
	w.link(one, other)
	w.link(other, one)
}

func (w *graphWriter) close() { w.names.Close() }
