package gpu_test

import (
	"fmt"
	"log"

	"github.com/rankfold/rankfold/gpu"
)

// A program uses the GPU where there is one, and the CPU elsewhere.
func Example() {
	sum, err := squaresOnGPU(1000)
	if err != nil {
		log.Print("using the CPU: ", err)
		for i := 1.0; i <= 1000; i++ {
			sum += i * i
		}
	}
	fmt.Printf("%.0f\n", sum)
	// Output: 333833500
}

func squaresOnGPU(last int64) (float64, error) {
	device, err := gpu.Open(0)
	if err != nil {
		return 0, err
	}
	summer, err := device.NewSeriesSummer("i^2", 1, last)
	if err != nil {
		return 0, err
	}
	defer summer.Close()
	exact, err := summer.Sum(1, last)
	if err != nil {
		return 0, err
	}
	rounded, _ := exact.Float64()
	return rounded, nil
}
