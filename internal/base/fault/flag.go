package fault

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"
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

// Flag says what a flag takes, where pflag's error would quote Go's parser. It
// returns any other error as it is.
func Flag(err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		flag := invalid.GetFlag()
		if form, known := flagForms[strings.TrimSuffix(flag.Value.Type(), "64")]; known {
			return Usagef("--%s takes %s, not %q", flag.Name, form, invalid.GetValue())
		}
	}
	return err
}
