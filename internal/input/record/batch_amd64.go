package record

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/rankfold/rankfold/internal/value/decimal"
)

// parseShort reads those of the first done cells that are plain numbers of up to
// eight bytes, and gives decimal.NotFixed for the others.
func parseShort(values []decimal.Fixed, b *Batch, mark decimal.Mark) (done int, allFixed bool) {
	done = len(values) &^ 3
	// Eight bytes are read of each cell. Cells lie in the order of their rows, or have slack.
	if done == 0 || !cpu.X86.HasAVX2 || int(b.Spans[(done-1)*b.Stride].Start)+8 > cap(b.Data) {
		return 0, true
	}
	return done, parseShortAVX2(&values[0], done, unsafe.SliceData(b.Data), &b.Spans[0], b.Stride, mark.Usual())
}

//go:noescape
func parseShortAVX2(values *decimal.Fixed, count int, data *byte, spans *Span, stride int, mark byte) (allFixed bool)
