package output

import (
	"math"
	"strconv"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/rankfold/rankfold/internal/cluster"
)

// isTerminal reports whether the rows go to a screen. Open MPI gives its ranks a terminal
// wherever its own output goes, so under mpirun there is no telling.
func (d *Destination) isTerminal() bool {
	return d.target.Kind == standardOutput && d.options.Stdout == nil &&
		cluster.Launched().IsDirect && term.IsTerminal(unix.Stdout)
}

// roundForReading keeps six significant digits, and at least two decimals.
func roundForReading(value float64) float64 {
	var room [32]byte
	text := strconv.AppendFloat(room[:0], value, 'e', 5, 64)
	if math.Abs(value) >= 1e4 {
		text = strconv.AppendFloat(room[:0], value, 'f', 2, 64)
	}
	rounded, _ := strconv.ParseFloat(string(text), 64)
	return rounded
}
