package timestamp

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func parse(spec, text string) (time.Time, error) {
	format, err := NewFormat(spec)
	if err != nil {
		return time.Time{}, err
	}
	t, err := format.Parse([]byte(text))
	return time.Unix(t.Seconds, int64(t.Nanos)).UTC(), err
}

func TestFormsOfOneInstant(t *testing.T) {
	want := time.Date(2013, 8, 30, 20, 0, 0, 0, time.UTC)
	for spec, texts := range map[string][]string{
		"": {"2013-08-30T20:00:00Z", "2013-08-30 20:00", "2013-08-30t22:00:00.000+02:00", "2013-08-31T01:30+0530",
			"2013-08-30 13:00:00-07", "2013-08-30 20:00:00 UTC", "20130830T200000Z", "2013/8/30 8:00 pm", "1377892800",
			"1377892800000", "1377892800000000000", "1377892800.0", "08/30/2013 08:00:00 PM", "8/30/13, 8:00\u202fPM",
			"30.08.2013 20.00.00", "30-Aug-13 20:00", "August 30, 2013 8PM", "Fri, 30 Aug 2013 21:00:00 GMT+1",
			"30/Aug/2013:20:00:00 +0000"},
		"dmy":                  {"30/08/2013 20:00", "2013-08-30 20:00"},
		"%d%m%Y at %I %p":      {"30082013 at 8 PM"},
		"%F %T.%f%z":           {"2013-08-30 21:00:00.0+01"},
		"%y-%j %Hh":            {"13-242 20h"},
		"%a %b %e %H:%M:%S %Y": {"Fri Aug 30 20:00:00 2013"},
	} {
		for _, text := range texts {
			if got, err := parse(spec, text); err != nil || !got.Equal(want) {
				t.Errorf("%q as %q: got %v, %v", text, spec, got, err)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{"", "abc", "2013-02-29", "2013-13-01", "2013-08-30T25:00:00", "2013-08-30 13:00 PM",
		"13/13/2013", "2013-08-30 08:00 EST", "1.2.3", "9-Nov", "2013-08-30T", "12345678901234567890123"} {
		if _, err := parse("", text); !errors.Is(err, ErrSyntax) {
			t.Errorf("%q: got %v", text, err)
		}
	}
	if _, err := parse("", "01/02/2024"); !errors.Is(err, ErrAmbiguous) {
		t.Errorf("an ambiguous date gave %v", err)
	}
	if _, err := parse("mdy", "30/08/2013"); err == nil {
		t.Error("the 30th month was accepted")
	}
	for _, spec := range []string{"iso", "%Q", "%Y%"} {
		if _, err := NewFormat(spec); err == nil {
			t.Errorf("the format %q was accepted", spec)
		}
	}
}

func TestAgreesWithPackageTime(t *testing.T) {
	layouts := [][2]string{{"", time.RFC3339Nano}, {"mdy", "01/02/2006 03:04:05.999999999 PM -0700"}, {"dmy", "2.1.2006 15:04:05,000000000Z07:00"}}
	rapid.Check(t, func(t *rapid.T) {
		var times [2]time.Time
		var keys [2][]byte
		for i := range times {
			zone := time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(t, "zone"))
			times[i] = time.Unix(rapid.Int64Range(-62e9, 253e9).Draw(t, "seconds"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")).In(zone)
			for _, layout := range layouts {
				text := times[i].Format(layout[1])
				if got, err := parse(layout[0], text); err != nil || !got.Equal(times[i]) {
					t.Fatalf("%q: got %v, %v", text, got, err)
				}
			}
			keys[i] = Time{times[i].Unix(), int32(times[i].Nanosecond())}.AppendKey(nil)
		}
		if bytes.Compare(keys[0], keys[1]) != times[0].Compare(times[1]) {
			t.Fatal("the keys sort otherwise than the times")
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2013-08-30T20:00:00.5+02:00", "8/30/13 8:00 PM", "-1.5", "Aug 30, 2013"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := MonthFirst.Parse([]byte(text))
		plain := reading{text: []byte(text), year: 1970, month: 1, day: 1}
		plain.usual('m')
		if want, ok := plain.instant(); ok != (err == nil) || got != want {
			t.Fatalf("%q: %v, %v, but plainly %v, %v", text, got, err, want, ok)
		}
	})
}
