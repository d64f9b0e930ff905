#!/bin/bash
# Checks the format, lints, and vets under every build tag.
# `make lint` runs this. The cuda tag needs the toolkit and has its own target.
set -euo pipefail

for tool in golangci-lint shellcheck; do
	if ! command -v $tool >/dev/null; then
		echo "make lint needs $tool on the path; .ci/run shows how to install it" >&2
		exit 1
	fi
done
sources() { git ls-files --cached --others --exclude-standard -z -- "$@"; }

unformatted=$(sources '*.go' | xargs -0 gofmt -l)
if [[ -n $unformatted ]]; then
	printf 'Run gofmt -w on:\n%s\n' "$unformatted" >&2
	exit 1
fi
sources '*.sh' '*.slurm' '*.pbs' '*.lsf' .ci/run scripts/presidents | xargs -0 shellcheck

# The project's own tags. They only add files, so one run covers them all.
tags=$(sources '*.go' | xargs -0 sed -n 's|^//go:build ||p' | tr -cs 'a-z0-9_' '\n' | sort -u |
	grep -vxE '|linux|darwin|unix|amd64|arm64|cgo|race|ignore|cuda|purego' | paste -sd,)
with_purego=$(sources '*.go' | xargs -0 grep -l '^//go:build .*purego' | xargs -r dirname | sort -u | sed 's|^|./|' || true)
set -x
# golangci-lint includes vet, so that covers the files that need cgo.
CGO_ENABLED=0 go vet -tags "$tags" ./...
xargs -r go vet -tags purego <<<"$with_purego"
GOGC=300 golangci-lint run --allow-parallel-runners --build-tags "$tags"
