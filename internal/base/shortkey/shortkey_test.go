package shortkey

import (
	"math/rand/v2"
	"testing"
)

func TestKeysAreEqualOnlyForEqualTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := map[Key]string{}
	for range 4000 {
		var window [Size]byte
		for i := range window {
			window[i] = byte(random.IntN(2)) // zeros look like the padding
		}
		text := window[:random.IntN(Size)]
		key := Load(&window, len(text))
		if !key.Equals(Of(text)) || key.IsZero() || string(key.Text()) != string(text) {
			t.Fatalf("%q has the keys %v and %v", text, key, Of(text))
		}
		texts[key] = string(text)
	}
	long := Of(make([]byte, Size))
	for key, text := range texts {
		if key.Equals(long) {
			t.Errorf("%q has the key of a long text", text)
		}
	}
}
