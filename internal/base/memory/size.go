package memory

import (
	"errors"
	"strconv"
	"strings"
)

const units = "KMGTP"

// Size is a number of bytes that reads and prints as 256M or 1.5G, in powers of
// 1,024. It can be a command-line flag.
type Size int64

// Set reads a size such as 4G, 512MiB or 1.5gb.
func (s *Size) Set(text string) error {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), "B"), "I")
	scale := 1.0
	if last := len(number) - 1; last > 0 {
		if unit := strings.IndexByte(units, number[last]); unit >= 0 {
			number, scale = number[:last], float64(int64(1)<<(10*(unit+1)))
		}
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if inRange := value*scale >= 1 && value*scale < 1<<62; err != nil || !inRange {
		return errors.New("write a size such as 256M or 4G")
	}
	*s = Size(value * scale)
	return nil
}

func (s Size) String() string {
	if s == 0 {
		return "0" // which help does not show as a default
	}
	value, unit := float64(s), "B"
	for i := 0; value >= 1024 && i < len(units); i++ {
		value, unit = value/1024, units[i:i+1]
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + unit
}

// Type names the flag's value in help.
func (Size) Type() string { return "SIZE" }
