// Package gpu runs rankfold's kernels on an NVIDIA device. [Open] gives a [Device],
// from which each goroutine makes what it needs:
//
//   - a [TokenCounter], to count the tokens of a text
//   - a [SeriesSummer], to sum a formula over a range of integers, exactly
//
// CUDA is linked only under the build tag cuda; without the tag Open fails. The
// kernels are embedded as PTX, so a run needs the driver and no toolkit.
package gpu

import "github.com/rankfold/rankfold/internal/gpu/cuda"

// Linked reports whether this program was built with CUDA.
const Linked = cuda.Linked

// Device is one GPU. It is safe for concurrent use; what is made from it
// belongs to one goroutine.
type Device struct{ card *cuda.Device }

// Open starts the driver and takes a device for the given rank on this host.
// Ranks go round the devices that CUDA_VISIBLE_DEVICES leaves visible. The
// device is held until the process ends.
func Open(localRank int) (*Device, error) {
	card, err := cuda.Open(localRank)
	if err != nil {
		return nil, err
	}
	return &Device{card}, nil
}

// Name returns the device's model and number.
func (d *Device) Name() string { return d.card.Name }
