package output

import (
	"testing"

	"pgregory.net/rapid"
)

func TestDigestDoesNotDependOnThePieces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var whole, joined digest
		for _, data := range rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 700)).Draw(t, "pieces") {
			var own digest
			own.add(data)
			joined.join(own)
			whole.add(data)
		}
		if joined != whole {
			t.Fatalf("joined %v, but whole %v", joined, whole)
		}
	})
}
