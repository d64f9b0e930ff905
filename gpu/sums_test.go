//go:build cuda

package gpu

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rankfold/rankfold/internal/value/expression"
)

var formulas = []string{
	"sqrt(abs(i))", "(-1)^(i+1)/(i+.5)", "i^3/7", "1/(i+.5)^20", "abs(i+.5)^-1.1", "1e308*(-1)^i", "1e-320*i", "3e-308+i*1e-315",
	"sqrt(abs(i))^2-abs(i)", "2^(-abs(i))", "7", "1/(i-4000)", "sqrt(2000-i)", "1.5^i",
}

func TestSeriesSumsEqualTheCPUsToTheLastBit(t *testing.T) {
	const first = -3000
	count := int64(3_000_001)
	if testing.Short() {
		count = 10_001
	}
	for _, formula := range formulas {
		program := must(expression.Compile(formula, first, first+count))(t)
		onCPU := program.NewSummer()
		defer onCPU.Close()
		onGPU := must(device(t).NewSeriesSummer(formula, first, first+count))(t)
		defer onGPU.Close()
		for _, count := range []int64{count, 1} {
			want, wantErr := onCPU.Sum(first, count)
			got, err := onGPU.Sum(first, count)
			if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && got.Cmp(want) != 0 {
				t.Errorf("%d terms of %s: got %.20g, %v, want %.20g, %v", count, formula, got, err, want, wantErr)
			}
		}
	}
}

func TestWhatLiesOutsideTheRangeIsRefused(t *testing.T) {
	series := must(device(t).NewSeriesSummer("i", 1, 10))(t)
	defer series.Close()
	_, before := series.Sum(0, 5)
	_, after := series.Sum(2, 10)
	_, tooFar := device(t).NewSeriesSummer("i", 1, 1<<53+1)
	for k, err := range []error{before, after, tooFar} {
		if err == nil {
			t.Errorf("case %d was accepted", k)
		}
	}
}

// An emulated GPU does not assemble PTX, so the toolkit's assembler does.
func TestFormulasAssemble(t *testing.T) {
	assembler := os.Getenv("PTXAS")
	if assembler == "" {
		t.Skip("PTXAS is not set")
	}
	program := must(expression.Compile("sqrt(i)^(1/i) - (-1)^i", 1, 9))(t)
	source := filepath.Join(t.TempDir(), "series.ptx")
	check(t, os.WriteFile(source, []byte(seriesKernel(program)), 0o666))
	if output, err := exec.Command(assembler, "-arch=sm_70", "-o", os.DevNull, source).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
