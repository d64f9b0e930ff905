package attribute

import "golang.org/x/sys/cpu"

func (p *panel) measure(features []feature, to *angles) {
	if cpu.X86.HasAVX && p.width == panelWidth && len(features) > 0 {
		measureVector(&p.means[0], &features[0], len(features), to)
	} else {
		p.measurePlainly(features, to)
	}
}

//go:noescape
func measureVector(means *float64, features *feature, count int, to *angles)
