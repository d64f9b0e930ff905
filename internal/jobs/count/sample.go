package count

import _ "embed"

// Sample is the text that is counted when no input is named.
//
//go:embed sample.txt
var Sample string
