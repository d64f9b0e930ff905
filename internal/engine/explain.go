package engine

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

const longestDescription = 80

func (o *Order) describe(stored []byte) string {
	key := o.key(stored)
	if o.Describe != nil {
		return o.Describe(key)
	}
	quoted := strconv.Quote(string(key[:min(len(key), longestDescription)]))
	if plain := quoted[1 : len(quoted)-1]; plain == string(key) && plain != "" {
		return plain
	}
	return quoted
}

// describeBoundary returns the keys that straddle a cut, in order.
func (o *Order) describeBoundary(cuts []sortpartition.Cut) (keys []string) {
	var last []byte
	for _, cut := range cuts {
		if cut.Straddled > 0 && (keys == nil || !bytes.Equal(last, cut.Key)) {
			keys, last = append(keys, o.describe(cut.Key)), cut.Key
		}
	}
	return keys
}

// explain prints each rank's range of keys.
func (d *Dataset) explain(when string, sorted sortpartition.Runs, boundary []string) error {
	j := d.job
	if j.options.Explain == nil {
		return nil
	}
	span, err := d.describeRange(sorted)
	if err != nil {
		return err
	}
	spans, err := cluster.GatherValues(j.ctx, j.comm, span)
	if err != nil || j.comm.Rank() != 0 {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "stage %d, %s:\n", d.stage, when)
	for rank, span := range spans {
		fmt.Fprintf(&text, "  rank %d: %s\n", rank, fault.Printable(span))
	}
	if len(boundary) == 0 {
		boundary = []string{"none"}
	}
	fmt.Fprintf(&text, "  boundary keys: %s\n", fault.Printable(strings.Join(boundary, " ")))
	_, err = fmt.Fprint(j.options.Explain, text.String())
	return err
}

func (d *Dataset) describeRange(sorted sortpartition.Runs) (string, error) {
	if len(sorted) == 0 {
		return "no records", nil
	}
	var ends [][]byte
	for _, run := range sorted {
		for _, ordinal := range []int64{0, run.Len() - 1} {
			key, err := runs.Key(run, ordinal)
			if err != nil {
				return "", err
			}
			ends = append(ends, key)
		}
	}
	first, last := slices.MinFunc(ends, bytes.Compare), slices.MaxFunc(ends, bytes.Compare)
	return fmt.Sprintf("%s … %s (records: %d)", d.order.describe(first), d.order.describe(last), sorted.Len()), nil
}
