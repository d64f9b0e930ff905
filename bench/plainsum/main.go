// Plainsum is the peer of worker sum: a loop over 1e8 terms, written by hand for
// the series that its argument names.
package main

import (
	"fmt"
	"math"
	"os"
)

func main() {
	const terms = 100_000_000
	var sum float64
	if os.Args[1] == "sqrt(i)" {
		for i := 1; i <= terms; i++ {
			sum += math.Sqrt(float64(i))
		}
	} else {
		for i, sign := 1, 1.0; i <= terms; i, sign = i+1, -sign {
			sum += sign / float64(i)
		}
	}
	fmt.Println(sum)
}
