package codec

import (
	"bytes"
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

type tagged struct {
	Name  string
	Score int16 `sort:"desc"`
}

type everything struct {
	Text     string
	Falling  []byte `sort:"desc"`
	Flag     bool
	Tiny     int8
	Signed   int64
	Unsigned uint32 `sort:"desc"`
	Real     float64
	Single   float32   `sort:"desc"`
	At       time.Time `sort:"desc"`
	Pair     [2]int
	Words    []string `sort:"desc"`
	Numbers  []uint64
	Nested   []tagged
	Last     string
}

// compareEverything is the order that the encoding must have.
func compareEverything(a, b everything) int {
	flag := map[bool]int{true: 1}
	return cmp.Or(
		cmp.Compare(a.Text, b.Text), -bytes.Compare(a.Falling, b.Falling), cmp.Compare(flag[a.Flag], flag[b.Flag]),
		cmp.Compare(a.Tiny, b.Tiny), cmp.Compare(a.Signed, b.Signed), -cmp.Compare(a.Unsigned, b.Unsigned),
		cmp.Compare(a.Real, b.Real), -cmp.Compare(a.Single, b.Single), -a.At.Compare(b.At),
		slices.Compare(a.Pair[:], b.Pair[:]), -slices.Compare(a.Words, b.Words), slices.Compare(a.Numbers, b.Numbers),
		slices.CompareFunc(a.Nested, b.Nested, func(a, b tagged) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), -cmp.Compare(a.Score, b.Score))
		}),
		cmp.Compare(a.Last, b.Last))
}

// redraw replaces the fields of e from the nth on, so that two keys often
// agree up to any field.
func redraw(t *rapid.T, e everything, n int) everything {
	awkward := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 2, 'a', 0xfe, 0xff}), 0, 4)
	text := rapid.Map(awkward, func(b []byte) string { return string(b) })
	nested := rapid.Custom(func(t *rapid.T) tagged { return tagged{text.Draw(t, ""), rapid.Int16().Draw(t, "")} })
	for _, draw := range []func(){
		func() { e.Text = text.Draw(t, "") },
		func() { e.Falling = awkward.Draw(t, "") },
		func() { e.Flag = rapid.Bool().Draw(t, "") },
		func() { e.Tiny = rapid.Int8().Draw(t, "") },
		func() { e.Signed = rapid.Int64().Draw(t, "") },
		func() { e.Unsigned = rapid.Uint32().Draw(t, "") },
		func() { e.Real = rapid.Float64().Draw(t, "") },
		func() { e.Single = rapid.Float32().Draw(t, "") },
		func() {
			e.At = time.Unix(rapid.Int64Range(-1e11, 1e11).Draw(t, ""), rapid.Int64Range(0, 1e9-1).Draw(t, ""))
		},
		func() { e.Pair = [2]int{rapid.Int().Draw(t, ""), rapid.Int().Draw(t, "")} },
		func() { e.Words = rapid.SliceOfN(text, 0, 3).Draw(t, "") },
		func() { e.Numbers = rapid.SliceOfN(rapid.Uint64(), 0, 3).Draw(t, "") },
		func() { e.Nested = rapid.SliceOfN(nested, 0, 3).Draw(t, "") },
		func() { e.Last = text.Draw(t, "") },
	}[n:] {
		draw()
	}
	return e
}

// leading clears all but the first n fields.
func leading(e everything, n int) everything {
	for fields := reflect.ValueOf(&e).Elem(); n < fields.NumField(); n++ {
		fields.Field(n).SetZero()
	}
	return e
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestKeysSortAndGroupAsTheirFieldsDo(t *testing.T) {
	for shared := 1; shared <= 14; shared++ {
		keys := must(ForKeys[everything](Framing{GroupBy: shared, Marked: shared%3 == 0, Bare: shared%2 == 0}))
		prefix := keys.GroupSize
		rapid.Check(t, func(t *rapid.T) {
			a := redraw(t, everything{}, 0)
			b := redraw(t, a, shared-rapid.IntRange(0, 1).Draw(t, "one more"))
			x, y := keys.Append(nil, &a, false), keys.Append(nil, &b, false)
			if got, want := bytes.Compare(x, y), compareEverything(a, b); got != want {
				t.Fatalf("the encodings compare as %d, the keys as %d", got, want)
			}
			sameGroup := compareEverything(leading(a, shared), leading(b, shared)) == 0
			if bytes.Equal(x[:prefix(x)], y[:prefix(y)]) != sameGroup {
				t.Fatalf("in one group by %d fields: %v, but the encodings say otherwise", shared, sameGroup)
			}
		})
	}
}

func TestDecodeUndoesAppend(t *testing.T) {
	for _, c := range []*Codec[everything]{must(ForKeys[everything](Framing{GroupBy: 2, Marked: true})).Codec, must(ForValues[everything]())} {
		rapid.Check(t, func(t *rapid.T) {
			want, got := redraw(t, everything{}, 0), redraw(t, everything{}, 0)
			c.Decode(&got, c.Append([]byte("before"), &want)[len("before"):])
			if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Fatal(diff)
			}
		})
	}
}

func TestFloatKeysHaveOneZeroAndOneNaN(t *testing.T) {
	keys := must(ForKeys[float64](Framing{}))
	encode := func(x float64) string { return string(keys.Append(nil, &x, false)) }
	if encode(0) != encode(math.Copysign(0, -1)) || encode(math.NaN()) != encode(-math.NaN()) {
		t.Error("equal keys have different encodings")
	}
	if encode(math.NaN()) <= encode(math.Inf(1)) {
		t.Error("NaN does not sort last")
	}
}

func TestByteSlicesAndNumbersNeedNoAllocation(t *testing.T) {
	type key struct {
		Left  []byte
		At    time.Time
		N     int `sort:"desc"`
		Right []byte
	}
	keys, buffer := must(ForKeys[key](Framing{})), make([]byte, 0, 100)
	if n := testing.AllocsPerRun(10, func() {
		var decoded key
		keys.Decode(&decoded, keys.Append(buffer, &key{Left: buffer[:0], N: 7}, false), nil)
	}); n != 0 {
		t.Errorf("%v allocations for each record", n)
	}
}

type tree struct{ Children []tree }

func TestTypesWithoutAnEncodingAreNamed(t *testing.T) {
	_, pointer := ForKeys[struct{ P *int }](Framing{})
	_, table := ForValues[map[string]int]()
	_, recursive := ForValues[tree]()
	_, tag := ForKeys[struct {
		N int `sort:"down"`
	}](Framing{})
	_, prefix := ForKeys[tagged](Framing{GroupBy: 3})
	for want, err := range map[string]error{"*int": pointer, "map[string]int": table, "contains itself": recursive, `"desc"`: tag, "2 fields": prefix} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func FuzzStringKeys(f *testing.F) {
	f.Add("a\x00", "a\x01", "", "\xff")
	type key struct {
		Up   string
		Down string `sort:"desc"`
	}
	keys := must(ForKeys[key](Framing{}))
	f.Fuzz(func(t *testing.T, a, b, c, d string) {
		x, y := keys.Append(nil, &key{a, c}, false), keys.Append(nil, &key{b, d}, false)
		var decoded key
		keys.Decode(&decoded, x, nil)
		if decoded != (key{a, c}) || bytes.Compare(x, y) != cmp.Or(cmp.Compare(a, b), cmp.Compare(d, c)) {
			t.Errorf("%q and %q are encoded as %q and %q", key{a, c}, key{b, d}, x, y)
		}
	})
}

func TestCustomKeysKeepTheirOrderAndGroups(t *testing.T) {
	plain := must(ForValues[[]byte]())
	awkward := rapid.SliceOfN(rapid.ByteRange(0, 2), 0, 4)
	terminated := rapid.Custom(func(t *rapid.T) []byte {
		return slices.Concat(rapid.SliceOfN(rapid.ByteRange(0, 1), 2, 2).Draw(t, ""), make([]byte, rapid.IntRange(0, 300).Draw(t, "")), []byte{1})
	})
	for _, marked := range []bool{false, true} {
		for keys, source := range map[*Keys[[]byte]]*rapid.Generator[[]byte]{
			CustomKeys(Framing{Marked: marked}, plain, nil):                           awkward,
			CustomKeys(Framing{Marked: marked}, plain, func([]byte) int { return 2 }): terminated,
		} {
			rapid.Check(t, func(t *rapid.T) {
				a, b := source.Draw(t, "a"), source.Draw(t, "b")
				x, y := keys.Append(nil, &a, false), keys.Append([]byte{9}, &b, false)[1:]
				var decoded, scratch []byte
				keys.Decode(&decoded, keys.Append(nil, &a, marked), &scratch)
				sameGroup := bytes.Equal(a, b) || !keys.Whole && bytes.Equal(a[:2], b[:2])
				if !bytes.Equal(decoded, a) || bytes.Compare(x, y) != bytes.Compare(a, b) || bytes.HasPrefix(y, x[:keys.GroupSize(x)]) != sameGroup {
					t.Fatalf("encoded as %q and %q", x, y)
				}
			})
		}
	}
}

func TestColumnsAreNamedAfterFields(t *testing.T) {
	type Embedded struct{ SensorID int }
	columns := must(must(ForValues[struct {
		Embedded
		Best tagged
		At   time.Time
		Ends [2]struct{ X float64 }
	}]()).Columns())
	want := []Column{{"sensor_id", IntCell}, {"best_name", TextCell}, {"best_score", IntCell}, {"at", TextCell}, {"ends_1_x", FloatCell}, {"ends_2_x", FloatCell}}
	if diff := gocmp.Diff(want, columns); diff != "" {
		t.Error(diff)
	}
}
