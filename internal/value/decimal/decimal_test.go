package decimal

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func exact(n *Number) *big.Rat {
	sum := new(big.Rat)
	for i := range n.Terms() {
		band, term := n.Term(i)
		sum.Add(sum, term.rational(band))
	}
	return sum
}

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct {
		text string
		mark Mark
		want any // the same number as big.Rat reads it, or an error
	}{
		{"-12.5", Unknown, "-12.5"}, {"+.5", Unknown, "0.5"}, {"5.", Unknown, "5"}, {"−3", Unknown, "-3"},
		{"1E+03", Unknown, "1000"}, {"2,6", Unknown, "2.6"}, {"2,6", Point, "2.6"}, {"2.6", Comma, "2.6"},
		{"0,123", Unknown, "0.123"}, {"1234,567", Unknown, "1234.567"}, {"1,5e3", Unknown, "1500"},
		{"1.234", Unknown, "1.234"}, {"1.234", Comma, "1234"}, {"1,234", Point, "1234"}, {"1,234", Comma, "1.234"},
		{"1,234,567", Unknown, "1234567"}, {"1.234.567,89", Unknown, "1234567.89"}, {"1,234.567", Comma, "1234.567"},
		{"12,34,567.5", Unknown, "1234567.5"}, {"1'234.5", Unknown, "1234.5"}, {"1\u00a0234,5", Unknown, "1234.5"},
		{"0e99999999999", Unknown, "0"},
		{"1,234", Unknown, ErrAmbiguous}, {"1e2000", Unknown, ErrRange}, {"1e-99999999999999999999", Unknown, ErrRange},
		{"", Unknown, ErrSyntax}, {"-", Unknown, ErrSyntax}, {".", Unknown, ErrSyntax}, {"1e", Unknown, ErrSyntax},
		{"1.2.3", Unknown, ErrSyntax}, {"1,2,3", Comma, ErrSyntax}, {"10.03.2004", Unknown, ErrSyntax}, {"--1", Unknown, ErrSyntax},
		{"1 23", Unknown, ErrSyntax}, {"NaN", Unknown, ErrSyntax}, {"0x10", Unknown, ErrSyntax}, {"5%", Unknown, ErrSyntax},
	} {
		var n Number
		err := n.Parse([]byte(c.text), c.mark)
		if want, fails := c.want.(error); fails {
			if !errors.Is(err, want) {
				t.Errorf("%q: got %v, want %v", c.text, err, want)
			}
		} else if want, _ := new(big.Rat).SetString(c.want.(string)); err != nil || exact(&n).Cmp(want) != 0 {
			t.Errorf("%q with mark %q: got %v, %v, want %v", c.text, c.mark, exact(&n), err, want)
		}
	}
}

func TestShown(t *testing.T) {
	for text, want := range map[string]Mark{"2,6": Comma, "-2.6": Point, "1.234.567": Comma, "1,234,567": Point,
		"1.234,5": Comma, "1,234": Unknown, "-1.234": Unknown, "12": Unknown, "18.00.00": Unknown, "a.b": Unknown} {
		if got := Shown([]byte(text)); got != want {
			t.Errorf("%q shows %q, want %q", text, got, want)
		}
	}
}

var numerals = rapid.OneOf(
	rapid.StringMatching(`-?[0-9]{1,3}(\.[0-9]{1,2})?`),
	rapid.StringMatching(`-?[0-9]{1,19}(\.[0-9]{1,18})?`),
	rapid.StringMatching(`[-+]?[0-9]{1,45}\.[0-9]{0,45}(e-?[12]?[0-9]{1,2})?`),
)

func draw(t *rapid.T) (*Number, *big.Rat) {
	text, n := numerals.Draw(t, "number"), new(Number)
	if err := n.Parse([]byte(text), Unknown); err != nil {
		t.Fatal(err)
	}
	want, _ := new(big.Rat).SetString(text)
	return n, want
}

func TestSumsAreRoundedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var total Total
		want := new(big.Rat)
		for range rapid.IntRange(1, 20).Draw(t, "numbers") {
			n, value := draw(t)
			if nearest, _ := value.Float64(); n.Float() != nearest {
				t.Fatalf("%v is %v, want %v", value, n.Float(), nearest)
			}
			for i := range n.Terms() {
				total.Add(n.Term(i))
			}
			want.Add(want, value)
			count := rapid.Int64Range(1, math.MaxInt64).Draw(t, "count")
			if mean, _ := new(big.Rat).Quo(want, big.NewRat(count, 1)).Float64(); total.Over(count) != mean {
				t.Fatalf("%v over %d is %v, want %v", want, count, total.Over(count), mean)
			}
		}
	})
}

func TestHalfwaySumsGoToEven(t *testing.T) {
	for text, want := range map[string]float64{"9007199254740993": 9007199254740992, "9007199254740995": 9007199254740996,
		"9007199254740993.001": 9007199254740994, "-0": 0} {
		var n Number
		var total Total
		_ = n.Parse([]byte(text), Unknown)
		total.Add(n.Term(0))
		if got := total.Over(1); math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestKeysSortAsNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, x := draw(t)
		for range 20 {
			b, y := draw(t)
			if got := bytes.Compare(a.AppendKey(nil), b.AppendKey(nil)); got != x.Cmp(y) {
				t.Fatalf("%v against %v gives %d", x, y, got)
			}
		}
	})
}

func TestQuickParsingAgreesWithThePlain(t *testing.T) {
	const alphabet = "-.,079/:\xb0"
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		text := make([]byte, random.IntN(1+random.IntN(22)))
		for i := range text {
			text[i] = []byte{alphabet[random.IntN(len(alphabet))], '1', '8', '0', '5'}[random.IntN(5)]
		}
		checkParse(t, text, random.IntN(2) == 0)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-1.5", "1,234", "1.234,5e-7", "00.100", "12345678901234567890123"} {
		f.Add([]byte(seed), false)
	}
	f.Fuzz(checkParse)
}

func checkParse(t *testing.T, text []byte, comma bool) {
	mark := map[bool]Mark{true: Comma}[comma]
	var fast, plain Number
	err := fast.Parse(text, mark)
	if other := plain.parseAny(text, mark); !errors.Is(err, other) {
		t.Fatalf("%q: %v, but plainly %v", text, err, other)
	}
	if err == nil && (exact(&fast).Cmp(exact(&plain)) != 0 || fast.Float() != plain.Float() ||
		!bytes.Equal(fast.AppendKey(nil), plain.AppendKey(nil))) {
		t.Fatalf("%q: %+v, but plainly %+v", text, fast, plain)
	}
	// What lies past the end of a text must make no difference.
	followedBy := func(more string) []byte { return append(slices.Clip(text), strings.Repeat(more, 9)...)[:len(text)] }
	fixed := []Fixed{ParseFixed(slices.Clip(text), mark), ParseFixed(followedBy("77"), mark), ParseFixed(followedBy("-."), mark)}
	switch f := fixed[0]; {
	case f != fixed[1] || f != fixed[2]:
		t.Fatalf("%q gives %v, by what follows it", text, fixed)
	case f == NotFixed:
		if !comma && plainNumber.Match(text) {
			t.Fatalf("%q is not read as fixed", text)
		}
	case err != nil || f.Float() != plain.Float() || (FixedSum{}).Plus(f).Sum().rational(0).Cmp(exact(&plain)) != 0:
		t.Fatalf("%q is fixed as %d, but plainly %+v, %v", text, f, plain, err)
	}
}

var plainNumber = regexp.MustCompile(`^-?\d{1,8}(\.\d{1,8})?$`)

func TestFixedSumsOutgrowAWord(t *testing.T) {
	const count = 5000
	for _, f := range []Fixed{1e16 - 1, 1 - 1e16} {
		var sum FixedSum
		for range count {
			sum = sum.Plus(f)
		}
		if got, want := sum.Sum().rational(0), big.NewRat(int64(f), fixedOne/count); got.Cmp(want) != 0 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
