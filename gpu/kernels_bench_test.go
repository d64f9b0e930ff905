//go:build cuda

package gpu

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// besideTests returns the path of a file that make gpu-kit builds.
func besideTests(t testing.TB, name string) string {
	return filepath.Join(filepath.Dir(must(os.Executable())(t)), name)
}

// BenchmarkBus only copies 16 threads' rings to the device, which is the limit
// for counting there.
func BenchmarkBus(b *testing.B) {
	size := cuda.RingBytes(1 << 30)
	rings, targets := make([]cuda.Ring, 16), make([]cuda.Address, 16)
	for k := range rings {
		q, memory, pinned, err := device(b).card.NewQueue(seriesPTX, size, size)
		check(b, err)
		defer q.Close()
		rings[k], targets[k] = cuda.Ring{Queue: q, Pinned: pinned}, memory
	}
	b.SetBytes(int64(len(rings) * size / cuda.RingBuffers))
	for b.Loop() {
		for k := range rings {
			check(b, rings[k].Send(targets[k], size/cuda.RingBuffers))
		}
	}
}

// BenchmarkSeries sums 1e8 terms and waits for the result, beside CuPy.
func BenchmarkSeries(b *testing.B) {
	for name, formula := range map[string]string{"roots": "sqrt(i)", "alternating": "(-1)^(i+1)/i"} {
		b.Run(name, func(b *testing.B) {
			peer, peerErr := exec.Command("python3", "-W", "ignore", besideTests(b, "cupy_sums.py"), name).CombinedOutput()
			summer := must(device(b).NewSeriesSummer(formula, 1, 1e8))(b)
			defer summer.Close()
			for b.Loop() {
				_, err := summer.Sum(1, 1e8)
				check(b, err)
			}
			if peerErr != nil {
				b.Logf("no comparison with CuPy: %v\n%s", peerErr, peer[max(0, len(peer)-400):])
				return
			}
			b.Logf("CuPy, fastest first:\n%s", peer)
			best := must(time.ParseDuration(strings.Fields(string(peer))[0]))(b)
			b.ReportMetric(best.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "x-cupy")
		})
	}
}
