package output

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankfold/rankfold/internal/cluster"
)

type memorySpool struct {
	bytes.Buffer
	open *atomic.Int64
}

func (s *memorySpool) Close() error {
	s.open.Add(-1)
	return nil
}

// testJob writes a result on ranks within this process.
type testJob struct {
	ranks   int
	options Options
	schema  Schema
	fill    func(rank int, d *Destination) error
}

// run returns the number of rows, and what went to standard output.
func (j testJob) run(t testing.TB) (rows int64, stdout []byte, err error) {
	t.Helper()
	var printed bytes.Buffer
	if j.options.Stdout == nil {
		j.options.Stdout = &printed
	}
	var openSpools atomic.Int64
	newSpool := func() Spool {
		openSpools.Add(1)
		return &memorySpool{open: &openSpools}
	}
	comms := cluster.InProcess(max(j.ranks, 1))
	counts, errs := make([]int64, len(comms)), make([]error, len(comms))
	var running sync.WaitGroup
	for rank, comm := range comms {
		running.Go(func() {
			var opened *Destination
			errs[rank] = comm.Run(context.Background(), cluster.Supervision{Report: func(*cluster.Failure) {}}, func(ctx context.Context) error {
				d, err := Open(ctx, comm, j.options, newSpool)
				if err != nil {
					return err
				}
				opened = d
				if err := d.Begin(j.schema); err != nil {
					return err
				}
				if j.fill != nil {
					if err := j.fill(rank, d); err != nil {
						return err
					}
				}
				counts[rank], err = d.Commit(ctx)
				return err
			})
			if opened != nil {
				opened.Abort()
			}
		})
	}
	running.Wait()
	if left := openSpools.Load(); left != 0 {
		t.Errorf("%d spools were not closed", left)
	}
	if last := len(comms) - 1; errs[0] == nil && counts[0] != counts[last] {
		t.Errorf("rank 0 counts %d rows, rank %d counts %d", counts[0], last, counts[last])
	}
	return counts[0], printed.Bytes(), errs[0]
}

func (j testJob) mustRun(t testing.TB) string {
	t.Helper()
	_, stdout, err := j.run(t)
	must(t, err)
	return string(stdout)
}

// oneRowEach writes the rank's number as the part of that number.
func oneRowEach(rank int, d *Destination) error {
	rows := d.Piece(rank, 0)
	rows.Int(int64(rank))
	rows.EndRow()
	return rows.Close()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree maps paths to contents. An empty folder's path ends in a slash.
type tree map[string]string

func (files tree) write(t testing.TB) {
	t.Helper()
	for name, content := range files {
		parent, base := filepath.Split("./" + name)
		must(t, os.MkdirAll(parent, 0o777))
		if base != "" {
			must(t, os.WriteFile(parent+base, []byte(content), 0o666))
		}
	}
}

func (files tree) expectAt(t testing.TB, root string) {
	t.Helper()
	found := tree{}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		delete(found, filepath.Dir(name)+"/")
		if entry.IsDir() {
			found[name+"/"] = ""
			return nil
		}
		content, err := os.ReadFile(filepath.Join(root, name))
		found[name] = string(content)
		return err
	}))
	if diff := cmp.Diff(files, found); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}
