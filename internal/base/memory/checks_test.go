//go:build race

package memory

import "testing"

func TestMisuseIsAPanicUnderTheRaceDetector(t *testing.T) {
	for name, misuse := range map[string]func(*Budget){
		"a second free": func(b *Budget) {
			values := Alloc[byte](b, smallest)
			Free(b, values)
			Free(b, values)
		},
		"another budget": func(b *Budget) { Free(NewBudget(0), Alloc[byte](b, 10)) },
		"a moved start":  func(b *Budget) { Free(b, Alloc[byte](b, 10)[1:]) },
		"a second put": func(b *Budget) {
			pool := NewPool(b, 100)
			buffer := pool.Get()
			pool.Put(buffer)
			pool.Put(buffer)
		},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it went unnoticed")
				}
			}()
			misuse(NewBudget(1 << 20))
		})
	}
}
