package format

import (
	"errors"
	"strconv"
)

// Switch is a Boolean flag that tells "not given" from "false".
type Switch uint8

// The states of a Switch.
const (
	Unset Switch = iota
	On
	Off
)

// Set reads true or false.
func (s *Switch) Set(text string) error {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return errors.New("give true or false")
	}
	*s = Off
	if on {
		*s = On
	}
	return nil
}

func (s Switch) String() string { return strconv.FormatBool(s == On) }

// Type makes help show the flag without a value.
func (Switch) Type() string { return "bool" }

// IsBoolFlag makes help leave out the default.
func (Switch) IsBoolFlag() bool { return true }
