// Package usage words the help, and the errors in a command line.
package usage

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// flagForms says what the flags of each type take.
var flagForms = map[string]string{
	"int":      "a whole number",
	"uint":     "a whole number from 0 up",
	"float":    "a number",
	"bool":     "true, false or no value",
	"intSlice": "a list of numbers, such as 1,2,4",
	"duration": "a time, such as 30s or 2m",
}

// FlagError says what a flag takes, where pflag's error would quote Go's parser. It
// returns any other error as it is.
func FlagError(err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		flag := invalid.GetFlag()
		if form, known := flagForms[strings.TrimSuffix(flag.Value.Type(), "64")]; known {
			return fault.Usagef("--%s takes %s, not %q", flag.Name, form, invalid.GetValue())
		}
	}
	return err
}
