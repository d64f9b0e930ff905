#!/bin/bash
# Tests every package once: those that match the patterns given under the race
# detector, which needs cgo, and the others without it. It ends with the skips,
# the failures and a count, and leaves go test's events in build/test/events.json.
# `make test` runs this.
set -euo pipefail

if [[ ${1:-} != --events ]]; then
	mkdir -p build/test
	exec go tool gotestsum --format-hide-empty-pkg --jsonfile build/test/events.json --raw-command -- "$0" --events "$@"
fi
shift

# make lint vets everything.
go_test=(go test -vet=off -json)

if [[ $(go env CGO_ENABLED) == 0 ]]; then
	exec "${go_test[@]}" ./...
fi
raced=$(go list "$@")
status=0
go list ./... | grep -vxF "$raced" | xargs "${go_test[@]}" || status=1
xargs "${go_test[@]}" -race <<<"$raced" || status=1

# Tests that cannot run under the race detector are in files that it leaves out.
left_out=$(go list -race -f '{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}' "$@")
while read -r file; do
	if [[ $file == *_test.go ]] && grep -q '^//go:build .*!race' "$file"; then
		tests=$(sed -nE 's/^func ((Test|Fuzz)[[:alnum:]_]*)\(.*/\1/p' "$file" | paste -sd'|')
		"${go_test[@]}" -run "^($tests)\$" "${file%/*}" || status=1
	fi
done <<<"$left_out"
exit $status
