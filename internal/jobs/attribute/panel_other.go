//go:build !amd64

package attribute

func (p *panel) measure(features []feature, to *angles) { p.measurePlainly(features, to) }
