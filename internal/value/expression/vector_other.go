//go:build !amd64 || purego

package expression

type vectorCode struct{}

func newVectorCode(*Program) *vectorCode { return nil }

func (*vectorCode) run(int64, *[blockTerms]float64) ([]float64, bool) { return nil, false }

func (*vectorCode) close() error { return nil }
