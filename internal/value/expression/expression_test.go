package expression

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/value/exactsum"
)

func compile(t testing.TB, formula string, first, last int64) *Program {
	t.Helper()
	p, err := Compile(formula, first, last)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func termAt(p *Program, i int64) float64 { return p.term(i, make([]float64, len(p.steps))) }

func sum(t testing.TB, formula string, first, last int64) (*big.Float, error) {
	t.Helper()
	s := compile(t, formula, first, last).NewSummer()
	defer s.Close()
	return s.Sum(first, last-first+1)
}

func TestTerms(t *testing.T) {
	for formula, want := range map[string]float64{
		"i": 3, " 1 + 2*i ": 7, "10-i-2": 5, "36/i/2": 6, "-i^2": -9, "(-i)^2": 9, "2^i^2": 512,
		"2^-i": 0.125, "2**i": 8, "--i": 3, "+i": 3, "i*-2": -6, "abs(1-i)": 2, "sqrt(i+13)": 4,
		".5e1+1.": 6, "(-1)^i": -1, "(-1)^(i+1)": 1, "(-2)^i": -8, "(-i)^i": -27, "i^0": 1, "0^(i-3)": 1,
		"i^20": 3486784401, "(i+1)^1.5": 8, "(-1)^(i/3)": -1, "(-1)^(i*1e16)": 1, "1/(i*1e200)^5": 0,
		"i^-1": 1.0 / 3, "2^(i-1077)": 5e-324, "2^(i+1020)": 0x1p1023, "1^(1/(i-3))": 1,
	} {
		if got := termAt(compile(t, formula, 1, 3), 3); got != want {
			t.Errorf("%s at i = 3 is %v, want %v", formula, got, want)
		}
	}
}

func TestBadFormulasSayWhere(t *testing.T) {
	for formula, want := range map[string]string{
		"":                              `column 1 of the expression "": expected a number`,
		"i +":                           "column 4",
		"2i":                            `column 2 of the expression "2i": expected an operator`,
		"sqrt i":                        `column 6 of the expression "sqrt i": expected "("`,
		"(i":                            `expected an operator or ")", found the end`,
		"i)":                            "closes nothing",
		"1+log(i)":                      `column 3 of the expression "1+log(i)": unknown name "log"`,
		"inf":                           "unknown name",
		"1,5":                           `found ","`,
		"\u00a0i×2":                     "column 3",
		"1e999":                         "too large",
		"\xff":                          "column 1",
		strings.Repeat("i^", 100) + "i": "too many powers",
		strings.Repeat("(", 1<<20):      "the limit is 4096",
	} {
		if _, err := Compile(formula, 1, 10); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", formula, err, want)
		}
	}
}

func TestKnownSums(t *testing.T) {
	for _, c := range []struct {
		formula     string
		first, last int64
		want        float64
	}{
		{"sqrt(i)", 1, 1e8, 666666671666.4587},
		{"i", 1, 1e6, 500000500000},
		{"i", MaxIndex - 1, MaxIndex, 2*MaxIndex - 1},
		{"i^3/7", -1e5, 1e5, 0},
		{"1e308*(-1)^i", 0, 1e4, 1e308},
		{"2^-i", 1, 5000, 1},
		{"1", 5, 4, 0},
	} {
		got, _ := sum(t, c.formula, c.first, c.last)
		if rounded, _ := got.Float64(); rounded != c.want {
			t.Errorf("%s from %d to %d is %v, want %v", c.formula, c.first, c.last, rounded, c.want)
		}
	}
	// The alternating harmonic series falls short of ln 2 by 1/2n - 1/4n².
	got, _ := sum(t, "(-1)^(i+1)/i", 1, 1e6)
	if rounded, _ := got.Float64(); math.Abs(rounded-(math.Ln2-0.5e-6+0.25e-12)) > 2e-16 {
		t.Errorf("the alternating harmonic series is %v", rounded)
	}
}

func TestTermsThatAreNotFiniteSayWhere(t *testing.T) {
	for formula, want := range map[string]string{
		"2+1/(i-70000)":   "i = 70000 is not finite: 1/(i-70000) is infinite",
		"sqrt(50000 - i)": "i = 50001 is not finite: sqrt(50000 - i) is not a real number",
		"1+2^i":           "i = 1024 is not finite: 2^i is infinite",
		"(-i)^1.5":        "i = 1 is not finite: (-i)^1.5 is not a real number",
	} {
		// Start late, as a thread with a later split would.
		summer := compile(t, formula, 1, 1e5).NewSummer()
		defer summer.Close()
		if _, err := summer.Sum(65536, 1e5-65535); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, want %q", formula, err, want)
		}
	}
}

func power(x, y float64) float64 {
	b := newBuilder(0)
	result, _ := b.constant(b.power(b.bits(math.Float64bits(x)), b.bits(math.Float64bits(y))))
	return result
}

func TestPowerHasTheUsualSpecialCases(t *testing.T) {
	special := []float64{0, 1, 4, 3, 0.25, 1e300, 5e-324, math.Inf(1), math.NaN()}
	for _, x := range special {
		special = append(special, -x)
	}
	for _, x := range special {
		for _, y := range special {
			got, want := power(x, y), math.Pow(x, y)
			if x == 5e-324 && math.Abs(y) == 0.25 {
				want = math.Exp2(-1074 * y) // math.Pow is wrong for subnormals on amd64
			}
			if got != want && (!math.IsNaN(got) || !math.IsNaN(want)) && !(math.Abs(got/want-1) < 1e-13) {
				t.Errorf("%v^%v is %v, want %v", x, y, got, want)
			}
		}
	}
}

func TestPowerIsAlmostAlwaysCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const trials = 2000
	misrounded := 0
	for range trials {
		x := math.Exp(random.NormFloat64() * math.Pow(10, 2-8*random.Float64()))
		// With y a multiple of 1/16, x^y is a power of a fourfold square root.
		sixteenths := int64(random.Float64() * 16 * 700 / math.Abs(math.Log(x)) * math.Pow(random.Float64(), 4))
		base, exact := new(big.Float).SetPrec(300).SetFloat64(x), big.NewFloat(1).SetPrec(300)
		for range 4 {
			base.Sqrt(base)
		}
		for n := sixteenths; n > 0; n /= 2 {
			if n%2 == 1 {
				exact.Mul(exact, base)
			}
			base.Mul(base, base)
		}
		y := float64(sixteenths) / 16
		if random.IntN(2) == 0 {
			y, exact = -y, exact.Quo(big.NewFloat(1), exact)
		}
		want, _ := exact.Float64()
		if got := power(x, y); got != want {
			misrounded++
			if math.Nextafter(got, want) != want {
				t.Errorf("%v^%v is %v, want %v", x, y, got, want)
			}
		}
	}
	if misrounded > trials/500 {
		t.Errorf("%d of %d powers are not correctly rounded", misrounded, trials)
	}
}

// FuzzSum checks that no text upsets the parser, and that the vector code's
// sum is exactly that of the plain terms.
func FuzzSum(f *testing.F) {
	for _, formula := range []string{
		"i", "7", "sqrt(abs(i))", "(-1)^(i+1)/(i+0.5)", "i*i-i/3", "1/i", "abs(i)^-1.5", "(1+1/(i+.5))^i",
		"(-1)^(i/2)", "(i/1000)^7", "1.01^i", "2^(-abs(i))", "(i-i)*(i+i)", "1e308/(1+abs(i)/1e9)", "1e-320*i",
	} {
		f.Add(formula, int32(-3000))
		f.Add(formula, int32(1))
	}
	f.Fuzz(func(t *testing.T, formula string, start int32) {
		first, last := int64(start), int64(start)+2*blockTerms+17
		p, err := Compile(formula, first, last)
		if err != nil {
			return
		}
		got, err := sum(t, formula, first, last)
		want := new(big.Float).SetPrec(exactsum.Precision)
		values := make([]float64, len(p.steps))
		for i := first; i <= last; i++ {
			term := p.term(i, values)
			if !isFinite(term) {
				if err == nil || err.Error() != p.NotFinite(i).Error() {
					t.Fatalf("got %v and %v, want a failure at i = %d", got, err, i)
				}
				return
			}
			want.Add(want, big.NewFloat(term))
		}
		if got == nil || got.Cmp(want) != 0 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

var plainSum float64

// BenchmarkSum times a million terms on one core, beside a plain Go loop.
func BenchmarkSumBesideInterpreter(b *testing.B) {
	const n = 1 << 20
	for _, c := range []struct {
		name, formula string
		loop          func() float64
	}{
		{"roots", "sqrt(i)", func() (s float64) {
			for i := 1; i <= n; i++ {
				s += math.Sqrt(float64(i))
			}
			return s
		}},
		{"alternating", "(-1)^(i+1)/i", func() (s float64) {
			for i, sign := 1, 1.0; i <= n; i, sign = i+1, -sign {
				s += sign / float64(i)
			}
			return s
		}},
		{"power", "i^-1.1", func() (s float64) {
			for i := 1; i <= n; i++ {
				s += math.Pow(float64(i), -1.1)
			}
			return s
		}},
	} {
		b.Run(c.name+"/compiled", func(b *testing.B) {
			for b.Loop() {
				_, _ = sum(b, c.formula, 1, n)
			}
		})
		b.Run(c.name+"/interpreted", func(b *testing.B) {
			program := compile(b, c.formula, 1, n)
			interpreter := Summer{program: program, values: make([]float64, len(program.steps))}
			for b.Loop() {
				_, _ = interpreter.Sum(1, n)
			}
		})
		b.Run(c.name+"/loop", func(b *testing.B) {
			for b.Loop() {
				plainSum = c.loop()
			}
		})
	}
}
