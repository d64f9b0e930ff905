package host

import (
	"math"
	"strings"
	"testing"
)

func TestSharesFitTheLimits(t *testing.T) {
	const none, stack = math.MaxInt64, 8 << 20
	wish := Share{Ranks: 2, Threads: 64, Memory: 8 << 30}
	for _, c := range []struct {
		limits
		want          Share
		flag, refusal string
	}{
		{limits: limits{none, none, stack}, want: wish},
		{limits: limits{none, 60, stack}, want: Share{Ranks: 2, Threads: 8, Memory: 8 << 30}, flag: "-u"},
		{limits: limits{none, 12, stack}, want: Share{Ranks: 2, Threads: 1, Memory: 8 << 30}, flag: "-u"},
		{limits: limits{720 << 20, none, stack}, want: Share{Ranks: 2, Threads: 8, Memory: 208 << 20}, flag: "-v"},
		{limits: limits{none, 11, stack}, refusal: "ulimit -u leaves a rank 5 more threads"},
		{limits: limits{100 << 20, none, stack}, refusal: "raise it by at least 68M"},
	} {
		got := wish
		flag, err := got.fit(c.limits)
		if c.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%+v gave %v, want %s", c.limits, err, c.refusal)
			}
		} else if got != c.want || flag != c.flag || err != nil {
			t.Errorf("%+v gave %+v, %q, %v", c.limits, got, flag, err)
		}
	}
}
