package list

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func drawFile(t *rapid.T) File {
	file := File{
		Path:     rapid.StringMatching(`(a/|bb/){0,3}.{0,3}`).Draw(t, "path"),
		Status:   rapid.Make[Status]().Draw(t, "status"),
		Argument: rapid.IntRange(0, 200).Draw(t, "argument"),
		Named:    rapid.Bool().Draw(t, "named"), Stream: rapid.Bool().Draw(t, "stream"), Builtin: rapid.Bool().Draw(t, "builtin"),
	}
	if file.Stream {
		file.Spool = rapid.SampledFrom([]string{"", "/dev/fd/7"}).Draw(t, "spool")
	}
	return file
}

func TestAListGivesBackItsFilesAfterBeingSharedOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []File
		var lists []Files
		for range 3 {
			var list Files
			for range rapid.SampledFrom([]int{0, 1, 5, filesInBlock, 2*filesInBlock + 1}).Draw(t, "files") {
				want = append(want, drawFile(t))
				list.add(want[len(want)-1])
			}
			lists = append(lists, list)
		}
		all, shares := Concat(lists...), make([]Files, rapid.IntRange(1, 5).Draw(t, "shares"))
		for i := range shares {
			data, err := all.Share(i, len(shares)).MarshalBinary()
			if err = errors.Join(err, shares[i].UnmarshalBinary(data)); err != nil {
				t.Fatal(err)
			}
		}
		all = Concat(shares...)
		first := rapid.IntRange(0, len(want)).Draw(t, "first")
		var got []File
		for i, file := range all.From(first) {
			if got = append(got, file); all.At(i) != file {
				t.Fatalf("file %d is %v or %v", i, file, all.At(i))
			}
		}
		if all.Count != len(want) || !slices.Equal(got, want[first:]) {
			t.Fatalf("got %v, want %v", got, want[first:])
		}
	})
}

func TestAFileTakesAFewBytes(t *testing.T) {
	var list Files
	for i := range 10_000 {
		path := fmt.Sprintf("/scratch/project/corpus/collection-%04d/document-%06d.txt", i/1000, i)
		list.add(File{Path: path, Status: Status{Size: 5000, Modified: 1.7e18 + int64(i)*1e6, Inode: 1e9 + uint64(i)}})
	}
	if each := list.Memory() / int64(list.Count); each > 30 {
		t.Errorf("a file takes %d bytes", each)
	}
}
