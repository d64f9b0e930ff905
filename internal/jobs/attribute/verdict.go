package attribute

import (
	"encoding/binary"
	"math"

	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// verdict is one row of the result.
type verdict struct {
	naming
	// strangeness is the distance from the author, over the limit.
	strangeness float64
}

// naming is what release 1.0.0 saved of a verdict. Author or RunnerUp is empty if there is none.
type naming struct {
	Document, Author, RunnerUp, Evidence, Actual string
	Score, Margin                                float64
}

var namingCodec = codec.Lazy[naming]()

func (v *verdict) isStranger() bool { return v.strangeness > 1 }

func (v *verdict) encode() []byte {
	return binary.BigEndian.AppendUint64(namingCodec().Append(nil, &v.naming), math.Float64bits(v.strangeness))
}

func decodeVerdict(value []byte) (v verdict) {
	namingCodec().Decode(&v.naming, value)
	if rest := value[len(namingCodec().Append(nil, &v.naming)):]; len(rest) > 0 {
		v.strangeness = math.Float64frombits(binary.BigEndian.Uint64(rest))
	}
	return v
}

func (a *attribution) schema() output.Schema {
	columns := []output.Column{
		{Name: "document", Type: output.Text}, {Name: "author", Type: output.Text}, {Name: "score", Type: output.Float},
		{Name: "runner_up", Type: output.Text}, {Name: "margin", Type: output.Float},
	}
	if a.Evidence > 0 {
		columns = append(columns, output.Column{Name: "evidence", Type: output.Text})
	}
	if a.LeaveOneOut {
		columns = append(columns, output.Column{Name: "actual", Type: output.Text})
	}
	if a.Strangeness {
		columns = append(columns, output.Column{Name: "strangeness", Type: output.Float})
	}
	return output.Schema{Columns: columns, Header: true}
}

func (a *attribution) writeRow(out *output.Rows, v verdict) {
	out.String(v.Document)
	writeName(out, v.Author)
	writeFigure(out, v.Author, v.Score)
	writeName(out, v.RunnerUp)
	writeFigure(out, v.RunnerUp, v.Margin)
	if a.Evidence > 0 {
		out.String(v.Evidence)
	}
	if a.LeaveOneOut {
		out.String(v.Actual)
	}
	if a.Strangeness {
		writeFigure(out, v.Author, v.strangeness)
	}
	out.EndRow()
}

func writeName(out *output.Rows, name string) {
	if name == "" {
		out.Null()
	} else {
		out.String(name)
	}
}

// writeFigure leaves the cell empty if there is nobody whom the figure is about.
func writeFigure(out *output.Rows, about string, figure float64) {
	if about == "" {
		out.Null()
	} else {
		out.Float(figure)
	}
}
