package csv

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/input/format"
)

func sampleTable(row string, rows int) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	text.WriteString("name,id,value\n")
	for i := range rows {
		fmt.Fprintf(&text, row, strings.Repeat("x", 3+random.IntN(12)), i, random.NormFloat64()*20)
	}
	return text.String()
}

func BenchmarkRows(b *testing.B) {
	for name, row := range map[string]string{"plain": "%s,%d,%.1f\n", "quoted": `"%s","%d","%.1f"` + "\r\n"} {
		text := sampleTable(row, 500_000)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				reader, err := openText(text, format.Options{})
				for err == nil {
					_, err = next(reader)
				}
			}
		})
	}
}

func BenchmarkDetect(b *testing.B) {
	head := textHead{Text: []byte(sampleTable("%s,%d,%.1f\n", 2000))}
	for b.Loop() {
		_, _ = detect("t", head, format.Options{Need: []string{"name", "value"}})
	}
}
