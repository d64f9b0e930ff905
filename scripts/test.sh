#!/bin/bash
# Tests every package once: the folders given under the race detector, which
# needs cgo, and the others without it. `make test` runs this.
set -euo pipefail

# make lint vets everything.
go_test=(go test -vet=off)

if [[ $(go env CGO_ENABLED) == 0 ]]; then
	echo "Without MPI, the tests that need mpirun or the race detector are left out." >&2
	exec "${go_test[@]}" ./...
fi
raced=$(go list "${@/#/./}")
status=0
go list ./... | grep -vxF "$raced" | xargs "${go_test[@]}" || status=1
xargs "${go_test[@]}" -race <<<"$raced" || status=1
exit $status
